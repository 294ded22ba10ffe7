"""`instances`: a Hypothesis strategy for values that meet the givens."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from random import Random
from typing import TYPE_CHECKING, Any

from flint import fmpq

from derive.api.arrays import by_python_name
from derive.api.checking import ENGINE, sound_session
from derive.api.inputs import Given, declared_in
from derive.terms.givens import Givens
from derive.terms.walk import unfold
from derive.testing.points import Population, plain
from numeric.sampling.tape import Choice, Spread, Style, Tape

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn, SearchStrategy

# Tried in turn where Hypothesis's own numbers will not do, such as all zeros for a full rank.
_SPARE_STYLES = (
    *[Style(Spread.ROUND)] * 6,
    *[Style(Spread.GENERIC, oddness=0.5), Style(Spread.SMALL), Style(Spread.CLOSE, oddness=0.5)]
    * 8,
)
_MOST_DRAWN = 200  # Hypothesis refuses examples that take thousands of draws
_GRAIN = 64  # a power of two, so that floats hold the drawn numbers exactly


def instances(
    given: Given, *, max_size: int = 5, max_condition: float = 1e3
) -> SearchStrategy[dict[str, Any]]:
    """Dicts from the Python name of each symbol and size to a value; a random one gets a draw.

    Sizes go up to `max_size`, or as far past it as the givens demand. A matrix that is given as
    positive definite, invertible or of full rank has a condition number of at most `max_condition`.
    """
    from hypothesis import reject, strategies

    with ENGINE:
        session = sound_session(given)
    named = by_python_name(declared_in(session))
    givens = Givens(tuple(map(unfold, session.scope.givens.facts)))
    population = Population(givens, named.values(), max_condition)
    if not any(map(population.point, _spare_tapes(Random(0), {}))):
        raise ValueError("no values were found that meet the givens")

    @strategies.composite
    def instance(draw: DrawFn) -> dict[str, Any]:
        seed = draw(strategies.integers(0, 2**32)) if population.random else 0
        first = _DrawnTape(draw, max_size, seed)
        point = population.point(first)
        if point is None:
            sizes = {key: size for key, size in first.drawn.items() if type(size) is int}
            tapes = _spare_tapes(Random(f"{seed} {list(first.drawn.values())}"), sizes)
            point = next(filter(None, map(population.point, tapes)), None) or reject()
        values = point.parameters()
        if population.random:
            drawn = point.sample(sorted(population.random, key=repr), 1, seed)
            values |= {symbol: plain(drawn[symbol][0]) for symbol in population.random}
        return {name: values[symbol] for name, symbol in named.items()}

    return instance()


def _spare_tapes(random: Random, sizes: dict[Hashable, int]) -> Iterator[Tape]:
    return (Tape(random, style, fixed) for fixed in (sizes, {}) for style in _SPARE_STYLES)


class _DrawnTape(Tape):
    """Hypothesis makes each decision, so it can shrink them. The rest is left to chance."""

    def __init__(self, draw: DrawFn, max_size: int, seed: int) -> None:
        super().__init__(Random(seed), Style(Spread.ROUND))
        self._draw, self._max_size = draw, max_size
        self._asked: set[Hashable] = set()

    def number(self, key: Hashable) -> fmpq:
        if self._is_new(key) and len(self._asked) <= _MOST_DRAWN:
            grain = _GRAIN if self._between(0, 3) else 1
            self.drawn[key] = fmpq(self._between(-3 * grain, 3 * grain), grain)
        return super().number(key)

    def size(self, key: Hashable) -> int:
        if self._is_new(key):
            self.drawn[key] = self._between(1, self._max_size)
        return super().size(key)

    def choice(self, key: Hashable, options: int) -> int:
        if self._is_new(key):
            self.drawn[key] = Choice(self._between(0, options - 1), options)
        return super().choice(key, options)

    def special(self, key: Hashable, cases: int = 1) -> int:
        if self._is_new(key):
            is_odd = self._between(0, 5) == 5
            self.drawn[key] = Choice(self._between(1, cases) if is_odd else 0, cases + 1)
        return super().special(key, cases)

    def _is_new(self, key: Hashable) -> bool:
        is_new = key not in self._asked
        self._asked.add(key)
        return is_new

    def _between(self, low: int, high: int) -> int:
        from hypothesis import strategies

        return self._draw(strategies.integers(low, high))
