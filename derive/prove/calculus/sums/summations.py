"""Closed forms of sums whose index picks no entry or member: power series and their moments."""

from __future__ import annotations

from derive.prove.calculus import sympy_calls
from derive.prove.calculus.dependence import (
    can_split_cases,
    opened,
    picks_by,
    pointwise_parts,
    replaced,
)
from derive.prove.calculus.limits import BELOW, is_summable, one_sided
from derive.prove.calculus.products import Product, polynomial, products
from derive.prove.calculus.smoothness import is_defined
from derive.prove.calculus.sums.harmonics import telescoped
from derive.prove.calculus.sums.power_series import series_value
from derive.prove.calculus.sympy_answers import trusted_value
from derive.prove.conditions import (
    Declined,
    declining,
    direction_to_infinity,
    is_integer,
    is_near_the_claim,
    is_nonnegative,
    is_nonzero,
    is_positive,
    is_zero,
    need,
    strict_sign,
)
from derive.prove.context import Context, rule
from derive.terms.build import (
    INFINITY,
    ONE,
    TWO,
    ZERO,
    add,
    div,
    mul,
    neg,
    number,
    power,
    sub,
    summation,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.walk import apply, children, substitute


@rule("a sum in closed form", Op.SUM)
@declining
def closed_sum(term: Bind, context: Context) -> Term:
    low, high = term.args
    need(not picks_by(term.variable, term.body) and not direction_to_infinity(low))
    need(term.variable in term.body.free and not is_short(low, high))
    need(can_split_cases(term, context))
    infinite = high == INFINITY
    need(infinite or is_nonnegative(add(sub(high, low), ONE), context))
    index, body, inside = context.inside(term)
    if body.shape != SCALAR:
        return _scaled_matrix(body, index, low, high)
    body = opened(body, index, inside)
    if halves := _cut_at_kink(body, index, low, high, context):
        return halves
    parts = products(body, index, inside)
    values = [
        declining(series_value)(part, index, (low, high), inside, context)
        or declining(_vandermonde)(part, index, low, high, context)
        for part in parts
    ]
    left = add(*(part.term for part, value in zip(parts, values, strict=True) if value is None))
    if left != ZERO:
        need(is_near_the_claim(context) and sympy_calls.is_elementary(left))
        rest = telescoped(left, index, low, high, context)
        left = rest or _on_trust(summation(index, low, high, left), context)
    return add(*filter(None, values), left)


def _on_trust(series: Bind, context: Context) -> Term:
    """SymPy's value, for a series that is shown to converge."""
    need(series.args[1] == INFINITY)
    index, body, inside = context.inside(series)
    need(is_defined(body, inside) and _converges(body, index, inside))
    return trusted_value(series, context)


def _converges(body: Term, k: Symbol, context: Context) -> bool:
    """By comparison, by the ratio test, or in pairs of terms that tend to zero."""
    if is_summable(body, k, INFINITY, BELOW, context):
        return True
    following = substitute(body, {k: add(k, ONE)})
    ratio = declining(one_sided)(
        context.simplify(div(following, body)), k, INFINITY, BELOW, context
    )
    if ratio is None or direction_to_infinity(ratio):
        return False
    if is_positive(sub(ONE, ratio), context) and is_positive(add(ONE, ratio), context):
        return True
    pair = context.simplify(add(body, following))
    vanishes = declining(one_sided)(body, k, INFINITY, BELOW, context) == ZERO
    return vanishes and bool(is_summable(pair, k, INFINITY, BELOW, context))


def _vandermonde(product: Product, k: Symbol, low: Term, high: Term, context: Context) -> Term:
    """Σ C(m, k) C(n, r − k) = C(m + n, r), and with the factor k, m C(m + n − 1, r − 1)."""
    weight, pairs = product.exponent_of(k), []
    for base, count in product.without(k).powers:
        need(isinstance(base, Apply) and base.op == Op.BINOMIAL and count in (ONE, TWO))
        pairs += [children(base)] * (1 if count == ONE else 2)
    need(len(pairs) == 2 and weight in (ZERO, ONE) and is_zero(low, context))
    (m, first), (n, second) = pairs if pairs[0][1] == k else pairs[::-1]
    if second == k and is_integer(n, context) and is_nonnegative(n, context):
        second = sub(n, k)
    r = context.simplify(add(first, second))
    need(first == k and k not in m.free | n.free | r.free and is_integer(r, context))
    need(high != INFINITY and (context.equal(high, r) or context.equal(high, m)))
    need(is_nonnegative(high, context))
    total = apply(Op.BINOMIAL, sub(add(m, n), weight), sub(r, weight))
    return mul(product.constant, m if weight == ONE else ONE, total)


def is_short(low: Term, high: Term) -> bool:
    """Such a range is better written out, which needs no conditions."""
    return isinstance(low, Number) and isinstance(high, Number) and high.value - low.value < 8


def _scaled_matrix(body: Term, index: Symbol, low: Term, high: Term) -> Term:
    match body:
        case Apply(Op.MUL, factors):
            moving = mul(*(factor for factor in factors if index in factor.free))
            need(moving.shape == SCALAR)
            fixed = (factor for factor in factors if index not in factor.free)
            return mul(summation(index, low, high, moving), *fixed)
    raise Declined


@declining
def _cut_at_kink(body: Term, index: Symbol, low: Term, high: Term, context: Context) -> Term:
    """|i − j|, max(i, j) and min(i, j) are one line up to j and another after it."""
    for part in pointwise_parts(body):
        match part:
            case Apply(Op.ABS, (first,)) if index in part.free:
                second = neg(first)
            case Apply(Op.MAXIMUM | Op.MINIMUM, (first, second)) if index in part.free:
                pass
            case _:
                continue
        offset, rate = polynomial(sub(first, second), index, 1, context)
        need(rate != ZERO)
        cut = context.simplify(neg(div(offset, rate)))
        need(is_integer(cut, context) and is_nonnegative(add(sub(cut, low), ONE), context))
        need(high == INFINITY or is_nonnegative(sub(high, cut), context))
        first_is_later = (strict_sign(rate, context) > 0) != (part.op == Op.MINIMUM)
        before, after = (second, first) if first_is_later else (first, second)
        return add(
            summation(index, low, cut, replaced(body, part, before)),
            summation(index, add(cut, ONE), high, replaced(body, part, after)),
        )
    raise Declined


@rule("a product of linear factors is a ratio of Gamma functions", Op.PRODUCT)
@declining
def closed_product(term: Bind, context: Context) -> Term:
    low, high = term.args
    need(not picks_by(term.variable, term.body) and not any(map(direction_to_infinity, term.args)))
    count = add(sub(high, low), ONE)
    need(not is_short(low, high) and is_nonnegative(count, context))
    index, body, inside = context.inside(term)
    values = []
    for factor, exponent in inside.factors(body):
        if index not in factor.free:
            values.append(power(power(factor, number(exponent)), count))
            continue
        offset, rate = polynomial(factor, index, 1, inside)
        need(exponent.denominator == 1 and is_nonzero(rate, context))
        shift = div(offset, rate)
        if is_positive(add(low, shift), context):
            scale, least = rate, add(low, shift)
        else:
            scale, least = neg(rate), neg(add(high, shift))
            need(is_positive(least, context))
        rising = div(apply(Op.GAMMA, add(least, count)), apply(Op.GAMMA, least))
        values.append(power(mul(power(scale, count), rising), number(exponent)))
    return mul(*values)
