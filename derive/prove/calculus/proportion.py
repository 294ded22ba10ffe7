"""`∝`: the ratio of the sides is not zero and does not move with the named symbols."""

from derive.prove.calculus.dependence import is_a_size, made_explicit
from derive.prove.conditions import declining, is_nonzero, need
from derive.prove.context import Context, strategy
from derive.terms.build import ONE, div, entry, mul
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import substitute


@strategy("the ratio is constant", Op.PROPORTIONAL)
def proportional(statement: Apply, context: Context) -> bool:
    left, right, *named = statement.args
    variables = [symbol for symbol in named if isinstance(symbol, Symbol)]
    return bool(declining(_is_proportional)(left, right, variables, context))


def _is_proportional(left: Term, right: Term, variables: list[Symbol], context: Context) -> bool:
    ratio = _ratio(left, right, context)
    for variable in variables:
        need(not is_a_size(variable, ratio))
        ratio = made_explicit(ratio, variable, context)
    # Two values of the variables, each meeting the givens, give one ratio.
    others: dict[Symbol, Term] = {v: context.fresh(v.name, v.shape) for v in variables}
    plain = context.simplify(ratio)
    if not plain.free.isdisjoint(variables):
        facts = (fact for fact in context.givens.facts if not fact.free.isdisjoint(variables))
        both = context.assuming(*(substitute(fact, others) for fact in facts))
        need(both.equal(plain, substitute(plain, others)))
    return all(is_nonzero(factor, context) for factor, count in context.factors(plain) if count > 0)


def _ratio(left: Term, right: Term, context: Context) -> Term:
    if left.shape == SCALAR:
        return div(left, right)
    ratio = context.simplify(div(entry(left, ONE, ONE), entry(right, ONE, ONE)))
    need(context.equal(left, mul(ratio, right)))
    return ratio
