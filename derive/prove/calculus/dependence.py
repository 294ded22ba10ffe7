"""How a term depends on a variable that is to move, where its free symbols do not show it."""

from derive.prove.calculus.conditions import Declined
from derive.prove.context import Context
from derive.terms.ops import AVERAGES, Op
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import operations, rewrite, substitute, subterms

_OF_A_LAW = AVERAGES | {Op.MEDIAN}


def made_explicit(body: Term, variable: Symbol, context: Context) -> Term:
    """The body with its averages worked out, if a law in the givens depends on the variable.

    Under X ~ N(μ, 1) the term E[X] moves with μ although no μ stands in it. A bound variable
    stands for the given symbol of its name.
    """
    givens = context.givens
    if not givens.random_symbols or _OF_A_LAW.isdisjoint(operations(body)):
        return body
    facts = givens.bearing_on(body).facts
    of_laws = [fact for fact in facts if not fact.free.isdisjoint(givens.random_symbols)]
    namesakes = {s for fact in of_laws for s in fact.free if s.name == variable.name}
    if not namesakes or namesakes & givens.random_symbols:
        return body
    if any(_pins(fact, namesakes) for fact in facts if fact not in of_laws):
        raise Declined

    def worked_out(part: Term) -> Term:
        if not (isinstance(part, Apply) and part.op in _OF_A_LAW):
            return part
        value = context.simplify(part)
        if not _OF_A_LAW.isdisjoint(operations(value)):
            raise Declined
        return substitute(value, {s: variable for s in namesakes if s.shape == variable.shape})

    return rewrite(body, worked_out)


def _pins(fact: Term, symbols: set[Symbol]) -> bool:
    """Whether the normal form could use the fact to put another value for one of the symbols."""
    return any(
        isinstance(part, Apply) and part.op in (Op.EQ, Op.ONE_OF) and part.free & symbols
        for part in subterms(fact)
    )


def near(variable: Symbol, point: Term, context: Context) -> Context:
    """A context for values of the variable close to the point: strict bounds carry over."""
    if not isinstance(point, Symbol) or point == variable:
        return context
    bounds = [
        substitute(fact, {point: variable})
        for fact in context.givens.facts
        if isinstance(fact, Apply) and fact.op == Op.LT and point in fact.args
    ]
    return context.assuming(*bounds) if bounds else context
