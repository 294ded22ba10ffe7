"""The error of least squares on its own data, on new labels, and on new Gaussian inputs."""

from dataclasses import dataclass

from numeric.results.fitting import (
    fit_weights,
    mean_square,
    require_steady_fit,
    times,
    with_intercept,
)
from numeric.results.laws import normal
from numeric.results.measurement import Array, Measurement
from numeric.results.simulator import Outcomes, Simulator, require_moderate, require_positive


@dataclass(frozen=True)
class Measured:
    in_sample: Measurement
    same_inputs: Measurement  # with new noise
    gap: Measurement  # between those two
    new_inputs: Measurement


def simulate(
    simulator: Simulator, *, points: int = 20, features: int = 4, noise: float = 1.0
) -> Measured:
    require_positive(features=features)
    require_moderate(noise=noise)
    require_steady_fit(points, features + 1)

    def experiment(
        inputs: Array, new_inputs: Array, truth: Array, training_noise: Array, test_noise: Array
    ) -> Outcomes:
        inputs, new_inputs = with_intercept(inputs), with_intercept(new_inputs)
        truth, training_noise, test_noise = (
            noise * truth,
            noise * training_noise,
            noise * test_noise,
        )
        signal = times(truth, inputs)
        labels = signal + training_noise
        weights = fit_weights(inputs, labels)
        fitted = times(weights, inputs)
        in_sample = mean_square(fitted - labels)
        same_inputs = mean_square(fitted - (signal + test_noise))
        return {
            "in_sample": in_sample,
            "same_inputs": same_inputs,
            "gap": same_inputs - in_sample,
            "new_inputs": mean_square(times(weights - truth, new_inputs) - test_noise),
        }

    errors = simulator.moments(
        experiment,
        inputs=normal(features, points),
        new_inputs=normal(features, points),
        truth=normal(1, features + 1),
        training_noise=normal(1, points),
        test_noise=normal(1, points),
    )
    return Measured(**{name: moments.mean() for name, moments in errors.items()})
