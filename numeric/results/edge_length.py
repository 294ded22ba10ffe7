"""How long the edge of a cube must be to hold a share of the points of the unit cube."""

from dataclasses import dataclass

from numeric.results.laws import uniform
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Outcomes, Simulator, require, require_positive


@dataclass(frozen=True)
class Measured:
    edge: Measurement
    points_per_axis: Measurement  # how many cubes that hold one point on average fit along an axis


def simulate(
    simulator: Simulator, *, dimension: int = 10, share: float = 0.01, points: int = 1000
) -> Measured:
    require_positive(dimension=dimension, points=points)
    require(0 < share < 1, f"share must lie between 0 and 1, not {share}")

    def experiment(point: Array) -> Outcomes:
        # The edge of the smallest cube in the corner that holds the point, moved to [0, 1]^p.
        return {"edge": (point.max(axis=1) + 1) / 2}

    edges = simulator.histograms(experiment, point=uniform(dimension))["edge"]
    whole_axis = Measurement.around(1, 0)
    return Measured(edges.quantile(share), whole_axis.over(edges.quantile(1 / points)))
