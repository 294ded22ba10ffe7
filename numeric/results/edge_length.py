"""How long the edge of a cube must be to hold a share of the points of the unit cube."""

from dataclasses import dataclass

import numpy as np

from numeric.results.measurement import Histogram, Measurement
from numeric.results.simulator import Outcomes, Simulator, require, require_positive
from numeric.results.source import Source


@dataclass(frozen=True)
class Measured:
    edge: Measurement
    points_per_axis: Measurement  # how many cubes that hold one point on average fit along an axis


def simulate(
    simulator: Simulator, *, dimension: int = 10, share: float = 0.01, points: int = 1000
) -> Measured:
    require_positive(dimension=dimension, points=points)
    require(0 < share < 1, f"share must lie between 0 and 1, not {share}")

    def experiment(source: Source, trials: int) -> Outcomes:
        # The edge of the smallest cube in the corner that holds the point.
        return {"edge": np.abs(source.uniform(dimension, trials)).max(axis=0)}

    edges = Histogram()
    for outcomes in simulator.blocks(experiment, dimension + 4):
        edges.add(outcomes["edge"])
    whole_axis = Measurement.around(1, 0)
    return Measured(edges.quantile(share), whole_axis.over(edges.quantile(1 / points)))
