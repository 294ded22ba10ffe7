"""The distance from the centre of the unit ball to the nearest of many uniform points in it."""

from dataclasses import dataclass

import numpy as np

from numeric.results.measurement import Histogram, Measurement, Moments
from numeric.results.simulator import Outcomes, Simulator, require_positive
from numeric.results.source import Source


@dataclass(frozen=True)
class Measured:
    median: Measurement
    mean: Measurement


def simulate(simulator: Simulator, *, points: int = 500, dimension: int = 10) -> Measured:
    require_positive(points=points, dimension=dimension)

    def experiment(source: Source, trials: int) -> Outcomes:
        # A uniform point on a sphere, less two coordinates, is uniform in the ball. The usual
        # recipe draws the radius from its law, which is the very thing under test.
        squares = np.square(source.normal(dimension + 2, trials, points))
        kept = squares[2:].sum(axis=0)
        return {"distance": np.sqrt((kept / (kept + squares[0] + squares[1])).min(axis=1))}

    histogram, moments = Histogram(), Moments()
    for outcomes in simulator.blocks(experiment, points * (dimension + 2)):
        histogram.add(outcomes["distance"])
        moments.add(outcomes["distance"])
    return Measured(histogram.quantile(0.5), moments.mean())
