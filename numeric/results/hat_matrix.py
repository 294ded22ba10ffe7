"""The map from labels to fitted values, recovered by fitting one unit label at a time."""

from dataclasses import dataclass

import numpy as np

from numeric.results.fitting import with_intercept
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Simulator, require, require_positive

_ROUNDING = 1e-8


@dataclass(frozen=True)
class Measured:
    residual_trace: Measurement  # of the map from labels to residuals
    asymmetry: Measurement  # the largest difference between an entry and its mirror image
    refit_change: Measurement  # the most that fitting the fitted values changes one of them
    unit_eigenvalues: Measurement  # how many there are
    zero_eigenvalues: Measurement


def simulate(simulator: Simulator, *, points: int = 20, features: int = 4) -> Measured:
    require_positive(features=features)
    require(points > features, f"{features} features need at least {features + 1} points")
    generator = simulator.generator(points * points)
    inputs = with_intercept(generator.standard_normal((features, points))).T

    def fitted(labels: Array) -> Array:
        values: Array = inputs @ np.linalg.lstsq(inputs, labels, rcond=None)[0]
        return values

    unit_labels = np.eye(points)
    hat = fitted(unit_labels)
    eigenvalues = np.linalg.eigvals(hat)
    values = (
        np.trace(unit_labels - hat),
        np.abs(hat - hat.T).max(),
        np.abs(fitted(hat) - hat).max(),
        np.sum(np.abs(eigenvalues - 1) < _ROUNDING),
        np.sum(np.abs(eigenvalues) < _ROUNDING),
    )
    return Measured(*(Measurement.around(float(value), _ROUNDING) for value in values))
