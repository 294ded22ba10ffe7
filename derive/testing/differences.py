"""Whether what some code gave differs from a formula by more than rounding or chance.

Each function returns the difference in words, or None. `bar` scales the margin left to chance.
"""

from collections.abc import Callable
from math import log, sqrt

import numpy as np

from derive.api.arrays import Array

_STANDARD_ERRORS = 6.0
_FALSE_ALARM = 1e-10
_SINGLE = float(np.finfo(np.float32).eps)
_DOUBLE = float(np.finfo(np.float64).eps)
_NEARLY = 1e-4


def shown(value: object) -> str:
    return np.array2string(np.asarray(value), separator=", ", precision=10, threshold=100)


def in_value(
    found: Array, wanted: Array, error: float, sensitivity: Callable[[], float], rtol: float | None
) -> str | None:
    """Half the digits must agree, of the result or of what a change in the inputs does to it."""
    with np.errstate(over="ignore"):
        is_single = found.any() and np.array_equal(found, found.astype(np.float32))
    unit = _SINGLE if is_single else _DOUBLE
    allowed = sqrt(unit) if rtol is None else rtol
    gap, scale = np.abs(found - wanted).max(), np.abs(wanted).max()
    excess = gap - error - 100 * unit
    if excess <= allowed * scale or excess <= allowed * sensitivity():
        return None
    words = f"the formula gives {shown(wanted)}\nthe code gives    {shown(found)}"
    if gap < _NEARLY * scale:
        words += f"\nthey differ by {gap / scale:.0e}, relatively; if that is meant, pass rtol"
    return words


def in_mean(found: Array, wanted: Array, error: float, bar: float) -> str | None:
    mean, standard_error = found.mean(axis=0), found.std(axis=0) / sqrt(len(found))
    # An outcome that is rarer than one in the sample may be missing from it altogether.
    unseen = 30 * (np.abs(found).max() + np.abs(wanted).max()) / len(found)
    margin = np.maximum(bar * _STANDARD_ERRORS * standard_error, unseen * (standard_error == 0))
    if (np.abs(mean - wanted) <= margin + error + _SINGLE * np.abs(wanted)).all():
        return None
    return (
        f"the formula gives  {shown(wanted)}\nthe code's mean is {shown(mean)}, "
        f"with standard error {np.max(standard_error):.2g}, in {len(found):,} draws"
    )


def in_law(found: Array, wanted: Array, bar: float) -> str | None:
    """Kolmogorov-Smirnov, on each entry and on some sums of entries, which show dependence.

    For two samples of n, the gap passes t with chance at most e·exp(-n t²).
    """
    count = len(found)
    found, wanted = found.reshape(count, -1), wanted.reshape(count, -1)
    width = found.shape[1]
    views = {f"entry {index}": row for index, row in enumerate(np.eye(width))}
    if width > 1:
        weights = np.random.default_rng(0).integers(-2, 3, (2 * width, width))
        views |= {f"the entries weighted by {shown(row)}": row for row in weights}
    margin = bar * sqrt((1 + log(len(views) / _FALSE_ALARM)) / count)
    for name, view in views.items():
        # Rounded, so that two ways of computing one value of a discrete law agree.
        theirs, ours = (np.sort((sample @ view).round(9)) for sample in (found, wanted))
        cuts = np.concatenate([theirs, ours])
        below = [np.searchsorted(sample, cuts, side="right") / count for sample in (theirs, ours)]
        worst = np.abs(below[0] - below[1]).argmax()
        if abs(below[0][worst] - below[1][worst]) > margin:
            return (
                f"{name if width > 1 else 'the value'} is at most {cuts[worst]:.4g} in "
                f"{below[0][worst]:.1%} of {count:,} draws of the code, "
                f"and in {below[1][worst]:.1%} under the law"
            )
    return None
