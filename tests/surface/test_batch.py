import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import count, islice
from multiprocessing import get_context

import pytest
import sympy

import derive

REAL = [r"x \in \mathbb{R}"]
ANSWERS = [f"x + {k} x = {k + 1 + k % 2} x" for k in range(40)]
MARKS = [True, False] * 20


class Fatal(str):
    """An answer that ends the process that receives it."""

    def __reduce__(self):
        return os._exit, (1,)


def marks(answers, *arguments, **options):
    return [report.ok for report in derive.check_many(answers, REAL, *arguments, **options)]


def test_reports_come_in_order_and_a_crash_loses_only_its_own():
    x = sympy.Symbol("x")
    answers = [*ANSWERS[:20], Fatal("x = x"), None, sympy.Eq(x * (x + 1), x**2 + x), *ANSWERS[20:]]
    reports = list(derive.check_many(answers, REAL, jobs=2))
    assert [report.ok for report in reports] == [*MARKS[:20], False, False, True, *MARKS[20:]]
    assert [report.steps[0].reason for report in reports[20:22]] == ["internal", "unreadable"]


def test_a_lent_pool_that_breaks_loses_only_that_answer():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert marks([Fatal("x = x"), *ANSWERS[:8]], pool, jobs=1) == [False, *MARKS[:8]]


def test_an_endless_stream_is_read_only_a_little_ahead():
    numbers = count()
    with ThreadPoolExecutor(2) as pool:
        reports = derive.check_many((f"{k} = {k}" for k in numbers), executor=pool, jobs=2)
        assert [report.ok for report in islice(reports, 5)] == [True] * 5
        reports.close()
        assert pool.submit(abs, -1).result() == 1
    assert next(numbers) < 50


def test_a_script_needs_no_main_guard_and_may_call_from_a_thread(tmp_path):
    script = tmp_path / "grade.py"
    script.write_text(
        "import derive, threading\n"
        "grade = lambda: print([r.ok for r in derive.check_many(['1 = 1', '1 = 2'], jobs=1)])\n"
        "thread = threading.Thread(target=grade)\n"
        "thread.start(), thread.join()\n"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, "[True, False]\n", "")


def test_one_string_is_not_a_batch():
    with pytest.raises(TypeError, match="several formulas"):
        derive.check_many("1 = 1")


def test_on_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert marks(ANSWERS, client.get_executor()) == MARKS
        assert all(client.run(lambda: "derive.judge.judge" in sys.modules).values())
