"""The asymptotic series of a term in h = 1/t, as h falls to 0: one entry for each operation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial, reduce
from math import factorial
from typing import Any

from derive.prove.calculus.asymptotics.series import (
    LOG_LOG_T,
    LOG_T,
    Arithmetic,
    Level,
    Scale,
    Series,
)
from derive.prove.calculus.differential.derivatives import slope
from derive.prove.calculus.products import natural
from derive.prove.calculus.smoothness import is_smooth
from derive.prove.conditions import (
    Declined,
    direction_to_infinity,
    is_integer,
    is_negative,
    is_nonzero,
    is_positive,
    need,
    strict_sign,
)
from derive.prove.context import Context
from derive.terms.build import (
    HALF,
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    entry,
    exp,
    identity,
    inverse,
    log,
    mul,
    neg,
    number,
    power,
    sub,
    times,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.walk import apply, bind, substitute

_SMALL: Scale = ((LOG_T, MINUS_ONE),)


class NotDefined(Declined):
    """The term has no real value for small h."""


@dataclass
class Expansion:
    """Expands terms in `h`, keeping `order` terms of each power series."""

    h: Symbol
    order: int
    arithmetic: Arithmetic
    table: Mapping[Op, Callable[[Any, Expansion], Series]]
    _done: dict[Term, Series] = field(default_factory=dict)

    @property
    def context(self) -> Context:
        return self.arithmetic.context

    def __call__(self, term: Term) -> Series:
        if term == self.h:
            return Series(((_SMALL, ONE),))
        if term not in self._done:
            if self.h not in term.free or not isinstance(term, Apply | Bind):
                self._done[term] = self.arithmetic.constant(term)
            else:
                self._done[term] = self.table.get(term.op, smooth)(term, self)
        return self._done[term]

    def sign(self, term: Term) -> int:
        """The sign that a scalar has for all small h."""
        series = self(term)
        if series == Series():
            return 0
        return strict_sign(self.arithmetic.leading(series)[1], self.context)

    def taylor(self, term: Term, variable: Symbol, centre: Term, small: Series) -> Series:
        """The term at `variable` = `centre` + `small`, where it must be smooth."""
        outside = self.context
        need(is_smooth(term, variable, outside, at=centre))
        coefficients = [substitute(term, {variable: centre})]
        for k in range(1, self.order):
            term = slope(term, variable, outside)
            coefficients.append(mul(number(1, factorial(k)), substitute(term, {variable: centre})))
        return self.arithmetic.composed(coefficients, small)


def smooth(term: Apply | Bind, expand: Expansion) -> Series:
    """Taylor's theorem in h itself, which needs no entry for the operation."""
    return expand.taylor(expand.context.simplify(term), expand.h, ZERO, expand(expand.h))


def _sum(term: Apply, expand: Expansion) -> Series:
    return expand.arithmetic.sum([expand(part) for part in term.args])


def _product(term: Apply, expand: Expansion) -> Series:
    multiplied = partial(expand.arithmetic.product, multiply=partial(apply, term.op))
    return reduce(multiplied, map(expand, term.args))


def _linear(term: Apply, expand: Expansion) -> Series:
    first, *rest = term.args
    need(all(expand.h not in part.free for part in rest))
    return expand.arithmetic.mapped(expand(first), lambda c: replace(term, args=(c, *rest)))


def finite_sum(term: Bind, expand: Expansion) -> Series:
    """Term by term, if the scales are the same for every index."""
    need(not any(expand.h in end.free or direction_to_infinity(end) for end in term.args))
    index, body, inside = expand.context.inside(term)
    series = Expansion(expand.h, expand.order, Arithmetic(inside), expand.table)(body)
    need(all(index not in weight.free for scale in series.scales for _, weight in scale))
    return expand.arithmetic.mapped(series, lambda c: bind(term.op, index, c, *term.args))


def _power(term: Apply, expand: Expansion) -> Series:
    (base, exponent), arithmetic, context = term.args, expand.arithmetic, expand.context
    count = natural(exponent)
    if count and count <= 2 * expand.order:
        return reduce(arithmetic.product, [expand(base)] * count)
    if term.shape != SCALAR:
        return smooth(term, expand)
    if expand.h in exponent.free:
        return _exponential_of(base, exponent, expand)
    scale, lead, rest = arithmetic.leading(expand(base))
    whole = is_integer(exponent, context)
    if isinstance(exponent, Number) and not whole and is_negative(lead, context):
        raise NotDefined
    need(is_nonzero(lead, context) if whole else is_positive(lead, context))
    coefficients: list[Term] = [ONE]
    for k in range(1, expand.order):
        coefficients.append(mul(coefficients[-1], add(exponent, number(1 - k)), number(1, k)))
    front = Series(((arithmetic.scale((scale, exponent)), power(lead, exponent)),))
    small = arithmetic.mapped(rest, partial(mul, inverse(lead)))
    return arithmetic.product(front, arithmetic.composed(coefficients, small))


