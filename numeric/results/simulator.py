"""Runs the trials of an experiment in small blocks, on all cores."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil, inf

from numeric.results.measurement import Array, Moments
from numeric.results.source import Source

Outcomes = Mapping[str, Array]  # for each measured quantity, its value in each trial
Experiment = Callable[[Source, int], Outcomes]  # runs that many trials

_BLOCK_NUMBERS = 1 << 17  # half a megabyte of float32, which stays in a core's cache
_NUMBERS_PER_EFFORT = 60_000_000
_FEWEST_TRIALS = 2_000  # below this, five standard errors of a skewed quantity mislead
_MOST_NUMBERS_IN_A_TRIAL = 4_000_000


@dataclass(frozen=True)
class Simulator:
    """Each block has its own stream and is added in order, so `threads` changes no result."""

    seed: int = 0
    effort: float = 1.0  # scales the number of trials
    threads: int | None = None
    progress: Callable[[int, int], None] | None = None  # (trials done, trials in all)

    def __post_init__(self) -> None:
        require(self.seed >= 0, "the seed must not be negative")
        require(0 < self.effort < inf, "the effort must be positive")

    def source(self, numbers: int) -> Source:
        """A stream apart from those of the trials, for data that all trials share."""
        _require_room(numbers)
        return Source(self.seed, 0)

    def blocks(self, experiment: Experiment, numbers: int) -> Iterator[Outcomes]:
        """The outcomes, block by block, of trials that each handle about `numbers` numbers."""
        _require_room(numbers)
        trials = max(_BLOCK_NUMBERS // numbers, 1)
        blocks = ceil(max(self.effort * _NUMBERS_PER_EFFORT / numbers, _FEWEST_TRIALS) / trials)
        threads = self.threads or os.cpu_count() or 1
        running: deque[Future[Outcomes]] = deque()
        pool = ThreadPoolExecutor(threads)
        try:
            for done in range(blocks):
                while len(running) < min(4 * threads, blocks - done):
                    source = Source(self.seed, 1 + done + len(running))
                    running.append(pool.submit(experiment, source, trials))
                yield running.popleft().result()
                if self.progress:
                    self.progress((done + 1) * trials, blocks * trials)
        finally:
            pool.shutdown(cancel_futures=True)

    def moments(self, experiment: Experiment, numbers: int) -> Mapping[str, Moments]:
        summaries: defaultdict[str, Moments] = defaultdict(Moments)
        for outcomes in self.blocks(experiment, numbers):
            for name, values in outcomes.items():
                summaries[name].add(values)
        return dict(summaries)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise ValueError(message)


def require_positive(**sizes: float) -> None:
    for name, size in sizes.items():
        require(0 < size < inf, f"{name} must be positive, not {size}")


def _require_room(numbers: int) -> None:
    message = f"one trial needs {numbers:,} numbers; the limit is {_MOST_NUMBERS_IN_A_TRIAL:,}"
    require(numbers <= _MOST_NUMBERS_IN_A_TRIAL, message)
