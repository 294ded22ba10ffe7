"""A measured number with its interval, and the running summaries that give one."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, floor, log, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

STANDARD_ERRORS = 5.0
MISS_CHANCE = 1e-6  # about what five standard errors leave outside
_SINGLE_PRECISION = 1e-6  # the relative error that drawing and fitting in float32 may add
_BINS = 1 << 14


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


class Moments:
    """The mean and variance of a stream of values, in constant memory."""

    def __init__(self) -> None:
        self._origin = 0.0
        self._power_sums = np.zeros(5)

    def add(self, values: Array) -> None:
        if not self._power_sums[0]:
            # Powers are taken about a typical value, so that they do not cancel.
            self._origin = float(values.mean())
        shifted = values.astype(np.float64) - self._origin
        squares = shifted * shifted
        higher = (squares.sum(), (squares * shifted).sum(), (squares * squares).sum())
        self._power_sums += (len(shifted), shifted.sum(), *higher)

    def mean(self) -> Measurement:
        mean, variance, _ = self._central()
        return self._interval(mean, variance)

    def variance(self) -> Measurement:
        _, variance, fourth = self._central()
        return self._interval(variance, fourth - variance**2)

    def proportion(self) -> Measurement:
        """The mean of zeros and ones, with the exact binomial interval."""
        from scipy.special import betaincinv

        count = self._power_sums[0]
        hits = round(self._central()[0] * count)
        low = betaincinv(hits, count - hits + 1, MISS_CHANCE / 2) if hits else 0.0
        high = betaincinv(hits + 1, count - hits, 1 - MISS_CHANCE / 2) if hits < count else 1.0
        return Measurement(float(hits / count), float(low), float(high))

    def _central(self) -> tuple[float, float, float]:
        _, first, second, third, fourth = self._power_sums / self._power_sums[0]
        central_fourth = fourth - 4 * third * first + 6 * second * first**2 - 3 * first**4
        return self._origin + first, second - first**2, central_fourth

    def _interval(self, value: float, variance: float) -> Measurement:
        standard_error = sqrt(max(variance, 0.0) / self._power_sums[0])
        rounding = _SINGLE_PRECISION * abs(value)
        return Measurement.around(value, STANDARD_ERRORS * standard_error + rounding)


class Histogram:
    """The quantiles of a stream of values in [0, 1], in constant memory."""

    def __init__(self) -> None:
        self._counts = np.zeros(_BINS, dtype=np.int64)

    def add(self, values: Array) -> None:
        # Bins are even in the square root, since in few dimensions distances crowd near zero.
        bins = np.minimum((np.sqrt(values) * _BINS).astype(np.intp), _BINS - 1)
        np.add.at(self._counts, bins, 1)

    def quantile(self, share: float) -> Measurement:
        """Its interval lies between two order statistics, by Bernstein's inequality."""
        below = np.cumsum(self._counts)
        count, evidence = int(below[-1]), log(2 / MISS_CHANCE)
        slack = sqrt(2 * evidence * count * share * (1 - share)) + 2 * evidence / 3
        ranks = (share * count, floor(share * count - slack), ceil(share * count + slack) + 1)
        edges = (np.searchsorted(below, ranks) + np.array([0.5, 0, 1])) / _BINS
        return Measurement(*map(float, np.minimum(edges, 1.0) ** 2))
