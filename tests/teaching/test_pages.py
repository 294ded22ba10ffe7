"""What pages hold, without a browser."""

import json
import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest

import derive
from derive.cli import main
from derive.course.lessons import LESSONS
from derive.pages.mathml import maths
from derive.results import NAMES

MARKUP = [
    r"$\href{javascript:alert(1)}{x} = x$",
    r"$\text{<script>alert(1)</script>}$ $\text{&lt;img src=a&gt;}$",
    r'$\style{background:url(a.png)}{x}$ $\hspace{1em" onclick="alert(1)}$',
    r"$\unicode{x3c}img src=a\unicode{x3e}$ $\frac{<img src=a>$",
    "<script>alert(1)</script> <img src=a onerror=alert(1)> <iframe src=a></iframe>",
    '![a picture](a.png) [a link](javascript:alert(1)) [b](b.md "$x$")',
    "<!-- derive <img src=a> is symmetric -->\n\ue0000\ue001 \ue00099\ue001",
]


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes = [], []
        self.feed(page[page.index("<main>") : page.rindex("</main>")])

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes


def report(folder, text, name="notes.md"):
    (folder / name).write_text(text, encoding="utf-8")
    assert main(["report", str(folder / name), "-o", str(folder / "out.html")]) in (0, 1)
    return (folder / "out.html").read_text("utf-8")


@pytest.mark.parametrize("text", MARKUP)
def test_text_from_a_document_stays_text(tmp_path, text):
    found = Elements(report(tmp_path, text))
    assert {"script", "img", "iframe"}.isdisjoint(found.tags)
    for name, value in found.attributes:
        assert not re.fullmatch("on.*|src|style", name)
        assert "<" not in value
        assert name != "href" or re.fullmatch(r"#step-\d+|b\.md", value)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "# Title\n\\newcommand{\\s}[1]{#1^2}\n```math\n\\s{3} = 9\n```\nIn \\(x\\)."),
        (
            "a.tex",
            "\\documentclass{article}\\newcommand{\\s}[1]{#1^2}\\begin{document}\\section{Title}\n"
            "% derive: x > 0\nIn \\emph{$x$}:\\begin{align}\\s{3} &= 9\\label{a}\\end{align}",
        ),
        (
            "a.ipynb",
            json.dumps({"cells": [{"cell_type": "markdown", "source": "# Title\n$$3^2 = 9$$"}]}),
        ),
    ],
)
def test_each_kind_of_document_is_rendered(tmp_path, name, text):
    body = re.search(r"(?s)<article>.*</article>", report(tmp_path, text, name))[0]
    assert "<h1>Title</h1>" in body
    assert body.count('<details class="step proved"') == 1
    assert not re.search(r"[\\$`]", body)


def test_a_false_step_shows_its_counterexample_and_its_repair(tmp_path):
    page = report(tmp_path, "<!-- derive a > 0 -->\n$$(a + 1)^2 = a^2 - 2a + 1$$")
    assert '<a href="#step-1">line 2</a>' in page
    assert "On the left" in page
    assert maths("(a + 1)^2 = a^2 + 2a + 1", True) in page


def test_what_cannot_be_rendered_is_shown_as_source():
    assert maths(r"\left( a < b") == r'<code class="source">\left( a &lt; b</code>'


@pytest.mark.parametrize("output", ["notes.md", "absent/out.html"])
def test_a_bad_place_for_the_page_is_refused(tmp_path, capsys, output):
    (notes := tmp_path / "notes.md").write_text("$1 + 1 = 2$")
    assert main(["report", str(notes), "-o", str(tmp_path / output)]) == 2
    assert output in capsys.readouterr().err
    assert notes.read_text() == "$1 + 1 = 2$"


def test_every_result_has_a_lesson_whose_mistake_is_refuted():
    assert tuple(lesson.name for lesson in LESSONS) == NAMES
    for lesson in LESSONS:
        (step,) = derive.check(lesson.mistake.claim, lesson.mistake.given).steps
        assert step.verdict == "refuted" and step.counterexample, lesson.name


def test_the_libraries_of_pages_are_loaded_only_for_pages():
    modules = "derive.commands.check, derive.commands.explain, derive.commands.results"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"jinja2", "latex2mathml", "markdown_it", "matplotlib"}.isdisjoint(loaded)
