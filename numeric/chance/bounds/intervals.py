"""Interval arithmetic in floating point, on many outcomes at once.

Arrays are indexed (row, column, outcome). Ends may be infinite; NaN marks an undefined value.
A statement is an interval within [0, 1]: surely true where its low end is 1.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import itemgetter
from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from numeric.matrices import Matrix, as_matrix
from numeric.scalars import Dual, Scalar
from numeric.truth import Undecided
from numeric.values import Value

Floats = NDArray[np.floating[Any]]

ROUNDING = 2.0**-48  # relative; generous for one operation or one library function
_TINY, _HUGE = 1e-300, 1e300
_EXACT_INTEGERS = 2.0**52


@dataclass(frozen=True)
class Interval:
    low: Floats
    high: Floats
    whole: bool = False  # the ends are integers, so sums and products need no rounding

    @staticmethod
    def rounded(low: Floats, high: Floats, whole: bool = False) -> Interval:
        low, high = np.minimum(low, _HUGE), np.maximum(high, -_HUGE)
        return Interval(low - _slack(abs(low), whole), high + _slack(abs(high), whole), whole)

    @staticmethod
    def of(value: Value) -> Interval:
        matrix = as_matrix(value)
        ends = np.array([_ends(entry) for entry in matrix.entries]).T
        low, high = ends.reshape(2, matrix.height, matrix.width, 1)
        whole = all(type(entry) is fmpq and entry.q == 1 for entry in matrix.entries)
        return Interval(low, high, whole)

    @staticmethod
    def truth(surely: NDArray[np.bool_], surely_not: NDArray[np.bool_]) -> Interval:
        return Interval(surely.astype(float), 1.0 - surely_not, whole=True)

    @property
    def is_finite(self) -> bool:
        return bool(np.isfinite(self.high - self.low).all())

    @property
    def middle(self) -> Floats:
        middle: Floats = (self.low + self.high) / 2
        return middle

    def as_ball(self) -> Value:
        """The first outcome, as a value of the exact evaluator."""
        ends = zip(self.low[..., 0].flat, self.high[..., 0].flat, strict=True)
        balls = [arb(float(low)).union(arb(float(high))) for low, high in ends]
        return Matrix(self.low.shape[0], self.low.shape[1], balls).value

    def described(self) -> str:
        """The entries of the first outcome, in words."""
        ends = zip(self.low[..., 0].flat, self.high[..., 0].flat, strict=True)
        return ", ".join(_described(float(low), float(high)) for low, high in ends)

    def each(self, move: Callable[[Floats], Floats]) -> Interval:
        """An increasing operation that is exact, such as picking or sorting entries."""
        return Interval(move(self.low), move(self.high), self.whole)

    def __add__(self, other: Interval) -> Interval:
        whole = self.whole and other.whole
        return Interval.rounded(self.low + other.low, self.high + other.high, whole)

    def __neg__(self) -> Interval:
        return Interval(-self.high, -self.low, self.whole)

    def __abs__(self) -> Interval:
        low = np.maximum(np.maximum(self.low, -self.high), 0.0)
        return Interval(low, np.maximum(-self.low, self.high), self.whole)

    def __mul__(self, other: Interval) -> Interval:
        if self is other:
            size = abs(self)
            return Interval.rounded(size.low * size.low, size.high * size.high, self.whole)
        # Zero times an infinite end is NaN, which these two skip unless all four products are.
        a, b, c, d = (x * y for x in (self.low, self.high) for y in (other.low, other.high))
        low, high = np.fmin(np.fmin(a, b), np.fmin(c, d)), np.fmax(np.fmax(a, b), np.fmax(c, d))
        if np.isnan(low).any():
            zero = np.isnan(low) & ~np.isnan(self.low) & ~np.isnan(other.low)
            low, high = np.where(zero, 0.0, low), np.where(zero, 0.0, high)
        return Interval.rounded(low, high, self.whole and other.whole)

    def __matmul__(self, other: Interval) -> Interval:
        columns = (self.each(itemgetter((slice(None), [k]))) for k in range(len(other.low)))
        rows = (other.each(itemgetter([k])) for k in range(len(other.low)))
        return reduce(Interval.__add__, map(Interval.__mul__, columns, rows))

    def summed(self, axis: int) -> Interval:
        def slack(end: Floats) -> Any:
            return _slack(np.abs(end).sum(axis), self.whole) * end.shape[axis]

        low, high = self.low.sum(axis), self.high.sum(axis)
        return Interval(low - slack(self.low), high + slack(self.high), self.whole)

    def increasing(self, function: Callable[[Floats], Floats]) -> Interval:
        image = Interval.rounded(function(self.low), function(self.high))
        return Interval(image.low, image.high + _TINY)

    def not_negative(self) -> Interval:
        """The part where a root or a logarithm is defined."""
        low = np.where(self.high < 0, np.nan, np.maximum(self.low, 0.0))
        return Interval(low, np.where(self.high < 0, np.nan, self.high))

    def reciprocal(self) -> Interval:
        apart = (self.low >= 0) | (self.high <= 0) | np.isnan(self.low)
        low = np.where(apart & (self.high != 0), 1 / self.high, -np.inf)
        high = np.where(apart & (self.low != 0), 1 / self.low, np.inf)
        return Interval.rounded(low, high)

    def power(self, exponent: fmpq) -> Interval:
        if exponent < 0:
            return self.power(-exponent).reciprocal()
        if exponent == 2:
            return self * self
        base = self if exponent.p % 2 else abs(self)
        if exponent.q != 1:
            base = self.not_negative()
        image = base.increasing(lambda x: x ** float(exponent))
        # The exponent was rounded too, which a large logarithm magnifies.
        return image if exponent.q <= 2 else image * Interval.of(arb(1, 1e-12))

    def inverse(self) -> Interval:
        """If |I - RA| <= d < 1 for a guess R, the inverse is within |R| d / (1 - d) of R."""
        size = len(self.low)
        middle = np.nan_to_num(np.moveaxis(self.middle, 2, 0), posinf=0.0, neginf=0.0)
        middle[np.linalg.det(middle) == 0] = np.eye(size)
        guess = np.moveaxis(np.linalg.inv(middle), 0, 2)
        miss = Interval(guess, guess) @ self + -Interval.of(Matrix.identity(size))
        defect = abs(miss).summed(1).high.max(axis=0)
        radius = np.where(defect < 0.5, 2 * defect * np.abs(guess).sum(1).max(axis=0), np.inf)
        return Interval.rounded(guess - radius, guess + radius)


def _described(low: float, high: float) -> str:
    first, last = f"{low:.4g}", f"{high:.4g}"
    if np.isinf(low) != np.isinf(high):
        return f"at least {first}" if np.isinf(high) else f"at most {last}"
    return first if first == last else f"between {first} and {last}"


def _slack(size: Floats, whole: bool) -> Floats:
    return (np.where(size < _EXACT_INTEGERS, 0.0, size) if whole else size) * ROUNDING


def _ends(number: Scalar) -> tuple[float, float]:
    if type(number) is Dual:
        raise Undecided("a derivative of this average can only be estimated")
    ball = arb(number)
    low, high = float(ball.lower()), float(ball.upper())
    if ball.is_exact() and ball == low:
        return low, high
    return np.nextafter(low, -np.inf), np.nextafter(high, np.inf)


def joined(join: Callable[[Sequence[Floats]], Floats], parts: Sequence[Interval]) -> Interval:
    """An exact increasing operation on several intervals, whose outcomes are lined up first."""
    count = max(end.shape[-1] for part in parts for end in (part.low, part.high))

    def lined_up(ends: Sequence[Floats]) -> Floats:
        return join([np.broadcast_to(end, (*end.shape[:-1], count)) for end in ends])

    lows, highs = [part.low for part in parts], [part.high for part in parts]
    return Interval(lined_up(lows), lined_up(highs), all(part.whole for part in parts))
