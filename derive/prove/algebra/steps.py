"""Step functions: the Kronecker delta, the sign, and indicators made of the two."""

from fractions import Fraction

from derive.prove.algebra.core import Algebra, remembered
from derive.prove.algebra.fractions import factor, primitive
from derive.prove.algebra.polynomial import (
    MINUS_ONE,
    ONE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    Undefined,
    merged,
)
from derive.prove.context import Sign


def _sign_at_every_point(algebra: Algebra, poly: Poly) -> Sign:
    """A step tells one point from its neighbours, so it cannot bear a pole that is not there."""
    if algebra.divides_freely and any(own < 0 for monomial, _ in poly for _, own in monomial):
        raise Undefined
    return algebra.sign(poly)


def _essential(algebra: Algebra, poly: Poly) -> tuple[int, Poly]:
    """A polynomial with the same zeros and, but for the first result, the same sign."""
    coefficient, factors = factor(algebra, poly)
    direction, kept = (1 if coefficient > 0 else -1), []
    for atom, exponent in factors:
        sign = algebra.sign(atom.poly)
        if sign == Sign.NEGATIVE and exponent % 2:
            direction = -direction
        elif sign not in (Sign.POSITIVE, Sign.NEGATIVE):
            kept.append((atom, 1 if exponent % 2 else 2))
    rest = algebra.monomial(tuple(kept), 1 if coefficient else 0)
    scale, rest = primitive(rest) if rest else (1, rest)
    return (direction if scale > 0 else -direction), rest


def _compares_free_indices(poly: Poly) -> bool:
    """Whether it is i - j for two indices of one range: no bound can settle that."""
    if len(poly.atoms) != 2 or any(atom.kind != Kind.INDEX for atom in poly.atoms):
        return False
    first, second = poly.atoms
    return first.args == second.args and first.poly - second.poly in (poly, -poly)


@remembered
def delta(algebra: Algebra, poly: Poly) -> Poly:
    """1 where the polynomial is zero, otherwise 0."""
    if _compares_free_indices(poly):
        return algebra.atom(Kind.DELTA, -poly if poly.leads_negative else poly).poly
    sign = _sign_at_every_point(algebra, poly)
    if sign == Sign.ZERO or sign in Sign.NONZERO:
        return ONE if sign == Sign.ZERO else ZERO
    rest = _essential(algebra, poly)[1]
    if rest.constant is not None:
        return ZERO if rest else ONE
    return algebra.atom(Kind.DELTA, rest).poly


def signum(algebra: Algebra, poly: Poly) -> Poly:
    sign = _sign_at_every_point(algebra, poly)
    if sign in Sign.NONNEGATIVE or sign in Sign.NONPOSITIVE:
        return (ONE - delta(algebra, poly)).scaled(1 if sign in Sign.NONNEGATIVE else -1)
    direction, rest = _essential(algebra, poly)
    if rest.constant is not None:
        return Poly.of(direction if rest else 0)
    return algebra.atom(Kind.SIGN, rest).poly.scaled(direction)


def positive_part(algebra: Algebra, poly: Poly, *, or_zero: bool) -> Poly:
    """The indicator of `poly > 0`, or of `poly >= 0`."""
    sign = _sign_at_every_point(algebra, poly)
    wanted = Sign.NONNEGATIVE if or_zero else Sign.POSITIVE
    if sign in wanted or not sign & wanted:
        return ONE if sign in wanted else ZERO
    # Among integers j >= i + 1 is j > i, and both must have one form.
    step = ONE if or_zero else MINUS_ONE
    if poly.offset * step.offset < 0 and algebra.knowledge.is_integer(poly):
        poly, or_zero = poly + step, not or_zero
    at_zero = delta(algebra, poly).scaled(1 if or_zero else -1)
    return (ONE + signum(algebra, poly) + at_zero).scaled(Fraction(1, 2))


def within(algebra: Algebra, value: Poly, low: Poly, high: Poly) -> Poly:
    if value.is_atom(Kind.INDEX) and value.atom.args == (low, high):
        return ONE
    above = positive_part(algebra, value - low, or_zero=True)
    return algebra.mul(above, positive_part(algebra, high - value, or_zero=True))


def solved(algebra: Algebra, zero: Poly, index: Atom) -> Poly | None:
    """The whole number at which the index makes the polynomial zero."""
    line = zero.linear_in(index)
    if line is None or line[0].constant not in (1, -1) or not algebra.knowledge.is_integer(line[1]):
        return None
    return line[1].scaled(-line[0].offset)


def settle_delta(algebra: Algebra, atom: Atom, exponent: Rational, rest: Monomial) -> Poly | None:
    """δ is its own power, and beside it the youngest index takes the value that δ gives it."""
    if exponent > 0 and exponent != 1:
        return algebra.monomial(merged(rest, ((atom, 1),)))
    zero = atom.args[0]
    if exponent < 0 or any(
        other.kind == Kind.SIGN and other.args == atom.args for other, _ in rest
    ):
        return None if exponent < 0 else ZERO
    others = Poly.of(1, rest)
    indices = [index for index in zero.atoms if index.kind == Kind.INDEX]
    if not indices or indices[-1] not in others.free:
        return None
    value = solved(algebra, zero, indices[-1])
    try:
        moved = others if value is None else algebra.substitute(others, {indices[-1]: value})
    except Undefined:  # as in a sum over j ≠ i of 1 / (x_i - x_j)
        return None
    return None if indices[-1] in moved.free else algebra.mul(atom.poly, moved)


def settle_sign(algebra: Algebra, atom: Atom, exponent: Rational, rest: Monomial) -> Poly | None:
    """sign(p)² = 1 - δ(p), and sign(x) x = |x|."""
    inner = atom.args[0]
    if exponent >= 2:
        lower = merged(rest, ((atom, exponent - 2),) if exponent > 2 else ())
        return algebra.mul(algebra.monomial(lower), ONE - delta(algebra, inner))
    if exponent == 1 and inner == inner.atom.poly and dict(rest).get(inner.atom):
        magnitude = algebra.atom(Kind.ABS, inner)
        return algebra.monomial(merged(merged(rest, ((inner.atom, -1),)), ((magnitude, 1),)))
    return None
