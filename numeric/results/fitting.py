"""The learners and the targets that the simulations share.

Inputs are indexed (trial, coordinate, point) and labels (trial, label set, point), so that the
long axis is the contiguous one.
"""

import numpy as np

from numeric.results.measurement import Array
from numeric.results.simulator import require


def with_intercept(inputs: Array) -> Array:
    return np.concatenate([np.ones_like(inputs[..., :1, :]), inputs], axis=-2)


def fit_weights(inputs: Array, labels: Array) -> Array:
    """The least-squares weights, a row for each set of labels."""
    gram = inputs @ inputs.swapaxes(-1, -2)
    return np.linalg.solve(gram, inputs @ labels.swapaxes(-1, -2)).swapaxes(-1, -2)


def require_steady_fit(points: int, weights: int) -> None:
    """With fewer points, errors at new inputs are so heavy-tailed that no interval holds."""
    require(points >= weights + 8, f"{weights} weights need at least {weights + 8} points")


def mean_square(errors: Array) -> Array:
    """One value for each trial."""
    flat = errors.reshape(len(errors), -1)
    squares: Array = np.einsum("tk,tk->t", flat, flat)
    return squares / flat.shape[1]


def nearest_to_origin(inputs: Array) -> Array:
    """The nearest point of each trial, indexed (coordinate, trial)."""
    nearest = np.einsum("tcp,tcp->tp", inputs, inputs).argmin(axis=1)
    return inputs[np.arange(len(inputs)), :, nearest].T


def cubic(first_coordinate: Array) -> Array:
    shifted = first_coordinate + 1
    return shifted * shifted * shifted / 2
