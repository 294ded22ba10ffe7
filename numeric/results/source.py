"""Random numbers in single precision, made from raw bits by whole-array operations."""

from math import pi, prod

import numpy as np

from numeric.results.measurement import Array


class Source:
    def __init__(self, seed: int, stream: int) -> None:
        self._bits = np.random.SFC64((seed, stream))

    def uniform(self, *shape: int) -> Array:
        """Uniform on [-1, 1]."""
        count = prod(shape)
        words = self._bits.random_raw((count + 1) // 2).view(np.int32)[:count]
        values = words.astype(np.float32)
        values *= 2.0**-31
        return values.reshape(shape)

    def normal(self, *shape: int) -> Array:
        """Standard Gaussian, by the Box-Muller transform."""
        count = prod(shape)
        values = self.uniform(2, (count + 1) // 2)
        level, angle = values
        radius = np.sqrt(-2 * np.log(np.maximum(np.abs(level), 2.0**-32)))
        angle *= pi
        np.cos(angle, out=level)
        np.sin(angle, out=angle)
        values *= radius
        return values.reshape(-1)[:count].reshape(shape)
