"""The laws of linear and quadratic functions of jointly Gaussian symbols."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from derive.prove.calculus.quadratics import is_definite
from derive.prove.context import Context
from derive.prove.probability.model import Model, is_family, member, member_range, model_of, ordered
from derive.prove.probability.products import degree, has_operation, replaced
from derive.terms.build import (
    HALF,
    ONE,
    ZERO,
    add,
    derivative,
    div,
    expectation,
    inverse,
    lt,
    mul,
    sub,
    summation,
    times,
    trace,
    transpose,
    zeros,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, substitute


def _are_jointly_gaussian(symbols: frozenset[Symbol], known: Sequence[Term], model: Model) -> bool:
    """One of them is Gaussian about an affine mean given the others, and so on in turn."""
    varies = partial(model.unknown, conditions=known)
    for symbol in ordered(symbols):
        others = symbols - {symbol}
        for draw in model.draws_given(symbol, (*known, *others)):
            if draw.law.op != Op.NORMAL_LAW or not model.is_whole(symbol, draw):
                continue
            mean, covariance = draw.law.args
            if degree(mean, varies) in (0, 1) and not varies(covariance):
                return _are_jointly_gaussian(others.union(*map(varies, draw.parents)), known, model)
    return not symbols


@dataclass(frozen=True)
class Regression:
    """Conditions that are `known` symbols, or `observed` affine functions of Gaussians."""

    known: tuple[Term, ...]
    observed: tuple[Term, ...]
    context: Context

    def covariance(self, left: Term, right: Term) -> Term:
        return self.context.simplify(apply(Op.COVARIANCE, left, right, *self.known))

    def fitted(self, term: Term) -> Term | None:
        """The mean given all conditions. The rest of the term is independent of the observed."""
        fit = expectation(term, *self.known)
        pending = [sub(part, expectation(part, *self.known)) for part in self.observed]
        while pending:
            news, *later = pending
            spread = self.covariance(news, news)
            if not is_definite(spread, self.context):
                return None
            on_term, *on_later = (
                times(self.covariance(part, news), inverse(spread), news) for part in (term, *later)
            )
            fit, pending = add(fit, on_term), list(map(sub, later, on_later))
        return fit


def regression(
    terms: Sequence[Term], conditions: Sequence[Term], context: Context
) -> Regression | None:
    """Found if the terms and the conditions are jointly Gaussian, given some of the latter."""
    model = model_of(context.givens)
    symbols = [part for part in conditions if isinstance(part, Symbol)]
    others = [
        symbol
        for symbol in symbols
        if all(draw.law.op != Op.NORMAL_LAW for draw in model.draws.get(symbol, ()))
    ]
    for known in dict.fromkeys(map(tuple, (symbols, others))):
        varies = partial(model.unknown, conditions=known)
        observed = tuple(filter(varies, conditions))
        parts = [*terms, *observed]
        affine = all(degree(part, varies) == 1 and part.shape.columns == UNIT for part in parts)
        if (
            affine
            and not any(map(is_family, parts))
            and _are_jointly_gaussian(frozenset().union(*map(varies, parts)), known, model)
        ):
            return Regression(known, observed, context)
    return None


def gaussian_law(term: Term, conditions: Sequence[Term], context: Context) -> Apply | None:
    found = regression([term], conditions, context)
    fit = found.fitted(term) if found else None
    if found is None or fit is None:
        return None
    spread = found.covariance(sub(term, fit) if found.observed else term, term)
    return apply(Op.NORMAL_LAW, context.simplify(fit), spread)


def mean_by_regression(function: Term, conditions: Sequence[Term], context: Context) -> Term | None:
    """Each source is its fit, held fixed, plus a rest that is independent of the conditions."""
    sources = ordered(model_of(context.givens).unknown(function, conditions))
    found = regression(sources, conditions, context)
    if found is None or not found.observed:
        return None
    constants = {part: context.fresh("c", part.shape) for part in found.observed}
    values: dict[Term, Term] = dict(constants.items())
    for source in sources:
        fit = found.fitted(source)
        if fit is None:
            return None
        values[source] = add(sub(source, fit), replaced(fit, dict(constants.items())))
    value = context.simplify(expectation(replaced(function, values), *found.known))
    if has_operation(add(function, value), Op.EXPECTATION):
        return None
    return substitute(value, {constant: part for part, constant in constants.items()})


class ChiSquared(NamedTuple):
    """`offset` plus `scale` times a chi-squared variable."""

    offset: Term
    scale: Term
    freedom: Term


def as_chi_squared(term: Term, conditions: Sequence[Term], context: Context) -> ChiSquared | None:
    """Cochran: (x - m)^T A (x - m) is c times chi-squared if S A S A S = c S A S."""
    model = model_of(context.givens)
    varies = partial(model.unknown, conditions=conditions)
    sources = ordered(varies(term))
    if term.shape != SCALAR or degree(term, varies) != 2 or any(map(is_family, sources)):
        return None
    found = {source: gaussian_law(source, conditions, context) for source in sources}
    laws = {source: law for source, law in found.items() if law}
    if len(laws) < len(found) or not model.are_independent(frozenset(laws), conditions):
        return None
    centres: dict[Term, Term] = {source: law.args[0] for source, law in laws.items()}
    offset = context.simplify(replaced(term, centres))
    forms, blocks = [], []
    for source, law in laws.items():
        mean, covariance = law.args
        gap = context.fresh("z", source.shape)
        alone = replaced(term, {**centres, source: add(mean, gap)})
        matrix = context.simplify(mul(HALF, derivative(derivative(alone, gap), gap)))
        forms.append(times(transpose(sub(source, mean)), matrix, sub(source, mean)))
        blocks.append((context.simplify(times(matrix, covariance)), covariance))
    if not context.equal(term, add(offset, *forms)):
        return None
    total = context.simplify(add(*(trace(block) for block, _ in blocks)))
    if total == ZERO:
        return None
    scale = context.simplify(div(add(*(trace(times(block, block)) for block, _ in blocks)), total))
    projects = all(
        context.equal(times(covariance, block, block), mul(scale, times(covariance, block)))
        for block, covariance in blocks
    )
    if not projects or scale == ZERO:
        return None
    freedom = context.simplify(div(total, scale))
    return ChiSquared(offset, scale, freedom) if context.holds(lt(ZERO, freedom)) else None


def is_independent_of_form(
    linear: Term, quadratic: Term, conditions: Sequence[Term], context: Context
) -> bool:
    """A centred quadratic form is a function of its gradient, and that is Gaussian too."""
    model = model_of(context.givens)
    sources = model.unknown(quadratic, conditions)
    if not _are_jointly_gaussian(sources | model.unknown(linear, conditions), conditions, model):
        return False
    for source in sources:
        point = context.fresh("z", source.shape)
        slope = context.simplify(derivative(replaced(quadratic, {source: point}), point))
        gradient = substitute(slope, {point: source})
        if not context.equal(
            apply(Op.COVARIANCE, gradient, linear, *conditions), zeros(source.shape)
        ):
            return False
    return True


def scatter_law(term: Term, conditions: Sequence[Term], context: Context) -> Apply | None:
    """The outer products of iid Gaussian vectors about their mean add up to a Wishart matrix."""
    model = model_of(context.givens)
    if term.shape == SCALAR or not term.shape.is_square:
        return None
    sources = ordered(model.unknown(term, conditions))
    law = model.member_law(sources[0], conditions) if len(sources) == 1 else None
    if law is None or law.op != Op.NORMAL_LAW or law.shape.rows != term.shape.rows:
        return None
    (family,) = sources
    mean, covariance = law.args
    index = context.fresh("i")
    low, high = member_range(family)
    count = add(sub(high, low), ONE)
    average = div(summation(index, low, high, member(family, index)), count)
    for centre, freedom in ((mean, count), (average, sub(count, ONE))):
        gap = sub(member(family, index), centre)
        if context.equal(term, summation(index, low, high, times(gap, transpose(gap)))):
            return apply(Op.WISHART_LAW, covariance, freedom)
    return None
