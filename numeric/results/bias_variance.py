"""The error of a shrunken average and its parts, each measured by itself."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from numeric.results.laws import normal
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import (
    Outcomes,
    Simulator,
    require,
    require_moderate,
    require_positive,
)


@dataclass(frozen=True)
class Measured:
    error: Measurement  # against a noisy label
    noiseless_error: Measurement  # against the truth
    squared_bias: Measurement
    variance: Measurement
    noise: Measurement  # the mean square of the test label's noise
    covariance: Measurement  # of the fit with that noise


def simulate(
    simulator: Simulator,
    *,
    points: int = 5,
    truth: float = 2.0,
    shrinkage: float = 0.8,
    noise: float = 1.0,
    correlation: float = 0.0,
) -> Measured:
    """`correlation` ties the noise of the test label to that of the first training label."""
    require_positive(points=points)
    require_moderate(noise=noise)
    require(max(abs(truth), abs(shrinkage)) <= 1e6, "truth and shrinkage must be at most 1e6")
    require(-1 <= correlation <= 1, f"correlation must lie in [-1, 1], not {correlation}")

    def experiment(training: Array, own: Array) -> Outcomes:
        # In double precision, since the truth may be far larger than the noise.
        fit = shrinkage * (truth + noise * training.mean(axis=1).astype(np.float64))
        test_noise = noise * (correlation * training[:, 0] + sqrt(1 - correlation**2) * own)
        miss = fit - truth
        return {
            "error": (miss - test_noise) ** 2,
            "noiseless_error": miss**2,
            "miss": miss,
            "noise": test_noise**2,
            "product": miss * test_noise,
        }

    found = simulator.moments(experiment, training=normal(points), own=normal())
    return Measured(
        error=found["error"].mean(),
        noiseless_error=found["noiseless_error"].mean(),
        squared_bias=found["miss"].mean().squared(),
        variance=found["miss"].variance(),
        noise=found["noise"].mean(),
        covariance=found["product"].mean(),
    )
