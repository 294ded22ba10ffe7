"""One entry of a report: a place in a document and what was found there."""

from dataclasses import dataclass, field

from derive.judge.verdict import Counterexample, Verdict
from derive.terms.givens import Problem


@dataclass(frozen=True)
class Step:
    path: str
    line: int  # of the relation sign, from 1
    column: int
    verdict: Verdict
    reason: str
    message: str
    source_line: str  # the author's own line, to show above a caret
    read_as: str | None = None
    conditions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    repair: str | None = None
    cell: int | None = None  # in a notebook, from 1
    nearly: tuple[str, ...] = ()  # what has been proved in place of a false step
    problem: Problem | None = field(default=None, compare=False, repr=False)  # not kept for files


@dataclass(frozen=True)
class Checked:
    """The steps of one file, or why it could not be read."""

    path: str
    steps: tuple[Step, ...] = ()
    error: str | None = None
