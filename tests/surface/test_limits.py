import json
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import derive
from derive.document.checker import check_file, check_text
from derive.read.source import UnreadableFile

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"
CONSTANTS = {  # by the first words of their rows, in the order of the page
    "bytes": "derive.read.file:MAX_FILE_BYTES",
    "characters of text": "derive.read.source:MAX_TEXT_LENGTH",
    "values in a notebook": "derive.read.source:MAX_NOTEBOOK_MARKS",
    "formulas": "derive.read.scanner:MAX_PIECES",
    "characters of a definition": "derive.read.scanner:MAX_DEFINITION_LENGTH",
    "depth of files": "derive.read.project:MAX_INCLUSION_DEPTH",
    "tokens in a formula": "derive.read.tokens:MAX_FORMULA_TOKENS",
    "tokens from its macros": "derive.read.macros:MAX_GROWTH",
    "tokens in one relation": "derive.read.errors:MAX_TOKENS",
    "nodes read": "derive.interpret.reader:MAX_WORK",
    "terms": "derive.read.errors:MAX_DEFINITION_TERMS",
    "depth of brackets": "derive.read.errors:MAX_NESTING",
    "factors": "derive.read.errors:MAX_FACTORS",
    "bars": "derive.read.errors:MAX_BARS",
    "nodes in one size": "derive.read.errors:MAX_SIZE_NODES",
    "order": "derive.read.errors:MAX_ORDER",
    "digits of a written": "derive.read.errors:MAX_WRITTEN_DIGITS",
    "digits of a constant": "derive.read.errors:MAX_DIGITS",
    "units of work": "derive.prove.session:BUDGET",
    "seconds": "derive.prove.calculus.worker:SECONDS",
    "operations": "numeric.search.examine:_WORK",
    "bits": "numeric.scalars:EXACT_BITS",
    "random numbers": "numeric.chance.limits:THOROUGH.variables",
    "the same, beside a proof": "numeric.chance.limits:QUICK.variables",
    "earlier equations, and": "derive.document.knowledge:MEMORY",
    "earlier equations that": "derive.document.evidence.support:MAX_PREMISES",
    "tokens in a false step": "derive.repair.proposals:MAX_TOKENS",
}


def test_the_page_states_the_limits_that_the_code_has():
    rows = re.findall(r"^\| (.+?) \| ([\d,.]+) \|", PAGE.read_text("utf-8"), re.MULTILINE)
    for (what, figure), (start, constant) in zip(rows, CONSTANTS.items(), strict=True):
        assert what.startswith(start)
        assert figure == f"{resolve_name(constant):,}", what


PAST_A_LIMIT = {
    "a tower": r"9^{9^{9^9}} = 1",
    "a factorial": "(10^9)! = 1",
    "brackets": "(" * 10_000 + "1" + ")" * 10_000 + " = 1",
    "a macro that calls itself": r"\def\a{\a} \a = 1",
    "a macro that doubles": r"\def\a#1{\a{#1#1}} \a 1 = 1",
    "a macro that multiplies": r"\def\a#1{" + "#1" * 5_000 + r"} \a{" + "1" * 20_000 + "} = 1",
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_formula_past_a_limit_is_refused_and_the_next_is_checked(name):
    refused, following = check_text(f"$${PAST_A_LIMIT[name]}$$\n\n$$1 + 1 = 2$$")
    assert (refused.verdict, refused.reason, following.verdict) == ("unchecked", "limit", "proved")


@pytest.mark.parametrize(
    ("claim", "given", "verdict"),
    [
        ("(a+b+c+d)^{500} = 1", r"a, b, c, d \in \mathbb{R}", "refuted"),
        ("(A+B)^T = A^T + B^T", r"A, B \in \mathbb{R}^{100000 \times 100000}", "proved"),
        ("A B = B A", r"A, B \in \mathbb{R}^{100000 \times 100000}", "unchecked"),
    ],
)
def test_what_is_too_large_to_write_out_is_not_written_out(claim, given, verdict):
    assert [step.verdict for step in derive.check(claim, given).steps] == [verdict]


@pytest.mark.parametrize(
    ("limit", "name", "text"),
    [
        ("bytes", "a.md", "a" * 21),
        ("characters of text", "a.md", "a" * 21),
        ("formulas", "a.tex", "$a$ " * 21),
        ("values in a notebook", "a.ipynb", json.dumps({"cells": [], "metadata": [0] * 21})),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit, name, text):
    (tmp_path / name).write_text(text)
    assert check_file(tmp_path / name) == ()
    monkeypatch.setattr(CONSTANTS[limit].replace(":", "."), 20)
    with pytest.raises(UnreadableFile, match="the limit of 20 "):
        check_file(tmp_path / name)
