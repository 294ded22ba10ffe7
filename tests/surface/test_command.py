import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from derive.cli import main
from derive.document.step import Checked, Step
from derive.judge.verdict import Verdict

GIVEN = "<!-- derive\na, b \\in \\mathbb{R}\n-->\n"
SOUND = GIVEN + "$$(a + b)^2 = a^2 + 2ab + b^2$$\n"
FALSE = GIVEN + "$$(a + b)^2 = a^2 + b^2$$\n"
UNREAD = GIVEN + "$$a \\clubsuit\\frac = b$$\n"
COMMAND = [sys.executable, "-m", "derive"]
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pseudo-terminals")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pyproject.toml").write_text("[tool.derive]\ncache = false\n")


def check(text, *options):
    Path("notes.md").write_text(text, encoding="utf-8")
    return main(["check", *options, "notes.md"])


@pytest.mark.parametrize(
    ("text", "status", "strict_status"),
    [(SOUND, 0, 0), (FALSE, 1, 1), (UNREAD, 0, 1), ("No maths.", 0, 1), ("$$c := 2$$", 0, 1)],
)
def test_exit_status(text, status, strict_status):
    assert (check(text), check(text, "--strict")) == (status, strict_status)


def test_the_last_line_counts_every_verdict(capsys):
    check(SOUND + FALSE)
    counts = "1 proved, 0 tested, 1 refuted, 0 suspect, 0 given, 0 unchecked"
    assert capsys.readouterr().out.splitlines()[-1] == f"2 steps in 1 file: {counts}"


@pytest.mark.parametrize(
    "call",
    [
        ["check", "absent.md"],
        ["check", "--given", "absent.txt", "."],
        ["check", "--given", ".", "."],
    ],
)
def test_a_file_that_cannot_be_read_is_named(call, capsys):
    assert main(call) == 2
    assert capsys.readouterr().err.startswith("derive: ")


@pytest.mark.parametrize(
    "call", [[], ["check"], ["check", "--jobs", "0", "."], ["results", "--set", "points"]]
)
def test_a_wrong_call_gets_the_usage(call, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(call)
    assert "usage: derive" in capsys.readouterr().err


def test_one_unreadable_file_does_not_stop_the_rest(capsys):
    Path("broken.ipynb").write_text("{")
    Path("notes.md").write_text(FALSE)
    assert main(["check", "--format", "json", "--jobs", "1", "."]) == 2
    output = capsys.readouterr()
    assert "broken.ipynb" in output.err
    assert [step["verdict"] for step in json.loads(output.out)["steps"]] == ["refuted"]


def test_a_report_goes_on_past_an_unreadable_file(capsys):
    Path("broken.ipynb").write_text("{")
    Path("notes.md").write_text(SOUND)
    assert main(["report", ".", "-o", "page.html"]) == 2
    output = capsys.readouterr()
    assert "broken.ipynb" in output.err and output.out.startswith("page.html: 1 proved")


def test_a_fault_in_one_step_exits_3(monkeypatch):
    step = Step("notes.md", 1, 1, Verdict.UNCHECKED, "internal", "the engines disagree", "x")
    monkeypatch.setattr("derive.commands.check.check_paths", lambda *_: [Checked("a", (step,))])
    assert check(SOUND) == 3


def test_a_crash_exits_3_without_a_traceback(monkeypatch, capsys):
    monkeypatch.setattr("derive.commands.check.check_paths", lambda *_: 1 / 0)
    assert check(SOUND) == 3
    assert capsys.readouterr().err.startswith("derive: internal fault: ZeroDivisionError")


def test_json_has_the_documented_fields(capsys):
    check(FALSE, "--format", "json")
    report = json.loads(capsys.readouterr().out)
    (step,) = report["steps"]
    assert (report["schema"], report["counts"]["refuted"]) == (1, 1)
    assert (step["path"], step["line"], step["column"]) == ("notes.md", 4, 13)
    assert {"reason", "message", "read_as", "conditions", "repair", "cell"} <= step.keys()
    a, b = (int(step["counterexample"]["values"][name]) for name in "ab")
    assert int(step["counterexample"]["left"]) == (a + b) ** 2 != a**2 + b**2


def test_json_of_no_steps_is_valid(capsys):
    check("", "--format", "json")
    assert json.loads(capsys.readouterr().out)["steps"] == []


def test_settings_apply_and_the_call_overrides_them(capsys):
    Path("facts.given").write_text("x > 0\n")
    Path("pyproject.toml").write_text(
        '[tool.derive]\ncache = false\nstrict = true\ngiven = "facts.given"\nexclude = ["draft*"]'
    )
    Path("draft.md").write_text(FALSE)
    assert check(r"$$\sqrt{x^2} = x$$") == main(["check", "."]) == 0
    assert (check(UNREAD), check(UNREAD, "--no-strict")) == (1, 0)


@pytest.mark.parametrize(
    "setting", ["strct = true", "jobs = 0", "strict = 1", "exclude = 'a'", "="]
)
def test_a_bad_setting_is_named(setting, capsys):
    Path("pyproject.toml").write_text(f"[tool.derive]\n{setting}\n")
    assert check(SOUND) == 2
    assert "pyproject.toml: " in capsys.readouterr().err


def test_help_loads_no_engine():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "derive", "--help"],
        capture_output=True,
        text=True,
    )
    loaded = {line.split("|")[-1].strip() for line in run.stderr.splitlines()}
    assert "derive.cli" in loaded
    assert loaded.isdisjoint({"numpy", "sympy", "flint", "derive.terms", "numeric"})


def test_a_terminal_that_lacks_a_character_gets_an_escape():
    Path("notes.md").write_text(FALSE.replace("$$(", "σ $$("), encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    run = subprocess.run([*COMMAND, "check", "notes.md"], capture_output=True, env=environment)
    assert (run.returncode, run.stderr) == (1, b"")
    assert b"\\u03c3" in run.stdout and b"\x1b" not in run.stdout


@on_posix
def test_a_closed_pipe_ends_the_run_quietly():
    Path("notes.md").write_text(FALSE)
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "check", "notes.md"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


@on_posix
def test_ctrl_c_ends_the_run_quietly():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*COMMAND, "results"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert (run.communicate()[1], run.returncode) == (b"derive: interrupted\n", 130)


@on_posix
@pytest.mark.parametrize(("no_colour", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_colour, is_coloured):
    Path("notes.md").write_text(FALSE)
    screen, terminal = os.openpty()
    environment = os.environ | {"NO_COLOR": no_colour, "TERM": "xterm"}
    subprocess.run(
        [*COMMAND, "check", "notes.md"], stdout=terminal, stderr=terminal, env=environment
    )
    shown = b""
    while select.select([screen], [], [], 0.1)[0]:
        shown += os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)
    assert b"1 refuted" in shown
    assert (b"\x1b[1;31mrefuted" in shown) == is_coloured
