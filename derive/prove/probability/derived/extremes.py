"""The least, the greatest and the k-th least of independent terms that have one law."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from derive.prove.context import Context, Sign
from derive.prove.probability.densities import ball_volume
from derive.prove.probability.families import are_copies
from derive.prove.probability.inversion import Solver
from derive.prove.probability.laws.discrete import Binomial
from derive.prove.probability.laws.law import complement
from derive.prove.probability.means.pieces import Cut, Interval, Splitter, without_kinks
from derive.prove.probability.model import model_of
from derive.prove.probability.products import all_hold, degree, has_operation, statistics_of
from derive.terms.build import (
    HALF,
    ONE,
    ZERO,
    add,
    div,
    le,
    mul,
    ones,
    power,
    row,
    size_term,
    sqrt,
    stack,
    sub,
    summation,
    times,
    transpose,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, substitute

_STEPS = (Op.CASES, Op.SIGN)


@dataclass(frozen=True)
class OrderStatistic:
    """The one of that `rank` among `count` independent copies of `sample`."""

    sample: Term
    count: Term
    rank: Term

    def cdf(self, cut: Cut, conditions: Sequence[Term], context: Context) -> Term:
        """It is below the cut if at least `rank` of the copies are."""
        inside = apply(Op.PROBABILITY, cut.holding(self.sample), *conditions)
        if context.equal(self.rank, ONE):
            return complement(power(complement(inside), self.count))
        if context.equal(self.rank, self.count):
            return power(inside, self.count)
        hits = context.fresh("j")
        return summation(hits, self.rank, self.count, Binomial(self.count, inside).density(hits))


def as_order_statistic(
    term: Term, conditions: Sequence[Term], context: Context
) -> OrderStatistic | None:
    rank: Term | None
    match term:
        case Bind(Op.SMALLEST | Op.LARGEST as op):
            binder, rank = term, ONE if op == Op.SMALLEST else None
        case Apply(Op.ROW, (Apply(Op.SORTED, (values,)), rank)):
            place = context.fresh("i")
            binder = stack(place, values.shape.rows, row(values, place))
        case _:
            return None
    index, body, inner = context.inside(binder)
    body = inner.simplify(body)
    if context.givens.randomness(add(*binder.args, rank or ONE)):
        return None
    if not are_copies(body, index, conditions, context):
        return None
    low, high = binder.args
    count = context.simplify(add(sub(high, low), ONE))
    return OrderStatistic(substitute(body, {index: low}), count, context.simplify(rank or count))


def _cube_radius_cdf(
    term: Term, conditions: Sequence[Term], context: Context, cut: Cut
) -> Term | None:
    """P(|x|^2 <= c) is a ratio of volumes as long as the ball lies inside the cube."""
    model = model_of(context.givens)
    for symbol in model.unknown(term, conditions):
        for draw in model.known_draws(symbol, conditions):
            if draw.index or draw.law.op != Op.UNIFORM_LAW or symbol.shape == SCALAR:
                continue
            low, high = draw.law.args
            radius, dimension = sqrt(cut.point), size_term(symbol.shape.rows)
            for centre in (ZERO, mul(HALF, add(low, high))):
                gap = sub(symbol, mul(centre, ones(symbol.shape)))
                fits = (
                    le(ZERO, cut.point),
                    le(add(low, radius), centre),
                    le(add(centre, radius), high),
                )
                if context.equal(term, times(transpose(gap), gap)) and all_hold(fits, context):
                    return mul(
                        ball_volume(dimension), power(div(radius, sub(high, low)), dimension)
                    )
    return None


def mean_by_distribution_function(
    function: Term, conditions: Sequence[Term], context: Context
) -> Term | None:
    """The mean of a step function of a statistic whose distribution function is known."""
    if not has_operation(function, *_STEPS):
        return None
    for part, variable, steps in statistics_of(function, conditions, context):
        if part.shape != SCALAR or variable not in steps.free or has_operation(part, *_STEPS):
            continue
        statistic = as_order_statistic(part, conditions, context)
        cdf: Callable[[Cut], Term | None] = partial(_cube_radius_cdf, part, conditions, context)
        if statistic:
            cdf = partial(statistic.cdf, conditions=conditions, context=context)
        elif degree(part, context.givens.randomness) != 2:
            continue
        positive = context.sign(part) in Sign.NONNEGATIVE
        solver = Solver(variable, context.assuming(le(ZERO, variable)) if positive else context)
        solved = without_kinks(steps, solver)
        measure = partial(_weight, variable, cdf, context)
        if solved and (total := Splitter(variable, measure, context).total(solved, Interval())):
            return total
    return None


def _weight(
    variable: Symbol,
    cdf: Callable[[Cut], Term | None],
    context: Context,
    function: Term,
    interval: Interval,
) -> Term | None:
    level = context.simplify(function)
    if level == ZERO:
        return ZERO
    below = cdf(interval.low) if interval.low else ZERO
    up_to = cdf(interval.high) if interval.high else ONE
    if variable in level.free or below is None or up_to is None:
        return None
    return mul(level, sub(up_to, below))
