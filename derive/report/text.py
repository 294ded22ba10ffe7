"""A step as text for a person: its place, the author's line, the evidence and the way out."""

from derive.document.step import Step
from derive.judge.verdict import Counterexample, Verdict
from derive.report.excerpt import escaped, excerpt

_SENTENCE_WIDTH = 120
_BOLD, _BLUE = "1", "34"
_COLOURS = {
    Verdict.PROVED: "1;32",
    Verdict.TESTED: "1;36",
    Verdict.REFUTED: "1;31",
    Verdict.SUSPECT: "1;33",
    Verdict.GIVEN: "2",
    Verdict.UNCHECKED: "1;35",
}


def place(step: Step) -> str:
    cell = "" if step.cell is None else f"cell {step.cell}:"
    return f"{step.path}:{cell}{step.line}:{step.column}"


def headline(step: Step, colour: bool = False) -> str:
    where = _painted(escaped(place(step)), _BOLD, colour)
    verdict = _painted(step.verdict, _COLOURS[step.verdict], colour)
    return f"{where}: {verdict}: {escaped(step.message)}"


def finding(step: Step, colour: bool = False) -> str:
    text, indent = excerpt(step.source_line, step.column)
    margin = " " * len(str(step.line))
    bar, equals = (_painted(f"{margin} {sign}", _BLUE, colour) for sign in "|=")
    lines = [
        headline(step, colour),
        bar,
        f"{_painted(f'{step.line} |', _BLUE, colour)} {text}",
        f"{bar} {' ' * indent}{_painted('^', _COLOURS[step.verdict], colour)}",
    ]
    for note in notes(step):
        first, *rest = map(escaped, note.split("\n"))
        lines += [f"{equals} {first}", *(f"{margin}     {line}" for line in rest)]
    return "\n".join(lines)


def notes(step: Step) -> list[str]:
    """What is known of a step beyond its message."""
    return ([] if step.read_as is None else [f"read as: {step.read_as}"]) + evidence(step)


def evidence(step: Step) -> list[str]:
    found = [] if step.counterexample is None else [_counterexample(step.counterexample)]
    found += [f"rests on: {condition}" for condition in step.conditions]
    if step.repair is not None:
        found.append(f"repair (checked): {step.repair}")
    return found + [f"nearly true (proved): {statement}" for statement in step.nearly]


def _counterexample(case: Counterexample) -> str:
    values = [f"{name} = {value}" for name, value in (*case.sizes, *case.values)]
    sides = f"the left is {case.left} and the right is {case.right}"
    sentence = f"at {', '.join(values)} {sides}" if values else sides
    if len(sentence) <= _SENTENCE_WIDTH and "\n" not in sentence:
        return sentence
    return "\n".join(["counterexample:", *values, f"left:  {case.left}", f"right: {case.right}"])


def _painted(text: str, code: str, colour: bool) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if colour else text
