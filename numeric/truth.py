"""What an evaluation can end in, other than a number."""

from __future__ import annotations

from enum import IntEnum


class Truth(IntEnum):
    """Ordered so that "and" is `min`, "or" is `max` and "not" is `negated`.

    Only TRUE and FALSE are certain. Sides that overlap in narrow balls are probably equal, which
    makes `=` and `<=` LIKELY and `<` UNLIKELY; wide balls leave the matter UNKNOWN.
    """

    FALSE = -2
    UNLIKELY = -1
    UNKNOWN = 0
    LIKELY = 1
    TRUE = 2

    @property
    def negated(self) -> Truth:
        return Truth(-self)


class NoValue(Exception):
    """The term has no number here. The message gives the cause in words."""


class Undefined(NoValue):
    """The term certainly has no real value at this point, as with 1/0."""


class Undecided(NoValue):
    """The term may have a value, but it could not be found."""


class TooMuchWork(Undecided):
    """The evaluation has passed a limit on its size."""


class Unmet(Exception):
    """A draw has missed the givens."""


class Divergent(NoValue):
    """A sum, integral, limit or moment has no finite value."""

    def __init__(self, sign: int, cause: str = "it diverges") -> None:
        super().__init__(cause)
        self.sign = sign  # of the infinity that it tends to; 0 if it tends to none
