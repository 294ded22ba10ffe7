"""`Derivation`: a derivation that a script builds, checked step by step as it grows."""

from __future__ import annotations

import inspect
import linecache
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from derive.api.checking import ENGINE, assumed, checked
from derive.api.closed import solved
from derive.api.formula import Formula
from derive.api.inputs import Given, Maths, as_latex, statements
from derive.api.report import Report
from derive.document.session import Session
from derive.document.step import Step
from derive.report.excerpt import escaped
from derive.report.markdown import code, plain, step_item
from derive.report.tally import Tally, fails
from derive.report.text import finding


@dataclass(frozen=True)
class Remark:
    text: str


@dataclass(frozen=True)
class Assumption:
    text: str


class Derivation:
    """A step that fails does not stop the script: print the derivation, or call `verify`."""

    def __init__(self, title: str = "", given: Given = ()) -> None:
        self.title = title
        self.entries: list[Remark | Assumption | Step] = []
        self._session = Session(strict=True)
        self._formulas: dict[str, Formula] = {}
        self.given(*statements(given))

    def given(self, *givens: Maths) -> None:
        """Declarations and assumptions, as a document's comments would state them."""
        for statement in statements(givens):
            with ENGINE:
                faults = assumed(statement, self._session)
            self.entries += _at_call_site(faults) or [Assumption(str(statement))]

    def define(self, name: Maths, value: Maths) -> None:
        """`define("L(w)", ...)` is the given `L(w) := ...`."""
        with ENGINE:
            self.given(f"{as_latex(name, self._session)} := {as_latex(value, self._session)}")

    def remark(self, text: str) -> None:
        self.entries.append(Remark(text))

    def step(self, formula: Maths, *, name: str | None = None) -> Report:
        """Checks a chain; one that starts with a relation continues the last.

        If it holds, its last right side is kept in `formulas` under `name`.
        """
        with ENGINE:
            report = Report(tuple(_at_call_site(checked(formula, self._session))))
        self.entries += report.steps
        if name is not None and report.ok:
            self._formulas[name] = report.conclusion
        return report

    def closed_form(self, expression: Maths, *, name: str | None = None) -> Formula:
        """Works the expression out, and adds that equation as a step."""
        with ENGINE:
            answer = solved(expression, self._session)
            self.step(f"{as_latex(expression, self._session)} = {answer}", name=name)
        return answer

    @property
    def formulas(self) -> Mapping[str, Formula]:
        return self._formulas

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(entry for entry in self.entries if isinstance(entry, Step))

    @property
    def ok(self) -> bool:
        return Report(self.steps).ok

    def verify(self) -> None:
        """Raises `CheckFailed`, with the script's line for each failing step, unless `ok`."""
        __tracebackhide__ = True
        Report(self.steps).verify()

    def to_markdown(self) -> str:
        """A document with reasons in the margin. Raises `CheckFailed` unless `ok`."""
        from derive.api.export import MARKDOWN, exported

        self.verify()
        return exported(self.title, self.entries, MARKDOWN)

    def to_latex(self) -> str:
        """The same in `align*`, to put into a document that uses amsmath and amssymb."""
        from derive.api.export import LATEX, exported

        self.verify()
        return exported(self.title, self.entries, LATEX)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join(filter(None, [escaped(self.title), *map(_as_text, self.entries)]))

    def __repr__(self) -> str:
        return f"Derivation({self.title!r}: {Tally(self.steps)})"

    def _repr_markdown_(self) -> str:
        heading = [f"### {plain(self.title)}"] if self.title else []
        return "\n\n".join([*heading, *map(_as_markdown, self.entries)])


def _as_text(entry: Remark | Assumption | Step) -> str:
    match entry:
        case Remark(text):
            return escaped(text)
        case Assumption(text):
            return f"  given:  {escaped(text)}"
    if fails(entry, strict=True):
        return finding(entry)
    return f"  {entry.verdict}: {escaped(entry.read_as or entry.source_line)}"


def _as_markdown(entry: Remark | Assumption | Step) -> str:
    match entry:
        case Remark(text):
            return plain(text)
        case Assumption(text):
            return f"- given: {code(text)}"
    return step_item(entry)


def _at_call_site(steps: Iterable[Step]) -> list[Step]:
    """Moves each step to the place in the caller's script where its text stands."""
    frame = inspect.currentframe()
    while frame and frame.f_back and frame.f_globals is globals():
        frame = frame.f_back
    assert frame is not None
    call = inspect.getframeinfo(frame, context=0)
    last = (call.positions and call.positions.end_lineno) or call.lineno
    lines = {n: linecache.getline(call.filename, n) for n in range(call.lineno, last + 1)}

    def placed(step: Step) -> Step:
        for number, line in lines.items():
            if step.source_line.strip() and (start := line.find(step.source_line)) >= 0:
                return replace(step, line=number, column=start + step.column, source_line=line)
        return replace(step, line=call.lineno)  # the text was built, or written with escapes

    return [placed(replace(step, path=call.filename)) for step in steps]
