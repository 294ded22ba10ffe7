"""Conditioning: on events, by the tower rule, and by Bayes' rule."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from derive.prove.calculus.quadratics import is_definite
from derive.prove.context import Context, rule
from derive.prove.probability.inversion import Solver
from derive.prove.probability.laws.table import scalar_law
from derive.prove.probability.model import (
    Model,
    condition_sets,
    member,
    member_range,
    model_of,
    ordered,
)
from derive.prove.probability.products import Factors, replaced, split, statistics_of
from derive.prove.summands import product_of
from derive.terms.build import ZERO, all_of, div, expectation, indicator, mul
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term, is_statement
from derive.terms.walk import apply, bind, conjuncts


@rule("conditioning on an event", Op.EXPECTATION)
def condition_on_events(term: Apply, context: Context) -> Term | None:
    """E[X | A] = E[X 1_A] / P(A); where A is Y = y and has no mass, it is E[X | Y] at y."""
    body, *conditions = term.args
    events = [part for part in conditions if is_statement(part)]
    if not events:
        return None
    terms = [part for part in conditions if part not in events]
    parts = list(conjuncts(*events))
    observed = dict(filter(None, (_observation(event, context) for event in parts)))
    body, event = replaced(body, observed), indicator(all_of(*events))
    complete = len(observed) == len(parts)
    value = _at_observed(body, observed, terms, context) if complete else None
    if value or any(_may_be_continuous(part, context) for part in observed):
        return value
    chance = context.simplify(expectation(event, *terms))
    return None if chance == ZERO else div(expectation(mul(body, event), *terms), chance)


@rule("a strictly monotone function tells as much as its argument", Op.EXPECTATION)
def condition_on_argument(term: Apply, context: Context) -> Term | None:
    body, *conditions = term.args
    draws = model_of(context.givens).draws.values()
    parents = {parent for own in draws for draw in own for parent in draw.parents}
    plain = [part if part in parents else _argument(part, context) for part in conditions]
    return None if plain == conditions else expectation(body, *plain)


def _argument(condition: Term, context: Context) -> Term:
    if isinstance(condition, Symbol) or is_statement(condition) or condition.shape != SCALAR:
        return condition
    for part, variable, function in statistics_of(condition, (), context):
        if isinstance(part, Symbol) and part.shape == SCALAR:
            return part if Solver(variable, context).direction(function) else condition
    return condition


def _observation(event: Term, context: Context) -> tuple[Term, Term] | None:
    if isinstance(event, Apply) and event.op == Op.EQ:
        for observed, value in (event.args, event.args[::-1]):
            if context.givens.randomness(observed) and not context.givens.randomness(value):
                return observed, value
    return None


def _may_be_continuous(term: Term, context: Context) -> bool:
    model = model_of(context.givens)
    draws = (draw for symbol in model.randomness(term) for draw in model.draws.get(symbol, ()))
    return any(not (law := scalar_law(draw.law)) or not law.discrete for draw in draws)


def _at_observed(
    body: Term, observed: Mapping[Term, Term], terms: Sequence[Term], context: Context
) -> Term | None:
    model = model_of(context.givens)
    spelt = {context.simplify(part): seen for part, seen in observed.items()}
    value = replaced(context.simplify(expectation(body, *terms, *observed)), spelt)
    for part, seen in observed.items():
        scalars = [s for s in ordered(model.unknown(value, terms) & part.free) if s.shape == SCALAR]
        if scalars and (root := Solver(scalars[0], context).root(part, seen)):
            value = context.simplify(replaced(value, {scalars[0]: root}))
    return None if model.unknown(value, terms) else value


def _unwrapped(base: Term) -> tuple[Term, tuple[Term, ...]] | None:
    """The scalar and the conditions of a conditional expectation, or of one of its entries."""
    match base:
        case Apply(Op.EXPECTATION, (body, *conditions)) if conditions:
            return body, tuple(conditions)
        case Apply(Op.ROW | Op.TRANSPOSE as op, (inner, *index)) if found := _unwrapped(inner):
            return apply(op, found[0], *index), found[1]
    return None


def _is_conditioned_on(conditions: tuple[Term, ...], term: Term) -> bool:
    return conditions in condition_sets(term)


def by_tower(factors: Factors, conditions: Sequence[Term], context: Context) -> Term | None:
    """A term with the same mean given the conditions, by E[g(Z) Y] = E[g(Z) E[Y | Z]].

    A lone conditional expectation is undone. Beside another, or where the givens say what it is,
    one is introduced.
    """
    model = model_of(context.givens)
    own = condition_sets(product_of(factors))
    for finer in dict.fromkeys((*own, *model.conditioned_on)):
        if any(model.unknown(part, finer) for part in conditions):
            continue
        if not any(model.unknown(part, conditions) for part in finer):
            continue
        varying, known = split(factors, partial(model.unknown, conditions=finer))
        averages, others = split(known, partial(_is_conditioned_on, finer))
        if varying:
            inner = context.simplify(expectation(product_of(varying), *finer))
            is_told = not condition_sets(inner) and _is_informed(varying, finer, model)
            if averages or is_told:
                return mul(product_of(known), inner)
        elif len(averages) == 1 and averages[0][1] == 1:
            found = _unwrapped(averages[0][0])
            if found and found[1] == finer:
                return mul(product_of(others), found[0])
    return None


def _is_informed(varying: Factors, finer: Sequence[Term], model: Model) -> bool:
    """Conditioning on something independent of the product gives back its mean, and no more."""
    return not model.independent(model.randomness(product_of(varying)), model.randomness(*finer))


class Posterior(NamedTuple):
    """The law of `variable` is the prior, weighted by the likelihood."""

    prior: Apply
    variable: Symbol
    likelihood: Term


def posterior(symbol: Symbol, conditions: Sequence[Term], context: Context) -> Posterior | None:
    model = model_of(context.givens)
    remaining, likelihoods = list(conditions), []
    for observed in conditions:
        others = [part for part in remaining if part != observed]
        if likelihood := _likelihood(observed, symbol, (symbol, *others), context):
            likelihoods.append(likelihood)
            remaining = others
    priors = (draw.law for draw in model.known_draws(symbol, remaining) if draw.index is None)
    prior = next(priors, None)
    if prior is None or not likelihoods:
        return None
    variable = context.fresh("v", symbol.shape)
    return Posterior(prior, variable, replaced(mul(*likelihoods), {symbol: variable}))


def _likelihood(
    observed: Term, cause: Symbol, conditions: Sequence[Term], context: Context
) -> Term | None:
    model = model_of(context.givens)
    if not isinstance(observed, Symbol):
        return None
    for draw in model.known_draws(observed, conditions):
        if cause not in draw.parents or not model.is_whole(observed, draw):
            continue
        if draw.law.op == Op.NORMAL_LAW and not is_definite(draw.law.args[1], context):
            continue
        if draw.index is None:
            return apply(Op.DENSITY, draw.law, observed)
        index = context.fresh("i")
        each = apply(Op.DENSITY, draw.law, member(observed, index))
        return bind(Op.PRODUCT, index, each, *member_range(observed))
    return None
