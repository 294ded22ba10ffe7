"""Why a formula could not be read, and the limits on what is read."""

from enum import StrEnum
from typing import Protocol

MAX_TOKENS = 5000  # in one relation or given
MAX_NESTING = 40
MAX_FACTORS = 100  # in one product
MAX_ORDER = 8  # of a derivative
MAX_SIZE_NODES = 60  # in one size, such as `n(d + 1)`
MAX_DEFINITION_TERMS = 10_000  # with the definitions that it rests on written out
MAX_BARS = 60  # inside one pair of brackets
MAX_WRITTEN_DIGITS = 1000
MAX_DIGITS = 100_000  # of a constant such as a power or a factorial


class Fault(StrEnum):
    UNREADABLE = "unreadable"
    UNBALANCED = "unbalanced"
    SHAPE = "shape"  # the declared shapes clash, whatever was guessed
    GUESSED_SHAPE = "guessed-shape"
    LIMIT = "limit"


class Spanned(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class ReadError(Exception):
    def __init__(self, message: str, place: Spanned, reason: Fault = Fault.UNREADABLE) -> None:
        super().__init__(message)
        self.message = message
        self.reason = reason
        self.start = place.start
        self.end = place.end
