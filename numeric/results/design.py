"""Where the random bits of the trials come from: one evenly spread pattern, scrambled many times.

A pattern has a row of words for each of a few trials. A copy of it flips, in each column, the bits
that one fresh random word names. That makes each row exactly uniform, whatever the pattern is, and
keeps the rows evenly spread. So the copies are independent and unbiased, and their scatter gives
an honest interval. They are also cheap, since all the trials of a copy share one row of fresh bits.
"""

from collections.abc import Mapping
from itertools import accumulate
from math import prod

import numpy as np
from numpy.typing import NDArray

from numeric.results.laws import Draw, Words
from numeric.results.measurement import Array

_TRIALS_PER_SOBOL_COLUMN = 8  # with fewer, some pairs of columns move together
_LONG_RUN = 256  # of numbers, over which NumPy's inner loops reach their speed


class Design:
    """The draws of a block: `copies` copies of a pattern of `rows` trials, a power of two."""

    def __init__(self, draws: Mapping[str, Draw], rows: int, copies: int, seed: int) -> None:
        self._draws, self._copies, self._trials = draws, copies, rows * copies
        self._generator = np.random.default_rng((seed, 1))
        self._ends = list(accumulate(draw.size for draw in draws.values()))
        pattern = _pattern(rows, self._ends[-1], self._generator)
        # Where a trial is small, neighbours in memory are the same number of successive trials.
        self._is_interleaved = self._trials >= _LONG_RUN
        self._pattern = np.ascontiguousarray(pattern if self._is_interleaved else pattern.T)

    def next_flips(self) -> Words:
        """All that is random in one more block, indexed (copy, column)."""
        return _random_words(self._generator, self._copies, self._ends[-1]).view(np.int32)

    def block(self, flips: Words) -> dict[str, Array]:
        """Each draw, with a first axis for the trials; those of one copy stand together."""
        return {
            name: self._drawn(draw, flips, slice(end - draw.size, end))
            for (name, draw), end in zip(self._draws.items(), self._ends, strict=True)
        }

    def _drawn(self, draw: Draw, flips: Words, columns: slice) -> Array:
        if not self._is_interleaved:
            words = np.bitwise_xor(self._pattern[:, columns], flips[:, None, columns], order="C")
            return draw.law(words).reshape(self._trials, *draw.shape)
        words = np.bitwise_xor(self._pattern[columns, None], flips.T[columns, :, None], order="C")
        return draw.law(words).reshape(draw.size, self._trials).T.reshape(-1, *draw.shape)


def _pattern(rows: int, columns: int, generator: np.random.Generator) -> Words:
    """Indexed (column, row). Each column has one word in each of `rows` equal ranges.

    That is a Latin hypercube. Where there is room it is a Sobol set, whose pairs of columns are
    evenly spread too.
    """
    if rows >= _TRIALS_PER_SOBOL_COLUMN * columns:
        from scipy.stats import qmc

        points = qmc.Sobol(columns, bits=32, seed=generator).random(rows)
        words: NDArray[np.uint32] = (points.T * 2**32).astype(np.uint32)
    else:
        shift = rows.bit_length() - 1
        keys, offsets = _random_words(generator, 2, columns, rows)
        # Each row's number rides in the low bits of a random key, so that sorting shuffles them.
        ranges = np.sort(keys << shift | np.arange(rows, dtype=np.uint32), axis=1)
        words = ranges << (32 - shift) | offsets >> shift
    return words.view(np.int32)


def _random_words(generator: np.random.Generator, *shape: int) -> NDArray[np.uint32]:
    count = prod(shape)
    pairs = generator.bit_generator.random_raw((count + 1) // 2)
    return pairs.view(np.uint32)[:count].reshape(shape)
