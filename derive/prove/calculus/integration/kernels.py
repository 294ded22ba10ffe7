"""Definite integrals that are the normalising constant of a gamma, beta or Gaussian law."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from derive.prove.calculus.differential.derivatives import slope
from derive.prove.calculus.integration.gaussians import gaussian_integral
from derive.prove.calculus.integration.intervals import Interval
from derive.prove.calculus.products import E, natural, polynomial, power_sum, products
from derive.prove.conditions import (
    Declined,
    declining,
    direction_to_infinity,
    is_integer,
    is_positive,
    need,
    strict_sign,
)
from derive.prove.context import Context
from derive.terms.build import (
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    add,
    div,
    exp,
    log,
    lt,
    mul,
    neg,
    number,
    power,
    sub,
)
from derive.terms.ops import Op
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, substitute, subterms


@declining
def from_table(integrand: Term, interval: Interval) -> Term:
    """Maps the interval onto (0, 1) or (0, ∞), and shows that each product converges."""
    need(interval.ordered and interval.has_length)
    x, low, high, context = interval.variable, interval.low, interval.high, interval.context
    u = context.fresh("u")
    inside = context.assuming(lt(ZERO, u), *([lt(u, ONE)] if interval.is_finite else []))
    whole_line = direction_to_infinity(low) and direction_to_infinity(high)
    if whole_line and (value := declining(gaussian_integral)(integrand, x, context)):
        return value
    formula = _beta if interval.is_finite else _on_half_line
    for chart in _charts(integrand, interval, u, inside):
        # Each part must converge by itself: the two tails of x / (1 + x²) do not cancel.
        values = [_of_kernels(part, u, formula, inside) for part in chart]
        if all(values):
            return add(*filter(None, values))
    need(low == ZERO and not interval.is_finite and log(x) in subterms(integrand))
    return gaussian_integral(mul(exp(u), substitute(integrand, {x: exp(u)})), u, context)


def _charts(
    integrand: Term, interval: Interval, u: Symbol, inside: Context
) -> Iterator[list[Term]]:
    """Ways to cover the interval: for each part, the integrand after a change of variable to u."""
    low, high = interval.low, interval.high

    def at(place: Term) -> Term:
        return substitute(integrand, {interval.variable: place})

    if interval.is_finite:
        yield [mul(sub(high, low), at(add(low, mul(sub(high, low), u))))]
    elif not direction_to_infinity(low):
        yield [at(add(low, u))]
    elif not direction_to_infinity(high):
        yield [at(sub(high, u))]
    else:
        centre = _centre(integrand, interval.variable, interval.context)
        yield [at(add(centre, u)), at(sub(centre, u))]
        yield [inside.simplify(div(at(log(u)), u))]


def _centre(integrand: Term, x: Symbol, context: Context) -> Term:
    """The vertex of the first quadratic that is raised to a power."""
    for product in products(integrand, x, context):
        for base, _ in product.powers:
            quadratic = declining(polynomial)(base, x, 2, context)
            if quadratic and is_positive(mul(quadratic[2], quadratic[2]), context):
                return context.simplify(neg(div(quadratic[1], mul(TWO, quadratic[2]))))
    return ZERO


@dataclass(frozen=True)
class _Kernel:
    """constant · u^s · exp(−rate uᵖ) · (1 + c uᵖ)^r, times powers of log u and log(1 + c uᵖ)."""

    constant: Term
    s: Term = ZERO
    p: Term | None = None
    rate: Term | None = None
    c: Term | None = None
    r: Term = ZERO
    logs_of_u: int = 0
    logs_of_binomial: int = 0

    def having(self, p: Term, c: Term | None, context: Context) -> _Kernel:
        """All the factors must agree on p and c."""
        pairs = ((self.p, p), (self.c, c))
        need(all(old is None or new is None or context.equal(old, new) for old, new in pairs))
        return replace(self, p=p, c=c or self.c)


_Formula = Callable[[_Kernel, Term, Term, Context], Term]


@declining
def _of_kernels(body: Term, u: Symbol, formula: _Formula, context: Context) -> Term:
    """A logarithm in the integrand is a derivative in the exponent."""
    s, r, values = context.fresh("s"), context.fresh("r"), []
    for product in products(body, u, context):
        kernel = _Kernel(product.constant)
        for base, exponent in product.powers:
            kernel = _times(kernel, base, exponent, u, context)
        value = formula(kernel, s, r, context)
        for exponent in [s] * kernel.logs_of_u + [r] * kernel.logs_of_binomial:
            value = slope(value, exponent, context)
        values.append(mul(kernel.constant, substitute(value, {s: kernel.s, r: kernel.r})))
    return add(*values)


def _times(kernel: _Kernel, base: Term, exponent: Term, u: Symbol, context: Context) -> _Kernel:
    if u not in base.free:
        need(base == E or is_positive(base, context))
        return _times_exponential(
            kernel, exponent if base == E else mul(log(base), exponent), u, context
        )
    need(u not in exponent.free)
    if base == u:
        return replace(kernel, s=add(kernel.s, exponent))
    if isinstance(base, Apply) and base.op == Op.LOG:
        count = natural(exponent) or 0
        need(count)
        context.spend(count)
        if base == log(u):
            return replace(kernel, logs_of_u=kernel.logs_of_u + count)
        front, lowest, p, c = _binomial(base.args[0], u, context)
        need(lowest == ZERO and context.equal(front, ONE))
        kernel = kernel.having(p, c, context)
        return replace(kernel, logs_of_binomial=kernel.logs_of_binomial + count)
    front, lowest, p, c = _binomial(base, u, context)
    need(strict_sign(front, context) > 0 or is_integer(exponent, context))
    return replace(
        kernel.having(p, c, context),
        constant=mul(kernel.constant, power(front, exponent)),
        s=add(kernel.s, mul(lowest, exponent)),
        r=add(kernel.r, exponent),
    )


def _binomial(term: Term, u: Symbol, context: Context) -> tuple[Term, Term, Term, Term]:
    """(a, q, p, c) such that the term is a u^q (1 + c uᵖ), with p > 0."""
    powers = list(power_sum(term, u, context).items())
    need(len(powers) == 2)
    if strict_sign(sub(powers[1][0], powers[0][0]), context) < 0:
        powers.reverse()
    (lowest, front), (highest, back) = powers
    return front, lowest, sub(highest, lowest), div(back, front)


def _times_exponential(kernel: _Kernel, exponent: Term, u: Symbol, context: Context) -> _Kernel:
    for part in products(exponent, u, context):
        if not part.powers:
            kernel = replace(kernel, constant=mul(kernel.constant, exp(part.constant)))
        elif part.moving == log(u):
            kernel = replace(kernel, s=add(kernel.s, part.constant))
        else:
            for p, weight in power_sum(part.term, u, context).items():
                rate = sub(kernel.rate or ZERO, weight)
                kernel = replace(kernel.having(p, None, context), rate=rate)
    return kernel


def _gamma(u: Term) -> Term:
    return apply(Op.GAMMA, u)


def _beta_function(a: Term, b: Term) -> Term:
    return div(mul(_gamma(a), _gamma(b)), _gamma(add(a, b)))


def _beta(kernel: _Kernel, s: Term, r: Term, context: Context) -> Term:
    """∫₀¹ u^s (1 − uᵖ)^r du."""
    p = kernel.p or ONE
    need(kernel.rate is None and context.equal(kernel.c or MINUS_ONE, MINUS_ONE))
    need(all(is_positive(add(exponent, ONE), context) for exponent in (kernel.s, kernel.r)))
    return div(_beta_function(div(add(s, ONE), p), add(r, ONE)), p)


def _on_half_line(kernel: _Kernel, s: Term, r: Term, context: Context) -> Term:
    """∫₀^∞ u^s exp(−rate uᵖ) du, or ∫₀^∞ u^s (1 + c uᵖ)^r du."""
    p, scale = kernel.p, kernel.rate or kernel.c
    if p is None or scale is None or (kernel.rate and kernel.c):
        raise Declined
    shape, known_shape = div(add(s, ONE), p), div(add(kernel.s, ONE), p)
    need(is_positive(scale, context) and is_positive(known_shape, context))
    front = div(power(scale, neg(shape)), mul(number(strict_sign(p, context)), p))
    if kernel.rate:
        return mul(front, _gamma(shape))
    need(is_positive(neg(add(kernel.r, known_shape)), context))
    return mul(front, _beta_function(shape, neg(add(r, shape))))
