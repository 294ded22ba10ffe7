"""A measured number with its interval."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Measurement:
    value: float
    low: float
    high: float

    @staticmethod
    def around(value: float, margin: float) -> Measurement:
        return Measurement(float(value), float(value - margin), float(value + margin))

    def covers(self, prediction: float) -> bool:
        return self.low <= prediction <= self.high

    def squared(self) -> Measurement:
        ends = (self.low**2, self.high**2)
        return Measurement(self.value**2, 0.0 if self.covers(0) else min(ends), max(ends))

    def over(self, divisor: Measurement) -> Measurement:
        """The ratio of two positive quantities."""
        high = self.high / divisor.low if divisor.low > 0 else np.inf
        return Measurement(self.value / divisor.value, self.low / divisor.high, high)
