"""What can be said of one step, with the evidence for it."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    SUSPECT = "suspect"
    GIVEN = "given"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Counterexample:
    """Values that meet the givens, as text that a reader can check by hand."""

    sizes: tuple[tuple[str, int], ...]
    values: tuple[tuple[str, str], ...]
    left: str
    right: str


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str  # a stable short code
    message: str
    conditions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    exact: bool = False  # proved without rounding or approximation, so later steps may use it
    trials: int = 0  # of the numeric side, in which it held
