"""The error of least squares on its own data, on new labels, and on new Gaussian inputs."""

from dataclasses import dataclass

from numeric.results.fitting import fit_weights, mean_square, require_steady_fit, with_intercept
from numeric.results.measurement import Measurement
from numeric.results.simulator import Outcomes, Simulator, require_positive
from numeric.results.source import Source


@dataclass(frozen=True)
class Measured:
    in_sample: Measurement
    same_inputs: Measurement  # with new noise
    gap: Measurement  # between those two
    new_inputs: Measurement


def simulate(
    simulator: Simulator, *, points: int = 20, features: int = 4, noise: float = 1.0
) -> Measured:
    require_positive(features=features, noise=noise)
    require_steady_fit(points, features + 1)

    def experiment(source: Source, trials: int) -> Outcomes:
        inputs, new_inputs = with_intercept(source.normal(2, trials, features, points))
        truth = noise * source.normal(trials, 1, features + 1)
        training_noise, test_noise = noise * source.normal(2, trials, 1, points)
        signal = truth @ inputs
        weights = fit_weights(inputs, signal + training_noise)
        fitted = weights @ inputs
        in_sample = mean_square(fitted - (signal + training_noise))
        same_inputs = mean_square(fitted - (signal + test_noise))
        return {
            "in_sample": in_sample,
            "same_inputs": same_inputs,
            "gap": same_inputs - in_sample,
            "new_inputs": mean_square(weights @ new_inputs - (truth @ new_inputs + test_noise)),
        }

    errors = simulator.moments(experiment, 2 * points * (features + 2))
    return Measured(**{name: moments.mean() for name, moments in errors.items()})
