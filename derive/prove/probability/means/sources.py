"""The mean of a product over one random symbol, all else being given.

It may depend on the symbol's parents, which have yet to be averaged over.
"""

from collections.abc import Sequence
from functools import partial

from derive.prove.context import Context
from derive.prove.probability.conditioning import posterior
from derive.prove.probability.derived.extremes import mean_by_distribution_function
from derive.prove.probability.derived.images import images, spacing_in
from derive.prove.probability.derived.statistics import with_draw
from derive.prove.probability.existence import has_mean
from derive.prove.probability.families import are_distinct, iid_mean, members_in, with_member
from derive.prove.probability.laws.law import complement
from derive.prove.probability.means.exchange import given_another_member
from derive.prove.probability.means.multivariate import mean_under
from derive.prove.probability.means.univariate import solver_on
from derive.prove.probability.model import Model, member, member_range, model_of
from derive.prove.probability.products import Factors, degree, replaced
from derive.prove.summands import product_of
from derive.terms.build import ONE, add, div, expectation, mul, transpose
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, substitute


def mean_by_statistic(term: Term, conditions: Sequence[Term], context: Context) -> Term | None:
    if value := mean_by_distribution_function(term, conditions, context):
        return value
    means = (
        mean_under(image.law, image.variable, image.value, context)
        for image in images(term, conditions, context)
    )
    return next(filter(None, means), None) or _mean_over_levels(term, conditions, context)


def _mean_over_levels(term: Term, conditions: Sequence[Term], context: Context) -> Term | None:
    """For levels u < w, the ratio (1 - w) / (1 - u) is independent of u."""
    spacing = spacing_in(term, conditions, context)
    function = replaced(term, spacing.values) if spacing else term
    if spacing is None or model_of(context.givens).unknown(function, conditions):
        return None
    (lower, upper), (first, middle, last) = spacing.levels, spacing.gaps
    function = substitute(function, {upper: complement(mul(complement(lower), upper))})
    outer, inner = apply(Op.BETA_LAW, first, add(middle, last)), apply(Op.BETA_LAW, last, middle)
    below = solver_on(outer, lower, context).context
    if not has_mean(function, solver_on(inner, upper, below).context, {lower: outer, upper: inner}):
        return None
    given_lower = mean_under(inner, upper, function, below)
    return given_lower and mean_under(outer, lower, given_lower, context)


def by_given_law(
    symbol: Symbol, factors: Factors, given: Sequence[Term], context: Context
) -> Term | None:
    model, function = model_of(context.givens), product_of(factors)
    for draw in model.draws.get(symbol, ()):
        drawn: Term = symbol
        if draw.index is not None:
            indices = members_in(function, symbol, context)
            if indices is None or len(indices) != 1:
                continue
            drawn, draw = member(symbol, indices[0]), draw.at(indices[0])
        variable = context.fresh("v", draw.law.shape)
        free = replaced(function, {transpose(drawn): transpose(variable), drawn: variable})
        if model.screens(symbol, draw, (*given, free)) and (
            value := mean_under(draw.law, variable, free, context)
        ):
            return value
    return None


def _with_parents(symbol: Symbol, given: Sequence[Term], model: Model) -> tuple[Term, ...]:
    parents = next(
        (d.parents for d in model.draws_given(symbol, given) if model.is_whole(symbol, d)), ()
    )
    return tuple(dict.fromkeys((*given, *parents)))


def by_members(
    symbol: Symbol, factors: Factors, given: Sequence[Term], context: Context
) -> Term | None:
    model = model_of(context.givens)
    given = _with_parents(symbol, given, model)
    if not model.is_iid(symbol, given):
        return given_another_member(symbol, factors, given, context)
    law = model.member_law(symbol, given)
    indices = members_in(product_of(factors), symbol, context)
    if law is None:
        if model.randomness(product_of(factors)) != {symbol} or (indices and len(indices) == 1):
            return None
        first = member(symbol, member_range(symbol)[0])
        return iid_mean(
            symbol, factors, lambda f, v: expectation(substitute(f, {v: first})), context
        )
    value = iid_mean(symbol, factors, partial(_mean_of_member, law, context), context)
    if value or not indices or not all(are_distinct(indices[0], i, context) for i in indices[1:]):
        return value
    variable = context.fresh("v", law.shape)
    function = with_member(product_of(factors), symbol, indices[0], variable)
    return mean_under(law, variable, function, context) if len(indices) > 1 else None


def _mean_of_member(law: Apply, context: Context, function: Term, variable: Symbol) -> Term | None:
    """Where the table fails, the member is taken as a random vector in its own right."""
    value = mean_under(law, variable, function, context)
    inner = None if value or law.shape == SCALAR else with_draw(law, variable, function, context)
    if inner is None:
        return value
    value = inner.simplify(expectation(function))
    return None if variable in value.free else value


def by_posterior(
    symbol: Symbol, factors: Factors, given: Sequence[Term], context: Context
) -> Term | None:
    function = product_of(factors)
    found = posterior(symbol, given, context)
    if found is None:
        return None
    function = replaced(function, {symbol: found.variable})
    if symbol in context.givens.randomness(function):
        return None
    weighted, evidence = (
        mean_under(found.prior, found.variable, mul(part, found.likelihood), context)
        for part in (function, ONE)
    )
    return div(weighted, evidence) if weighted and evidence else None


def by_derived_law(
    symbol: Symbol, factors: Factors, given: Sequence[Term], context: Context
) -> Term | None:
    function = product_of(factors)
    if degree(function, context.givens.randomness) is not None:
        return None
    return mean_by_statistic(
        function, _with_parents(symbol, given, model_of(context.givens)), context
    )
