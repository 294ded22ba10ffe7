"""Explanations and givens as text."""

import re
from collections.abc import Iterator

from derive.explain.explanation import NO_CHAIN, Explanation
from derive.explain.proofs import Chain, Outline
from derive.report.excerpt import escaped
from derive.report.text import finding


def as_text(explanation: Explanation, colour: bool = False) -> str:
    lines = [escaped(line) and f"  {escaped(line)}" for line in _lines(explanation)]
    return "\n".join([finding(explanation.step, colour), *lines])


def typeset(given: str) -> str:
    """The LaTeX for a given as it is typed, in which `is symmetric` and the like are words."""
    return re.sub(r"(?<!\{) (is [a-z -]+|means)(?=,|$| )", r" \\text{ \1 }", given)


def _lines(explanation: Explanation) -> Iterator[str]:
    if explanation.chain:
        yield from _chain(explanation.chain)
    yield from (f"These lines also need: {each}" for each in explanation.further_conditions)
    if explanation.outline:
        yield from _outline(explanation.outline)
    for working in explanation.workings:
        yield from ("", f"On the {working.side}:")
        yield from (f"  {each.latex} = {each.value}" for each in working.values)


def _chain(chain: Chain) -> Iterator[str]:
    yield from ("", *filter(None, [_plain(chain.preface)]), f"  {chain.start}")
    for line in chain.lines:
        givens = f": {', '.join(line.givens)}" if line.givens else ""
        yield from (f"= {line.latex}", f"      [{_plain(line.reason)}{givens}]")


def _outline(outline: Outline) -> Iterator[str]:
    yield from ("", NO_CHAIN)
    for heading, items in (
        ("The proof used:", outline.rules),
        ("These givens are enough:", outline.givens),
    ):
        if items:
            yield from (heading, *(f"  - {item}" for item in items))


def _plain(sentence: str) -> str:
    return sentence.replace("$", "")
