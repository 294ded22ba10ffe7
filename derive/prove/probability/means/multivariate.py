"""The mean of a function of one vector or matrix that has a named law."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

from derive.prove.calculus.quadratics import is_definite
from derive.prove.context import Context
from derive.prove.probability.families import connected
from derive.prove.probability.laws.law import raised, stepped
from derive.prove.probability.means.univariate import scalar_mean
from derive.prove.probability.products import (
    Factors,
    all_hold,
    as_matrix_entry,
    degree,
    linearly,
    repeated,
    split,
)
from derive.terms.build import (
    HALF,
    ONE,
    TWO,
    ZERO,
    add,
    derivative,
    determinant,
    div,
    entry,
    exp,
    identity,
    inverse,
    le,
    log,
    lt,
    mul,
    neg,
    number,
    row,
    size_term,
    sqrt,
    sub,
    summation,
    times,
    transpose,
    zeros,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Number, Symbol, Term
from derive.terms.walk import apply, bind, children, substitute

Pair: TypeAlias = tuple[int, int]


def mean_under(law: Apply, variable: Symbol, function: Term, context: Context) -> Term | None:
    """The mean of a scalar function when `variable`, which is fresh, is drawn from the law."""
    if law.shape == SCALAR:
        return scalar_mean(law, variable, function, context)
    if law.op not in _MOMENTS:
        return None
    of_product = partial(_MOMENTS[law.op], law, variable, context)
    return linearly(
        function, variable, lambda factors: of_product(factors) if factors else ONE, context
    )


def _pairings(places: Sequence[int], context: Context) -> Iterator[list[Pair]]:
    context.spend()
    if not places:
        yield []
    for partner in places[1:]:
        others = [place for place in places[1:] if place != partner]
        yield from ([(places[0], partner), *rest] for rest in _pairings(others, context))


def _indices(variable: Symbol, factors: Factors) -> list[Term] | None:
    """The indices, if the product is one of entries of the variable."""
    bases = repeated(factors)
    if bases is None:
        return None
    entries = [base for base in bases if isinstance(base, Apply) and base.op == Op.ROW]
    indices = [found.args[1] for found in entries if found.args[0] == variable]
    return indices if len(indices) == len(bases) else None


def _isserlis(mean: Term, covariance: Term, indices: Sequence[Term], context: Context) -> Term:
    """E[x_i F] = m_i E[F] + sum of S_ij E[dF / dx_j]."""
    context.spend()
    if not indices:
        return ONE
    first, *rest = indices
    paired = (
        mul(
            entry(covariance, first, partner),
            _isserlis(mean, covariance, rest[:place] + rest[place + 1 :], context),
        )
        for place, partner in enumerate(rest)
    )
    if mean == zeros(mean.shape):
        return add(*paired)
    return add(mul(row(mean, first), _isserlis(mean, covariance, rest, context)), *paired)


def _gaussian(law: Apply, variable: Symbol, context: Context, factors: Factors) -> Term | None:
    """Times the exponential of a quadratic, the density is that of another Gaussian."""
    mean, covariance = law.args
    exponentials, others = split(
        factors, lambda base: isinstance(base, Apply) and base.op == Op.EXP
    )
    indices = _indices(variable, others)
    if indices is None:
        return None
    if not exponentials:
        return _isserlis(mean, covariance, indices, context)
    exponent = add(*(mul(children(base)[0], Number(count)) for base, count in exponentials))
    order = degree(exponent, lambda part: variable in part.free)
    if order not in (1, 2):
        return None
    gradient, weight = derivative(exponent, variable), exp(substitute(exponent, {variable: mean}))
    if order == 2:
        pull = context.simplify(neg(derivative(gradient, variable)))
        if not _narrows(pull, covariance, context):
            return None
        shrink = add(identity(mean.shape.rows), times(covariance, pull))
        covariance, weight = (
            times(inverse(shrink), covariance),
            div(weight, sqrt(determinant(shrink))),
        )
    slope = substitute(gradient, {variable: mean})
    shift = times(covariance, slope)
    gain = exp(mul(HALF, times(transpose(slope), shift)))
    return mul(weight, gain, _isserlis(add(mean, shift), covariance, indices, context))


def _narrows(pull: Term, covariance: Term, context: Context) -> bool:
    """Whether exp(-x^T pull x / 2) times the density is a multiple of a Gaussian density."""
    if context.holds(apply(Op.POSITIVE_SEMIDEFINITE, pull)):
        return True
    return is_definite(covariance, context) and is_definite(add(inverse(covariance), pull), context)


def _ball(law: Apply, variable: Symbol, context: Context, factors: Factors) -> Term | None:
    """A standard Gaussian has the same direction, so only a factor for the radius differs."""
    indices = _indices(variable, factors)
    if indices is None:
        return None
    size = law.shape.rows
    radial = stepped(add(size_term(size), TWO), len(indices) // 2, 2)
    return div(_isserlis(zeros(law.shape), identity(size), indices, context), radial)


def _wishart(law: Apply, variable: Symbol, context: Context, factors: Factors) -> Term | None:
    bases = repeated(factors) or []
    if len(bases) == 1 and (value := _of_determinant(law, variable, bases[0], context)):
        return value
    entries = [found for base in bases if (found := as_matrix_entry(base))]
    if not entries or len(entries) < len(bases):
        return None
    matrices = {matrix for matrix, _, _ in entries}
    indices = [index for _, down, across in entries for index in (down, across)]
    if matrices <= {variable, transpose(variable)}:
        return _wishart_moment(law, indices, context)
    inverses = {inverse(variable), transpose(inverse(variable)), inverse(transpose(variable))}
    return _inverse_wishart_moment(law, indices, context) if matrices <= inverses else None


def _of_determinant(law: Apply, variable: Symbol, base: Term, context: Context) -> Term | None:
    """Bartlett: det W / det V is a product of independent chi-squared variables."""
    scale, freedom = law.args
    size, place, whole = size_term(law.shape.rows), context.fresh("j"), determinant(variable)
    if base not in (whole, log(whole), log(apply(Op.ABS, whole))):
        return None
    if not all_hold((le(size, freedom), apply(Op.POSITIVE_DEFINITE, scale)), context):
        return None
    each = sub(add(freedom, ONE), place)
    if base == whole:
        return mul(determinant(scale), bind(Op.PRODUCT, place, each, ONE, size))
    mean_log = add(apply(Op.POLYGAMMA, ZERO, mul(HALF, each)), log(TWO))
    return add(log(determinant(scale)), summation(place, ONE, size, mean_log))


def _wishart_moment(law: Apply, indices: Sequence[Term], context: Context) -> Term:
    """Isserlis for a sum of n outer products: each closed loop of pairs gives a factor n."""
    scale, freedom = law.args
    return add(
        *(
            mul(
                raised(freedom, _loops(pairing)),
                *(entry(scale, indices[left], indices[right]) for left, right in pairing),
            )
            for pairing in _pairings(range(len(indices)), context)
        )
    )


def _loops(pairing: Sequence[Pair]) -> int:
    """The connected groups of entries, where places 2k and 2k + 1 belong to entry k."""
    return len(connected([frozenset({left // 2, right // 2}) for left, right in pairing]))


def _inverse_wishart_moment(law: Apply, indices: Sequence[Term], context: Context) -> Term | None:
    scale, freedom = law.args
    spare = sub(freedom, size_term(law.shape.rows))
    needs = lt(number(len(indices) - 1), spare), apply(Op.INVERTIBLE, scale)
    if not all_hold(needs, context):
        return None
    precision = partial(entry, inverse(scale))
    match indices:
        case [i, j]:
            return div(precision(i, j), sub(spare, ONE))
        case [i, j, k, m]:
            paired = add(
                mul(sub(spare, TWO), precision(i, j), precision(k, m)),
                mul(precision(i, k), precision(j, m)),
                mul(precision(i, m), precision(j, k)),
            )
            return div(paired, mul(spare, sub(spare, ONE), sub(spare, number(3))))
    return None


_MOMENTS: dict[Op, Callable[[Apply, Symbol, Context, Factors], Term | None]] = {
    Op.NORMAL_LAW: _gaussian,
    Op.BALL_LAW: _ball,
    Op.WISHART_LAW: _wishart,
}
