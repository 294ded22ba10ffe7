import multiprocessing
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from derive.document.checker import Fault, each_document
from derive.document.options import Options
from derive.document.workers import _in_starting_order, in_workers, to_nobody

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def called(function, tell):
    return function()


def halfway(item, tell):
    tell(0.5)
    return item


def dying_once(mark, tell):
    if not mark.exists():
        mark.touch()
        signal.raise_signal(signal.SIGKILL)
    return "done"


def aborting(document, tell):
    if "fatal" in document.sources[0].text:
        os.write(1, b"last words")
        signal.raise_signal(signal.SIGKILL)
    return 1 / len(document.sources[0].text)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_process_that_dies_loses_only_its_item(jobs):
    work = [partial(abs, -1), partial(signal.raise_signal, signal.SIGKILL), partial(abs, -3)]
    assert list(in_workers(called, work, jobs)) == [1, None, 3]


def test_a_process_that_is_killed_once_loses_nothing(tmp_path):
    assert list(in_workers(dying_once, [tmp_path / "mark"], 1)) == ["done"]


def test_a_file_that_crashes_or_raises_costs_only_itself(tmp_path, capfd):
    for name, text in {"a.md": "fatal", "b.md": "", "c.md": "fine"}.items():
        (tmp_path / name).write_text(text)
    outcomes = each_document(aborting, [tmp_path], Options(jobs=1), to_nobody)
    died, raised, fine = (outcome for _, outcome in outcomes)
    assert died == Fault("the process that was checking this file died")
    assert "ZeroDivisionError" in raised.message
    assert (fine, capfd.readouterr().out) == (0.25, "")


def test_progress_is_told_within_an_item():
    shares = []
    assert list(in_workers(halfway, "ab", 1, [1, 3], shares.append)) == ["a", "b"]
    assert shares == [0.125, 0.25, 0.625, 1]


def test_large_items_start_first():
    assert _in_starting_order([0.01, 0.02, 0.3, 0.01, 0.66], jobs=2) == [4, 2, 0, 1, 3]


def test_leaving_early_stops_the_workers():
    others = set(multiprocessing.active_children())
    results = in_workers(called, [partial(time.sleep, s) for s in (0, 600, 600, 600)], 2)
    next(results)
    results.close()
    assert set(multiprocessing.active_children()) == others


BUSY = """
import os, sys, time
from derive.cli import main
from derive.document import checker
from derive.prove.calculus.worker import call

def busy(*_):
    print(os.getpid(), call(os.getpid), file=sys.stderr, flush=True)
    call(time.sleep, 600, seconds=600)

checker.through_cache = busy
if __name__ == "__main__":
    sys.exit(main(["check", __file__]))
"""


def is_running(process_id):
    try:
        os.kill(process_id, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize(
    ("sign", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_no_process_outlives_a_run_that_is_ended(tmp_path, sign, status):
    (tmp_path / "busy.py").write_text(BUSY)
    with subprocess.Popen(
        [sys.executable, tmp_path / "busy.py"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        worker, sympy_worker = map(int, run.stderr.readline().split())
        run.send_signal(sign)
        assert b"Traceback" not in run.stderr.read()  # which ends when the worker does
        assert run.wait() == status
    assert not is_running(sympy_worker)
    assert sign == signal.SIGKILL or not is_running(worker)
