"""Special functions: the gamma family, trigonometry, the Gaussian distribution function, floor."""

from collections.abc import Callable
from fractions import Fraction
from math import ceil, factorial, floor, lcm

from derive.prove.algebra.core import Algebra
from derive.prove.algebra.fractions import cancel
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
    magnitude,
    merged,
    raised,
    ratio,
)
from derive.prove.algebra.powers import power
from derive.prove.context import OutOfBudget, Sign
from derive.terms.ops import Op

_HALF = Fraction(1, 2)
_LONGEST_SHIFT = 24
_LARGEST_FACTORIAL = 10_000
# The angles, as multiples of π, whose squared sines are rational.
_SQUARED_SINES: dict[Rational, Rational] = {
    0: 0,
    Fraction(1, 6): Fraction(1, 4),
    Fraction(1, 4): _HALF,
    Fraction(1, 3): Fraction(3, 4),
    _HALF: 1,
}


def _function(algebra: Algebra, op: Op, *args: Poly) -> Poly:
    return algebra.atom(Kind.FUNCTION, *(cancel(algebra, arg) for arg in args), label=op).poly


def _operand(poly: Poly, op: Op) -> Poly | None:
    """x, if the polynomial is op(x)."""
    return poly.atom.args[0] if poly.is_atom(Kind.FUNCTION) and poly.atom.label == op else None


def pi(algebra: Algebra) -> Poly:
    return _function(algebra, Op.PI)


def _shifted(algebra: Algebra, argument: Poly) -> tuple[Poly, int, list[Poly]]:
    """The argument with its offset in (0, 1], the way back from there, and the values passed."""
    steps = ceil(argument.offset) - 1
    if abs(steps) > (_LONGEST_SHIFT if argument.constant is None else _LARGEST_FACTORIAL):
        return argument, 1, []
    base = argument - Poly.of(steps)
    if steps > 0 and algebra.sign(base) != Sign.POSITIVE:
        # The way down may meet a pole. That is harmless in a test for zero, and only there.
        algebra.explicit_differs = True
        if not algebra.explicit:
            return argument, 1, []
    passed = [base + Poly.of(step) for step in range(min(steps, 0), max(steps, 0))]
    return base, 1 if steps > 0 else -1, passed


def gamma(algebra: Algebra, argument: Poly) -> Poly:
    base, direction, passed = _shifted(algebra, argument)
    value = _function(algebra, Op.GAMMA, base)
    if base.constant in (1, _HALF):
        value = ONE if base == ONE else algebra.power(pi(algebra), _HALF)
    return algebra.product([value, *(algebra.power(step, direction) for step in passed)])


def polygamma(algebra: Algebra, order: Poly, argument: Poly) -> Poly:
    if not isinstance(order.constant, int) or not 0 <= order.constant <= _LONGEST_SHIFT:
        return _function(algebra, Op.POLYGAMMA, order, argument)
    base, direction, passed = _shifted(algebra, argument)
    steps = Poly.sum(algebra.power(step, -order.constant - 1) for step in passed)
    scale = direction * (-1) ** order.constant * factorial(order.constant)
    return _function(algebra, Op.POLYGAMMA, order, base) + steps.scaled(scale)


def binomial(algebra: Algebra, top: Poly, bottom: Poly) -> Poly:
    is_regular = algebra.sign(top + ONE) == Sign.POSITIVE
    for chosen in (bottom.constant, (top - bottom).constant if is_regular else None):
        if isinstance(chosen, int) and chosen < 0:
            return ZERO
        if isinstance(chosen, int) and (chosen <= _LONGEST_SHIFT or top.constant is not None):
            if chosen > _LARGEST_FACTORIAL:
                raise OutOfBudget
            falling = algebra.product(top - Poly.of(step) for step in range(chosen))
            return falling.scaled(ratio(1, factorial(chosen)))
    # Beyond 0..n the gammas below have poles.
    parts = (bottom, top - bottom)
    has_poles = any(
        algebra.sign(_shifted(algebra, part + ONE)[0]) != Sign.POSITIVE for part in parts
    )
    if not is_regular or (has_poles and not algebra.explicit):
        algebra.explicit_differs = True
        return _function(algebra, Op.BINOMIAL, top, bottom)
    below = (algebra.power(gamma(algebra, part + ONE), -1) for part in parts)
    return algebra.product((gamma(algebra, top + ONE), *below))


def _sine_and_cosine(algebra: Algebra, angle: Poly) -> tuple[Poly, Poly]:
    """By the addition formulas, down to the finest part of each angle that has been met."""
    sine, cosine = ZERO, ONE
    for monomial, coefficient in cancel(algebra, angle):
        (step_sine, step_cosine), steps = _unit_angle(algebra, monomial, magnitude(coefficient))
        step_sine = step_sine if coefficient > 0 else -step_sine
        for _ in range(steps):
            sine, cosine = (
                algebra.mul(sine, step_cosine) + algebra.mul(cosine, step_sine),
                algebra.mul(cosine, step_cosine) - algebra.mul(sine, step_sine),
            )
    return sine, cosine


