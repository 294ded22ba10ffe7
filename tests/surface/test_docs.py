"""Runs the examples in the README, in docs/ and in examples/."""

import doctest
import json
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from derive.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [
    "README.md",
    *(
        f"docs/{name}.md"
        for name in (
            "command",
            "scripts",
            "testing",
            "batches",
            "results",
            "simulation",
            "teaching",
        )
    ),
]
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block, capsys):
    command, _, expected = block.partition("\n")
    program, *arguments = shlex.split(command.removeprefix("$ "))
    if program == "derive":
        main(arguments)
        output = capsys.readouterr().out
    else:
        output = subprocess.check_output([sys.executable, "-m", program, *arguments], text=True)
    shown = expected.replace("\n...\n", "...")
    assert doctest.OutputChecker().check_output(shown, output, LOOSELY), output


def run_session(block, names):
    test = doctest.DocTestParser().get_doctest(block, names, "the page", None, 0)
    complaints = []
    doctest.DocTestRunner(optionflags=LOOSELY).run(test, out=complaints.append, clear_globs=False)
    assert not complaints, "".join(complaints)
    names |= test.globs


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_on_a_page(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    blocks, names = BLOCK.findall((ROOT / page).read_text("utf-8")), {"__name__": "page"}
    assert {language for _, language, _ in blocks} & {"console", "pycon"}
    for file, language, block in blocks:
        if file:
            Path(file).parent.mkdir(exist_ok=True)
            Path(file).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block, capsys)
        elif language == "pycon":
            run_session(block, names)
        elif language == "python":
            if "distributed" in block:
                pytest.importorskip("distributed")
            Path("script.py").write_text(block, encoding="utf-8")
            subprocess.run([sys.executable, "script.py"], check=True)


def test_every_step_of_the_example_documents_is_proved(capsys):
    call = ["check", "--no-cache", "--jobs", "1", "--format", "json", str(ROOT / "examples")]
    assert main(call) == 0
    steps = [
        step for step in json.loads(capsys.readouterr().out)["steps"] if step["verdict"] != "given"
    ]
    assert {(step["verdict"], step["reason"]) for step in steps} == {("proved", "proof")}
    assert len({step["path"] for step in steps}) == 5


def test_the_example_script():
    ridge = runpy.run_path(str(ROOT / "examples/ridge_derivation.py"))["ridge"]
    assert {step.verdict for step in ridge.steps} == {"proved"}


def test_the_example_notebook(tmp_path):
    cells = json.loads((ROOT / "examples/gradient.ipynb").read_text("utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    script = tmp_path / "cells.py"
    script.write_text("\n".join([code[0], f"report = {code[1]}", f"numbers = {code[2]}"]))
    names = runpy.run_path(str(script))
    assert "**refuted**" in names["report"]._repr_markdown_()
    assert list(names["numbers"]) == [1, 0.5]
