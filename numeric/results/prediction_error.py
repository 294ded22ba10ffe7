"""How far the least-squares prediction strays from a linear truth, for fixed and random inputs."""

from dataclasses import dataclass

import numpy as np

from numeric.results.fitting import fit_weights, mean_square, require_steady_fit, times
from numeric.results.laws import normal
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Outcomes, Simulator, require_moderate, require_positive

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
    require_positive(dimension=dimension)
    require_moderate(noise=noise)
    require_steady_fit(points, dimension)
    shared = simulator.generator(points * dimension)
    fixed = shared.standard_normal((dimension, points), np.float32)
    query = shared.standard_normal(dimension, np.float32)
    truth = noise * shared.standard_normal((1, dimension), np.float32)
    # A fit is linear in the labels, so it is enough to fit each unit label once.
    unit_fits = np.linalg.pinv(fixed)

    def with_fixed_inputs(label_noise: Array) -> Outcomes:
        weights = times(truth @ fixed + noise * label_noise, unit_fits)
        return {
            "prediction": times(weights, query[:, None]),
            # A query drawn from among the inputs has exactly their second moments.
            "error": mean_square(times(weights - truth, fixed)),
        }

    def with_gaussian_inputs(inputs: Array, label_noise: Array, queries: Array) -> Outcomes:
        labels = times(truth, inputs) + noise * label_noise
        return {"error": mean_square(times(fit_weights(inputs, labels) - truth, queries))}

    held = simulator.moments(with_fixed_inputs, label_noise=normal(1, points))
    drawn = simulator.moments(
        with_gaussian_inputs,
        inputs=normal(dimension, points),
        label_noise=normal(_LABEL_SETS, points),
        queries=normal(dimension, _QUERIES),
    )
    return Measured(
        fixed.T.astype(float),
        query.astype(float),
        variance_at_query=held["prediction"].variance(),
        fixed_inputs=held["error"].mean(),
        gaussian_inputs=drawn["error"].mean(),
    )
