"""Limits, and `≈` between formulas, read off asymptotic series."""

from collections.abc import Callable
from typing import TypeVar

from derive.prove.calculus.conditions import (
    Declined,
    declining,
    direction_to_infinity,
    need,
    strict_sign,
)
from derive.prove.calculus.dependence import near, opened, set_free
from derive.prove.calculus.expansions import Expansion, NotDefined
from derive.prove.calculus.series import LOG_T, Arithmetic, Imprecise, Series
from derive.prove.calculus.smoothness import is_smooth
from derive.prove.calculus.special_expansions import EXPANSIONS
from derive.prove.context import Context, rule, strategy
from derive.terms.build import (
    INFINITY,
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    div,
    le,
    lt,
    mul,
    neg,
    number,
    zeros,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, bind, substitute

ABOVE, BELOW = 1, -1
_SIDES = {
    Op.LIMIT: (ABOVE, BELOW),
    Op.LIMIT_FROM_ABOVE: (ABOVE,),
    Op.LIMIT_FROM_BELOW: (BELOW,),
    Op.SEQUENCE_LIMIT: (BELOW,),
}
_ORDERS = (1, 2, 3, 5, 8)

_Answer = TypeVar("_Answer")


def _from_series(
    question: Callable[[Series, Arithmetic], _Answer],
    body: Term,
    variable: Symbol,
    point: Term,
    side: int,
    context: Context,
) -> _Answer:
    """Asks the question of ever longer series of the body, on one side of the point."""
    h = context.fresh("h")
    arithmetic = Arithmetic(context.assuming(lt(ZERO, h)))
    end = direction_to_infinity(point)
    approach = div(number(end), h) if end else add(point, mul(number(side), h))
    moved = substitute(body, {variable: approach})
    for order in _ORDERS:
        try:
            return question(Expansion(h, order, arithmetic, EXPANSIONS)(moved), arithmetic)
        except Imprecise:
            continue
    raise Declined


def one_sided(body: Term, variable: Symbol, point: Term, side: int, context: Context) -> Term:
    """The limit, which may be ±∞; at an infinite point there is only one side."""

    def value(series: Series, arithmetic: Arithmetic) -> Term:
        if body.shape == SCALAR and any(arithmetic.growth(scale) == 1 for scale, _ in series.terms):
            sign = strict_sign(arithmetic.leading(series)[1], context)
            return INFINITY if sign > 0 else neg(INFINITY)
        large, constant, _ = arithmetic.split(series)
        need(not large.terms)
        return constant or zeros(body.shape)

    if not direction_to_infinity(point) and is_smooth(body, variable, context, at=point):
        return substitute(body, {variable: point})
    return _from_series(value, body, variable, point, side, context)


def is_summable(body: Term, variable: Symbol, end: Term, side: int, context: Context) -> bool:
    """Whether |body| has a finite integral next to `end`; at ∞, a finite sum as well."""
    outwards = direction_to_infinity(end)

    def is_small(series: Series, arithmetic: Arithmetic) -> bool:
        threshold = ((LOG_T, number(-1 if outwards else 1)),)
        ratios = [arithmetic.scale((scale, ONE), (threshold, MINUS_ONE)) for scale in series.scales]
        if not all(arithmetic.growth(r) == -1 and r[0][0] >= LOG_T for r in ratios):
            raise Imprecise if not series.terms else Declined
        return True

    return bool(declining(_from_series)(is_small, body, variable, end, side, context))


def _limit(term: Bind, context: Context) -> Term:
    (point,) = term.args or (INFINITY,)
    need(term.variable.shape == SCALAR)
    body, variable = set_free(term.body, term.variable, context)
    end = direction_to_infinity(point)
    inside = near(variable, point, context)
    if end:
        inside = inside.assuming(le(ONE, variable) if end > 0 else le(variable, number(-1)))
    if term.op == Op.SEQUENCE_LIMIT:
        inside = inside.assuming(apply(Op.INTEGER, variable))
    match body:
        case Bind(Op.SUM | Op.INTEGRAL as op, index, inner, (low, high)) if high == variable:
            if end > 0 and variable not in inner.free | low.free:
                return bind(op, index, inner, low, INFINITY)
    body = opened(body, variable, inside)
    values = []
    for side in _SIDES[term.op][: 1 if end else 2]:
        try:
            values.append(one_sided(body, variable, point, side, context))
        except NotDefined:
            context.require("the limit is taken from the side on which the term is defined")
    need(values)
    need(values[0] == values[-1] or _agree(values[0], values[-1], context))
    return values[0]


def _agree(left: Term, right: Term, context: Context) -> bool:
    return not any(map(direction_to_infinity, (left, right))) and context.equal(left, right)


@rule("a limit, by expansion in series", *_SIDES)
@declining
def finite_limit(term: Bind, context: Context) -> Term:
    value = _limit(term, context)
    need(not direction_to_infinity(value))
    return value


@strategy("the leading term grows without bound", Op.EQ)
def infinite_limit(statement: Apply, context: Context) -> bool:
    for limit, value in (statement.args, statement.args[::-1]):
        if isinstance(limit, Bind) and limit.op in _SIDES and direction_to_infinity(value):
            return declining(_limit)(limit, context) == value
    return False


@strategy("the ratio tends to 1", Op.ASYMPTOTIC)
def asymptotic(statement: Apply, context: Context) -> bool:
    left, right, growing = statement.args
    if left.shape != SCALAR or not isinstance(growing, Symbol):
        return False
    op = Op.SEQUENCE_LIMIT if context.holds(apply(Op.INTEGER, growing)) else Op.LIMIT
    point = () if op == Op.SEQUENCE_LIMIT else (INFINITY,)
    value = declining(_limit)(bind(op, growing, div(left, right), *point), context)
    return value is not None and _agree(value, ONE, context)
