"""Certified enclosures of elementary scalars. What is undefined or unknown comes out as NaN."""

from collections.abc import Callable, Mapping
from functools import reduce
from math import prod

from flint import arb, fmpq

from derive.prove.algebra.polynomial import Rational
from derive.terms.ops import Op
from derive.terms.term import Apply, Number, Term


def _power(base: arb, exponent: arb) -> arb:
    """Arb gives no power of a ball around 0, but it does multiply such balls."""
    if base.contains(0) and exponent.is_integer() and exponent > 1:
        return base * arb(0, base.abs_upper() ** (exponent - 1))
    return base**exponent


_FUNCTIONS: dict[Op, Callable[..., arb]] = {
    Op.PI: arb.pi,
    Op.ADD: lambda *terms: sum(terms, arb(0)),
    Op.MUL: lambda *factors: prod(factors, start=arb(1)),
    Op.POWER: _power,
    Op.EXP: arb.exp,
    Op.LOG: arb.log,
    Op.ABS: abs,
    Op.SIGN: arb.sgn,
    Op.FLOOR: arb.floor,
    Op.SIN: arb.sin,
    Op.COS: arb.cos,
    Op.ARCSIN: arb.asin,
    Op.ARCTAN: arb.atan,
    Op.GAMMA: arb.gamma,
    Op.BINOMIAL: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    Op.NORMAL_CDF: lambda x: (-x / arb(2).sqrt()).erfc() / 2,
    Op.NORMAL_QUANTILE: lambda p: -arb(2).sqrt() * (2 * p).erfcinv(),
    Op.MAXIMUM: lambda *values: reduce(arb.max, values),
    Op.MINIMUM: lambda *values: reduce(arb.min, values),
}


def ball(value: Rational) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def enclosure(scalar: Term, values: Mapping[Term, arb]) -> arb:
    match scalar:
        case Number(value):
            return ball(value)
        case Apply(op, args) if op in _FUNCTIONS:
            operands = [enclosure(operand, values) for operand in args]
            if all(operand.is_finite() for operand in operands):
                return _FUNCTIONS[op](*operands)
            return arb.nan()
    return values[scalar] if scalar in values else arb.nan()
