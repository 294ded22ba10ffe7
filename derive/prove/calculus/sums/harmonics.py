"""Sums of powers of 1/(ak + b), as differences of polygamma values, which may cancel."""

from math import factorial

from derive.prove.calculus.dependence import picks_by, rewrite_pointwise
from derive.prove.calculus.products import natural, polynomial, products
from derive.prove.calculus.smoothness import is_defined
from derive.prove.conditions import (
    declining,
    direction_to_infinity,
    is_nonnegative,
    is_nonzero,
    is_positive,
    is_zero,
    need,
)
from derive.prove.context import Context, strategy
from derive.terms.build import INFINITY, ONE, ZERO, add, div, mul, neg, number, power, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, operations, substitute


def as_polygammas(term: Bind, context: Context) -> Term:
    """For a finite sum whose upper bound is at least the lower one less 1."""
    need(term.shape == SCALAR and not any(map(direction_to_infinity, term.args)))
    (low, high), values = term.args, []
    k, body, inside = context.inside(term)
    for part in products(body, k, inside):
        need(len(part.powers) == 1)
        ((base, exponent),) = part.powers
        order = (natural(neg(exponent)) or 0) - 1
        offset, rate = polynomial(base, k, 1, inside)
        need(order >= 0 and is_nonzero(rate, context))
        least = add(low, div(offset, rate))
        if not is_positive(least, context):
            least, rate = neg(add(high, div(offset, rate))), neg(rate)
            need(is_positive(least, context))
        ends = (add(least, sub(high, low), ONE), least)
        rise = sub(*(apply(Op.POLYGAMMA, number(order), end) for end in ends))
        sign = number((-1) ** order, factorial(order))
        values.append(mul(part.constant, power(rate, exponent), sign, rise))
    return add(*values)


@declining
def telescoped(body: Term, k: Symbol, low: Term, high: Term, context: Context) -> Term:
    """A proper fraction with simple poles is Σ c/(k + r), and each part sums to digamma values."""
    factors = [(factor, count) for factor, count in context.factors(body) if k in factor.free]
    lines = [factor for factor, count in factors if count == -1]
    need(len(lines) > 1 and all(count > 0 or count == -1 for _, count in factors))
    parts = []
    for line in lines:
        offset, rate = polynomial(line, k, 1, context)
        shift = div(offset, rate)
        need(is_nonzero(rate, context) and is_positive(add(low, shift), context))
        residue = substitute(context.simplify(mul(body, add(k, shift))), {k: neg(shift)})
        need(is_defined(residue, context))
        parts.append((residue, shift))
    need(context.equal(body, add(*(div(c, add(k, r)) for c, r in parts))))

    def digammas(end: Term) -> Term:
        return add(*(mul(c, apply(Op.POLYGAMMA, ZERO, add(end, r))) for c, r in parts))

    need(high != INFINITY or is_zero(add(*(c for c, _ in parts)), context))
    upper = ZERO if high == INFINITY else digammas(add(high, ONE))
    total = context.simplify(sub(upper, digammas(low)))
    need(Op.POLYGAMMA not in operations(total))
    return total


@strategy("a harmonic sum is a difference of polygamma values", Op.EQ)
def harmonic_sums(statement: Apply, context: Context) -> bool:
    def closed(part: Term) -> Term:
        if isinstance(part, Bind) and part.op == Op.SUM and not picks_by(part.variable, part.body):
            value = declining(as_polygammas)(part, context)
            if value and is_nonnegative(add(sub(*part.args[::-1]), ONE), context):
                return value
        return part

    if Op.SUM not in operations(statement):
        return False
    sides = tuple(rewrite_pointwise(side, closed) for side in statement.args)
    return sides != statement.args and context.equal(*sides)
