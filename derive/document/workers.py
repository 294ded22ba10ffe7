"""Work shared among processes, so that a crash loses one item and nothing outlives the run."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_workers(
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int
) -> Generator[Result | None, None, None]:
    """The results in order, with None for an item that kills its process even when run alone."""
    if jobs <= 1:
        yield from map(work, items)
        return
    done = 0
    while done < len(items):
        try:
            with _pool(jobs) as pool:
                futures = deque(pool.submit(work, item) for item in items[done:])
                while futures:
                    yield futures.popleft().result()
                    done += 1
        except BrokenProcessPool:
            yield _alone(work, items[done])
            done += 1


def _alone(work: Callable[[Item], Result], item: Item) -> Result | None:
    try:
        with _pool(1) as pool:
            return pool.submit(work, item).result()
    except BrokenProcessPool:
        return None


@contextmanager
def _pool(jobs: int) -> Iterator[ProcessPoolExecutor]:
    """On any early exit the workers are stopped at once, where an executor would wait for them."""
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, initializer=_follow_parent)
    try:
        yield pool
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown()


def _follow_parent() -> None:
    """The parent alone answers Ctrl-C, and a worker ends when the parent is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
