"""The standard laws in floating point: distribution functions, quantiles and draws."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import erfc, inf, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np

from numeric.chance.bounds.intervals import Floats
from numeric.ops import Op

Function = Callable[..., Any]  # of a point or a chance, then the parameters


@dataclass(frozen=True)
class Distribution:
    """Each tail has its own functions, so that both are accurate far out."""

    least: float
    most: float
    draw: Function  # (generator, count, *parameters)
    below: Function  # P(X <= x)
    above: Function  # P(X > x)
    inverse_below: Function | None = None  # of a continuous law
    inverse_above: Function | None = None
    log_growth: Function | None = None  # bounds log E[exp(t |X|)], of a light, endless tail

    def log_odds(self, x: Floats, *parameters: Floats) -> Floats:
        odds: Floats = np.log(self.below(x, *parameters)) - np.log(self.above(x, *parameters))
        return odds

    def quantile(self, log_odds: Floats, *parameters: Floats) -> Floats:
        assert self.inverse_below and self.inverse_above
        tail, is_low = tail_chance(log_odds), log_odds < 0
        points = np.empty_like(tail)
        points[is_low] = self.inverse_below(tail[is_low], *parameters)
        points[~is_low] = self.inverse_above(tail[~is_low], *parameters)
        return points


def tail_chance(log_odds: Floats) -> Floats:
    """The chance of the nearer tail."""
    chance: Floats = 1 / (1 + np.exp(np.abs(log_odds)))
    return chance


def _special(name: str, point_first: bool = False) -> Function:
    def function(x: Floats, *parameters: Floats) -> Any:
        import scipy.special

        return getattr(scipy.special, name)(
            *((x, *parameters) if point_first else (*parameters, x))
        )

    return function


def _normal_below(x: Floats) -> Floats:
    """The commonest law does without SciPy, which is slow to import."""
    return np.asarray(np.frompyfunc(erfc, 1, 1)(-x / sqrt(2)) / 2, dtype=float)


def _normal_quantile(chance: Floats) -> Floats:
    inverse = NormalDist().inv_cdf
    return np.array([inverse(share) if share else -inf for share in chance.tolist()])


def _symmetric(
    draw: Function,
    below: Function,
    inverse: Function,
    log_growth: Function | None = None,
) -> Distribution:
    return Distribution(
        -inf,
        inf,
        draw,
        below,
        above=lambda x, *parameters: below(-x, *parameters),
        inverse_below=inverse,
        inverse_above=lambda chance, *parameters: -inverse(chance, *parameters),
        log_growth=log_growth,
    )


DISTRIBUTIONS: dict[Op, Distribution] = {
    Op.NORMAL_LAW: _symmetric(
        lambda rng, n: rng.standard_normal(n),
        _normal_below,
        _normal_quantile,
        log_growth=lambda t: np.log(2) + t * t / 2,
    ),
    Op.UNIFORM_LAW: Distribution(
        0,
        1,
        lambda rng, n: rng.random(n),
        below=lambda x: x,
        above=lambda x: 1 - x,
        inverse_below=lambda chance: chance,
        inverse_above=lambda chance: 1 - chance,
    ),
    Op.LAPLACE_LAW: _symmetric(
        lambda rng, n: rng.laplace(size=n),
        lambda x: np.where(x < 0, np.exp(x) / 2, 1 - np.exp(-x) / 2),
        lambda chance: np.log(2 * chance),
        log_growth=lambda t: -np.log1p(-t),
    ),
    Op.STUDENT_LAW: _symmetric(
        lambda rng, n, k: rng.standard_t(k, n), _special("stdtr"), _special("stdtrit")
    ),
    Op.GAMMA_LAW: Distribution(
        0,
        inf,
        lambda rng, n, shape: rng.standard_gamma(shape, n),
        below=_special("gammainc"),
        above=_special("gammaincc"),
        inverse_below=_special("gammaincinv"),
        inverse_above=_special("gammainccinv"),
        log_growth=lambda t, shape: -shape * np.log1p(-t),
    ),
    Op.BETA_LAW: Distribution(
        0,
        1,
        lambda rng, n, a, b: rng.beta(a, b, n),
        below=_special("betainc"),
        above=lambda x, a, b: _special("betainc")(1 - x, b, a),
        inverse_below=_special("betaincinv"),
        inverse_above=lambda chance, a, b: 1 - _special("betaincinv")(chance, b, a),
    ),
    Op.POISSON_LAW: Distribution(
        0,
        inf,
        lambda rng, n, rate: rng.poisson(rate, n),
        _special("pdtr", point_first=True),
        _special("pdtrc", point_first=True),
        log_growth=lambda t, rate: rate * np.expm1(t),
    ),
    Op.BINOMIAL_LAW: Distribution(
        0,
        inf,
        lambda rng, n, count, chance: rng.binomial(np.rint(count).astype(int), chance, n),
        below=lambda k, count, chance: _special("betainc")(1 - chance, count - k, k + 1),
        above=lambda k, count, chance: _special("betainc")(chance, k + 1, count - k),
    ),
    Op.GEOMETRIC_LAW: Distribution(
        1,
        inf,
        lambda rng, n, chance: rng.geometric(chance, n),
        below=lambda k, chance: -np.expm1(k * np.log1p(-chance)),
        above=lambda k, chance: np.exp(k * np.log1p(-chance)),
        log_growth=lambda t, chance: t + np.log(chance) - np.log1p((chance - 1) * np.exp(t)),
    ),
}
