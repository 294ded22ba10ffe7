"""Relations as statements: claims, assumptions, and the events inside a term."""

from collections.abc import Callable
from itertools import pairwise

from derive.interpret import fitting
from derive.interpret.guesses import Rank, learn
from derive.interpret.reader import Reader
from derive.interpret.stating import sets
from derive.read.errors import ReadError
from derive.read.syntax import Chain, Group, Level, Name, Node, Run, parts_of, text_of, written
from derive.terms import build, notation
from derive.terms.build import ONE, ZERO
from derive.terms.ops import Op
from derive.terms.shapes import ShapeError, result_shape
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Named, Term
from derive.terms.walk import apply

_ORDERS: dict[str, Callable[[Term, Term], Term]] = {
    "<": build.lt,
    r"\le": build.le,
    ">": notation.greater,
    r"\ge": notation.at_least,
}
_MATRIX_ORDERS = {r"\succ": ">", r"\succeq": r"\ge", r"\prec": "<", r"\preceq": r"\le"}
_EQUALITIES = {"=": Op.EQ, r"\equiv": Op.EQ, r"\ne": Op.NE}
_CONNECTIVES = {Level.COMMA: Op.AND, Level.BOTH: Op.AND, Level.EITHER: Op.OR}
_EVENT_LETTERS = ("A", "B", "C")


def is_event(node: Node) -> bool:
    if isinstance(node, Group):
        return node.opening in ("(", r"\{", "{") and is_event(node.body)
    if isinstance(node, Chain) and node.level in _CONNECTIVES:
        return any(map(is_event, node.parts))
    return isinstance(node, Chain) and node.level == Level.RELATION


def is_named_event(reader: Reader, node: Node) -> bool:
    r"""`A \cap B`, for letters that nothing declares."""
    names = [text_of(part) for part in parts_of(node, *_CONNECTIVES)]
    return all(name in _EVENT_LETTERS and not reader.knows(name) for name in names)


def statement(reader: Reader, node: Node) -> Term:
    match node:
        case Name(text="otherwise"):
            return build.TRUE
        case Group(body=body) if is_event(node):
            return statement(reader, body)
        case Chain(level=Level.RELATION, parts=parts, signs=signs):
            links = zip(pairwise(parts), signs, strict=True)
            return build.all_of(*(relation(reader, a, sign, b) for (a, b), sign in links))
        case Chain(level=level, parts=parts) if level in _CONNECTIVES:
            return apply(_CONNECTIVES[level], *(statement(reader, part) for part in parts))
        case Name(text=text) if is_named_event(reader, node):
            learn(reader.guesses.random, text)
            reader.guesses.ranks[text] = Rank.SCALAR
            return Named(text, (), build.lt(ZERO, reader.term(node)))
    raise ReadError(f"`{written(node)}` is not a relation", node)


def relation(reader: Reader, left: Node, sign: str, right: Node) -> Term:
    try:
        if sign in (r"\in", r"\notin"):
            term = reader.term(left)
            inside = sets.membership(reader, as_column(left, term, ONE), right)
            return inside if sign == r"\in" else apply(Op.NOT, inside)
        first, second = reader.term(left), reader.term(right)
        first, second = as_column(left, first, second), as_column(right, second, first)
        return compared(reader, first, sign, second, right)
    except ShapeError as error:
        raise reader.clash(error, Run(left.start, right.end, ())) from None


def as_column(node: Node, term: Term, other: Term) -> Term:
    """A tuple such as `(a, b)` is a column, unless it is set against a row or a matrix."""
    is_tuple = isinstance(node, Group) and len(parts_of(node.body, Level.COMMA)) > 1
    is_row = is_tuple and term.shape.rows == UNIT
    return build.transpose(term) if is_row and other.shape.columns == UNIT else term


def compared(reader: Reader, left: Term, sign: str, right: Term, place: Node) -> Term:
    if sign in _EQUALITIES:
        return apply(_EQUALITIES[sign], *fitting.alike(reader, [left, right]))
    if sign in _MATRIX_ORDERS:
        return _matrix_order(reader, left, sign, right)
    if sign not in _ORDERS:
        raise ReadError(f"`{sign}` is not a relation that can be checked", place)
    if reader.guessed:
        left, right = (fitting.scalar(reader, side) for side in (left, right))
    sides = [left, right]
    shape = next((side.shape for side in sides if side.shape != SCALAR), SCALAR)
    if UNIT not in shape:
        reader.doubt("the matrices are compared entry by entry")
    if shape != SCALAR and any(side.shape == SCALAR and not side.free for side in sides):
        ones = build.ones(shape)
        sides = [s if s.shape == shape or s == ZERO else build.mul(s, ones) for s in sides]
    return _ORDERS[sign](*fitting.alike(reader, sides))


def _matrix_order(reader: Reader, left: Term, sign: str, right: Term) -> Term:
    fitting.widen(reader, left)
    left, right = fitting.alike(reader, [left, right])
    if UNIT in left.shape:
        return _ORDERS[_MATRIX_ORDERS[sign]](left, right)
    fitting.square(reader, left)
    result_shape(Op.EQ, [left.shape, right.shape])
    larger, smaller = (left, right) if "succ" in sign else (right, left)
    return notation.loewner(larger, smaller, strict=not sign.endswith("eq"))
