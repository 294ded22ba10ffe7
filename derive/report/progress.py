"""A progress bar on standard error, shown only on a terminal and only once a run proves long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_DELAY = 1.0  # seconds before the bar appears


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[str], None]]:
    """Gives a function to call as each item is done, with the text to print for that item."""
    if not sys.stderr.isatty():
        yield _write
        return
    from tqdm import tqdm

    # The monitor is a thread, and a process with threads is not safe to fork.
    tqdm.monitor_interval = 0
    with tqdm(total=total, unit=unit, delay=_DELAY, leave=False, mininterval=0, miniters=1) as bar:

        def advance(text: str) -> None:
            if text:
                bar.clear()
                _write(text)
            bar.update()

        yield advance


def _write(text: str) -> None:
    print(text, end="", flush=True)
