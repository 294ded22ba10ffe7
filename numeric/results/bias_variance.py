"""The error of a shrunken average and its parts, each measured by itself."""

from dataclasses import dataclass
from math import isfinite, sqrt

from numeric.results.measurement import Measurement
from numeric.results.simulator import Outcomes, Simulator, require, require_positive
from numeric.results.source import Source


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
    require_positive(points=points, noise=noise)
    require(isfinite(truth * shrinkage), "truth and shrinkage must be finite")
    require(-1 <= correlation <= 1, f"correlation must lie in [-1, 1], not {correlation}")

    def experiment(source: Source, trials: int) -> Outcomes:
        noises = noise * source.normal(points + 1, trials)
        fit = shrinkage * (truth + noises[1:]).mean(axis=0)
        test_noise = correlation * noises[1] + sqrt(1 - correlation**2) * noises[0]
        return {
            "error": (fit - (truth + test_noise)) ** 2,
            "noiseless_error": (fit - truth) ** 2,
            "miss": fit - truth,
            "noise": test_noise**2,
            "product": (fit - truth) * test_noise,
        }

    found = simulator.moments(experiment, points + 30)
    return Measured(
        error=found["error"].mean(),
        noiseless_error=found["noiseless_error"].mean(),
        squared_bias=found["miss"].mean().squared(),
        variance=found["miss"].variance(),
        noise=found["noise"].mean(),
        covariance=found["product"].mean(),
    )
