"""Steps as Markdown with maths, for a notebook to display."""

import re

from derive.document.step import Step
from derive.report.text import evidence

_MARKUP = re.compile(r"[\\`*_{}\[\]<>&$|~#!:@]")


def plain(text: str) -> str:
    """The text with nothing left in it that Markdown, HTML or MathJax would act on."""
    return _MARKUP.sub(lambda sign: f"<span>&#{ord(sign[0])};</span>", " ".join(text.split()))


def code(text: str) -> str:
    return f"<code>{plain(text)}</code>"


def maths(latex: str) -> str:
    """Spaces after `<` and `&` keep a browser from seeing tags; a `$` would end the maths."""
    inert = " ".join(latex.replace("$", "").replace("<", "< ").replace("&", "& ").split())
    return rf"$\displaystyle {inert}$"


def step_item(step: Step) -> str:
    shown = code(step.source_line) if step.read_as is None else maths(step.read_as)
    lines = [f"- {shown} &emsp; **{step.verdict}**: {plain(step.message)}"]
    return "\n".join([*lines, *(f"    - {plain(note)}" for note in evidence(step))])
