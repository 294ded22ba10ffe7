from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcwidth import wcwidth

from derive.document.step import Step
from derive.judge.verdict import Counterexample, Verdict
from derive.report import progress
from derive.report.excerpt import excerpt
from derive.report.formats import GitHub
from derive.report.markdown import step_item
from derive.report.text import finding

STEP = Step(
    "notes.md",
    14,
    7,
    Verdict.REFUTED,
    "counterexample",
    "the sides differ",
    "$$x+x = x$$",
    counterexample=Counterexample((("N", 1),), (("x", "1"),), "2", "1"),
    repair="x+x = 2x",
)


def test_a_finding_shows_the_line_the_case_and_the_repair():
    assert finding(STEP).split("\n") == [
        "notes.md:14:7: refuted: the sides differ",
        "   |",
        "14 | $$x+x = x$$",
        "   |       ^",
        "   = at N = 1, x = 1 the left is 2 and the right is 1",
        "   = repair (checked): x+x = 2x",
    ]


@pytest.mark.parametrize(
    ("before", "shown", "indent"),
    [
        ("误差", "误差", 4),
        ("y\u0302", "y\u0302", 1),
        ("\ta", " a", 2),
        ("\x1b[2J", "<U+001B>[2J", 11),
    ],
)
def test_the_caret_allows_for_the_width_of_what_precedes(before, shown, indent):
    assert excerpt(before + "=b", len(before) + 1) == (shown + "=b", indent)


@given(st.text(max_size=300), st.text(max_size=300), st.integers(1, 20))
@settings(derandomize=True, deadline=None)
def test_any_line_is_shown_short_and_inert_with_the_caret_under_the_sign(before, after, repeats):
    before, after = (text.replace("≟", "") * repeats for text in (before, after))
    text, indent = excerpt(f"{before}≟{after}", len(before) + 1)
    widths = list(map(wcwidth, text))
    assert min(widths) >= 0 and sum(widths) <= 100
    assert sum(widths[: text.index("≟")]) == indent


def test_no_field_can_send_an_escape_to_the_terminal():
    bad = "\x1b]0;title\x07\u202e"
    step = replace(STEP, path=bad, message=bad, read_as=bad, conditions=(bad,), repair=bad)
    assert finding(step).replace("\n", "").isprintable()


def test_a_github_annotation_is_one_line_whatever_the_text():
    step = replace(STEP, path="a,b:c.md", message="100%\n::stop-commands::x")
    (line,) = GitHub(strict=False).entry(step).splitlines()
    assert line.startswith("::error title=derive%3A refuted,file=a%2Cb%3Ac.md,line=14,col=7::")
    assert "100%25%0A::stop" in line


def test_markdown_carries_no_markup_from_the_author():
    step = replace(STEP, message="<script>*x*", read_as="a <b $ c", repair="[a](b)")
    shown = step_item(step)
    assert not any(markup in shown for markup in ("<script", "*x*", "<b", "[a]"))
    assert shown.count("$") == 2


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_only_on_a_terminal(is_terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_DELAY", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    with progress.Progress(2) as bar:
        bar.write("first\n")
    output = capsys.readouterr()
    assert (output.out, "0%|" in output.err) == ("first\n", is_terminal)
