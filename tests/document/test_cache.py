import pytest

import derive.document.judges
from derive.document.checker import check_paths
from derive.document.options import Options
from derive.judge.verdict import Judgement, Verdict


@pytest.fixture
def judged(monkeypatch):
    """The problems that reach the judge."""
    problems, judge = [], derive.document.judges.judge
    monkeypatch.setattr(derive.document.judges, "judge", lambda p: problems.append(p) or judge(p))
    return problems


def run(folder, text, strict=True):
    (folder / "note.md").write_text(text)
    (checked,) = check_paths([folder / "note.md"], Options(strict, cache=folder / "cache"))
    return checked.steps


def test_only_changed_steps_are_judged_again(tmp_path, judged):
    first = run(tmp_path, "$1 + 1 = 2$ $2x = x + x$")
    assert run(tmp_path, "$1 + 1 = 2$ $2x = x + x$") == first
    assert len(judged) == 2
    moved = run(tmp_path, "\n$1 + 2 = 3$ $2x = x + x$")
    assert [step.verdict for step in moved] == ["proved", "proved"]
    assert (moved[1].line, len(judged)) == (2, 3)


def test_the_options_are_part_of_the_key(tmp_path):
    verdicts = [run(tmp_path, "$2x = 1$", strict)[0].verdict for strict in (True, False)]
    assert verdicts == ["suspect", "given"]


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[: len(b) // 2], lambda b: b.replace(b"refuted", b"proved"), lambda b: b"\xff"],
)
def test_a_damaged_entry_is_ignored(tmp_path, damage):
    first = run(tmp_path, "$1 = 2$")
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert run(tmp_path, "$1 = 2$") == first


def test_a_cache_that_cannot_be_written_is_harmless(tmp_path):
    (tmp_path / "cache").write_text("a file stands in the way")
    assert run(tmp_path, "$1 = 1$")[0].verdict == "proved"


def test_a_timeout_is_never_cached(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        timeout = Judgement(Verdict.UNCHECKED, "timeout", "too slow")
        patch.setattr(derive.document.judges, "judge", lambda _: timeout)
        assert run(tmp_path, "$1 = 1$")[0].reason == "timeout"
    assert run(tmp_path, "$1 = 1$")[0].verdict == "proved"
