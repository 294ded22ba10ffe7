"""Operators that bind a letter: how far they reach, their variable, limits and evaluation."""

from collections.abc import Set
from dataclasses import replace

from derive.interpret import fitting, relations
from derive.interpret.guesses import Choice
from derive.interpret.naming import definitions, opaque
from derive.interpret.naming.survey import Survey, first_name, is_atom, mentions
from derive.interpret.notation.cursor import Cursor
from derive.interpret.reader import Reader
from derive.interpret.stating import sets
from derive.read.alphabet import is_name, spaced, unbolded
from derive.read.errors import ReadError
from derive.read.signs import BIG_OPERATORS
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Node,
    Numeral,
    Scripted,
    Sign,
    bare,
    descendants,
    head,
    parts_of,
    run_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.build import INFINITY
from derive.terms.ops import Op
from derive.terms.size import SCALAR, Shape
from derive.terms.term import Symbol, Term
from derive.terms.walk import apply, bind, substitute

_RUNNING = spaced(r"x t u y z r \theta")
_APPROACHES = {
    r"\to": Op.LIMIT,
    r"\downarrow": Op.LIMIT_FROM_ABOVE,
    r"\uparrow": Op.LIMIT_FROM_BELOW,
}
_SIDES = {"+": Op.LIMIT_FROM_ABOVE, "-": Op.LIMIT_FROM_BELOW}


def operand_of(reader: Reader, name: Scripted, cursor: Cursor) -> Node:
    """The rest of the run. A later operator on the same letter starts a factor of its own."""
    taken = [cursor.take()]
    own = mentions(first_name(name.lower)) if name.lower else set()
    while (following := cursor.peek()) is not None:
        after = cursor.peek(1) if isinstance(following, Sign) else following
        lower = scripted(after).lower if after and head(after) in BIG_OPERATORS else None
        if lower is not None and head(taken[-1]) not in BIG_OPERATORS:
            if name.lower and written(first_name(lower)) == written(first_name(name.lower)):
                break
            is_apart = own.isdisjoint(mentions(run_of(cursor.rest)))
            if is_apart and head(name) != r"\sum" and reader.choose(Choice.OPERATOR):
                break
        if (
            head(name) == r"\prod"
            and _may_close(taken, own, cursor)
            and reader.choose(Choice.OPERATOR)
        ):
            break
        taken.append(cursor.take())
    if isinstance(taken[0], Sign):
        raise ReadError("this operator has nothing to act on", name)
    return run_of(tuple(taken))


def _may_close(taken: list[Node], own: Set[str], cursor: Cursor) -> bool:
    r"""In `\prod_i (x_i) c` and `\prod_i x_i \cdot c`, the `c` may stand outside the product."""
    is_bracketed = len(taken) == 1 and isinstance(taken[0], Group) and taken[0].opening != "{"
    is_parted = is_bracketed or text_of(cursor.peek()) in (r"\cdot", r"\times")
    return is_parted and bool(own) and own.isdisjoint(mentions(run_of(cursor.rest)))


def real_variable(reader: Reader, node: Node, shape: Shape | None = None) -> Symbol:
    """Binds a name. A declared letter stays itself, so that definitions vary with it."""
    if not is_name(head(node)) or not is_atom(node):
        raise ReadError(f"`{written(node)}` cannot be a variable here", node)
    key = written(node)
    is_constant = key in ("e", r"\pi", "I") and not reader.knows(key)
    own = None if is_constant else reader.term(node)
    if own is not None and shape is not None and not reader.knows(key):
        fitting.expect_shape(reader, own, shape)
    if isinstance(own, Symbol) and shape in (None, own.shape):
        reader.dummies.add(own)
        return own
    variable = reader.fresh(key, shape or (own.shape if own else SCALAR))
    reader.locals = {**reader.locals, key: variable, unbolded(key): variable}
    return variable


def limit(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    approach = name.lower
    if (
        not isinstance(approach, Chain)
        or len(approach.signs) > 1
        or approach.signs[0] not in _APPROACHES
    ):
        raise ReadError(r"a limit needs a subscript such as `x \to 0`", name)
    operand, op = operand_of(reader, name, cursor), _APPROACHES[approach.signs[0]]
    letter, target = approach.parts[0], scripted(approach.parts[1])
    if text_of(target.upper) in _SIDES:
        op, target = _SIDES[text_of(target.upper)], replace(target, upper=None)
    point = fitting.scalar(reader, reader.term(bare(target)))
    with reader.binding({}):
        variable = real_variable(reader, letter, SCALAR)
        body = reader.term(operand)
        opaque.depend(reader, body, variable, letter)
    check_laws(reader, body, variable, name)
    is_integer = apply(Op.INTEGER, variable) in reader.givens.facts
    if point == INFINITY and (is_integer or (variable in reader.guessed and variable.name in "nN")):
        return bind(Op.SEQUENCE_LIMIT, variable, body)
    return bind(Op.LIMIT if point in (INFINITY, sets.MINUS_INFINITY) else op, variable, body, point)


def check_laws(reader: Reader, body: Term, variable: Symbol, place: Node) -> None:
    """A bound variable is cut off from the givens, so it must not act through them."""
    if definitions.shapes_a_law(reader, body, variable):
        raise ReadError(f"the law averaged over depends on `{variable.name}`", place)


def is_evaluation(parts: Scripted) -> bool:
    r"""`f \big|_{x = 0}` or `[F(x)]_a^b`."""
    if not isinstance(parts.base, Group) or parts.lower is None:
        return False
    opening, upper = parts.base.opening, text_of(parts.upper)
    is_power = upper in ("2", "T", r"\top") and not isinstance(parts.lower, Numeral)
    has_ends = parts.upper is not None and not is_power
    return opening == r"\left." or (
        opening == "[" and (has_ends or relations.is_event(parts.lower))
    )


def evaluated(reader: Reader, parts: Scripted) -> Term:
    assert isinstance(parts.base, Group) and parts.lower is not None
    inside = parts.base.body
    assignments = [_assignment(reader, node, inside) for node in parts_of(parts.lower, Level.COMMA)]
    points = [reader.term(value) for _, value in assignments]
    top = parts.upper and reader.term(_assignment(reader, parts.upper, inside)[1])
    with reader.binding({}):
        variables = [real_variable(reader, name) for name, _ in assignments]
        body = reader.term(inside)
        for variable, (name, _) in zip(variables, assignments, strict=True):
            opaque.depend(reader, body, variable, name)
            check_laws(reader, body, variable, parts)
    below = _at(reader, body, variables, points)
    return build.sub(_at(reader, body, variables, [top, *points[1:]]), below) if top else below


def _at(reader: Reader, body: Term, variables: list[Symbol], points: list[Term]) -> Term:
    if points[0] in (INFINITY, sets.MINUS_INFINITY) and len(points) == 1:
        return bind(Op.LIMIT, variables[0], body, points[0])
    pairs = zip(variables, points, strict=True)
    return substitute(
        body, {symbol: fitting.shaped(reader, at, symbol.shape) for symbol, at in pairs}
    )


def _assignment(reader: Reader, node: Node, body: Node) -> tuple[Node, Node]:
    """`x = a`; of a bare `a`, the variable is the body's only undeclared letter, or else `x`."""
    if isinstance(node, Chain) and node.signs == ("=",):
        return node.parts[0], node.parts[1]
    letters = Survey((body,)).whole & _RUNNING
    chosen = letters - {text for text in letters if reader.knows(text)} or letters
    if len(chosen) != 1:
        raise ReadError("name the variable here, as in `x = 0`", node)
    return next(part for part in descendants(body) if text_of(part) in chosen), node
