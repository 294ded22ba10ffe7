"""Bias and variance of the nearest neighbour at the origin, for uniform points in [-1, 1]^p."""

from dataclasses import dataclass

import numpy as np

from numeric.results.fitting import cubic, nearest_to_origin
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Outcomes, Simulator, require_positive
from numeric.results.source import Source


@dataclass(frozen=True)
class Errors:
    squared_bias: Measurement
    variance: Measurement
    error: Measurement


@dataclass(frozen=True)
class Measured:
    bump: Errors  # for the target exp(-8 |x|^2)
    cubic: Errors  # for the target (x_1 + 1)^3 / 2
    beyond_radius: Measurement  # the share of samples that have no point within the radius


def simulate(
    simulator: Simulator, *, points: int = 1000, dimension: int = 10, radius: float = 0.5
) -> Measured:
    require_positive(points=points, dimension=dimension, radius=radius)

    def experiment(source: Source, trials: int) -> Outcomes:
        nearest = nearest_to_origin(source.uniform(trials, dimension, points)).astype(np.float64)
        origin = np.zeros_like(nearest)
        misses = {
            "bump": _bump(nearest) - _bump(origin),
            "cubic": cubic(nearest[0]) - cubic(origin[0]),
        }
        squares = {f"squared {target}": miss**2 for target, miss in misses.items()}
        beyond = np.linalg.norm(nearest, axis=0) > radius
        return {**misses, **squares, "beyond": beyond.astype(np.float64)}

    found = simulator.moments(experiment, points * dimension)

    def errors(target: str) -> Errors:
        miss = found[target]
        return Errors(miss.mean().squared(), miss.variance(), found[f"squared {target}"].mean())

    return Measured(errors("bump"), errors("cubic"), found["beyond"].proportion())


def _bump(coordinates: Array) -> Array:
    heights: Array = np.exp(-8 * np.square(coordinates).sum(axis=0))
    return heights
