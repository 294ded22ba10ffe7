"""The sum of one product, recognised by its Gamma functions as part of a standard power series.

With G(x) = Σ w(i) xⁱ known, Σ iᵐ w(i) xⁱ is (x d/dx)ᵐ G.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq_poly

from derive.prove.calculus.differential.derivatives import slope
from derive.prove.calculus.products import E, Product, natural, polynomial, power_sum
from derive.prove.conditions import (
    Declined,
    integer_value,
    is_integer,
    is_nonnegative,
    is_nonzero,
    is_positive,
    need,
    strict_sign,
)
from derive.prove.context import Context
from derive.terms.build import INFINITY, ONE, ZERO, add, div, exp, log, mul, neg, number, power, sub
from derive.terms.ops import Op
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, substitute

_MOST_MISSING_TERMS = 8

# Γ(step · k + offset), for a step of 1, 0 or −1.
_Gamma = tuple[int, Term]


@dataclass(frozen=True)
class _Summand:
    """A polynomial in k, times Gamma functions to integer powers, times powers bᵃᵏ⁺ᶜ."""

    polynomial: Term
    gammas: dict[_Gamma, int]
    powers: tuple[tuple[Term, Term, Term], ...]  # (b, a, c)

    def ratios(self, finite: bool, context: Context) -> tuple[Term, Term]:
        """x and y such that a step in k multiplies the powers by x / y."""
        rising, falling = [], []
        for base, step, _ in self.powers:
            need(is_integer(step, context) or base == E or is_nonnegative(base, context))
            if finite and is_positive(neg(step), context):
                falling.append(_raised(base, neg(step)))
            else:
                rising.append(_raised(base, step))
        return mul(*rising), mul(*falling)

    def front(self, first: Term, last: Term | None, context: Context) -> Term:
        """What is left of the powers beside x^(k − first) y^(last − k)."""
        factors = []
        for base, step, offset in self.powers:
            end = last if last and is_positive(neg(step), context) else first
            exponent = context.simplify(add(offset, mul(step, end)))
            need(base == E or is_nonnegative(exponent, context) or is_nonzero(base, context))
            factors.append(_raised(base, exponent))
        return mul(*factors)


def _raised(base: Term, exponent: Term) -> Term:
    return exp(exponent) if base == E else power(base, exponent)


def _parsed(product: Product, k: Symbol, context: Context) -> _Summand:
    """A linear denominator is a ratio of Gamma functions, so that k · Γ(k) is seen to be k!."""
    factors, powers, gammas = [product.constant], [], Counter[_Gamma]()
    for base, exponent in product.powers:
        if k not in base.free:
            offset, step = polynomial(exponent, k, 1, context)
            powers.append((base, step, offset))
        elif base == k and natural(exponent):
            factors.append(power(k, exponent))
        else:
            count = integer_value(exponent, context)
            if count is None:
                raise Declined
            scale, arguments = _as_gammas(base, k, context)
            factors.append(power(scale, exponent))
            for argument, sign in arguments:
                offset, step = polynomial(argument, k, 1, context)
                need(is_positive(argument, context))
                gammas[_unit(step, context), context.simplify(offset)] += sign * count
    return _Summand(mul(*factors), {g: n for g, n in gammas.items() if n}, tuple(powers))


def _unit(step: Term, context: Context) -> int:
    value = integer_value(step, context)
    if value is None or abs(value) > 1:
        raise Declined
    return value


def _as_gammas(base: Term, k: Symbol, context: Context) -> tuple[Term, list[tuple[Term, int]]]:
    match base:
        case Apply(Op.GAMMA, (argument,)):
            return ONE, [(argument, 1)]
        case Apply(Op.BINOMIAL, (n, j)):
            return ONE, [(add(n, ONE), 1), (add(j, ONE), -1), (add(sub(n, j), ONE), -1)]
    step = polynomial(base, k, 1, context)[1]
    scale = mul(number(strict_sign(div(base, step), context)), step)
    return scale, [(add(div(base, scale), ONE), 1), (div(base, scale), -1)]


@dataclass(frozen=True)
class _Series:
    """Σ weight(i) xⁱ yⁿ⁻ⁱ = `total`, for i = k − `first` from `start` to n = `last` − `first`."""

    first: Term
    last: Term | None  # None for an infinite series, which has no y
    total: Term
    start: int = 0


def series_value(
    product: Product, k: Symbol, bounds: tuple[Term, Term], inside: Context, context: Context
) -> Term:
    """The sum from `low` to `high`, which is at least `low` − 1; `inside` knows that range."""
    summand, finite = _parsed(product, k, inside), bounds[1] != INFINITY
    ratios = summand.ratios(finite, context)
    moving = {gamma: count for gamma, count in summand.gammas.items() if gamma[0]}
    fixed = mul(*(_gamma(g, k, count) for g, count in summand.gammas.items() if not g[0]))
    if finite and not moving and context.equal(*ratios):
        return mul(fixed, _of_powers(summand, k, bounds, ratios[0], context))
    x, y = context.fresh("x"), context.fresh("y")
    series = _recognised(moving, bounds, (x, y), ratios, context)
    parts = list(_moments(series, summand.polynomial, k, x, context))
    weight = mul(summand.polynomial, *(_gamma(g, k, count) for g, count in moving.items()))
    tail = power(y, sub(series.last, k)) if series.last else ONE
    unwanted = neg(mul(weight, power(x, sub(k, series.first)), tail))
    parts += [substitute(unwanted, {k: index}) for index in _missing(series, *bounds, context)]
    total = substitute(add(*parts), {x: ratios[0], y: ratios[1]})
    return mul(fixed, summand.front(series.first, series.last, context), total)


def _moments(
    series: _Series, factor: Term, k: Symbol, x: Symbol, context: Context
) -> Iterator[Term]:
    i = context.fresh("i")
    shifted = substitute(factor, {k: add(i, series.first)})
    for order, coefficient in power_sum(shifted, i, context).items():
        moment = series.total
        for _ in range(natural(order) or 0):
            moment = mul(x, slope(moment, x, context))
        yield mul(coefficient, moment)


def _gamma(gamma: _Gamma, k: Symbol, count: int) -> Term:
    step, offset = gamma
    argument = add(mul(number(step), k), offset) if step else offset
    return power(apply(Op.GAMMA, argument), number(count))


def _missing(series: _Series, low: Term, high: Term, context: Context) -> Iterator[Term]:
    """The indices that the whole series has and the sum leaves out."""
    start = add(series.first, number(series.start))
    gaps = [(start, sub(low, start))]
    if series.last:
        gaps.append((add(high, ONE), sub(series.last, high)))
    for first, gap in gaps:
        count = integer_value(gap, context)
        if count is None or not 0 <= count <= _MOST_MISSING_TERMS:
            raise Declined
        yield from (add(first, number(j)) for j in range(count))


def _recognised(
    gammas: dict[_Gamma, int],
    bounds: tuple[Term, Term],
    variables: tuple[Symbol, Symbol],
    ratios: tuple[Term, Term],
    context: Context,
) -> _Series:
    (low, high), (x, y) = bounds, variables
    pattern = sorted(
        ((count, step, offset) for (step, offset), count in gammas.items()), key=lambda g: g[:2]
    )
    match high == INFINITY, pattern:
        case False, []:
            need(is_nonzero(sub(*ratios), context))
            count = add(sub(high, low), ONE)
            return _Series(low, high, div(sub(power(x, count), power(y, count)), sub(x, y)))
        case False, [(-1, -1, top), (-1, 1, offset)]:
            first, last = sub(ONE, offset), sub(top, ONE)
            n = context.simplify(sub(last, first))
            need(is_nonnegative(n, context))
            return _Series(first, last, div(power(add(x, y), n), apply(Op.GAMMA, add(n, ONE))))
        case True, [(-1, 1, offset)]:
            return _Series(sub(ONE, offset), None, exp(x))
    need(high == INFINITY and is_positive(sub(ONE, ratios[0]), context))
    need(is_positive(add(ONE, ratios[0]), context))
    match pattern:
        case []:
            return _Series(low, None, div(ONE, sub(ONE, x)))
        case [(-1, 1, offset), (1, 1, upper)]:
            r = context.simplify(add(sub(upper, offset), ONE))
            if r == ZERO:
                return _Series(sub(ONE, offset), None, neg(log(sub(ONE, x))), start=1)
            need(is_positive(r, context))
            total = mul(apply(Op.GAMMA, r), power(sub(ONE, x), neg(r)))
            return _Series(sub(ONE, offset), None, total)
    raise Declined


def _of_powers(
    summand: _Summand, k: Symbol, bounds: tuple[Term, Term], ratio: Term, context: Context
) -> Term:
    """Faulhaber: Σ kᵐ is a difference of two values of a Bernoulli polynomial."""
    (low, high), parts = bounds, []
    for order, coefficient in power_sum(summand.polynomial, k, context).items():
        degree = (natural(order) or 0) + 1
        context.spend(degree**2)
        for j, c in enumerate(fmpq_poly.bernoulli_poly(degree).coeffs()):
            ends = sub(power(add(high, ONE), number(j)), power(low, number(j))) if j else ZERO
            parts.append(mul(coefficient, number(Fraction(int(c.p), int(c.q) * degree)), ends))
    common = ONE if context.equal(ratio, ONE) else power(ratio, sub(high, low))
    return mul(summand.front(low, high, context), common, add(*parts))
