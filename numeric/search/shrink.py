"""Makes a failing trial as small and as round as it can be while it still fails."""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from itertools import takewhile
from math import floor, log10
from typing import Any

from flint import fmpq

from numeric.sampling.tape import Choice, Spread, Style, Tape
from numeric.search.finding import Experiment, Trial

_SIMPLEST = (*map(fmpq, (0, 1, -1, 2, -2)), fmpq(1, 2), fmpq(3))
_FRESH_STYLES = (Style(Spread.GENERIC), Style(Spread.ROUND, oddness=0.2), Style(Spread.WIDE))


class Shrinker:
    def __init__(self, experiment: Experiment, tape: Tape, trial: Trial, work: int) -> None:
        self.experiment, self.tape, self.trial, self.work = experiment, tape, trial, work

    def smallest(self) -> Trial:
        for _ in range(2):
            for key in self._keys(int):
                self._lower_size(key)
        for key in self._keys(Choice):
            decision = self.tape.drawn.get(key)
            if decision is not None and decision.taken:
                self._accepts(self.tape.edited({key: Choice(0, decision.options)}))
        for key in self._keys(fmpq):
            if key in self.tape.drawn:
                any(
                    self._accepts(self.tape.edited({key: n})) for n in simpler(self.tape.drawn[key])
                )
        return self.trial

    def _keys(self, kind: type) -> Iterator[Hashable]:
        """The decisions of one kind, for as long as work is left."""
        keys = [key for key, decision in self.tape.drawn.items() if type(decision) is kind]
        return takewhile(lambda _: self.work > 0, keys)

    def _accepts(self, tape: Tape) -> bool:
        if self.work <= 0:
            return False
        trial = self.experiment.run(tape)
        self.work -= trial.cost
        if trial.outcome != self.trial.outcome:
            return False
        self.tape, self.trial = tape, trial
        return True

    def _lower_size(self, key: Hashable) -> None:
        size = self.tape.drawn.get(key, 1)
        for smaller in (*range(1, min(size, 16)), *(size // d for d in (4, 2) if size // d > 15)):
            # The values that fail at one size may not at another, so new ones are tried too.
            sizes: dict[Hashable, Any] = {k: self.tape.drawn[k] for k in self._keys(int)}
            fresh = (Tape(self.tape.random, s, {**sizes, key: smaller}) for s in _FRESH_STYLES)
            if self._accepts(self.tape.edited({key: smaller})) or any(map(self._accepts, fresh)):
                return


def simpler(number: fmpq) -> Iterator[fmpq]:
    """Rounder numbers to try in its place, the roundest first."""
    for candidate in _SIMPLEST:
        if candidate == number:
            return
        yield candidate
    exponent = floor(log10(abs(float(number))))
    for digits in (1, 2, 4):
        unit = fmpq(10) ** (exponent + 1 - digits)
        rounded = (number / unit).round() * unit
        if rounded == number:
            return
        yield rounded


def snapped(tape: Tape, largest_denominator: int) -> Tape:
    """Each number moved to a simple fraction: a search only comes near an exact tie."""
    changes: dict[Hashable, Any] = {}
    for key, number in tape.drawn.items():
        if type(number) is fmpq:
            near = Fraction(int(number.p), int(number.q)).limit_denominator(largest_denominator)
            changes[key] = fmpq(near.numerator, near.denominator)
    return tape.edited(changes)
