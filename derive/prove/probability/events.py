"""The probability of an event, which is first put in its plainest form."""

from derive.prove.context import Context, rule
from derive.prove.probability.derived.extremes import as_order_statistic
from derive.prove.probability.families import given_law
from derive.prove.probability.inversion import Solver
from derive.prove.probability.means.univariate import is_continuous
from derive.prove.probability.model import as_member, member, member_range
from derive.prove.probability.products import has_operation, replaced, statistics_of
from derive.terms.build import ONE, all_of, div, expectation, indicator, power
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Term
from derive.terms.walk import apply, substitute, subterms


@rule("all of an iid sample lies in a set", Op.PROBABILITY)
def all_of_a_sample(term: Apply, context: Context) -> Term | None:
    """Bounds from below on the least, and from above on the greatest, bound every member."""
    event, *conditions = term.args
    if not (isinstance(event, Apply) and event.op == Op.AND and event.args):
        return None
    events, samples = [], set()
    for part in event.args:
        if not (isinstance(part, Apply) and part.op in (Op.LT, Op.LE)):
            return None
        low, high = part.args
        is_upper = bool(context.givens.randomness(low))
        extreme, bound = (low, high) if is_upper else (high, low)
        statistic = as_order_statistic(extreme, conditions, context)
        if statistic is None or context.givens.randomness(bound):
            return None
        if not context.equal(statistic.rank, statistic.count if is_upper else ONE):
            return None
        events.append(replaced(part, {extreme: statistic.sample}))
        samples.add((statistic.sample, statistic.count))
    if len(samples) > 1:
        return None
    ((_, count),) = samples
    return power(apply(Op.PROBABILITY, all_of(*events), *conditions), count)


@rule("without ties, each member of a sample is as likely to have a rank", Op.PROBABILITY)
def rank_of_a_member(term: Apply, context: Context) -> Term | None:
    event, *conditions = term.args
    if conditions or not (isinstance(event, Apply) and event.op == Op.EQ):
        return None
    for one, ranked in (event.args, event.args[::-1]):
        found, statistic = as_member(one), as_order_statistic(ranked, (), context)
        if not (found and statistic) or context.givens.randomness(found[1]):
            continue
        family, law = found[0], given_law(one, (), context)
        first, last = member_range(family)
        is_whole = first == ONE and context.equal(statistic.count, last)
        is_of_family = context.equal(statistic.sample, member(family, first))
        if law and is_continuous(law, context) and is_whole and is_of_family:
            return div(ONE, statistic.count)
    return None


@rule("a monotone function keeps an inequality", Op.PROBABILITY)
def undo_exponential(term: Apply, context: Context) -> Term | None:
    """So that P(e^X > e^c) and P(X > c) are one, whatever the law."""
    event, *conditions = term.args
    if not isinstance(event, Apply) or not has_operation(event, Op.EXP, Op.LOG):
        return None
    for part, variable, function in statistics_of(event, (), context):
        outer = (inner for inner in subterms(function) if variable in inner.free)
        if part.shape == SCALAR and any(
            isinstance(inner, Apply) and inner.op in (Op.EXP, Op.LOG) for inner in outer
        ):
            solved = Solver(variable, context).solved(function)
            return solved and apply(
                Op.PROBABILITY, substitute(solved, {variable: part}), *conditions
            )
    return None


@rule("a probability is the mean of an indicator", Op.PROBABILITY)
def probability(term: Apply, context: Context) -> Term:
    event, *conditions = term.args
    return expectation(indicator(_one_by_one(event)), *conditions)


def _one_by_one(event: Term) -> Term:
    """A comparison with a maximum or a minimum, as comparisons with each of its operands."""
    match event:
        case Apply(args=(side, _)) if side.shape != SCALAR:
            return event
        case Apply(Op.LE | Op.LT as op, (Apply(Op.MAXIMUM | Op.MINIMUM as kind, parts), bound)):
            joint = Op.AND if kind == Op.MAXIMUM else Op.OR
            each = [apply(op, part, bound) for part in parts]
        case Apply(Op.LE | Op.LT as op, (bound, Apply(Op.MAXIMUM | Op.MINIMUM as kind, parts))):
            joint = Op.OR if kind == Op.MAXIMUM else Op.AND
            each = [apply(op, bound, part) for part in parts]
        case _:
            return event
    return apply(joint, *map(_one_by_one, each))
