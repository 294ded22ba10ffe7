"""Limits, and `≈` between formulas, read off asymptotic series."""

from collections.abc import Callable
from typing import TypeVar

from derive.prove.calculus.asymptotics.expansions import Expansion, NotDefined
from derive.prove.calculus.asymptotics.series import (
    LOG_LOG_T,
    LOG_T,
    Arithmetic,
    Imprecise,
    OpenSign,
    Scale,
    Series,
)
from derive.prove.calculus.asymptotics.special_expansions import EXPANSIONS
from derive.prove.calculus.dependence import near, opened, set_free
from derive.prove.calculus.smoothness import is_smooth
from derive.prove.conditions import (
    Declined,
    declining,
    direction_to_infinity,
    is_nonzero,
    need,
    strict_sign,
)
from derive.prove.context import Context, rule, strategy
from derive.terms.build import (
    INFINITY,
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    div,
    eq,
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
SIDES = {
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


@declining
def is_summable(body: Term, variable: Symbol, end: Term, side: int, context: Context) -> bool:
    """Whether the integral next to `end`, or the sum to ∞, converges absolutely or diverges.

    None if neither is shown. The border is 1/(t log t), or t/log t at a distance 1/t from an end.
    """
    border = ((LOG_T, MINUS_ONE if direction_to_infinity(end) else ONE), (LOG_LOG_T, MINUS_ONE))

    def is_small(series: Series, arithmetic: Arithmetic) -> bool:
        def excess(scale: Scale) -> int | None:
            return arithmetic.growth(arithmetic.scale((scale, ONE), (border, MINUS_ONE)))

        if all(excess(scale) == -1 for scale in series.scales):
            return True
        scale, coefficient, _ = arithmetic.leading(series)
        need(excess(scale) in (0, 1) and is_nonzero(coefficient, context))
        return False

    return _from_series(is_small, body, variable, end, side, context)


def prepared(term: Bind, context: Context) -> tuple[Term, Symbol, Term]:
    """The body of a limit, worked out near the point, with its variable and that point."""
    (point,) = term.args or (INFINITY,)
    need(term.variable.shape == SCALAR)
    body, variable = set_free(term.body, term.variable, context)
    end = direction_to_infinity(point)
    inside = near(variable, point, context)
    if end:
        inside = inside.assuming(le(ONE, variable) if end > 0 else le(variable, MINUS_ONE))
    if term.op == Op.SEQUENCE_LIMIT:
        inside = inside.assuming(apply(Op.INTEGER, variable))
    return opened(body, variable, inside), variable, point


def sides_of(term: Bind) -> tuple[int, ...]:
    return (BELOW,) if any(map(direction_to_infinity, term.args)) else SIDES[term.op]


def _limit(term: Bind, context: Context) -> Term:
    match term.body:
        case Bind(Op.SUM | Op.INTEGRAL as op, index, inner, (low, high)) if high == term.variable:
            is_partial = term.args in ((), (INFINITY,)) and high not in inner.free | low.free
            if is_partial and context.givens.random_symbols.isdisjoint(inner.free):
                return bind(op, index, inner, low, INFINITY)
    body, variable, point = prepared(term, context)
    values = []
    for side in sides_of(term):
        try:
            values.append(one_sided(body, variable, point, side, context))
        except NotDefined:
            context.require("the limit is taken from the side on which the term is defined")
    need(values)
    need(values[0] == values[-1] or _agree(values[0], values[-1], context))
    return values[0]


def _agree(left: Term, right: Term, context: Context) -> bool:
    return not any(map(direction_to_infinity, (left, right))) and context.equal(left, right)


@rule("a limit, by expansion in series", *SIDES)
@declining
def finite_limit(term: Bind, context: Context) -> Term:
    return _by_signs(term, context, splits=2)


def _by_signs(term: Bind, context: Context, splits: int) -> Term:
    """The limit of log(1 + exp(tx)) / t, say, has one form for each sign of x."""
    try:
        value = _limit(term, context)
    except OpenSign as question:
        weight = question.weight
        need(splits and weight.free <= term.free - context.givens.random_symbols)
        cases = (lt(ZERO, weight), lt(weight, ZERO), eq(weight, ZERO))
        possible = [case for case in cases if not context.holds(apply(Op.NOT, case))]
        pairs = ((_by_signs(term, context.assuming(case), splits - 1), case) for case in possible)
        return apply(Op.CASES, *(part for pair in pairs for part in pair))
    need(not direction_to_infinity(value))
    return value


@strategy("the leading term grows without bound", Op.EQ)
def infinite_limit(statement: Apply, context: Context) -> bool:
    for limit, value in (statement.args, statement.args[::-1]):
        if isinstance(limit, Bind) and limit.op in SIDES and direction_to_infinity(value):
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
