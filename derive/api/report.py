"""What a check in Python gives back."""

from dataclasses import dataclass

from derive.api.formula import Formula
from derive.document.step import Step
from derive.report.markdown import step_item
from derive.report.tally import Tally, fails
from derive.report.text import finding, headline
from derive.terms.ops import Op
from derive.terms.term import Apply


class CheckFailed(AssertionError):
    """A step that had to hold is refuted, suspect or unchecked. The message shows the findings."""


@dataclass(frozen=True, repr=False)
class Report:
    steps: tuple[Step, ...]

    @property
    def ok(self) -> bool:
        """Some step is proved or tested, and none is refuted, suspect or unchecked."""
        return Tally(self.steps).passes(strict=True)

    def verify(self) -> None:
        """Raises `CheckFailed` unless the report is `ok`."""
        __tracebackhide__ = True
        if not self.ok:
            findings = [finding(step) for step in self.steps if fails(step, strict=True)]
            raise CheckFailed("\n\n".join(findings) or "there is no step to check")

    @property
    def conclusion(self) -> Formula:
        """The right side of the last step. Only a report that is `ok` has one."""
        self.verify()
        step = self.steps[-1]
        match step.problem and step.problem.statement:
            case Apply(Op.EQ | Op.ASYMPTOTIC, (_, right, *_)) if step.problem:
                return Formula(right, step.problem.givens, step.conditions)
        raise ValueError("only an equation, checked in this process, has a conclusion")

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        shown = (
            finding(step) if fails(step, strict=True) else headline(step) for step in self.steps
        )
        return "\n".join(shown) or "no steps"

    def __repr__(self) -> str:
        return f"Report({Tally(self.steps)})"

    def _repr_markdown_(self) -> str:
        return "\n".join(map(step_item, self.steps)) or "No steps."
