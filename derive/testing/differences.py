"""Whether what some code gave differs from a formula by more than rounding or chance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from derive.api.arrays import Array
from numeric.chance.bounds.confidence import FALSE_ALARM, least_mean

_SINGLE = float(np.finfo(np.float32).eps)
_DOUBLE = float(np.finfo(np.float64).eps)
_NEARLY = 1e-4
_DOUBT = 3.0  # standard errors; they call for more draws, and never decide
_REACH = 8  # the mean allows for unseen results this many times as far out as the farthest seen
_LAW_DOUBT = 0.4  # of the margin


@dataclass(frozen=True)
class Difference:
    """A difference in a sample."""

    words: str
    is_certain: bool  # otherwise chance may explain it


def shown(value: object) -> str:
    return np.array2string(np.asarray(value), separator=", ", precision=10, threshold=100)


def in_value(
    found: Array, wanted: Array, error: float, sensitivity: Callable[[], float], rtol: float | None
) -> str | None:
    """Half the digits must agree, of the result or of what a change in the inputs does to it."""
    relative, absolute = _rounding(found, rtol)
    gap, scale = np.abs(found - wanted).max(), np.abs(wanted).max()
    excess = gap - error - absolute
    if excess <= relative * scale or excess <= relative * sensitivity():
        return None
    words = f"the formula gives {shown(wanted)}\nthe code gives    {shown(found)}"
    if gap < _NEARLY * scale:
        words += f"\nthey differ by {gap / scale:.0e}, relatively; if that is meant, pass rtol"
    return words


def in_mean(found: Array, wanted: Array, error: float, rtol: float | None) -> Difference | None:
    count, (relative, absolute) = len(found), _rounding(found, rtol)
    allowed = error + absolute + relative * np.abs(wanted).max()
    misses = (found - wanted).reshape(count, -1)
    standard_errors = misses.std(axis=0) / sqrt(count)
    doubtful = np.abs(misses.mean(axis=0)) > allowed + _DOUBT * standard_errors
    if not doubtful.any():
        return None
    words = (
        f"the formula gives  {shown(wanted)}\nthe code's mean is {shown(found.mean(axis=0))}, "
        f"with standard error {standard_errors.max():.2g}, in {count:,} draws"
    )
    for entry in misses.T[doubtful]:
        # The mean of the misses cut off at ±reach has a bound that holds whatever their law.
        reach, false_alarm = _reach(entry, allowed), FALSE_ALARM / len(doubtful)
        if max(least_mean(reach + side, false_alarm) for side in (entry, -entry)) > reach + allowed:
            caveat = (
                f"only unseen results more than {reach:.3g} from the formula could explain that"
            )
            return Difference(f"{words}\n{caveat}", is_certain=True)
    return Difference(words, is_certain=False)


def _reach(misses: Array, allowed: float) -> float:
    """A power of two. The sample chooses it, so the chance of a false alarm covers all 2,100."""
    farthest = float(np.abs(misses).max())
    if np.ptp(misses) <= allowed:  # it may be the indicator of an event that has not yet happened
        farthest = max(farthest, 1.0)
    return _REACH * float(2.0 ** np.ceil(np.log2(farthest)))


def in_law(found: Array, wanted: Array) -> Difference | None:
    """Kolmogorov-Smirnov, on each entry and on some sums of entries, which show dependence.

    For two samples of n, the gap passes t with chance at most e·exp(-n t²).
    """
    count = len(found)
    found, wanted = found.reshape(count, -1), wanted.reshape(count, -1)
    views = dict(_views(found.shape[1]))
    margin = sqrt((1 + log(len(views) / FALSE_ALARM)) / count)
    gap, words = max(_gap(name, found @ row, wanted @ row) for name, row in views.items())
    return Difference(words, is_certain=gap > margin) if gap > _LAW_DOUBT * margin else None


def _views(width: int) -> Iterator[tuple[str, Array]]:
    for index, row in enumerate(np.eye(width)):
        yield f"entry {index}" if width > 1 else "the value", row
    if width > 1:
        for weights in np.random.default_rng(0).integers(-2, 3, (2 * width, width)):
            yield f"the entries weighted by {shown(weights)}", weights


def _gap(name: str, found: Array, wanted: Array) -> tuple[float, str]:
    """The largest gap between the two distribution functions that rounding does not explain."""
    count, samples = len(found), (np.sort(found), np.sort(wanted))
    cuts = np.concatenate(samples)
    # Two ways of computing one value of a discrete law must agree.
    beyond = cuts + 10 * _SINGLE * (np.abs(cuts) + np.median(np.abs(wanted))) + 1e-9
    (theirs, ours), (theirs_beyond, ours_beyond) = (
        [np.searchsorted(sample, ends, side="right") / count for sample in samples]
        for ends in (cuts, beyond)
    )
    gaps = np.maximum(theirs - ours_beyond, ours - theirs_beyond)
    worst = gaps.argmax()
    return gaps[worst], (
        f"{name} is at most {cuts[worst]:.4g} in {theirs[worst]:.1%} of {count:,} draws of the "
        f"code, and in {ours[worst]:.1%} under the law"
    )


def _rounding(found: Array, rtol: float | None) -> tuple[float, float]:
    """The relative and the absolute error to allow, in the precision that the code works in."""
    with np.errstate(over="ignore"):
        is_single = found.any() and np.array_equal(found, found.astype(np.float32))
    unit = _SINGLE if is_single else _DOUBLE
    return sqrt(unit) if rtol is None else rtol, 100 * unit
