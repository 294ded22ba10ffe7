"""One process for the SymPy calls whose work cannot be counted, so that a clock can stop them.

It starts at the first call and ends when its input closes, so it never outlives its caller.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from multiprocessing.util import Finalize
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from derive.prove.context import TimedOut
from derive.terms.sympy_form import NoCounterpart

SECONDS = 1.2  # of processor time, so that a busy machine gives the same answers
_PATIENCE = 25  # how many times as long the wall clock may run
_REMEMBERED = 32  # calls that ran out of time; one step may well make the same call again
_OUT_OF_TIME = -getattr(signal, "SIGPROF", 1)  # as an exit status; Windows has no such signal

_Answer = TypeVar("_Answer")


def call(
    function: Callable[..., _Answer], *arguments: object, seconds: float = SECONDS
) -> _Answer | None:
    """`function(*arguments)` in the worker, or None if SymPy gives up. Raises `TimedOut`.

    The function is one at the top level of a module; arguments and answer are pickled. Pass and
    return terms, and the calling process never imports SymPy.
    """
    answer: _Answer | Exception | None = _worker_of(os.getpid()).ask(function, arguments, seconds)
    if isinstance(answer, Exception):
        raise answer
    return answer


class _Worker:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._too_long: deque[tuple[object, ...]] = deque(maxlen=_REMEMBERED)

    def ask(self, function: object, arguments: tuple[object, ...], seconds: float) -> Any:
        request = (function, arguments, seconds)
        with self._turn:
            if request not in self._too_long:
                try:
                    return self._exchange(pickle.dumps(request), seconds)
                except (EOFError, BrokenPipeError, pickle.UnpicklingError):
                    if self.stop() == _OUT_OF_TIME:  # and not killed by someone else
                        self._too_long.append(request)
                except (KeyboardInterrupt, SystemExit):
                    self.stop()
                    raise
        raise TimedOut(f"SymPy gave no answer in {seconds:g} s")

    def _exchange(self, request: bytes, seconds: float) -> Any:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = _started()
        process = self._process
        assert process.stdin and process.stdout
        pickle.dump(request, process.stdin)
        process.stdin.flush()
        pickle.load(process.stdout)  # the imports are done: only the call itself is timed
        alarm = threading.Timer(_PATIENCE * seconds, process.kill)
        alarm.start()
        try:
            return pickle.load(process.stdout)
        finally:
            alarm.cancel()

    def stop(self) -> int | None:
        """The exit status of the process, if there was one."""
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(BrokenPipeError), process:
            process.kill()
        return process.wait()


@cache
def _worker_of(process_id: int) -> _Worker:
    """A forked process must neither use nor stop its parent's worker."""
    worker = _Worker()
    Finalize(None, worker.stop, exitpriority=0)  # unlike `atexit`, it runs in a forked process too
    return worker


def _started() -> subprocess.Popen[bytes]:
    # -P keeps the user's folder off the import path; a fixed hash seed makes SymPy repeat itself.
    package_root = str(Path(__file__).parents[3])
    paths = os.pathsep.join(filter(None, (package_root, os.environ.get("PYTHONPATH"))))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONHASHSEED": "0", "PYTHONPATH": paths},
    )


def serve() -> None:
    """The worker's side."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    import_module("sympy")
    while True:
        function, arguments, seconds = pickle.loads(requests.get())
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, seconds)  # unhandled, it ends the process
        pickle.dump(None, replies)
        replies.flush()
        answer = _answer(function, arguments)
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, 0)
        pickle.dump(answer, replies)
        replies.flush()


def _listen(requests: SimpleQueue[bytes]) -> None:
    """Ends the process when the caller is gone, even in the middle of a call."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _answer(function: Callable[..., object], arguments: tuple[object, ...]) -> object:
    try:
        return function(*arguments)
    except NoCounterpart:
        return None
    except Exception as error:  # noqa: BLE001 - a fault of ours is raised again in the caller
        modules = (
            frame.f_globals["__name__"] for frame, _ in traceback.walk_tb(error.__traceback__)
        )
        return None if any(module.startswith("sympy.") for module in modules) else error
