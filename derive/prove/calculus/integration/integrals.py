"""Definite integrals: cut at the kinks, then product by product from tables and antiderivatives."""

from dataclasses import replace

from derive.prove.calculus import sympy_calls
from derive.prove.calculus.dependence import can_split_cases, opened
from derive.prove.calculus.entries import from_entries
from derive.prove.calculus.integration.antiderivatives import Antiderivatives
from derive.prove.calculus.integration.gaussians import gaussian_integral
from derive.prove.calculus.integration.intervals import Interval, pieces, with_signs
from derive.prove.calculus.integration.kernels import from_table
from derive.prove.calculus.limits import ABOVE, BELOW, is_summable, one_sided
from derive.prove.calculus.products import Product, products
from derive.prove.calculus.smoothness import is_continuous, is_smooth
from derive.prove.calculus.sympy_answers import checked_antiderivative, trusted_value
from derive.prove.conditions import (
    declining,
    direction_to_infinity,
    is_near_the_claim,
    need,
)
from derive.prove.context import Context, rule
from derive.terms.build import INFINITY, ONE, ZERO, add, entry, mul, neg, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Bind, Symbol, Term
from derive.terms.walk import bind, instance, substitute


@rule("integrate", Op.INTEGRAL)
@declining
def integrate(term: Bind, context: Context) -> Term:
    need(can_split_cases(term, context))
    low, high = term.args
    x = context.fresh(term.variable.name, term.variable.shape)
    body = instance(term, x)
    if body.shape != SCALAR:
        i, j = context.fresh("i"), context.fresh("j")
        return from_entries(i, j, body.shape, bind(term.op, x, entry(body, i, j), low, high))
    if x.shape != SCALAR:
        need((low, high) == (neg(INFINITY), INFINITY))
        return gaussian_integral(opened(body, x, context), x, context)
    interval = Interval(x, low, high, context)
    if not interval.is_before(low, high):
        if interval.is_before(high, low):
            return neg(bind(term.op, x, body, high, low))
        need(interval.is_finite)
        interval = replace(interval, ordered=False)
    elif interval.is_finite and context.equal(low, high):
        return ZERO
    body = opened(body, x, interval.inside)
    parts = declining(lambda: list(pieces(with_signs(body, x, interval.inside), interval)))()
    closed, left = [], []
    for piece, stretch in parts or [(body, interval)]:
        values, products_left = _by_products(piece, stretch)
        closed += values
        left += [(product, stretch) for product in products_left]
    if len(left) == 1 and not closed:
        ((only, _),) = left
        need(only.constant != ONE or _finite_sum_in(only, x))
    return add(*closed, *(_left_open(product, stretch) for product, stretch in left))


def _by_products(body: Term, interval: Interval) -> tuple[list[Term], list[Product]]:
    """The integrals that are shown to converge, and the products that are left."""
    values, left = [], []
    for product in products(body, interval.variable, interval.inside):
        if value := _of_smooth(product.moving, interval):
            values.append(mul(product.constant, value))
        else:
            left.append(product)
    if not left:
        return values, left
    # Products that diverge one by one may converge together.
    together = add(*(product.term for product in left))
    value = _of_smooth(together, interval) if len(left) > 1 else None
    value = value or _by_sympy(together, interval)
    return ([*values, value], []) if value else (values, left)


def _of_smooth(integrand: Term, interval: Interval) -> Term | None:
    if interval.is_finite:
        return _by_antiderivative(integrand, interval) or from_table(integrand, interval)
    return from_table(integrand, interval) or _by_antiderivative(integrand, interval)


def _finite_sum_in(product: Product, x: Symbol) -> Bind | None:
    for base, exponent in product.powers:
        if isinstance(base, Bind) and base.op == Op.SUM and exponent == ONE:
            fixed = not any(x in end.free or direction_to_infinity(end) for end in base.args)
            return base if fixed else None
    return None


def _left_open(product: Product, interval: Interval) -> Term:
    """The integral as an atom, with the constant and any finite sum outside it."""
    x, ends = interval.variable, (interval.low, interval.high)
    total = _finite_sum_in(product, x)
    if total is None:
        return mul(product.constant, bind(Op.INTEGRAL, x, product.moving, *ends))
    index = interval.context.fresh(total.variable.name)
    inner = mul(product.without(total).term, instance(total, index))
    return bind(Op.SUM, index, bind(Op.INTEGRAL, x, inner, *ends), *total.args)


@declining
def _by_antiderivative(integrand: Term, interval: Interval) -> Term:
    primitive = Antiderivatives(interval.variable, interval.inside).of(integrand)
    return _across(primitive, interval)


def _across(primitive: Term, interval: Interval) -> Term:
    """The rise of an antiderivative that is smooth between the ends and has limits at them."""
    x, context = interval.variable, interval.context
    need(is_smooth(primitive, x, interval.inside))
    limits, plain = [], 0
    for end, side in ((interval.low, ABOVE), (interval.high, BELOW)):
        if not direction_to_infinity(end) and is_continuous(primitive, x, context, at=end):
            limits.append(substitute(primitive, {x: end}))
            plain += 1
        else:
            need(interval.ordered)
            limits.append(one_sided(primitive, x, end, side, context))
    # If the ends may meet, limits from opposite sides need not cancel.
    need(plain or interval.has_length)
    need(not any(map(direction_to_infinity, limits)))
    return sub(limits[1], limits[0])


def _by_sympy(integrand: Term, interval: Interval) -> Term | None:
    if not (sympy_calls.is_elementary(integrand) and is_near_the_claim(interval.context)):
        return None
    primitive = checked_antiderivative(integrand, interval.variable, interval.inside)
    value = declining(_across)(primitive, interval) if primitive else None
    return value or _on_trust(integrand, interval)


@declining
def _on_trust(integrand: Term, interval: Interval) -> Term:
    """SymPy's value, for a smooth integrand whose integral to infinity is shown to converge."""
    x, context = interval.variable, interval.context
    need(not interval.is_finite and is_smooth(integrand, x, interval.inside))
    for end, side in ((interval.low, ABOVE), (interval.high, BELOW)):
        need(is_summable(integrand, x, end, side, context))
    return trusted_value(bind(Op.INTEGRAL, x, integrand, interval.low, interval.high), context)
