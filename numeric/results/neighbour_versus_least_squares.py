"""The prediction errors of the nearest neighbour and of least squares, at the origin."""

from dataclasses import dataclass

import numpy as np

from numeric.results.fitting import (
    cubic,
    fit_weights,
    mean_square,
    nearest_to_origin,
    require_steady_fit,
    with_intercept,
)
from numeric.results.laws import normal, uniform
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Outcomes, Simulator, require_moderate, require_positive

# Noise makes most of the spread and is cheap to draw, so each sample is scored many times.
_SCORINGS = 256


@dataclass(frozen=True)
class Errors:
    neighbour: Measurement
    least_squares: Measurement
    ratio: Measurement


@dataclass(frozen=True)
class Measured:
    linear: Errors  # for the target x_1
    cubic: Errors  # for the target (x_1 + 1)^3 / 2


def simulate(
    simulator: Simulator, *, points: int = 500, dimension: int = 10, noise: float = 1.0
) -> Measured:
    require_positive(dimension=dimension)
    require_moderate(noise=noise)
    require_steady_fit(points, dimension + 1)

    # The cube treats all coordinates alike, so each in turn plays the neighbour's first.
    turns = np.arange(_SCORINGS) % dimension

    def experiment(
        inputs: Array, label_noise: Array, neighbour_noise: Array, test_noise: Array
    ) -> Outcomes:
        labels = _targets(inputs[:, 0]) + noise * label_noise
        test_labels = _targets(np.zeros((1, 1), np.float32)) + noise * test_noise
        at_neighbour = _targets(nearest_to_origin(inputs)).take(turns, axis=2)
        misses = {
            "neighbour": at_neighbour + noise * neighbour_noise - test_labels,
            "least squares": fit_weights(with_intercept(inputs), labels)[:, :, :1] - test_labels,
        }
        return {
            f"{learner} {target}": mean_square(miss[:, target, None])
            for learner, miss in misses.items()
            for target in range(2)
        }

    found = simulator.moments(
        experiment,
        inputs=uniform(dimension, points),
        label_noise=normal(1, points),
        neighbour_noise=normal(1, _SCORINGS),
        test_noise=normal(1, _SCORINGS),
    )

    def errors(target: int) -> Errors:
        neighbour = found[f"neighbour {target}"].mean()
        least_squares = found[f"least squares {target}"].mean()
        return Errors(neighbour, least_squares, neighbour.over(least_squares))

    return Measured(errors(0), errors(1))


def _targets(first_coordinates: Array) -> Array:
    return np.stack([first_coordinates, cubic(first_coordinates)], axis=1)
