"""A derivation as a document that renders for a reader, and passes `derive check`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from derive.api.derivation import Assumption, Remark
from derive.document.directives import Directive
from derive.document.step import Step
from derive.explain.proofs import chain_for
from derive.explain.text import typeset
from derive.explain.view import is_a
from derive.judge.verdict import Verdict
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.walk import children

Entry = Remark | Assumption | Step

_LATEX_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}"}


@dataclass(frozen=True)
class Dialect:
    heading: str
    comment: str
    display: str
    escape: Callable[[str], str]


def _for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>$#]", lambda sign: f"&#{ord(sign[0])};", text)


def _for_latex(text: str) -> str:
    return re.sub(r"[\\^~#$%&_{}]", lambda sign: _LATEX_ESCAPES.get(sign[0], "\\" + sign[0]), text)


MARKDOWN = Dialect(
    "# %s", "<!-- derive %s -->", "$$\n\\begin{aligned}\n%s\n\\end{aligned}\n$$", _for_markdown
)
LATEX = Dialect(r"\section*{%s}", "%% derive: %s", "\\begin{align*}\n%s\n\\end{align*}", _for_latex)


def exported(title: str, entries: Sequence[Entry], dialect: Dialect) -> str:
    blocks = [dialect.heading % dialect.escape(_on_one_line(title))] if title else []
    for kind, group in groupby(entries, key=type):
        own = list(group)
        texts = [_on_one_line(each.text) for each in own if not isinstance(each, Step)]
        if kind is Remark:
            blocks += map(dialect.escape, texts)
        elif kind is Assumption:
            blocks += _givens(texts, dialect)
        else:
            chains = _chains([each for each in own if isinstance(each, Step)])
            blocks += (dialect.display % " \\\\\n".join(rows) for rows in chains)
    return "\n\n".join(blocks) + "\n"


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _givens(statements: Sequence[str], dialect: Dialect) -> Iterator[str]:
    """Once for the checker, in comments; and once for the reader, which the checker skips."""
    yield "\n".join(dialect.comment % each for each in statements)
    if shown := [typeset(each) for each in statements if each != Directive.RESET.value]:
        rows = " \\\\\n".join(rf"&\text{{given }} {each}" for each in shown)
        yield f"{dialect.comment % Directive.SKIP.value}\n{dialect.display % rows}"


def _chains(steps: Sequence[Step]) -> list[list[str]]:
    """The rows of each display. A step goes on with the last if it starts where that ended."""
    chains: list[list[str]] = []
    end = None
    # The premise of an implication is a step of its own, but is printed with its conclusion.
    for step in (each for each in steps if each.reason != "condition"):
        if not step.problem or not is_a(step.problem.statement, Op.EQ):
            chains.append([f"& {step.read_as}" + _margin(str(step.verdict))])
            end = None
            continue
        left, right = map(to_latex, children(step.problem.statement))
        chain = chain_for(step.problem) if step.verdict == Verdict.PROVED else None
        lines = [(right, str(step.verdict))]
        if chain and not chain.preface:
            lines = [(line.latex, line.reason) for line in chain.lines]
        rows = [f"&= {latex}{_margin(reason)}" for latex, reason in lines]
        if left == end:
            chains[-1] += rows
        else:
            chains.append([f"{left} {rows[0]}", *rows[1:]])
        end = right
    return chains


def _margin(reason: str) -> str:
    pieces = enumerate(reason.split("$"))
    words = (piece if place % 2 else rf"\text{{{piece}}}" for place, piece in pieces if piece)
    return rf" && \because {' '.join(words)}"
