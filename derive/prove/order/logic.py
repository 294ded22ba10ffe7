"""Strategies for connectives, and for statements with cases."""

from derive.prove.context import Context, Sign, strategy
from derive.prove.order.inequalities import shows
from derive.prove.order.statements import alternatives, negation, nonzero, plain_facts
from derive.prove.order.totals.outcomes import frozen
from derive.prove.order.words import Addend, addends, joined
from derive.terms.build import le, neg, sub, times, trace, transpose
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Term
from derive.terms.walk import apply


@strategy("assume the premise and show the conclusion", Op.IMPLIES)
def assume_and_show(statement: Apply, context: Context) -> bool:
    premise, conclusion = statement.args
    if context.assuming(*plain_facts(premise)).holds(conclusion):
        return True
    if context.givens.randomness(statement):
        return False
    if cases := alternatives(premise):
        return all(context.assuming(*plain_facts(case)).holds(conclusion) for case in cases)
    if isinstance(premise, Apply) and premise.op == Op.EQ:
        # The normal form uses up an equation; as two bounds it stays in sight.
        return context.assuming(le(*premise.args), le(*premise.args[::-1])).holds(conclusion)
    return context.assuming(*plain_facts(negation(conclusion))).holds(negation(premise))


@strategy("each side implies the other", Op.IFF)
def both_ways(statement: Apply, context: Context) -> bool:
    directions = (statement.args, statement.args[::-1])
    return all(context.holds(apply(Op.IMPLIES, *direction)) for direction in directions)


@strategy("one alternative holds wherever the others fail", Op.OR, Op.ONE_OF)
def one_alternative(statement: Apply, context: Context) -> bool:
    options = alternatives(statement)
    if any(map(context.holds, options)):
        return True
    if context.givens.randomness(statement):
        found = frozen(statement, context)
        return found is not None and context.assuming(*found[1]).holds(found[0])
    if len(options) < 2:
        return False
    denials = plain_facts(*map(negation, options[:-1]))
    return context.assuming(*denials).holds(options[-1])


@strategy("the opposite holds", Op.NOT)
def opposite(statement: Apply, context: Context) -> bool:
    positive_form = negation(statement.args[0])
    return positive_form != statement and context.holds(positive_form)


@strategy("the difference has no factor that can be 0", Op.NE)
def differs(statement: Apply, context: Context) -> bool:
    gap = sub(*statement.args)
    if _is_given_nonzero(gap, context):
        return True
    if gap.shape != SCALAR:
        return context.sign(gap) in Sign.NONZERO or _has_positive_length(gap, context)
    return not context.equal(*statement.args) and all(
        exponent < 0 or _is_nonzero_factor(factor, context)
        for factor, exponent in context.factors(gap)
    )


def _is_nonzero_factor(factor: Term, context: Context) -> bool:
    if context.sign(factor) in Sign.NONZERO or _is_given_nonzero(factor, context):
        return True
    return shows(factor, True, context) or shows(neg(factor), True, context)


def _is_given_nonzero(term: Term, context: Context) -> bool:
    for fact in plain_facts(*context.givens.facts):
        if not (isinstance(fact, Apply) and fact.op == Op.NE and fact.args[0].shape == term.shape):
            continue
        gap = sub(*fact.args)
        multiples = [gap]
        if gap.shape == SCALAR and not gap.free.isdisjoint(term.free):
            multiples += [factor for factor, _ in context.factors(gap)]
        if any(context.equal(term, m) or context.equal(neg(term), m) for m in multiples):
            return True
    return False


def _has_positive_length(matrix: Term, context: Context) -> bool:
    """The image of a nonzero vector under an injective map, or a length that is given."""
    match addends(matrix):
        case [Addend(coefficient, (*maps, vector))] if maps:
            injective = apply(Op.FULL_COLUMN_RANK, joined(tuple(maps)))
            if all(map(context.holds, (nonzero(coefficient), nonzero(vector), injective))):
                return True
    return context.sign(trace(times(transpose(matrix), matrix))) in Sign.POSITIVE
