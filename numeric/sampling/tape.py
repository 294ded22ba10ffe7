"""Every random decision of one trial, by name, so that a trial can be edited and replayed."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from random import Random
from typing import Any, NamedTuple

from flint import fmpq


class Spread(Enum):
    """Which numbers are drawn."""

    GENERIC = auto()  # of moderate size, and seldom equal or zero
    ROUND = auto()  # few and small, so that zeros and ties are common
    POSITIVE = auto()  # generic, for terms that are defined only there
    SMALL = auto()  # in (0, 1)
    WIDE = auto()  # over several orders of magnitude
    EXTREME = auto()  # huge and tiny
    CLOSE = auto()  # nearly equal to one another

    __hash__ = object.__hash__  # Enum hashes the name in Python


@dataclass(frozen=True)
class Style:
    spread: Spread = Spread.GENERIC
    sizes: tuple[int, ...] = (3, 2, 4, 5)  # handed out in turn, so that sizes differ
    oddness: float = 0.0  # the chance of each special case, such as a boundary or a low rank


class Choice(NamedTuple):
    taken: int
    options: int


_ROUND = tuple(map(fmpq, (0, 0, 1, 1, 1, -1, -1, 2, 2, -2, 3))) + (fmpq(1, 2),)  # noqa: RUF005
_MODERATE = tuple(fmpq(numerator, 61) for numerator in range(16, 183))
_SHRINKING = fmpq(61, 199)

# From a moderate number, the same with a random sign, and more random bits.
_NUMBERS: dict[Spread, Callable[[fmpq, fmpq, int], fmpq]] = {
    Spread.GENERIC: lambda _moderate, signed, _bits: signed,
    Spread.ROUND: lambda _moderate, _signed, bits: _ROUND[bits % len(_ROUND)],
    Spread.POSITIVE: lambda moderate, _signed, _bits: moderate,
    Spread.SMALL: lambda moderate, _signed, _bits: moderate * _SHRINKING,
    Spread.WIDE: lambda _moderate, signed, bits: signed * fmpq(4) ** (bits % 7 - 3),
    Spread.EXTREME: lambda _moderate, signed, bits: (
        signed * fmpq(10) ** ((bits % 13 - 6) * (1 + bits // 13 % 5))
    ),
    Spread.CLOSE: lambda _moderate, signed, _bits: 1 + signed / 50,
}


class Tape:
    """A decision is an `fmpq` (a number), an `int` (a size or count) or a `Choice`."""

    def __init__(
        self, random: Random, style: Style, fixed: Mapping[Hashable, Any] | None = None
    ) -> None:
        self.random, self.style = random, style
        self.fixed = fixed or {}
        self.drawn: dict[Hashable, Any] = {}  # the decisions that this trial has asked for
        self._sizes_drawn = 0

    def edited(self, changes: Mapping[Hashable, Any]) -> Tape:
        return Tape(self.random, self.style, {**self.fixed, **self.drawn, **changes})

    @property
    def has_sizes(self) -> bool:
        return int in map(type, self.drawn.values())

    def _recalled(self, key: Hashable) -> Any:
        found = self.drawn.get(key)
        return self.fixed.get(key) if found is None else found

    def number(self, key: Hashable) -> fmpq:
        found = self._recalled(key)
        number: fmpq = self._fresh_number() if found is None else found
        self.drawn[key] = number
        return number

    def size(self, key: Hashable) -> int:
        """A positive integer that is small enough to be the size of a matrix."""
        found = self._recalled(key)
        if found is None:
            found = self.style.sizes[self._sizes_drawn % len(self.style.sizes)]
            self._sizes_drawn += 1
        size: int = found
        self.drawn[key] = size
        return size

    def choice(self, key: Hashable, options: int) -> int:
        """One of `range(options)`, all equally likely; 0 is the simplest."""
        found = self._recalled(key)
        index = self.random.randrange(options) if found is None else found.taken % options
        self.drawn[key] = Choice(index, options)
        return index

    def special(self, key: Hashable, cases: int = 1) -> int:
        """Usually 0, for the ordinary case; as often as the style says, one of 1 to `cases`."""
        found = self._recalled(key)
        if found is not None:
            index: int = found.taken % (cases + 1)
        else:
            index = (
                1 + self.random.randrange(cases) if self.random.random() < self.style.oddness else 0
            )
        self.drawn[key] = Choice(index, cases + 1)
        return index

    def _fresh_number(self) -> fmpq:
        bits = self.random.getrandbits(40)
        moderate = _MODERATE[(bits >> 1) % len(_MODERATE)]
        signed = -moderate if bits & 1 else moderate
        return _NUMBERS[self.style.spread](moderate, signed, bits >> 16)
