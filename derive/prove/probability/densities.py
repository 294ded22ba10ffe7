"""The densities of the named laws, and the divergence of one from another."""

from derive.prove.context import Context, rule
from derive.prove.probability.laws.law import gamma
from derive.prove.probability.laws.table import in_support, requirements, scalar_law
from derive.prove.probability.means.univariate import scalar_mean, solver_on
from derive.prove.probability.products import all_hold
from derive.terms.build import (
    HALF,
    ONE,
    PI,
    TRUE,
    TWO,
    ZERO,
    add,
    all_of,
    determinant,
    div,
    exp,
    inverse,
    log,
    mul,
    neg,
    number,
    power,
    size_term,
    sub,
    times,
    trace,
    transpose,
)
from derive.terms.ops import Op
from derive.terms.term import Apply, Term
from derive.terms.walk import apply


def ball_volume(dimension: Term) -> Term:
    half = mul(HALF, dimension)
    return div(power(PI, half), gamma(add(half, ONE)))


def _distance(gap: Term, covariance: Term) -> Term:
    """The squared Mahalanobis length."""
    return times(transpose(gap), inverse(covariance), gap)


def density_on_support(law: Apply, x: Term) -> Term | None:
    if scalar := scalar_law(law):
        return scalar.density(x)
    dimension = size_term(law.shape.rows)
    match law.op, law.args:
        case Op.NORMAL_LAW, (mean, covariance):
            return mul(
                power(mul(TWO, PI), mul(number(-1, 2), dimension)),
                power(determinant(covariance), number(-1, 2)),
                exp(mul(number(-1, 2), _distance(sub(x, mean), covariance))),
            )
        case Op.UNIFORM_LAW, (low, high):
            return power(sub(high, low), neg(dimension))
        case Op.BALL_LAW, _:
            return div(ONE, ball_volume(dimension))
    return None


@rule("the density of a named law", Op.DENSITY)
def density(term: Apply, context: Context) -> Term | None:
    law, x = term.args
    value = density_on_support(law, x) if isinstance(law, Apply) else None
    if value is None or not isinstance(law, Apply):
        return None
    undecided = [part for part in in_support(law, x) if not context.holds(part)]
    return apply(Op.CASES, value, all_of(*undecided), ZERO, TRUE) if undecided else value


@rule("the divergence of two Gaussians", Op.DIVERGENCE)
def gaussian_divergence(term: Apply, context: Context) -> Term | None:
    match term.args:
        case Apply(Op.NORMAL_LAW, (mean, spread)), Apply(Op.NORMAL_LAW, (centre, covariance)):
            parts = add(
                trace(times(inverse(covariance), spread)),
                _distance(sub(centre, mean), covariance),
                neg(size_term(mean.shape.rows)),
                sub(log(determinant(covariance)), log(determinant(spread))),
            )
            return mul(HALF, parts)
    return None


@rule("a divergence is the mean of a log-ratio of densities", Op.DIVERGENCE)
def divergence(term: Apply, context: Context) -> Term | None:
    first, second = term.args
    if not (isinstance(first, Apply) and isinstance(second, Apply)):
        return None
    ours, theirs = scalar_law(first), scalar_law(second)
    if ours is None or theirs is None or ours.discrete != theirs.discrete:
        return None
    x = context.fresh("x")
    context = context.assuming(*requirements(first), *requirements(second))
    if not all_hold(in_support(second, x), solver_on(first, x, context).context):
        return None
    return scalar_mean(first, x, sub(log(ours.density(x)), log(theirs.density(x))), context)
