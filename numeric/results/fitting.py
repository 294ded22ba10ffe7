"""The learners and the targets that the simulations share.

Inputs are indexed (trial, coordinate, point) and labels (trial, label set, point).
"""

import numpy as np

from numeric.results.measurement import Array
from numeric.results.simulator import require


def with_intercept(inputs: Array) -> Array:
    *trials, coordinates, points = inputs.shape
    extended = np.empty_like(inputs, shape=(*trials, 1 + coordinates, points))
    extended[..., 0, :], extended[..., 1:, :] = 1, inputs
    return extended


def times(left: Array, right: Array) -> Array:
    """The matrix product in each trial. Either factor may be one matrix that all trials share."""
    if not (_is_interleaved(left) or _is_interleaved(right)):
        return left @ right
    trials = len(left if left.ndim == 3 else right)
    shape = (left.shape[-2], right.shape[-1], trials)
    products = np.empty(shape, np.result_type(left, right)).transpose(2, 0, 1)
    np.einsum("...ij,...jk->...ik", left, right, out=products)
    return products


def fit_weights(inputs: Array, labels: Array) -> Array:
    """The least-squares weights, a row for each set of labels."""
    points = inputs.swapaxes(-1, -2)
    gram, pulls = times(inputs, points), times(labels, points).swapaxes(-1, -2)
    solve = _eliminate if _is_interleaved(inputs) else np.linalg.solve
    return solve(gram, pulls).swapaxes(-1, -2)


def _is_interleaved(matrices: Array) -> bool:
    """Whether successive trials are neighbours in memory, as they are when each is small.

    A call to BLAS or LAPACK for each trial would then cost more than its arithmetic.
    """
    return matrices.ndim == 3 and matrices.strides[0] == matrices.itemsize


def _eliminate(gram: Array, pulls: Array) -> Array:
    """Gauss-Jordan, in all trials at once. A positive definite matrix needs no pivoting."""
    size = gram.shape[1]
    rows = np.concatenate([gram, pulls], axis=2)
    for step in range(size):
        rest = rows[:, :, step + 1 :]
        pivot_row = rest[:, step] / rows[:, step, step, None]
        rest -= rows[:, :, step, None] * pivot_row[:, None]
        rest[:, step] = pivot_row
    return rows[:, :, size:]


def require_steady_fit(points: int, weights: int) -> None:
    """With fewer points, errors at new inputs are so heavy-tailed that no interval holds."""
    require(points >= weights + 8, f"{weights} weights need at least {weights + 8} points")


def mean_square(errors: Array) -> Array:
    """One value for each trial."""
    means: Array = np.einsum("tij,tij->t", errors, errors) / errors[0].size
    return means


def squared_lengths(inputs: Array) -> Array:
    """Indexed (trial, point)."""
    squares: Array = np.einsum("tcp,tcp->tp", inputs, inputs)
    return squares


def nearest_to_origin(inputs: Array) -> Array:
    """The nearest point of each trial, indexed (trial, coordinate)."""
    return inputs[np.arange(len(inputs)), :, squared_lengths(inputs).argmin(axis=1)]


def cubic(first_coordinate: Array) -> Array:
    shifted = first_coordinate + 1
    return shifted * shifted * shifted / 2
