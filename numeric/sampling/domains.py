"""The set that one entry may come from, and how a number on the tape is carried into it."""

from collections.abc import Hashable
from dataclasses import dataclass

from flint import arb, fmpq

from numeric.sampling.tape import Tape
from numeric.scalars import HALF, ONE, Scalar, known_sign, plain
from numeric.truth import Unmet

_HUGE = arb(2) ** 4000


@dataclass(slots=True)
class Domain:
    low: Scalar = None
    high: Scalar = None
    open_below: bool = False
    open_above: bool = False
    integer: bool = False
    options: list[Scalar] | None = None

    def raise_floor(self, bound: Scalar, strict: bool) -> None:
        side = 1 if self.low is None else known_sign(bound - self.low)
        if side == 1 or (side == 0 and strict):
            self.low, self.open_below = bound, strict

    def lower_ceiling(self, bound: Scalar, strict: bool) -> None:
        side = -1 if self.high is None else known_sign(bound - self.high)
        if side == -1 or (side == 0 and strict):
            self.high, self.open_above = bound, strict

    @property
    def is_bounded(self) -> bool:
        return self.low is not None or self.high is not None

    def members(self) -> list[Scalar] | range | None:
        """All that it can hold, if that is finite."""
        if self.options is not None:
            return self.options
        first, last = self._integer_ends() if self.integer else (None, None)
        return None if first is None or last is None else range(first, last + 1)

    def draw(self, tape: Tape, key: Hashable, scale: fmpq) -> Scalar:
        if self.options is not None:
            return self.options[tape.choice((key, "option"), len(self.options))]
        number = tape.number(key) if scale is ONE else tape.number(key) * scale
        if self.integer:
            return self.fold_integer(int(number if number.q == 1 else (3 * number).floor()))
        if self.low is None and self.high is None:
            return number
        ends = [(self.low, self.open_below), (self.high, self.open_above)]
        closed = [end for end, is_open in ends if end is not None and not is_open]
        edge = tape.special((key, "edge"), len(closed)) if closed else 0
        return closed[edge - 1] if edge else self._fold(number)

    def _fold(self, number: fmpq) -> Scalar:
        """A number inside stays as it is, so that round numbers stay round."""
        low, high = self.low, self.high
        above = low is None or number > low or (number == low and not self.open_below)
        below = high is None or number < high or (number == high and not self.open_above)
        if above and below:
            return number
        step = abs(number) or ONE
        if high is None:
            return _rational_near(low) + step
        if low is None:
            return _rational_near(high) - step
        low, high = _rational_near(low), _rational_near(high)
        return low + (high - low) * (step / (1 + step) if number != 0 else HALF)

    def fold_integer(self, number: int) -> fmpq:
        first, last = self._integer_ends()
        if first is not None and last is not None and first > last:
            raise Unmet
        if first is not None and number < first:
            number = max(abs(number), first) if first <= 1 else first + max(abs(number) - 1, 0)
        if last is not None and number > last:
            span = None if first is None else last + 1 - first
            number = last - (abs(number) if span is None else (number - last - 1) % span)
        return fmpq(number)

    def _integer_ends(self) -> tuple[int | None, int | None]:
        first = None if self.low is None else _first_integer(self.low, self.open_below)
        last = None if self.high is None else -_first_integer(-self.high, self.open_above)
        return first, last


def _first_integer(bound: Scalar, strict: bool) -> int:
    bound = _rational_near(bound)
    return int(bound.floor()) + 1 if strict else int(bound.ceil())


def _rational_near(bound: Scalar) -> fmpq:
    """An irrational bound is rounded, so that the entry is exact; it is checked afterwards."""
    bound = plain(bound)
    if type(bound) is fmpq:
        return bound
    if not abs(bound) < _HUGE:
        raise Unmet
    if abs(bound) * _HUGE < 1:
        return fmpq(0)
    mantissa, exponent = bound.mid().man_exp()
    dropped = max(mantissa.bit_length() - 40, 0)
    return (mantissa >> dropped) * fmpq(2) ** int(exponent + dropped)
