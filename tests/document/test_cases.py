"""Runs the small documents in cases/. Each `## ` section is a document of its own.

A line's findings follow it after `⟶`, in order, as `verdict` or `verdict/reason`.
A section whose title ends in `(strict)` is checked with `--strict`.
"""

from pathlib import Path

import pytest

from derive.document.checker import check_text
from derive.document.options import Options


def sections():
    for path in sorted((Path(__file__).parent / "cases").iterdir()):
        for section in ("\n" + path.read_text("utf-8")).split("\n## ")[1:]:
            title, _, body = section.partition("\n")
            yield pytest.param(path.name, title, body.strip("\n"), id=f"{path.stem}: {title}")


@pytest.mark.parametrize(("name", "title", "body"), list(sections()))
def test_findings(name, title, body):
    lines = [line.partition("⟶") for line in body.split("\n")]
    text = "\n".join(source.rstrip() for source, _, _ in lines)
    expected = [(n, word) for n, (_, _, words) in enumerate(lines, 1) for word in words.split()]
    steps = check_text(
        text, name.removesuffix(".cases"), Options(strict=title.endswith("(strict)"))
    )
    with_reason = {place for place, (_, word) in enumerate(expected) if "/" in word}
    found = [
        (step.line, f"{step.verdict}/{step.reason}" if place in with_reason else str(step.verdict))
        for place, step in enumerate(steps)
    ]
    assert found == expected, [step.message for step in steps]