def _unit_angle(
    algebra: Algebra, monomial: Monomial, size: Rational
) -> tuple[tuple[Poly, Poly], int]:
    angle = Poly.of(1, monomial)
    has_pi = any(atom.label is Op.PI for atom, _ in monomial)
    turns = algebra.mul(angle, algebra.power(pi(algebra), -1)) if has_pi else None
    if turns and algebra.knowledge.is_integer(turns.scaled(size)):
        return (ZERO, power(algebra, MINUS_ONE, turns.scaled(size))), 1
    if turns == ONE and (part := ratio(1, size.denominator)) in _SQUARED_SINES:
        squares = (_SQUARED_SINES[part], 1 - _SQUARED_SINES[part])
        sine, cosine = (algebra.power(Poly.of(square), _HALF) for square in squares)
        return (sine, cosine), size.numerator % (2 * size.denominator)
    if size.denominator == 1 and (known := _of_inverse(algebra, angle)):
        return known, int(size)
    key = (Op.SIN, monomial)
    parts = algebra.precedents[key] = lcm(algebra.precedents.get(key, 1), size.denominator)
    unit = size if size * parts > _LONGEST_SHIFT else ratio(1, parts)
    sine, cosine = (_function(algebra, op, angle.scaled(unit)) for op in (Op.SIN, Op.COS))
    return (sine, cosine), 1 if unit == size else int(size * parts)


def _of_inverse(algebra: Algebra, angle: Poly) -> tuple[Poly, Poly] | None:
    if sine := _operand(angle, Op.ARCSIN):
        return sine, algebra.power(ONE - algebra.power(sine, 2), _HALF)
    if tangent := _operand(angle, Op.ARCTAN):
        cosine = algebra.power(ONE + algebra.power(tangent, 2), -_HALF)
        return algebra.mul(tangent, cosine), cosine
    return None


def settle_function(
    algebra: Algebra, atom: Atom, exponent: Rational, rest: Monomial
) -> Poly | None:
    """cos² = 1 - sin²."""
    if atom.label == Op.COS and exponent >= 2:
        sine = _function(algebra, Op.SIN, atom.args[0])
        lower = algebra.monomial(merged(rest, raised(((atom, 1),), exponent - 2)))
        return algebra.mul(lower, ONE - algebra.power(sine, 2))
    return None


def _inverse_angle(algebra: Algebra, op: Op, value: Poly) -> Poly:
    if value.leads_negative:
        return -_inverse_angle(algebra, op, -value)
    square = algebra.power(value, 2).constant
    if square is not None:
        squared_sine = square if op == Op.ARCSIN else ratio(square, 1 + square)
        for turns, known in _SQUARED_SINES.items():
            if known == squared_sine and algebra.sign(value) in Sign.NONNEGATIVE:
                return pi(algebra).scaled(turns)
    return _function(algebra, op, value)


def _normal_cdf(algebra: Algebra, value: Poly) -> Poly:
    value = cancel(algebra, value)
    if value.leads_negative:
        return ONE - _normal_cdf(algebra, -value)
    if not value:
        return Poly.of(_HALF)
    return _operand(value, Op.NORMAL_QUANTILE) or _function(algebra, Op.NORMAL_CDF, value)


def _normal_quantile(algebra: Algebra, chance: Poly) -> Poly:
    if chance.constant is not None and not 0 < chance.constant < 1:
        raise Undefined
    centred = chance - Poly.of(_HALF)
    if centred.leads_negative:
        return -_normal_quantile(algebra, ONE - chance)
    if not centred:
        return ZERO
    return _operand(chance, Op.NORMAL_CDF) or _function(algebra, Op.NORMAL_QUANTILE, chance)


def _floor(algebra: Algebra, value: Poly) -> Poly:
    terms = (Poly.of(floor(own) if not part else own, part) for part, own in value)
    whole = Poly.sum(term for term in terms if algebra.knowledge.is_integer(term))
    rest = value - whole
    return whole if rest.constant is not None else whole + _function(algebra, Op.FLOOR, rest)


FUNCTIONS: dict[Op, Callable[..., Poly]] = {
    Op.PI: pi,
    Op.INFINITY: lambda algebra: _function(algebra, Op.INFINITY),
    Op.GAMMA: gamma,
    Op.POLYGAMMA: polygamma,
    Op.BINOMIAL: binomial,
    Op.SIN: lambda algebra, angle: _sine_and_cosine(algebra, angle)[0],
    Op.COS: lambda algebra, angle: _sine_and_cosine(algebra, angle)[1],
    Op.ARCSIN: lambda algebra, value: _inverse_angle(algebra, Op.ARCSIN, value),
    Op.ARCTAN: lambda algebra, value: _inverse_angle(algebra, Op.ARCTAN, value),
    Op.NORMAL_CDF: _normal_cdf,
    Op.NORMAL_QUANTILE: _normal_quantile,
    Op.FLOOR: _floor,
}


def refined(algebra: Algebra, poly: Poly) -> Poly:
    """The sines and cosines anew, since a later angle may have split theirs into finer parts."""

    def value(atom: Atom) -> Poly:
        if atom.kind == Kind.FUNCTION and atom.label in (Op.SIN, Op.COS):
            return FUNCTIONS[Op(atom.label)](algebra, atom.args[0])
        return algebra.rebuilt(atom, lambda part: refined(algebra, part))

    has_angles = any(
        part.kind == Kind.FUNCTION and part.label in (Op.SIN, Op.COS) for part in poly.parts
    )
    return algebra.map_atoms(poly, value) if has_angles else poly
