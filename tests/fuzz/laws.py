"""A named law as a table of chances and values, from SciPy, for the reference evaluator."""

import numpy as np
from mpmath import mp
from scipy import stats

from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Symbol
from tests.fuzz.reference import Beyond, array

DISCRETE = {
    Op.BERNOULLI_LAW: stats.bernoulli,
    Op.BINOMIAL_LAW: stats.binom,
    Op.POISSON_LAW: stats.poisson,
    Op.GEOMETRIC_LAW: stats.geom,
}
_CONTINUOUS = {
    Op.NORMAL_LAW: lambda mean, variance: stats.norm(mean, variance**0.5),
    Op.UNIFORM_LAW: lambda low, high: stats.uniform(low, high - low),
    Op.GAMMA_LAW: lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    Op.BETA_LAW: stats.beta,
    Op.LAPLACE_LAW: stats.laplace,
}
_NEGLIGIBLE = 1e-30
_STEP = 1 / 5


def table(fact, point):
    """Of a HAS_LAW given. That of a continuous law serves only for means of smooth functions."""
    symbol, law, *conditions = fact.args
    family = (DISCRETE | _CONTINUOUS).get(getattr(law, "op", None))
    if conditions or not family or not isinstance(symbol, Symbol) or symbol.shape != SCALAR:
        raise Beyond
    frozen = family(*(float(point.value(arg).item()) for arg in law.args))
    chances, values = _masses(frozen) if law.op in DISCRETE else _quadrature(frozen)
    if not abs(chances.sum() - 1) < 1e-9 or not np.isfinite(values).all():
        raise Beyond
    rows = zip(chances.tolist(), values.tolist(), strict=True)
    return [(mp.mpf(p), {symbol: array(mp.mpf(x))}) for p, x in rows if p > _NEGLIGIBLE]


def _masses(law):
    values = np.arange(150)
    return law.pmf(values), values


def _quadrature(law):
    """The tanh-sinh rule over the quantiles."""
    steps = np.arange(-18, 19) * _STEP
    tails = 1 / (1 + np.exp(np.pi * np.sinh(np.abs(steps))))
    chances = _STEP * np.pi * np.cosh(steps) * tails * (1 - tails)
    return chances, np.where(steps < 0, law.ppf(tails), law.isf(tails))
