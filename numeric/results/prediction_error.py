"""How far the least-squares prediction strays from a linear truth, for fixed and random inputs."""

from dataclasses import dataclass

from numeric.results.fitting import fit_weights, mean_square, require_steady_fit
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Outcomes, Simulator, require_positive
from numeric.results.source import Source

# Each random design is costly, so it is fitted to several sets of labels and tried at many points.
_LABEL_SETS = 8
_QUERIES = 32


@dataclass(frozen=True)
class Measured:
    inputs: Array  # the fixed inputs, a row for each point
    query: Array
    variance_at_query: Measurement
    fixed_inputs: Measurement  # the mean at a query that has the second moments of those inputs
    gaussian_inputs: Measurement  # the mean when inputs and query are all drawn afresh


def simulate(
    simulator: Simulator, *, points: int = 20, dimension: int = 5, noise: float = 1.0
) -> Measured:
    require_positive(dimension=dimension, noise=noise)
    require_steady_fit(points, dimension)
    shared = simulator.source(points * dimension)
    fixed, query = shared.normal(dimension, points), shared.normal(dimension)
    truth = noise * shared.normal(1, dimension)

    def with_fixed_inputs(source: Source, trials: int) -> Outcomes:
        weights = fit_weights(fixed, truth @ fixed + noise * source.normal(trials, points))
        # A query drawn from among the inputs has exactly their second moments.
        return {"prediction": weights @ query, "error": mean_square((weights - truth) @ fixed)}

    def with_gaussian_inputs(source: Source, trials: int) -> Outcomes:
        inputs = source.normal(trials, dimension, points)
        labels = truth @ inputs + noise * source.normal(trials, _LABEL_SETS, points)
        queries = source.normal(trials, dimension, _QUERIES)
        return {"error": mean_square((fit_weights(inputs, labels) - truth) @ queries)}

    held = simulator.moments(with_fixed_inputs, 4 * points)
    drawn = simulator.moments(with_gaussian_inputs, (points + _QUERIES) * (dimension + _LABEL_SETS))
    return Measured(
        fixed.T.astype(float),
        query.astype(float),
        variance_at_query=held["prediction"].variance(),
        fixed_inputs=held["error"].mean(),
        gaussian_inputs=drawn["error"].mean(),
    )
