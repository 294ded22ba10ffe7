import json

import pytest

from derive.document.checker import check_paths, check_text
from derive.document.folders import Exclusions, documents_in
from derive.document.options import Options
from derive.read.source import Source

NOTE = "# Sums\n\n$$\n2 + 2\n  = 5\n$$\n"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def found(path, **options):
    results = check_paths([path], Options(**options))
    return [(step.line, step.column, step.verdict) for each in results for step in each.steps]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_line_ends_change_nothing(tmp_path, newline):
    write(tmp_path, {"note.md": NOTE.replace("\n", newline)})
    assert found(tmp_path) == [(5, 3, "refuted")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", bytes(range(256)), "not text"),
        ("a.ipynb", b"{", "not JSON"),
        ("a.ipynb", b'{"cells": [3]}', "not a notebook"),
    ],
)
def test_an_unreadable_file_is_named_and_the_rest_go_on(tmp_path, name, content, cause):
    write(tmp_path, {name: content, "b.md": NOTE})
    bad, good = check_paths([tmp_path])
    assert name in bad.error and cause in bad.error
    assert len(good.steps) == 1


def test_a_missing_path_is_named_and_the_rest_go_on(tmp_path):
    write(tmp_path, {"b.md": NOTE})
    bad, good = check_paths([tmp_path / "absent.md", tmp_path / "b.md"])
    assert "absent.md: No such file" in bad.error
    assert len(good.steps) == 1


def test_loops_of_links_are_harmless(tmp_path):
    write(tmp_path, {"a.tex": r"\input{loop} $1 + 1 = 2$"})
    (tmp_path / "loop.tex").symlink_to("loop.tex")
    (tmp_path / "again").symlink_to(tmp_path)
    assert found(tmp_path) == [(1, 21, "proved")]
    (checked,) = check_paths([tmp_path / "loop.tex"])
    assert "symbolic links" in checked.error


def test_a_notebook_keeps_its_scope_across_cells_and_leaves_code_alone():
    cells = [
        {"cell_type": "markdown", "source": "<!-- derive x > 0 -->"},
        {"cell_type": "code", "source": ["print('$1 = 2$')"]},
        {"cell_type": "markdown", "source": ["So\n", "$|x| = x$"]},
    ]
    (step,) = check_text(json.dumps({"cells": cells}), "a.ipynb")
    assert (step.cell, step.line, step.column, step.verdict) == (3, 2, 6, "proved")


def test_givens_from_a_file_start_at_their_line():
    given = Source(
        "a.given", "% all reals\nx \\in \\mathbb{R}\n\nfrom line 2\nx > 0\ncheck x > 1\n"
    )
    steps = check_text("$|x| = x$\n$|x| = x$", options=Options(strict=True, given=given))
    assert [(step.path, step.line, step.verdict) for step in steps] == [
        ("<text>", 1, "refuted"),
        ("a.given", 6, "refuted"),
        ("<text>", 2, "proved"),
    ]


def test_a_chapter_has_the_macros_of_its_book(tmp_path):
    write(
        tmp_path,
        {
            "book.tex": r"\documentclass{book}\def\one{1}\input macros \include{parts/first}",
            "macros.tex": r"\newcommand{\two}{2}\input{macros}\input{absent}",
            "parts/first.tex": r"$\one + \one = \two$",
        },
    )
    assert found(tmp_path) == [(1, 14, "proved")]


def test_input_stays_inside_the_project(tmp_path):
    text = r"\input{../outside}\input{link} $\two = 2$"
    write(tmp_path, {"outside.tex": r"\def\two{2}", "project/a.tex": text})
    (tmp_path / "project/link.tex").symlink_to(tmp_path / "outside.tex")
    assert [verdict for _, _, verdict in found(tmp_path / "project")] == ["unchecked"]


def test_folders_respect_gitignore_and_exclusions(tmp_path):
    names = [
        "a.md",
        "b.py",
        "build/c.md",
        "d/e.tex",
        "d/f.txt",
        "d/keep.txt",
        ".hidden/g.md",
        "h.Rmd",
    ]
    write(tmp_path, dict.fromkeys(names, ""))
    write(
        tmp_path, {".git/HEAD": "", ".gitignore": "build/\n!\n*.txt\n", "d/.gitignore": "!keep.txt"}
    )

    def listed(path, patterns=()):
        files = documents_in([path], Exclusions(tmp_path, patterns))
        return [file.relative_to(tmp_path).as_posix() for file in files]

    assert listed(tmp_path) == ["a.md", "d/e.tex", "d/keep.txt", "h.Rmd"]
    assert listed(tmp_path, ["d/", "*.Rmd"]) == ["a.md"]
    assert listed(tmp_path / "d") == ["d/e.tex", "d/keep.txt"]
    assert listed(tmp_path / "d", ["d/e.tex"]) == ["d/keep.txt"]
    assert listed(tmp_path / "build") == ["build/c.md"]


def test_the_number_of_processes_changes_nothing(tmp_path):
    formulas = "\n".join(f"${n} + 1 = {n + n % 2}$" for n in range(15))
    write(
        tmp_path,
        {
            f"{name}.md": formulas + "\n" * size
            for name, size in zip("abc", (0, 900, 9), strict=True)
        },
    )
    assert found(tmp_path, jobs=2) == found(tmp_path, jobs=1) != []
