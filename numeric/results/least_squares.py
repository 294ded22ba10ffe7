"""The slope and the lowest point of the mean squared error, found from its values alone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from numeric.results.fitting import require_steady_fit, with_intercept
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Simulator, require, require_positive

_ROUNDING = 1e-9
_MOST_FEATURES = 100


@dataclass(frozen=True)
class Measured:
    inputs: Array  # a row for each point; the first column is constant
    labels: Array
    weights: Array  # where `error` and `slopes` are measured
    error: Measurement
    slopes: tuple[Measurement, ...]
    best_weights: tuple[Measurement, ...]


def simulate(simulator: Simulator, *, points: int = 20, features: int = 4) -> Measured:
    require_positive(features=features)
    require(features <= _MOST_FEATURES, f"features must be at most {_MOST_FEATURES}")
    require_steady_fit(points, features + 1)
    generator = simulator.generator(points * (features + 1))
    inputs = with_intercept(generator.standard_normal((features, points))).T
    labels, weights = generator.standard_normal(points), generator.standard_normal(features + 1)

    def error(candidate: Array) -> float:
        return float(np.mean((inputs @ candidate - labels) ** 2))

    def measured(values: Array) -> tuple[Measurement, ...]:
        return tuple(Measurement.around(value, _ROUNDING) for value in values)

    return Measured(
        inputs,
        labels,
        weights,
        error=Measurement.around(error(weights), _ROUNDING),
        slopes=measured(_slopes(error, weights)),
        best_weights=measured(_descend(error, weights)),
    )


def _slopes(error: Callable[[Array], float], at: Array) -> Array:
    """Central differences, which are exact on a parabola whatever the step."""
    return np.array([(error(at + step) - error(at - step)) / 2 for step in np.eye(len(at))])


def _descend(error: Callable[[Array], float], start: Array) -> Array:
    """Conjugate gradients, each time to the lowest point of the parabola along the direction."""
    at, slopes = start, _slopes(error, start)
    direction = -slopes
    for _ in range(10 * len(start)):
        if np.linalg.norm(slopes) < 1e-4 * _ROUNDING:
            break
        step = direction / np.linalg.norm(direction)
        behind, here, ahead = error(at - step), error(at), error(at + step)
        at = at + step * (behind - ahead) / (2 * (behind - 2 * here + ahead))
        previous, slopes = slopes, _slopes(error, at)
        direction = direction * (slopes @ slopes) / (previous @ previous) - slopes
    return at
