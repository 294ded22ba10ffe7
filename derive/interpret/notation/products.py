"""A run of factors, and the signs of products and quotients between them."""

from derive.interpret import fitting
from derive.interpret.guesses import Choice
from derive.interpret.notation import dots, functions
from derive.interpret.notation.cursor import Cursor
from derive.interpret.reader import Reader
from derive.read.errors import ReadError
from derive.read.syntax import (
    Group,
    Node,
    Numeral,
    Scripted,
    Sign,
    scripted,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Term
from derive.terms.walk import apply

_HADAMARD = (r"\odot", r"\otimes", r"\oslash")


def run(reader: Reader, cursor: Cursor) -> Term:
    """Factors side by side bind tightest; the signs between them apply from the left."""
    if any(map(dots.is_gap, cursor.factors)):
        return dots.long_product(reader, cursor.factors)
    total = _side_by_side(reader, cursor)
    while cursor.peek() is not None:
        sign = cursor.take()
        if text_of(sign) == "/":
            total = _side_by_side(reader, cursor, _divided(reader, cursor, total, sign))
        else:
            total = _combined(reader, total, sign, _side_by_side(reader, cursor))
    return total


def _side_by_side(reader: Reader, cursor: Cursor, *leading: Term) -> Term:
    factors = list(leading)
    while (node := cursor.peek()) is not None:
        if isinstance(node, Sign):
            if not _joins_numbers(node, cursor):
                break
            cursor.take()
        elif isinstance(node, Numeral) and isinstance(cursor.peek(-1), Numeral):
            raise ReadError("two numbers stand side by side", node)
        elif isinstance(node, Scripted) and _may_lack_braces(node, cursor.peek(1)):
            reader.doubt(f"the letter after `{written(node)}` is a factor", opaque=True)
        factors.append(reader.factor(cursor))
    return factors[0] if len(factors) == 1 else fitting.product(reader, factors)


def _joins_numbers(sign: Sign, cursor: Cursor) -> bool:
    r"""The dot of `2 \cdot 3 u` only keeps the digits apart."""
    neighbours = (cursor.peek(-1), cursor.peek(1))
    return sign.text == r"\cdot" and all(isinstance(node, Numeral) for node in neighbours)


def _may_lack_braces(name: Scripted, following: Node | None) -> bool:
    """TeX reads `a_ij` as `a_i` times `j`, which its author seldom means."""
    if following is None or name.lower is None or following.start != name.lower.end:
        return False
    return {text_of(name.lower), text_of(following)} in ({"i", "j"}, {"i", "k"}, {"j", "k"})


def _combined(reader: Reader, left: Term, place: Node, right: Term) -> Term:
    sign = text_of(place)
    if sign == r"\times" and left.shape == right.shape != SCALAR and left.shape.columns == UNIT:
        raise ReadError("a cross product is not understood", place)
    if sign == r"\otimes":
        fitting.widen(reader, left)
        fitting.widen(reader, right)
        is_scaling = SCALAR in (left.shape, right.shape)
        return build.mul(left, right) if is_scaling else apply(Op.KRONECKER, left, right)
    if sign in _HADAMARD:
        fitting.widen(reader, left, eager=False)
        fitting.widen(reader, right, eager=False)
        other = right if sign == r"\odot" else build.power(right, build.MINUS_ONE)
        return fitting.entrywise(reader, Op.MUL, left, other)
    if sign == r"\cdot":
        return fitting.dotted(reader, left, right)
    return fitting.product(reader, [left, right])


def _divided(reader: Reader, cursor: Cursor, numerator: Term, slash: Node) -> Term:
    """`x/2y` divides by `2y`, and `1/2 x` by 2; the other way is a second reading."""
    is_ratio = isinstance(cursor.peek(-2), Numeral) and isinstance(cursor.peek(), Numeral)
    divisors = [reader.factor(cursor)]
    mark = cursor.position
    while cursor.peek() is not None and not functions.ends_argument(reader, cursor.rest[0]):
        divisors.append(reader.factor(cursor))
    if len(divisors) > 1:
        is_usual = not is_ratio and all(divisor.shape == SCALAR for divisor in divisors)
        is_usual &= not isinstance(scripted(cursor.factors[mark]).base, Group)
        is_array = fitting.product(reader, divisors).shape != SCALAR
        if is_array or is_usual == reader.choose(Choice.SLASH):
            cursor.position, divisors = mark, divisors[:1]
    return quotient(reader, numerator, fitting.product(reader, divisors), slash)


def quotient(reader: Reader, numerator: Term, denominator: Term, place: Node) -> Term:
    if reader.guessed:
        fitting.scalar(reader, denominator)
    if denominator.shape == SCALAR:
        return build.div(numerator, denominator)
    if denominator.shape.is_square:
        raise ReadError("dividing by a matrix is ambiguous: write its inverse", place)
    return fitting.entrywise(reader, Op.MUL, numerator, build.power(denominator, build.MINUS_ONE))
