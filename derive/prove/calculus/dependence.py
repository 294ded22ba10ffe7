"""How a term depends on a variable that is to move, where its free symbols do not show it."""

from collections.abc import Callable
from functools import cache

from derive.prove.conditions import need
from derive.prove.context import Context
from derive.terms import walk
from derive.terms.ops import AVERAGES, BINDERS, Op
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import map_children, operations, rewrite, size_letters, substitute, subterms

_OF_A_LAW = AVERAGES | {Op.MEDIAN}
_WORKED_OUT_BY_RULES = _OF_A_LAW | BINDERS | {Op.DENSITY, Op.DIVERGENCE}


def made_explicit(body: Term, variable: Symbol, context: Context) -> Term:
    """The body with its averages worked out, if a law in the givens depends on the variable.

    Under X ~ N(μ, 1) the term E[X] moves with μ although no μ stands in it. A bound variable
    stands for the given symbol of its name.
    """
    namesakes = _in_laws(variable, body, context)
    if not namesakes or _OF_A_LAW.isdisjoint(operations(body)):
        return body
    need(not _is_pinned(namesakes, context))

    def worked_out(part: Term) -> Term:
        if not (isinstance(part, Apply) and part.op in _OF_A_LAW):
            return part
        value = context.simplify(part)
        need(_OF_A_LAW.isdisjoint(operations(value)))
        return substitute(value, {s: variable for s in namesakes if s.shape == variable.shape})

    return rewrite(body, worked_out)


def _in_laws(variable: Symbol, body: Term, context: Context) -> set[Symbol]:
    """The fixed symbols of the variable's name on which the law of the body may depend."""
    random = context.givens.random_symbols
    if random.isdisjoint(body.free):
        return set()
    facts = context.givens.bearing_on(body).facts
    of_laws = (fact for fact in facts if not random.isdisjoint(fact.free))
    return {s for fact in of_laws for s in fact.free - random if s.name == variable.name}


def _is_pinned(symbols: set[Symbol], context: Context) -> bool:
    """Whether the normal form could use a given to put another value for one of the symbols."""
    random = context.givens.random_symbols
    certain = (fact for fact in context.givens.facts if random.isdisjoint(fact.free))
    parts = (part for fact in certain for part in subterms(fact) if isinstance(part, Apply))
    equations = (part for part in parts if part.op in (Op.EQ, Op.ONE_OF))
    return any(not symbols.isdisjoint(subterms(equation)) for equation in equations)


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


def opened(term: Term, variable: Symbol, context: Context) -> Term:
    """The term with the densities, averages and binders that hold the variable worked out."""

    def worked_out(part: Term) -> Term:
        has_rules = isinstance(part, Apply | Bind) and part.op in _WORKED_OUT_BY_RULES
        return context.simplify(part) if has_rules and variable in part.free else part

    return rewrite_pointwise(term, worked_out)


def _is_open(term: Term) -> bool:
    return isinstance(term, Apply) and term.op not in _WORKED_OUT_BY_RULES


def pointwise_parts(term: Term) -> list[Term]:
    """The parts outside every binder and average, which have one value where the term has one."""
    found: list[Term] = []

    def noted(part: Term) -> Term:
        found.append(part)
        return part

    rewrite_pointwise(term, noted)
    return found


def rewrite_pointwise(term: Term, change: Callable[[Term], Term]) -> Term:
    """Applies `change` to each of the `pointwise_parts` once, from the leaves up."""

    @cache
    def visit(part: Term) -> Term:
        return change(map_children(part, visit) if _is_open(part) else part)

    return visit(term)


def replaced(term: Term, old: Term, new: Term) -> Term:
    return walk.replaced(term, {old: new}, enters=_is_open)


def can_split_cases(term: Term, context: Context) -> bool:
    """What is assumed of a random symbol is almost sure, so it would reach into the averages."""
    return not context.givens.randomness(term) or _OF_A_LAW.isdisjoint(operations(term))


def picks_by(index: Symbol, body: Term) -> bool:
    """Whether the index picks an entry, a member or a value of an arbitrary function."""
    return any(
        isinstance(part, Apply) and part.op in (Op.ROW, Op.MEMBER, Op.CALL) and index in part.free
        for part in subterms(body)
    )


def is_a_size(variable: Symbol, body: Term) -> bool:
    return variable == Symbol(variable.name) and variable.name in size_letters(body)


def set_free(body: Term, variable: Symbol, context: Context) -> tuple[Term, Symbol]:
    """The body in a fresh variable, of which nothing is given and on which no shape depends."""
    body = made_explicit(body, variable, context)
    if is_a_size(variable, body):
        need(not _is_pinned({variable}, context))
        body = context.simplify(body)
        need(not is_a_size(variable, body))
    need(not _in_laws(variable, body, context))
    fresh = context.fresh(variable.name, variable.shape)
    return substitute(body, {variable: fresh}), fresh
