"""The distance from the centre of the unit ball to the nearest of many uniform points in it."""

from dataclasses import dataclass

import numpy as np

from numeric.results.fitting import squared_lengths
from numeric.results.laws import normal
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Outcomes, Simulator, require_positive


@dataclass(frozen=True)
class Measured:
    median: Measurement


def simulate(simulator: Simulator, *, points: int = 500, dimension: int = 10) -> Measured:
    require_positive(points=points, dimension=dimension)

    def experiment(kept: Array, dropped: Array) -> Outcomes:
        # A uniform point on a sphere, less two coordinates, is uniform in the ball. The usual
        # recipe draws the radius from its law, which is the very thing under test.
        inner = squared_lengths(kept)
        return {"distance": np.sqrt((inner / (inner + squared_lengths(dropped))).min(axis=1))}

    found = simulator.histograms(
        experiment, kept=normal(dimension, points), dropped=normal(2, points)
    )
    return Measured(found["distance"].quantile(0.5))
