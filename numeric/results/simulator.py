"""Runs the trials of an experiment in small blocks, on all cores."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from math import ceil, inf
from typing import TypeVar

import numpy as np

from numeric.results.design import Design
from numeric.results.laws import Draw, Words
from numeric.results.measurement import Array
from numeric.results.summaries import REPLICATES, Histogram, Moments

Outcomes = Mapping[str, Array]  # for each measured quantity, its value or values in each trial
Experiment = Callable[..., Outcomes]  # takes each draw by name, with a first axis for the trials
Summary = TypeVar("Summary", Moments, Histogram)

_BLOCK_NUMBERS = 3 << 17  # at most: fewer pay for more calls to NumPy, and more leave the cache
_NUMBERS_PER_EFFORT = 48_000_000
_COST_OF_A_TRIAL = 24  # in numbers, beside those that it draws
_FEWEST_TRIALS = 2_048  # with fewer, the replicates of a skewed quantity are far from Gaussian
_MOST_NUMBERS_IN_A_TRIAL = 4_000_000


@dataclass(frozen=True)
class Simulator:
    """Blocks are drawn and added in order, so `threads` changes no result."""

    seed: int = 0
    effort: float = 1.0  # scales the number of trials
    threads: int | None = None
    progress: Callable[[int, int], None] | None = None  # (trials done, trials in all)

    def __post_init__(self) -> None:
        require(self.seed >= 0, "the seed must not be negative")
        require(0 < self.effort < inf, "the effort must be positive")

    def generator(self, numbers: int) -> np.random.Generator:
        """A stream apart from those of the trials, for about that many numbers that they share."""
        _require_room(numbers)
        return np.random.default_rng(self.seed)

    def moments(self, experiment: Experiment, /, **draws: Draw) -> dict[str, Moments]:
        return self._summaries(Moments, experiment, draws)

    def histograms(self, experiment: Experiment, /, **draws: Draw) -> dict[str, Histogram]:
        return self._summaries(Histogram, experiment, draws)

    def _summaries(
        self, kind: type[Summary], experiment: Experiment, draws: Mapping[str, Draw]
    ) -> dict[str, Summary]:
        numbers = sum(draw.size for draw in draws.values())
        require(numbers > 0, "a trial must draw something")
        _require_room(numbers)
        trials = self.effort * _NUMBERS_PER_EFFORT / (numbers + _COST_OF_A_TRIAL)
        plan = _Plan.of(numbers, max(trials, _FEWEST_TRIALS))
        design = Design(draws, plan.rows, plan.copies, self.seed)
        summaries = defaultdict[str, Summary](kind)

        def run(flips: Words) -> Outcomes:
            return experiment(**design.block(flips))

        blocks = self._in_order(run, (design.next_flips() for _ in range(plan.blocks)))
        with closing(blocks):
            for number, outcomes in enumerate(blocks):
                for name, values in outcomes.items():
                    _require_rows(name, values, plan.trials)
                    summaries[name].add(plan.replicates(number), values)
                if self.progress:
                    self.progress((number + 1) * plan.trials, plan.blocks * plan.trials)
        return dict(summaries)

    def _in_order(
        self, run: Callable[[Words], Outcomes], blocks: Iterable[Words]
    ) -> Generator[Outcomes, None, None]:
        """Like `Executor.map`, but with only a few blocks in memory."""
        threads = self.threads or os.cpu_count() or 1
        if threads == 1:
            yield from map(run, blocks)
            return
        running: deque[Future[Outcomes]] = deque()
        pool = ThreadPoolExecutor(threads)
        try:
            for block in blocks:
                running.append(pool.submit(run, block))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            yield from (each.result() for each in running)
        finally:
            pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class _Plan:
    """How trials are grouped. The copies of the pattern are dealt to the replicates in turn."""

    rows: int  # the trials in the pattern
    copies: int  # of the pattern in a block
    blocks: int

    @staticmethod
    def of(numbers: int, trials: float) -> "_Plan":
        """For at least that many trials, of `numbers` numbers each."""
        in_a_block = _power_of_two(_BLOCK_NUMBERS / numbers)
        rows = min(in_a_block, _power_of_two(trials / REPLICATES))
        copies = min(in_a_block // rows, REPLICATES)
        rounds = ceil(trials / (rows * REPLICATES))
        return _Plan(rows, copies, rounds * REPLICATES // copies)

    @property
    def trials(self) -> int:
        """In one block."""
        return self.rows * self.copies

    def replicates(self, block: int) -> slice:
        first = block * self.copies % REPLICATES
        return slice(first, first + self.copies)


def _power_of_two(most: float) -> int:
    return 1 << max(int(most).bit_length() - 1, 0)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise ValueError(message)


def require_positive(**sizes: float) -> None:
    for name, size in sizes.items():
        require(0 < size < inf, f"{name} must be positive, not {size}")


def require_moderate(**scales: float) -> None:
    """Beyond these, squares leave the range of single precision, or one scale drowns another."""
    for name, scale in scales.items():
        require(1e-6 <= scale <= 1e6, f"{name} must lie between 1e-6 and 1e6, not {scale}")


def _require_rows(name: str, values: Array, trials: int) -> None:
    require(np.shape(values)[:1] == (trials,), f"`{name}` needs a row for each trial")


def _require_room(numbers: int) -> None:
    message = f"one trial needs {numbers:,} numbers; the limit is {_MOST_NUMBERS_IN_A_TRIAL:,}"
    require(numbers <= _MOST_NUMBERS_IN_A_TRIAL, message)
