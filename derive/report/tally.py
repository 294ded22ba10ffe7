"""Counts of steps by verdict, and what they mean for a run."""

from collections import Counter
from collections.abc import Iterable

from derive.document.step import Step
from derive.judge.verdict import Verdict

ACCUSING = frozenset({Verdict.REFUTED, Verdict.SUSPECT})
CONFIRMING = frozenset({Verdict.PROVED, Verdict.TESTED})


def fails(step: Step, strict: bool) -> bool:
    return step.verdict in ACCUSING or (strict and step.verdict == Verdict.UNCHECKED)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


class Tally:
    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.verdicts: Counter[Verdict] = Counter()
        self.faults = 0  # steps on which the product itself went wrong
        self.add(steps)

    def add(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self.verdicts[step.verdict] += 1
            self.faults += step.reason == "internal"

    def passes(self, strict: bool) -> bool:
        present = self.verdicts.keys()
        if strict:
            return present - {Verdict.GIVEN} <= CONFIRMING and bool(present & CONFIRMING)
        return ACCUSING.isdisjoint(present)

    def __str__(self) -> str:
        return ", ".join(f"{self.verdicts[verdict]} {verdict}" for verdict in Verdict)
