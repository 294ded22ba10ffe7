"""The laws that a trial draws from. Each turns 32 random bits into one number, keeping their order.

So words that are spread evenly give numbers that are spread evenly over the law.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import prod

import numpy as np
from numpy.typing import NDArray

from numeric.results.measurement import Array

Words = NDArray[np.int32]

_CELL_BITS = 14
_TAIL = 3.0  # beyond it, the cells are too wide to stand in for the quantile function


@dataclass(frozen=True)
class Draw:
    """An array of independent numbers, which each trial gets afresh."""

    law: Callable[[Words], Array]
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return prod(self.shape)


def uniform(*shape: int) -> Draw:
    """Uniform on [-1, 1]."""
    return Draw(_uniform, shape)


def normal(*shape: int) -> Draw:
    """Standard Gaussian."""
    return Draw(_normal, shape)


def _uniform(words: Words) -> Array:
    values: Array = np.multiply(words, 2.0**-31, dtype=np.float32)
    return values


def _normal(words: Words) -> Array:
    """Each word is stretched by the factor of its cell, at a tenth of the cost of a quantile."""
    cells = np.right_shift(words.view(np.uint32), 32 - _CELL_BITS, dtype=np.intp)
    values = _stretches().take(cells, mode="wrap")
    far = np.flatnonzero(np.isnan(values))
    np.multiply(values, words, out=values, dtype=np.float32)
    values.put(far, _quantile(words.take(far)))
    return values


@cache
def _stretches() -> Array:
    """For each cell of words with the same leading bits, quantile over word at its middle."""
    cells = np.arange(1 << _CELL_BITS, dtype=np.uint32)
    middles = ((2 * cells + 1) << (31 - _CELL_BITS)).view(np.int32)
    quantiles = _quantile(middles)
    return np.where(abs(quantiles) < _TAIL, quantiles / middles, np.nan).astype(np.float32)


def _quantile(words: Words) -> Array:
    from scipy.special import ndtri

    values: Array = ndtri((words + 0.5) / 2**32 + 0.5)
    return values
