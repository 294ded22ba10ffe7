"""From the term for a law to what is known of it."""

from collections.abc import Callable

from derive.prove.probability.laws.continuous import Beta, Gamma, Laplace, Normal, Student, Uniform
from derive.prove.probability.laws.discrete import Binomial, Geometric, Poisson
from derive.prove.probability.laws.law import Law
from derive.terms.build import HALF, MINUS_ONE, ONE, ZERO, div, le, lt, mul, ones, times, transpose
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Term
from derive.terms.walk import apply

_LAWS: dict[Op, Callable[..., Law]] = {
    Op.NORMAL_LAW: Normal,
    Op.UNIFORM_LAW: Uniform,
    Op.BALL_LAW: lambda: Uniform(MINUS_ONE, ONE),
    Op.BERNOULLI_LAW: lambda chance: Binomial(ONE, chance),
    Op.BINOMIAL_LAW: Binomial,
    Op.POISSON_LAW: Poisson,
    Op.GEOMETRIC_LAW: Geometric,
    Op.GAMMA_LAW: Gamma,
    Op.BETA_LAW: Beta,
    Op.LAPLACE_LAW: Laplace,
    Op.STUDENT_LAW: Student,
    Op.WISHART_LAW: lambda scale, freedom: Gamma(mul(HALF, freedom), div(HALF, scale)),
}


def scalar_law(law: Apply) -> Law | None:
    """None for the law of a vector or a matrix."""
    return _LAWS[law.op](*law.args) if law.shape == SCALAR else None


def requirements(law: Apply) -> tuple[Term, ...]:
    """What the parameters meet if the law is one."""
    if scalar := scalar_law(law):
        return scalar.requirements()
    match law.op, law.args:
        case Op.NORMAL_LAW, (_, covariance):
            return (apply(Op.POSITIVE_SEMIDEFINITE, covariance),)
        case Op.WISHART_LAW, (scale, freedom):
            return apply(Op.POSITIVE_SEMIDEFINITE, scale), lt(ZERO, freedom)
        case Op.UNIFORM_LAW, (low, high):
            return (lt(low, high),)
    return ()


def in_support(law: Apply, x: Term, almost: bool = False) -> tuple[Term, ...]:
    """Statements that together put x in the support, or in `almost` all of it: off its edge."""
    scalar = scalar_law(law)
    below = lt if almost and not (scalar and scalar.discrete) else le
    if scalar:
        low, high = scalar.support()
        return (
            *([apply(Op.INTEGER, x)] if scalar.discrete else []),
            *([] if low is None else [below(low, x)]),
            *([] if high is None else [below(x, high)]),
        )
    match law.op, law.args:
        case Op.UNIFORM_LAW, (low, high):
            return below(mul(low, ones(x.shape)), x), below(x, mul(high, ones(x.shape)))
        case Op.BALL_LAW, _:
            return (below(times(transpose(x), x), ONE),)
        case Op.WISHART_LAW, _:
            return (apply(Op.POSITIVE_SEMIDEFINITE, x),)
    return ()
