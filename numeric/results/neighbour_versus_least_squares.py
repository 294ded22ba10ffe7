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
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Outcomes, Simulator, require_positive
from numeric.results.source import Source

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
    require_positive(dimension=dimension, noise=noise)
    require_steady_fit(points, dimension + 1)

    def experiment(source: Source, trials: int) -> Outcomes:
        inputs = source.uniform(trials, dimension, points)
        labels = _targets(inputs[:, 0]) + noise * source.normal(trials, 1, points)
        test_noise, neighbour_noise = noise * source.normal(2, trials, 1, _SCORINGS)
        test_labels = _targets(np.zeros_like(inputs[:, 0, :1])) + test_noise
        predictions = {
            "neighbour": _targets(nearest_to_origin(inputs)[0, :, None]) + neighbour_noise,
            "least squares": fit_weights(with_intercept(inputs), labels)[:, :, :1],
        }
        return {
            f"{learner} {target}": mean_square(prediction[:, target] - test_labels[:, target])
            for learner, prediction in predictions.items()
            for target in range(2)
        }

    found = simulator.moments(experiment, points * dimension + points + _SCORINGS)

    def errors(target: int) -> Errors:
        neighbour = found[f"neighbour {target}"].mean()
        least_squares = found[f"least squares {target}"].mean()
        return Errors(neighbour, least_squares, neighbour.over(least_squares))

    return Measured(errors(0), errors(1))


def _targets(first_coordinates: Array) -> Array:
    return np.stack([first_coordinates, cubic(first_coordinates)], axis=1)
