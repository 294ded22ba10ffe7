"""Bias and variance of the nearest neighbour at the origin, for uniform points in [-1, 1]^p."""

from dataclasses import dataclass

import numpy as np

from numeric.results.fitting import cubic, nearest_to_origin
from numeric.results.laws import uniform
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Outcomes, Simulator, require_positive


@dataclass(frozen=True)
class Errors:
    squared_bias: Measurement
    variance: Measurement


@dataclass(frozen=True)
class Measured:
    bump: Errors  # for the target exp(-8 |x|^2)
    cubic: Errors  # for the target (x_1 + 1)^3 / 2
    beyond_radius: Measurement  # the share of samples that have no point within the radius


def simulate(
    simulator: Simulator, *, points: int = 1000, dimension: int = 10, radius: float = 0.5
) -> Measured:
    require_positive(points=points, dimension=dimension, radius=radius)

    def experiment(inputs: Array) -> Outcomes:
        nearest = nearest_to_origin(inputs).astype(np.float64)
        origin = np.zeros_like(nearest)
        return {
            "bump": _bump(nearest) - _bump(origin),
            # The cube treats all coordinates alike, so each in turn plays the first.
            "cubic": cubic(nearest) - cubic(origin),
            "beyond": np.linalg.norm(nearest, axis=1) > radius,
        }

    found = simulator.moments(experiment, inputs=uniform(dimension, points))

    def errors(target: str, span: float) -> Errors:
        return Errors(found[target].mean(span).squared(), found[target].variance(span))

    return Measured(errors("bump", span=1), errors("cubic", span=4), found["beyond"].proportion())


def _bump(points: Array) -> Array:
    heights: Array = np.exp(-8 * np.square(points).sum(axis=1))
    return heights
