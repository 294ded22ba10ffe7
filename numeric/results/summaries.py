"""Running summaries of the trials, in constant memory, and the intervals that they give.

Trials need not be independent. They fall into `REPLICATES` groups of one size that are, and every
interval rests on the scatter between those groups.
"""

from dataclasses import replace
from math import cbrt, ceil, floor, inf, log, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.results.measurement import Array, Measurement

REPLICATES = 64
_MISS_CHANCE = 1e-6
_EVIDENCE = log(2 / _MISS_CHANCE)
_STANDARD_ERRORS = 5.42  # Student's t for that many replicates and that chance
_MOST_SKEWNESS = 1.8  # of the replicates; beyond it, a few trials make up most of the scatter
_SINGLE_PRECISION = 2e-6  # the relative error that drawing and fitting in float32 may add
_BINS = 1 << 14


class Moments:
    """The mean and variance of a quantity. `span` is the width of its range, if that is known."""

    def __init__(self) -> None:
        self._origin, self._trials = 0.0, 0
        self._least, self._most = inf, -inf
        self._counts, self._sums, self._squares = np.zeros((3, REPLICATES))

    def add(self, replicates: slice, values: Array) -> None:
        """The trials are shared out in order among the replicates."""
        if not self._trials:
            # Squares are taken about a typical value, so that they do not cancel.
            self._origin = float(values.mean())
        shifted = _by_replicate(np.subtract(values, self._origin, dtype=np.float64), replicates)
        self._trials += len(values)
        self._least = min(self._least, float(values.min()))
        self._most = max(self._most, float(values.max()))
        self._counts[replicates] += shifted.shape[1]
        self._sums[replicates] += np.einsum("rt->r", shifted)
        self._squares[replicates] += np.einsum("rt,rt->r", shifted, shifted)

    def mean(self, span: float = inf) -> Measurement:
        means = self._origin + self._sums / self._counts
        return self._average(means, self._most - self._least, span)

    def variance(self, span: float = inf) -> Measurement:
        means = self._sums / self._counts
        centre = means.mean()
        squares = self._squares / self._counts - 2 * centre * means + centre**2
        farthest = max(abs(end - self._origin - centre) for end in (self._least, self._most))
        found = self._average(squares, farthest**2, span**2)
        return replace(found, low=max(found.low, 0.0))

    def proportion(self) -> Measurement:
        """The mean of zeros and ones. Its interval holds the exact one for independent trials."""
        from scipy.special import betaincinv

        shares, count = self._origin + self._sums / self._counts, self._trials
        hits, margin = round(shares.mean() * count), _student_margin(shares)
        low = betaincinv(hits, count - hits + 1, _MISS_CHANCE / 2) if hits else 0.0
        high = betaincinv(hits + 1, count - hits, 1 - _MISS_CHANCE / 2) if hits < count else 1.0
        ends = np.clip([min(low, hits / count - margin), max(high, hits / count + margin)], 0, 1)
        return Measurement(hits / count, *map(float, ends))

    def _average(self, estimates: Array, seen_span: float, span: float) -> Measurement:
        if not np.isfinite(estimates).all():
            raise ValueError("a trial gave a value that is not finite")
        value, unseen_share = float(estimates.mean()), _EVIDENCE / self._trials
        below, above = _margins(estimates, unseen_share * span)
        # Evenly spread trials can all step over one narrow feature, and so show no scatter.
        slack = float(unseen_share * seen_span) + _SINGLE_PRECISION * abs(value)
        return Measurement(value, value - below - slack, value + above + slack)


class Histogram:
    """The quantiles of a quantity in [0, 1]."""

    def __init__(self) -> None:
        self._counts = np.zeros((REPLICATES, _BINS + 1), dtype=np.uint32)

    def add(self, replicates: slice, values: Array) -> None:
        """The trials are shared out in order among the replicates."""
        if not 0 <= values.min() <= values.max() <= 1:
            raise ValueError("a histogram takes values between 0 and 1")
        # Bins are even in the square root, since in few dimensions distances crowd near zero.
        bins = (np.sqrt(_by_replicate(values, replicates)) * _BINS).astype(np.intp)
        for counts, own in zip(self._counts[replicates], bins, strict=True):
            np.add.at(counts, own, np.uint32(1))

    def quantile(self, share: float) -> Measurement:
        """Its interval lies between two order statistics.

        They are as far apart as the replicates' scatter demands, and at least as far as Bernstein's
        inequality demands of independent trials, which covers what is too rare to scatter.
        """
        below = self._counts.sum(axis=0).cumsum()
        rank = share * int(below[-1])
        within = self._counts[:, : np.searchsorted(below, rank) + 1].sum(axis=1)
        slack = max(
            REPLICATES * _student_margin(within),
            sqrt(2 * _EVIDENCE * rank * (1 - share)) + 2 * _EVIDENCE / 3,
        )
        ranks = (rank, floor(rank - slack), ceil(rank + slack) + 1)
        edges = (np.searchsorted(below, ranks) + np.array([0.5, 0, 1])) / _BINS
        return Measurement(*map(float, np.minimum(edges, 1.0) ** 2))


def _by_replicate(values: Array, replicates: slice) -> Array:
    return values.reshape(replicates.stop - replicates.start, -1)


def _student_margin(estimates: NDArray[Any]) -> float:
    return _STANDARD_ERRORS * float(estimates.std(ddof=1)) / sqrt(REPLICATES)


def _margins(estimates: Array, unseen: float) -> tuple[float, float]:
    """How far the truth may lie below and above the mean of the replicates' estimates.

    A sample that misses a long tail has both a low mean and a low scatter. So on the side of the
    tail, Student's margin is widened by Hall's cubic transformation. Past the skewness that this
    can mend, it also gets `unseen`: the most that outcomes too rare for the sample can add.
    """
    deviation = float(estimates.std(ddof=1))
    if estimates.min() == estimates.max() or not deviation:
        return (unseen, unseen) if unseen < inf else (0.0, 0.0)
    skewness = float(np.mean(((estimates - estimates.mean()) / deviation) ** 3))
    root = cbrt(1 - min(abs(skewness), _MOST_SKEWNESS) * _STANDARD_ERRORS / sqrt(REPLICATES))
    short = _student_margin(estimates)
    long = short * 3 / (1 + root + root**2) + (unseen if abs(skewness) > _MOST_SKEWNESS else 0)
    return (short, long) if skewness > 0 else (long, short)
