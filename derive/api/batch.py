"""`check_many`: a stream of formulas through worker processes, in order and in bounded memory."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice

from loky import ProcessPoolExecutor

from derive.api.checking import check, unchecked
from derive.api.inputs import Given, Maths, statements
from derive.api.report import Report
from derive.document.cache import PASSING_REASONS
from derive.document.workers import available_cores

_LARGEST_BATCH = 128
_BATCHES_PER_JOB = 3  # in flight, so that no worker waits while the caller reads
_PATIENCE = (
    120  # seconds for a batch; the engines count their work, so only a fault takes this long
)
_PARENT_POLL = 1  # seconds


def check_many(
    formulas: Iterable[Maths],
    given: Given = (),
    executor: Executor | None = None,
    *,
    jobs: int | None = None,
) -> Iterator[Report]:
    """The report of `check` for each formula, in order, as the caller asks for them.

    `jobs` is the number of processes to start, or the number of tasks that `executor` runs at once.
    A formula that crashes its worker is `unchecked`, and no other is lost.
    """
    if isinstance(formulas, str):
        raise TypeError("check_many takes several formulas; for one, use check")
    if jobs is not None and jobs < 1:
        raise ValueError("jobs must be at least 1")
    return _reports(iter(formulas), statements(given), executor, jobs or available_cores())


def _reports(
    formulas: Iterator[Maths], given: tuple[Maths, ...], executor: Executor | None, jobs: int
) -> Iterator[Report]:
    workers, rescuer = _Workers(given, jobs, executor), _Workers(given, 1)
    batches = _batches(formulas, jobs)
    running: deque[tuple[list[Maths], Future[list[Report]]]] = deque()
    try:
        while True:
            room = _BATCHES_PER_JOB * jobs - len(running)
            running.extend((batch, workers.submit(batch)) for batch in islice(batches, room))
            if not running:
                return
            batch, future = running.popleft()
            yield from workers.reports(future) or _one_by_one(batch, rescuer)
    finally:
        for _, future in running:
            future.cancel()
        workers.stop()
        rescuer.stop()


def _batches(formulas: Iterator[Maths], jobs: int) -> Iterator[list[Maths]]:
    """Small at first, so that a few hard formulas still spread over all the workers."""
    sizes = (min(1 + number // jobs, _LARGEST_BATCH) for number in count())
    return iter(lambda: list(islice(formulas, next(sizes))), [])


def _serve(parent: int) -> None:
    """The caller alone answers Ctrl-C, and a worker ends if the caller is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_PARENT_POLL)
        os._exit(1)

    gc.freeze()  # what has been imported is never garbage
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # On Windows a launcher may stand between the two, and an orphan keeps its parent's id.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _check_batch(batch: list[Maths], given: tuple[Maths, ...]) -> list[Report]:
    reports = [
        (_recalled if isinstance(each, str) else _portable_report)(each, given) for each in batch
    ]
    if any(step.reason in PASSING_REASONS for report in reports for step in report.steps):
        _recalled.cache_clear()
    return reports


def _portable_report(formula: Maths, given: Given) -> Report:
    try:
        steps = check(formula, given).steps
    except TypeError as error:
        steps = (unchecked(formula, "unreadable", str(error)),)
    return Report(tuple(replace(step, problem=None) for step in steps))


_recalled = lru_cache(maxsize=4096)(_portable_report)  # many people give the same answer


class _Workers:
    """The caller's executor for as long as it works; otherwise processes of our own."""

    def __init__(self, given: tuple[Maths, ...], jobs: int, lent: Executor | None = None) -> None:
        self._given, self._jobs, self._lent = given, jobs, lent
        self._own: ProcessPoolExecutor | None = None
        self.failure: BaseException | None = None

    def submit(self, batch: list[Maths]) -> Future[list[Report]]:
        try:
            return (self._lent or self._pool()).submit(_check_batch, batch, self._given)
        except BrokenExecutor:
            self._lent = None
            self.stop()
            return self._pool().submit(_check_batch, batch, self._given)

    def reports(self, future: Future[list[Report]]) -> list[Report] | None:
        """None if the batch was lost; `failure` then says how."""
        try:
            self.failure = future.exception(None if self._lent else _PATIENCE)
        except (TimeoutError, CancelledError) as error:
            self.failure = error
        if isinstance(self.failure, TimeoutError):
            self.stop()
        return None if self.failure else future.result()

    def stop(self) -> None:
        if self._own is not None:
            # loky does not wait for the thread that frees its locks, so one may leak at exit.
            feeder = self._own._call_queue._thread
            self._own.shutdown(kill_workers=True)
            if feeder is not None:
                feeder.join(_PARENT_POLL)
        self._own = None

    def _pool(self) -> Executor:
        # Unlike the standard pools, loky neither forks a process that may have threads nor runs
        # the caller's script again in each worker.
        self._own = self._own or ProcessPoolExecutor(
            self._jobs,
            initializer=_serve,
            initargs=(os.getpid(),),
            env={"OPENBLAS_NUM_THREADS": "1"},
        )
        pool: Executor = self._own
        return pool


def _one_by_one(batch: list[Maths], rescuer: _Workers) -> Iterator[Report]:
    """Each formula has a process to itself here, so a crash can only be its own."""
    for formula in batch:
        if reports := rescuer.reports(rescuer.submit([formula])):
            yield from reports
        elif isinstance(rescuer.failure, TimeoutError):
            yield Report((unchecked(formula, "timeout", f"no verdict in {_PATIENCE} seconds"),))
        else:
            message = f"checking this ended in {type(rescuer.failure).__name__}"
            yield Report((unchecked(formula, "internal", message),))
