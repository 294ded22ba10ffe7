import os

import pytest

import derive.document.judges
from derive.document import cache
from derive.document.checker import check_file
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
    return check_file(folder / "note.md", Options(strict, cache=folder / "cache"))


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


def test_an_entry_serves_only_the_code_that_wrote_it(tmp_path, judged, monkeypatch):
    run(tmp_path, "$1 + 1 = 2$")
    monkeypatch.setattr(cache, "_code_version", lambda: "the next release")
    run(tmp_path, "$1 + 1 = 2$")
    assert len(judged) == 2


def test_the_version_of_each_library_is_found():
    assert all(map(cache._installation, cache._LIBRARIES))


def test_a_run_that_is_stopped_keeps_its_judgements(tmp_path, judged, monkeypatch):
    text, judge = "$1 + 1 = 2$ $2 + 2 = 4$", derive.document.judges.judge

    def stopped_at_the_second(problem):
        if judged:
            raise KeyboardInterrupt
        return judge(problem)

    stopped_at_the_second.__name__ = judge.__name__
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(derive.document.judges, "judge", stopped_at_the_second)
        run(tmp_path, text)
    assert [step.verdict for step in run(tmp_path, text)] == ["proved", "proved"]
    assert len(judged) == 2


def test_old_entries_are_dropped(tmp_path):
    old = tmp_path / "cache" / "old.json"
    old.parent.mkdir()
    old.touch()
    os.utime(old, (0, 0))
    run(tmp_path, "$1 = 1$")
    assert len(os.listdir(old.parent)) == 1 and not old.exists()
