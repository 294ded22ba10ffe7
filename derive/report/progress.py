"""A progress bar on standard error, shown only on a terminal and only once a run proves long."""

import sys
from typing import Self

_DELAY = 1.0  # seconds before the bar appears
_LOOK = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


class Progress:
    def __init__(self, total: int = 1) -> None:
        self._total, self._bar = total, None
        if sys.stderr.isatty():
            from tqdm import tqdm

            # The monitor is a thread, and a process with threads is not safe to fork.
            tqdm.monitor_interval = 0
            self._bar = tqdm(total=total, bar_format=_LOOK, delay=_DELAY, leave=False, miniters=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def reach(self, done: float) -> None:
        if self._bar is not None:
            self._bar.update(min(max(done, 0), self._total) - self._bar.n)

    def clear(self) -> None:
        """Makes room for other output. The bar comes back when it next moves."""
        if self._bar is not None:
            self._bar.clear()

    def write(self, text: str) -> None:
        if text:
            self.clear()
            print(text, end="", flush=True)
