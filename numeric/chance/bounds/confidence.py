"""Bounds from independent draws that are valid at every sample size, with no appeal to a limit."""

from math import log, sqrt

import numpy as np

from numeric.chance.bounds.intervals import Floats

# One step uses fewer than a million bounds, so it raises a false alarm with a chance under 1e-9.
FALSE_ALARM = 1e-15
_LARGEST_STAKE = 0.75


def least_mean(draws: Floats, false_alarm: float = FALSE_ALARM) -> float:
    """A lower bound on the mean of a quantity that is never negative, however heavy its tail.

    For any c > 0 and stake s in (0, 1), the product of the factors 1 + s (x/c - 1) has mean at
    most exp(n s (mean/c - 1)), so Markov's inequality bounds the mean. The first tenth of the
    draws chooses c and s, and is not used again.
    """
    pilot, rest = np.split(draws, [len(draws) // 10 + 1])
    scale, evidence = float(pilot.mean()), -log(false_alarm)
    if not scale > 0 or not len(rest):
        return 0.0
    spread = float(np.var(pilot / scale)) + 1 / len(pilot)
    stake = min(_LARGEST_STAKE, sqrt(2 * evidence / (len(rest) * spread)))
    winnings = float(np.log1p(stake * (rest / scale - 1)).sum())
    return max(0.0, scale * (1 + (winnings - evidence) / (len(rest) * stake)))


def share_margin(count: int) -> float:
    """How far a share of the draws may lie to one side of its chance, by Hoeffding's inequality."""
    return sqrt(-log(FALSE_ALARM) / (2 * count))


def is_too_many(hits: int, count: int, chance: float, false_alarm: float = FALSE_ALARM) -> bool:
    """Whether Chernoff's bound rules out that many hits at that chance."""
    share = hits / count
    if share <= chance:
        return False
    misses = (1 - share) * log((1 - share) / (1 - chance)) if hits < count else 0.0
    return count * (share * log(share / chance) + misses) > -log(false_alarm)
