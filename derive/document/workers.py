"""Work done in other processes, so that a crash loses one item and nothing outlives the run.

An executor would not do: it cannot say which item killed a process, nor stop one that is busy.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeAlias, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Tell: TypeAlias = Callable[[float], None]  # takes the share of some work that is done, from 0 to 1

_LARGE = 0.1  # of one worker's share; an item above that could keep the others waiting at the end
_GRACE = 1.0  # seconds in which a worker that is told to stop may save what it has


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def to_nobody(share: float) -> None:
    """For work that nobody watches."""


def in_workers(
    work: Callable[[Item, Tell], Result],
    items: Sequence[Item],
    jobs: int,
    sizes: Sequence[int] = (),
    tell: Tell = to_nobody,
) -> Generator[Result | None, None, None]:
    """The results in order, with None for an item that kills two processes in a row."""
    pool = _Pool(work, items, jobs, sizes or [1] * len(items), tell)
    try:
        yield from map(pool.result, range(len(items)))
    finally:
        pool.stop()


@dataclass(frozen=True)
class _Progress:
    share: float


@dataclass(frozen=True)
class _Raised:
    error: Exception


@dataclass
class _Worker:
    process: multiprocessing.Process
    number: int | None = None  # of the item in hand
    share: float = 0  # of that item, which is done


class _Pool(Generic[Item, Result]):
    def __init__(
        self,
        work: Callable[[Item, Tell], Result],
        items: Sequence[Item],
        jobs: int,
        sizes: Sequence[int],
        tell: Tell,
    ) -> None:
        self._work, self._items, self._jobs, self._tell = work, items, jobs, tell
        total = sum(sizes)
        self._weights = [size / total for size in sizes]
        self._waiting = deque(_in_starting_order(self._weights, jobs))
        self._workers: dict[Connection, _Worker] = {}
        self._results: dict[int, Result | None] = {}
        self._retried: set[int] = set()
        self._done = 0.0

    def result(self, number: int) -> Result | None:
        self._hand_out()
        while number not in self._results:
            ready = wait(list(self._workers))
            for line in [line for line in self._workers if line in ready]:
                self._hear(line)
            self._hand_out()
        return self._results.pop(number)

    def stop(self) -> None:
        for worker in self._workers.values():
            worker.process.terminate()
        for line in list(self._workers):
            self._dismiss(line)

    def _hand_out(self) -> None:
        while self._waiting and (line := self._idle()):
            number = self._workers[line].number = self._waiting.popleft()
            with suppress(ConnectionError):  # that it has died is heard next
                line.send(self._items[number])

    def _idle(self) -> Connection | None:
        for line, worker in self._workers.items():
            if worker.number is None:
                return line
        if len(self._workers) >= self._jobs:
            return None
        line, far_end = multiprocessing.Pipe()
        with far_end:
            process = multiprocessing.Process(
                target=_serve, args=(self._work, far_end), daemon=True
            )
            process.start()
        self._workers[line] = _Worker(process)
        return line

    def _hear(self, line: Connection) -> None:
        worker = self._workers[line]
        try:
            message = line.recv()
        except (EOFError, OSError):
            self._dismiss(line)
            if worker.number in self._retried:
                self._finish(worker, None)
            elif worker.number is not None:
                self._advance(worker, 0)
                self._retried.add(worker.number)
                self._waiting.appendleft(worker.number)
            return
        match message:
            case _Progress(share):
                self._advance(worker, share)
            case _Raised(error):
                raise error
            case _:
                self._finish(worker, message)

    def _advance(self, worker: _Worker, share: float) -> None:
        assert worker.number is not None
        self._done += (share - worker.share) * self._weights[worker.number]
        worker.share = share
        self._tell(self._done)

    def _finish(self, worker: _Worker, result: Result | None) -> None:
        assert worker.number is not None
        self._advance(worker, 1)
        self._results[worker.number] = result
        worker.number, worker.share = None, 0

    def _dismiss(self, line: Connection) -> None:
        process = self._workers.pop(line).process
        process.join(_GRACE)
        process.kill()
        process.join()
        line.close()


def _in_starting_order(weights: Sequence[float], jobs: int) -> list[int]:
    """The large items first, from the largest down. The rest keep the order of the output."""
    large = _LARGE / jobs if jobs > 1 else 1
    return sorted(range(len(weights)), key=lambda number: -max(weights[number], large))


def _serve(work: Callable[[Any, Tell], object], line: Connection) -> None:
    """The worker's side. The parent alone answers Ctrl-C, and alone writes to standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    os.dup2(2, 1)  # python-flint prints its last words there
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            line.send(_outcome(work, line.recv(), lambda share: line.send(_Progress(share))))


def _outcome(work: Callable[[Item, Tell], object], item: Item, tell: Tell) -> object:
    try:
        return work(item, tell)
    except Exception as error:  # noqa: BLE001 - raised again in the parent
        error.add_note(traceback.format_exc())
        return _Raised(error)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE)
    os._exit(1)
