"""The output formats of `derive check`. Each writes step by step, so memory stays bounded."""

import json
from dataclasses import dataclass
from typing import Any, Protocol

from derive.document.step import Step
from derive.judge.verdict import Counterexample, Verdict
from derive.report.excerpt import escaped
from derive.report.tally import Tally, counted, fails
from derive.report.text import finding, headline, notes, place

SCHEMA = 1


class Format(Protocol):
    def opening(self) -> str: ...

    def entry(self, step: Step) -> str: ...

    def closing(self, tally: Tally, files: int) -> str: ...


@dataclass(frozen=True)
class Text:
    strict: bool
    colour: bool = False
    verbosity: int = 0  # -1: only what fails; 1: every step in full

    def opening(self) -> str:
        return ""

    def entry(self, step: Step) -> str:
        if self.verbosity > 0 or fails(step, self.strict):
            return finding(step, self.colour) + "\n\n"
        if self.verbosity == 0 and _is_worth_a_line(step):
            return headline(step, self.colour) + "\n"
        return ""

    def closing(self, tally: Tally, files: int) -> str:
        return _summary(tally, files)


@dataclass
class Json:
    _separator: str = "\n"

    def opening(self) -> str:
        return f'{{"schema": {SCHEMA}, "steps": ['

    def entry(self, step: Step) -> str:
        separator, self._separator = self._separator, ",\n"
        return separator + json.dumps(record(step))

    def closing(self, tally: Tally, files: int) -> str:
        counts = json.dumps({verdict: tally.verdicts[verdict] for verdict in Verdict})
        return f'\n], "files": {files}, "counts": {counts}}}\n'


@dataclass(frozen=True)
class GitHub:
    """Workflow commands, which GitHub Actions shows beside the lines of a pull request."""

    strict: bool

    def opening(self) -> str:
        return ""

    def entry(self, step: Step) -> str:
        if not fails(step, self.strict):
            return ""
        properties: dict[str, object] = {"title": f"derive: {step.verdict}", "file": step.path}
        if step.cell is None:  # a line of a cell is not a line of the file
            properties |= {"line": step.line, "col": step.column}
        listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
        body = "\n".join([f"{place(step)}: {step.message}", *notes(step)])
        return f"::error {listed}::{_data(body)}\n"

    def closing(self, tally: Tally, files: int) -> str:
        return _summary(tally, files)


def record(step: Step) -> dict[str, Any]:
    """The step as plain data, with the fields of the JSON format."""
    return {
        "path": step.path,
        "cell": step.cell,
        "line": step.line,
        "column": step.column,
        "verdict": str(step.verdict),
        "reason": step.reason,
        "message": step.message,
        "read_as": step.read_as,
        "conditions": list(step.conditions),
        "counterexample": step.counterexample and _case_record(step.counterexample),
        "repair": step.repair,
        "nearly": list(step.nearly),
    }


def _case_record(case: Counterexample) -> dict[str, Any]:
    sides = {"left": case.left, "right": case.right}
    return {"sizes": dict(case.sizes), "values": dict(case.values), **sides}


def _is_worth_a_line(step: Step) -> bool:
    """Whether the step falls short of a proof, or answers a `= ?`."""
    return step.verdict in (Verdict.TESTED, Verdict.UNCHECKED) or step.reason == "closed-form"


def _summary(tally: Tally, files: int) -> str:
    return f"{counted(tally.verdicts.total(), 'step')} in {counted(files, 'file')}: {tally}\n"


def _data(text: str) -> str:
    return "%0A".join(map(escaped, text.replace("%", "%25").split("\n")))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
