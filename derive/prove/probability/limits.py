"""The law of large numbers and the central limit theorem."""

from dataclasses import replace

from derive.prove.calculus.dependence import is_a_size
from derive.prove.context import Context, rule
from derive.prove.probability.concentration import excesses
from derive.prove.probability.derived.addends import Addend, independent_addends
from derive.prove.probability.families import are_copies
from derive.prove.probability.laws.law import complement
from derive.prove.probability.products import has_operation
from derive.terms.build import INFINITY, ONE, ZERO, add, div, expectation, lt, sqrt
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, children


@rule("the central limit theorem", Op.SEQUENCE_LIMIT, Op.LIMIT)
def limit_of_probability(term: Bind, context: Context) -> Term | None:
    """For an affine function u of an iid sum, P(u >= 0) goes the way of Φ(E[u] / sd(u))."""
    if term.args not in ((), (INFINITY,)) or not is_a_size(term.variable, term.body):
        return None
    match term.body:
        case Apply(Op.PROBABILITY, (Apply(Op.LE | Op.LT, (Apply(Op.ABS), _)) as inside,)):
            outside = _tails_in_the_limit(apply(Op.NOT, inside), term, context)
            return outside and complement(outside)
        case Apply(Op.PROBABILITY, (event,)):
            return _tails_in_the_limit(event, term, context)
    return None


def _tails_in_the_limit(event: Term, limit: Bind, context: Context) -> Term | None:
    sides = excesses(event)
    may_overlap = len(sides) > 1 and not context.holds(lt(add(*sides), ZERO))
    if not sides or may_overlap:
        return None
    tails = [tail for side in sides if (tail := _tail_in_the_limit(side, limit, context))]
    return add(*tails) if len(tails) == len(sides) else None


def _tail_in_the_limit(excess: Term, limit: Bind, context: Context) -> Term | None:
    size = limit.variable
    match independent_addends(excess, (), context):
        case _, [Addend(weight, each, [(index, low, high)])] if (low, high) == (ONE, size):
            if index in weight.free or not are_copies(each, index, (), context):
                return None
        case _:
            return None
    if not _is_fixed(each, size, context):
        return None
    spread = context.simplify(apply(Op.COVARIANCE, excess, excess))
    if has_operation(spread, Op.EXPECTATION) or not context.holds(lt(ZERO, spread)):
        return None
    score = context.simplify(div(expectation(excess), sqrt(spread)))
    if has_operation(score, Op.EXPECTATION):
        return None
    return replace(limit, body=apply(Op.NORMAL_CDF, score))


def _is_fixed(each: Term, size: Symbol, context: Context) -> bool:
    """Whether the size enters the term and the givens about it only as the length of a family."""

    def has_value(term: Term) -> bool:
        if isinstance(term, Bind) and term.op in (Op.FOR_ALL, Op.IID):
            return has_value(term.body)
        return term == size or any(map(has_value, children(term)))

    random = context.givens.randomness(each)
    laws = (fact for fact in context.givens.facts if not random.isdisjoint(fact.free))
    return not any(map(has_value, (each, *laws)))
