"""Limits, sums and integrals that are shown to have no finite value."""

from collections.abc import Iterator
from dataclasses import replace

from derive.prove.calculus import sympy_calls
from derive.prove.calculus.convergence import within
from derive.prove.calculus.dependence import opened
from derive.prove.calculus.integration.antiderivatives import Antiderivatives
from derive.prove.calculus.integration.intervals import Interval
from derive.prove.calculus.limits import (
    ABOVE,
    BELOW,
    SIDES,
    is_summable,
    one_sided,
    prepared,
    sides_of,
)
from derive.prove.calculus.products import Product, polynomial, products
from derive.prove.calculus.roots import roots
from derive.prove.calculus.smoothness import is_continuous, is_defined
from derive.prove.conditions import (
    declining,
    direction_to_infinity,
    integer_value,
    is_integer,
    is_negative,
    is_nonnegative,
    is_nonzero,
    need,
)
from derive.prove.context import Context, strategy
from derive.prove.domain import domain
from derive.terms.build import INFINITY, ONE, add, mul, neg, number, power, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import instance


def diverges(term: Bind, context: Context) -> bool:
    tests = {Op.SUM: _sum, Op.INTEGRAL: _integral, **dict.fromkeys(SIDES, _limit)}
    is_scalar = term.shape == term.variable.shape == SCALAR
    return is_scalar and term.op in tests and bool(declining(tests[term.op])(term, context))


def _limit(term: Bind, context: Context) -> bool:
    body, x, point = prepared(term, context)
    if term.op == Op.SEQUENCE_LIMIT and declining(_alternates)(body, x, context):
        return True
    sides = sides_of(term)
    if term.args and any(_has_no_limit(body, x, point, side, context) for side in sides):
        return True
    values = [one_sided(body, x, point, side, context) for side in sides]
    is_infinite = any(map(direction_to_infinity, values))
    return is_infinite or is_nonzero(sub(values[0], values[-1]), context)


def _has_no_limit(body: Term, x: Symbol, point: Term, side: int, context: Context) -> bool:
    if value := declining(one_sided)(body, x, point, side, context):
        return bool(direction_to_infinity(value))
    return bool(declining(_waves)(body, x, point, side, context))


def _swings(
    swinging: list[tuple[Product, Term]],
    parts: list[Product],
    place: tuple[Symbol, Term, int],
    context: Context,
) -> bool:
    """One product swings with an amplitude that stays away from zero, and the others settle."""
    need(len(swinging) == 1)
    ((wave, amplitude),) = swinging
    rest = add(*(part.term for part in parts if part != wave))
    need(not direction_to_infinity(one_sided(rest, *place, context)))
    size = one_sided(amplitude, *place, context)
    return bool(direction_to_infinity(size)) or is_nonzero(size, context)


def _waves(body: Term, x: Symbol, point: Term, side: int, context: Context) -> bool:
    parts, swinging = products(body, x, context), []
    for part in parts:
        for base, exponent in part.powers:
            if isinstance(base, Apply) and base.op in (Op.SIN, Op.COS) and exponent == ONE:
                (phase,) = base.args
                need(sympy_calls.is_elementary(phase))
                if direction_to_infinity(one_sided(phase, x, point, side, context)):
                    swinging.append((part, part.without(base).term))
    return _swings(swinging, parts, (x, point, side), context)


def _alternates(body: Term, n: Symbol, context: Context) -> bool:
    parts, swinging = products(body, n, context), []
    for part in parts:
        for base, exponent in part.powers:
            if n not in base.free and is_negative(base, context):
                offset, step = polynomial(exponent, n, 1, context)
                need(is_integer(offset, context) and (integer_value(step, context) or 0) % 2)
                swinging.append((part, mul(part.without(base).term, power(neg(base), exponent))))
    return _swings(swinging, parts, (n, INFINITY, BELOW), context)


def _sum(term: Bind, context: Context) -> bool:
    need(term.args[1] == INFINITY)
    index, body, inside = context.inside(term)
    body = opened(body, index, inside)
    if is_summable(body, index, INFINITY, BELOW, context) is False:
        return True
    return _alternates(body, index, inside)


def _integral(term: Bind, context: Context) -> bool:
    x = context.fresh(term.variable.name)
    interval = Interval(x, term.args[0], term.args[1], context)
    need(interval.has_length and interval.is_before(*term.args))
    body = opened(instance(term, x), x, interval.inside)
    ends = [(interval.low, ABOVE), (interval.high, BELOW)]
    places = [*ends, *((pole, side) for pole in _poles(body, interval) for side in (ABOVE, BELOW))]
    if any(is_summable(body, x, point, side, context) is False for point, side in places):
        return True
    primitive = Antiderivatives(x, interval.inside).of(body)
    need(is_continuous(primitive, x, interval.inside))
    return any(_has_no_limit(primitive, x, point, side, context) for point, side in ends)


def _poles(body: Term, interval: Interval) -> Iterator[Term]:
    """The zeros of denominators that lie strictly inside."""
    context = interval.context
    for fact in domain(body):
        if isinstance(fact, Apply) and fact.op == Op.NE:
            for root in declining(roots)(fact.args[0], interval.variable, context) or ():
                halves = (replace(interval, high=root), replace(interval, low=root))
                if is_defined(root, context) and all(half.has_length for half in halves):
                    yield root


@strategy("a divergent total of one sign is infinite", Op.EQ)
def infinite_total(statement: Apply, context: Context) -> bool:
    for term, value in (statement.args, statement.args[::-1]):
        sign = direction_to_infinity(value)
        if sign and isinstance(term, Bind) and term.op in (Op.SUM, Op.INTEGRAL):
            _, body, inside = within(term, context)
            return diverges(term, context) and is_nonnegative(mul(number(sign), body), inside)
    return False
