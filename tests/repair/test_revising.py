import json
import os
import shutil
import subprocess

import pytest

from derive.cli import main

GIVENS = "<!-- derive\na, b \\in \\mathbb{R}\n-->\n"
WRONG, RIGHT = "$$(a+b)^2 = a^2 + ab + b^2$$", "$$(a+b)^2 = a^2 + 2ab + b^2$$"


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Writes a file and checks it. Gives the status, the file afterwards, and what was printed."""
    monkeypatch.chdir(tmp_path)

    def check(content, *flags, name="notes.md"):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode())
        status = main(["check", "--no-cache", "--jobs", "1", *flags, name])
        return status, (tmp_path / name).read_bytes().decode(), capfd.readouterr()

    return check


@pytest.mark.parametrize(
    "page",
    [
        GIVENS + "#",
        "\ufeff" + GIVENS.replace("\n", "\r\n") + "平方 🙂\r\n# \t\r\nend\r\n",
        GIVENS + "mixed\r\nendings\r\r\n#\n\n<!-- derive\nreset\na, b > 0\n-->\n#\r\n",
    ],
)
def test_fix_changes_no_other_byte(run, page, tmp_path):
    status, after, printed = run(page.replace("#", WRONG), "--fix")
    assert (status, after) == (0, page.replace("#", RIGHT))
    assert "fixed: (a+b)^2 = a^2 + 2ab + b^2" in printed.err
    assert os.listdir(tmp_path) == ["notes.md"]


ENCODED = [
    ("utf-16-le", "\ufeff平方 🙂"),
    ("utf-16-be", "\ufeff平方 🙂"),
    ("cp1252", "Le carré d’une somme"),
    ("gbk", "由完全平方公式可得"),
]


@pytest.mark.parametrize(("encoding", "prose"), ENCODED)
def test_fix_keeps_the_encoding(run, tmp_path, encoding, prose):
    page, file = f"{prose}\r\n{GIVENS}#\r\n", tmp_path / "notes.md"
    file.write_bytes(page.replace("#", WRONG).encode(encoding))
    assert main(["check", "--no-cache", "--fix", "notes.md"]) == 0
    assert file.read_bytes() == page.replace("#", RIGHT).encode(encoding)


@pytest.mark.skipif(not shutil.which("git"), reason="the patch is applied by git")
@pytest.mark.parametrize("name", ["my notes.md", 'a\t"b\\.md', "笔记.md"])
def test_diff_keeps_the_encoding_and_the_name(tmp_path, monkeypatch, capfdbinary, name):
    monkeypatch.chdir(tmp_path)
    page, file = f"Le carré d’une somme\n{GIVENS}", tmp_path / name
    file.write_bytes((page + WRONG).encode("cp1252"))
    assert main(["check", "--no-cache", "--diff", "."]) == 1
    subprocess.run(["git", "apply", "-"], input=capfdbinary.readouterr().out, check=True)
    assert file.read_bytes() == (page + RIGHT).encode("cp1252")


@pytest.mark.parametrize("is_ascii", [True, False])
def test_fix_changes_only_that_cell_of_a_notebook(run, is_ascii):
    def notebook(formula):
        cells = [
            {"cell_type": "code", "source": [f"σ 🙂 \\ {WRONG}"]},
            {"cell_type": "markdown", "source": [GIVENS, f"σ 🙂 \\ {formula}"]},
        ]
        return json.dumps({"cells": cells}, indent=3, ensure_ascii=is_ascii)

    assert run(notebook(WRONG), "--fix", name="notes.ipynb")[:2] == (0, notebook(RIGHT))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("$$(a+b)^2 = a^2 - 2ab + b^2$$", "would do as well"),
        ("$$(a+b)^2 = a^2 + ab + b^2 = a(a+b) + b^2$$", "the step on line 4 would not hold"),
        ("$$(a+b)^3 = a^3 + b^3$$", "too large"),
    ],
)
def test_fix_leaves_what_is_in_doubt(run, formula, cause):
    status, after, printed = run(GIVENS + formula, "--fix")
    assert (status, after) == (1, GIVENS + formula)
    assert cause in printed.err


def test_the_next_step_of_a_chain_settles_which_side_is_wrong(run):
    chain = "$$(a+b)^2 = a^2 # 2ab + b^2 = a(a+2b) + b^2$$"
    assert run(GIVENS + chain.replace("#", "-"), "--fix")[1] == GIVENS + chain.replace("#", "+")


def test_fix_leaves_a_step_that_is_wrong_on_purpose(run):
    page = f"{GIVENS}<!-- derive\nexpect false\n-->\n{WRONG}\n"
    assert run(page + WRONG, "--fix")[:2] == (0, page + RIGHT)


def test_fix_follows_a_link_and_keeps_the_permissions(run, tmp_path):
    target = tmp_path / "target.md"
    target.write_text(GIVENS + WRONG)
    target.chmod(0o640)
    (tmp_path / "notes.md").symlink_to(target)
    assert run(None, "--fix")[1] == target.read_text() == GIVENS + RIGHT
    assert target.stat().st_mode & 0o777 == 0o640


def test_a_write_that_fails_leaves_the_file_whole(run, monkeypatch, tmp_path):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    status, after, printed = run(GIVENS + WRONG, "--fix")
    assert (status, after, os.listdir(tmp_path)) == (2, GIVENS + WRONG, ["notes.md"])
    assert "not fixed: No space left" in printed.err


@pytest.mark.skipif(not shutil.which("git"), reason="the patch is applied by git")
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_diff_is_a_patch_that_applies(run, tmp_path, newline):
    page = "\ufeff" + GIVENS.replace("\n", newline)
    status, after, printed = run(page + WRONG, "--diff")
    assert (status, after) == (1, page + WRONG)
    subprocess.run(["git", "apply", "-"], input=printed.out.encode(), check=True)
    assert (tmp_path / "notes.md").read_bytes().decode() == page + RIGHT


@pytest.mark.parametrize("name", ["notes.md", "notes.tex"])
def test_what_is_suggested_can_be_pasted(run, name):
    page = r"So $$\nabla_w \|Xw - y\|^2 = 2X^T(Xw - y)$$"
    _, _, printed = run(page, "--suggest", name=name)
    place, comment = printed.out.split("\n", 1)
    assert place.startswith(f"{name}:1:")
    status, _, printed = run(comment + page, "--strict", "--format", "json", name=name)
    (step,) = json.loads(printed.out)["steps"]
    assert (status, step["verdict"], step["conditions"]) == (0, "proved", [])


def test_a_lacking_given_is_suggested_and_reported(run):
    page = "<!-- derive\nA \\in \\mathbb{R}^{n \\times n}\n-->\nSo $$A + A^T = 2A$$"
    assert "\nA is symmetric\n" in run(page, "--strict", "--suggest")[2].out
    assert "nearly true (proved): it holds with the given" in run(page, "--strict")[2].out
    (step,) = json.loads(run(page, "--strict", "--format", "json")[2].out)["steps"]
    assert step["nearly"] == ["it holds with the given `A is symmetric`"]
