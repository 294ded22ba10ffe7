"""What one trial shows, and what a whole search has found."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from numeric.graph import Node, Symbol
from numeric.sampling.tape import Tape
from numeric.values import Value


class Effort(Enum):
    GLANCE = auto()  # one small trial, before a guess is given any more work
    SCREEN = auto()  # as CONFIRM, but a failure is left as it was found
    CONFIRM = auto()  # a few trials: enough beside a proof
    BRIEF_CONFIRM = auto()  # as CONFIRM, where that is cheap
    BRIEF = auto()  # a tenth of THOROUGH, for a relation that may well be no claim
    PROBE = auto()  # as THOROUGH, but a failure is left as it was found
    THOROUGH = auto()

    @property
    def is_brief(self) -> bool:
        return self in _BRIEF

    @property
    def explores(self) -> bool:
        return self in _EXPLORING


_BRIEF = (Effort.BRIEF_CONFIRM, Effort.BRIEF)
_EXPLORING = (Effort.BRIEF, Effort.PROBE, Effort.THOROUGH)


class Outcome(Enum):
    HOLDS = auto()
    FAILS = auto()  # exactly, by rigorous balls, or by a test with a stated false-alarm chance
    SEEMS_TO_FAIL = auto()  # by an estimate, or because a strict relation's sides seem to meet
    UNMET = auto()  # the draw missed the givens
    UNDEFINED = auto()
    UNDECIDED = auto()
    TOO_LARGE = auto()

    __hash__ = object.__hash__  # Enum hashes the name in Python, and each trial is counted


@dataclass(frozen=True)
class Witness:
    """A point at which the claim fails: as text for the reader, and as values to check again."""

    sizes: tuple[tuple[str, int], ...]
    values: tuple[tuple[str, str], ...]
    left: str
    right: str
    point: Mapping[Symbol, Value] = field(default_factory=dict)
    remark: str = ""  # what fails, where that is more than the two sides
    simulated: bool = False
    divergent: bool = False  # one side has a value and the other seems to have none
    replay: Callable[[Node], Trial] | None = None  # tries another claim at the same point


@dataclass(slots=True)
class Trial:
    outcome: Outcome
    work: int = 1  # in evaluated nodes
    margin: float | None = None  # how nearly an inequality fails, from 1 down to 0
    resolution: float = 0.0  # the largest relative error that could have gone unseen
    cause: str = ""  # why there is no value
    witness: Callable[[], Witness] | None = None  # of a failure; most are never shown

    @property
    def cost(self) -> int:
        """The work, with what any trial takes apart from its nodes."""
        return self.work + 40


class Experiment(Protocol):
    def run(self, tape: Tape) -> Trial:
        """Takes every random decision from the tape, so that an edited tape replays."""


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    trials: int = 0  # in which the givens were met and the claim held
    resolution: float = 0.0
    cause: str = ""  # why nothing was decided; or, of HOLDS, how the trials were made
    witness: Witness | None = None