def _exponential_of(base: Term, exponent: Term, expand: Expansion) -> Series:
    """For a base that may not be positive there are only bounds: |b| ≤ exp(−(1 − b²)/2)."""
    context = expand.context
    if expand.h in base.free or is_positive(base, context):
        return expand(exp(mul(exponent, log(base))))
    room = mul(HALF, sub(ONE, base), add(ONE, base))
    need(expand.sign(exponent) > 0)
    return expand.arithmetic.bound(expand(exp(neg(mul(room, exponent)))), ONE)


def _exponential(term: Apply, expand: Expansion) -> Series:
    if term.shape != SCALAR:
        return smooth(term, expand)
    return exponential(expand(term.args[0]), expand)


def exponential(exponent: Series, expand: Expansion) -> Series:
    arithmetic = expand.arithmetic
    large, constant, small = arithmetic.split(exponent)
    scale = arithmetic.scale(*((((_level(part), ONE),), weight) for part, weight in large.terms))
    coefficients = [number(1, factorial(k)) for k in range(expand.order)]
    front = Series(((scale, exp(constant or ZERO)),))
    return arithmetic.product(front, arithmetic.composed(coefficients, small))


def _level(scale: Scale) -> Level:
    weights = {LOG_T: Fraction(0), LOG_LOG_T: Fraction(0)}
    for level, weight in scale:
        if level not in weights or not isinstance(weight, Number):
            raise Declined
        weights[level] = weight.value
    return weights[LOG_T], weights[LOG_LOG_T]


def _logarithm(term: Apply, expand: Expansion) -> Series:
    if term.shape != SCALAR:
        return smooth(term, expand)
    arithmetic = expand.arithmetic
    scale, lead, rest = arithmetic.leading(expand(term.args[0]))
    if strict_sign(lead, expand.context) < 0:
        raise NotDefined
    need(LOG_LOG_T not in dict(scale))
    large = [
        (arithmetic.scale((((LOG_T, number(p)), (LOG_LOG_T, number(q))), ONE)), weight)
        for (p, q), weight in scale
    ]
    coefficients = [log(lead), *(number((-1) ** (k + 1), k) for k in range(1, expand.order))]
    small = arithmetic.mapped(rest, partial(mul, inverse(lead)))
    return arithmetic.sum([Series(tuple(large)), arithmetic.composed(coefficients, small)])


def _inverse(term: Apply, expand: Expansion) -> Series:
    """Neumann's series about the leading coefficient, which is invertible or else symmetric."""
    arithmetic, context = expand.arithmetic, expand.context
    scale, lead, rest = arithmetic.leading(expand(term.args[0]))
    unit = identity(term.shape.rows)
    if context.holds(apply(Op.INVERTIBLE, lead)):
        inverted, pole = inverse(lead), Series()
    else:
        inverted = apply(Op.PSEUDO_INVERSE, lead)
        pole = _pole(lead, rest, sub(unit, times(inverted, lead)), expand)
    small = arithmetic.mapped(rest, lambda c: neg(times(inverted, c)))
    regular = arithmetic.composed([inverted] * expand.order, small, times)
    front = Series(((arithmetic.scale((scale, MINUS_ONE)), ONE),))
    return arithmetic.product(front, arithmetic.sum([regular, pole]))


def _pole(lead: Term, rest: Series, onto_kernel: Term, expand: Expansion) -> Series:
    """On the kernel of a symmetric M, the inverse of M + εI is 1/ε."""
    context = expand.context
    need(len(rest.terms) == 1 and not rest.errors and context.holds(apply(Op.SYMMETRIC, lead)))
    ((scale, coefficient),) = rest.terms
    unit = identity(lead.shape.rows)
    factor = context.simplify(entry(coefficient, ONE, ONE))
    need(context.equal(coefficient, mul(factor, unit)) and is_nonzero(factor, context))
    reciprocal = expand.arithmetic.scale((scale, MINUS_ONE))
    return Series(((reciprocal, mul(inverse(factor), onto_kernel)),))


ALGEBRAIC: Mapping[Op, Callable[[Any, Expansion], Series]] = {
    **dict.fromkeys((Op.MUL, Op.MATMUL, Op.KRONECKER), _product),
    **dict.fromkeys((Op.TRANSPOSE, Op.TRACE, Op.VEC, Op.DIAGONAL_MATRIX, Op.ROW), _linear),
    Op.STACK: finite_sum,
    Op.ADD: _sum,
    Op.POWER: _power,
    Op.EXP: _exponential,
    Op.LOG: _logarithm,
    Op.INVERSE: _inverse,
}
