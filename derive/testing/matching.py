"""`assert_matches`: a function, an estimator or a sampler held against a formula."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from itertools import cycle, islice
from random import Random
from typing import Any

import numpy as np

from derive.api.arrays import Array, python_name
from derive.api.checking import ENGINE, assumed, expression_readings, sound_session
from derive.api.formula import Formula
from derive.api.inputs import Given, Maths
from derive.terms.givens import Givens
from derive.terms.term import Symbol
from derive.terms.walk import unfold
from derive.testing import differences
from derive.testing.differences import Difference
from derive.testing.points import Point, Population, plain
from derive.testing.subject import Misbehaved, Subject
from numeric.sampling.tape import Spread, Style, Tape
from numeric.search.finding import Outcome, Trial, Witness
from numeric.search.shrink import Shrinker
from numeric.truth import NoValue

_STYLES = (
    Style(Spread.GENERIC, (3, 2, 4)),
    Style(Spread.GENERIC, (2, 4, 3)),
    Style(Spread.SMALL, (5, 3, 2)),
    Style(Spread.ROUND, (2, 1, 3), oddness=0.2),
    Style(Spread.POSITIVE, (1,)),
    Style(Spread.GENERIC, (3,), oddness=0.2),
    Style(Spread.ROUND, (4, 2), oddness=0.2),
    Style(Spread.GENERIC, (7, 5, 6)),
)
_TRIALS, _SAMPLING_TRIALS, _ATTEMPTS = 64, 6, 400
_SHRINK_WORK = 400_000  # a call of the function counts as one
_DOUBLINGS = 6  # of a sample, for as long as it raises doubt
_FEWEST_DRAWS, _REPEATS = 100, 200
_MAX_CONDITION = 1e3
_DRAW = r"Z_{\mathrm{drawn}}"


def assert_matches(
    formula: Maths,
    function: Callable[..., Any],
    given: Given = (),
    *,
    rtol: float | None = None,
    draws: int = 5_000,
) -> None:
    """Raises AssertionError, with the smallest input found, unless the function is the formula.

    Its parameters are filled by name. If it takes `rng` or a random symbol, its mean is held
    against a formula that is not random, and its draws against a law.
    """
    __tracebackhide__ = True
    if draws < _FEWEST_DRAWS:
        raise ValueError(f"draws must be at least {_FEWEST_DRAWS}, not {draws}")
    readings, is_law = _readings(formula, given)
    name, failures = getattr(function, "__name__", "the function"), []
    for reading in readings:  # a Jacobian has two layouts, and either will do
        match = _Match(reading, function, is_law, rtol, draws)
        if failure := match.failure():
            failures.append(failure)
            continue
        if match.doubt:
            undecided = f"{name} may not match {formula}, but the draws cannot show it"
            warnings.warn(f"{undecided}\n{match.doubt}", stacklevel=2)
        return
    guesses = [f"this rests on a guess: {guess}" for guess in readings[0].conditions]
    raise AssertionError("\n".join([f"{name} does not match {formula}", failures[0], *guesses]))


def _readings(formula: Maths, given: Given) -> tuple[list[Formula], bool]:
    with ENGINE:
        session = sound_session(given)
        with_law = session.fork()
        if isinstance(formula, str) and not assumed(rf"{_DRAW} \sim {formula}", with_law):
            return expression_readings(_DRAW, with_law), True
        return expression_readings(formula, session), False


class _Match:
    """An experiment for the numeric side's shrinker."""

    def __init__(
        self,
        formula: Formula,
        function: Callable[..., Any],
        is_law: bool,
        rtol: float | None,
        draws: int,
    ) -> None:
        self.formula, self.rtol, self.draws = formula, rtol, draws
        self.term = unfold(formula.term)
        self.is_steady = False  # known to give one result for one input
        self.doubt: str | None = None  # a difference that the largest sample left open
        givens = Givens(tuple(map(unfold, formula.givens.facts)))
        needed = self.term.free
        if is_law:  # the term is a draw from it, which the function must not be handed
            facts = givens.bearing_on(self.term).facts
            needed = frozenset[Symbol]().union(*(fact.free for fact in facts)) - {self.term}
        self.subject = Subject(function, (formula.declared - self.term.free) | needed, needed)
        taken = set(self.subject.arguments.values())
        symbols = self.term.free.union(*(part.free for part in (*taken, *givens.facts)))
        self.population = Population(givens, symbols, _MAX_CONDITION)
        self.random_inputs = sorted(taken & givens.random_symbols, key=python_name)
        self.is_random = bool(givens.randomness(self.term))
        self.is_pointwise = self.is_random and bool(self.random_inputs) and not is_law
        draws_anything = self.is_random or bool(self.random_inputs) or self.subject.takes_generator
        self.is_sampled = draws_anything and not self.is_pointwise

    def failure(self) -> str | None:
        random, held = Random(0), 0
        for style in islice(cycle(_STYLES), _ATTEMPTS):
            tape = Tape(random, style)
            trial = self.run(tape)
            if trial.outcome == Outcome.FAILS:
                smallest = Shrinker(self, tape, trial, _SHRINK_WORK).smallest()
                assert smallest.witness
                return _described(smallest.witness())
            held += trial.outcome == Outcome.HOLDS
            if held >= (_SAMPLING_TRIALS if self.is_sampled else _TRIALS):
                break
        if not held:
            raise ValueError(f"{self.formula} could not be computed at any point: {trial.cause}")
        return None

    def run(self, tape: Tape) -> Trial:
        # On the shrinker's widest numbers, sound code overflows.
        point = None if tape.style.spread == Spread.WIDE else self.population.point(tape)
        if point is None:
            return Trial(Outcome.UNMET, cause="no values were found that meet the givens")
        values, before = point.parameters(), self.subject.calls
        try:
            difference = self._difference(point, values)
        except NoValue as refusal:
            return Trial(Outcome.UNDEFINED, cause=str(refusal))
        except Misbehaved as fault:
            difference = str(fault)
        work = point.setting.run.work + self.subject.calls - before
        if difference is None:
            return Trial(Outcome.HOLDS, work)
        listed = tuple((python_name(symbol), differences.shown(x)) for symbol, x in values.items())
        return Trial(
            Outcome.FAILS, work, witness=lambda: Witness((), listed, "", "", remark=difference)
        )

    def _difference(self, point: Point, values: dict[Symbol, Any]) -> str | None:
        """Adds to `values` the draws that the difference is about."""
        if self.is_pointwise:
            drawn = point.sample([*self.random_inputs, self.term], 1, seed=0)
            values |= {symbol: plain(drawn[symbol][0]) for symbol in self.random_inputs}
            wanted = drawn[self.term][0]
            found = self.subject.output(values, wanted.shape)
            return differences.in_value(found, wanted, 0.0, lambda: 1.0, self.rtol)
        if not self.is_sampled:
            wanted = point.value(self.term)
            found = self.subject.output(values, wanted.shape)
            difference = differences.in_value(
                found,
                wanted,
                point.error(self.term),
                lambda: point.sensitivity(self.term),
                self.rtol,
            )
            if difference is None or self._always_gives(found, values):
                return difference
            self.is_sampled = True  # it draws from a generator of its own
        sampled = self._sampled(point)
        if sampled and not sampled.is_certain:
            self.doubt = sampled.words
        return sampled.words if sampled and sampled.is_certain else None

    def _always_gives(self, found: Array, values: dict[Symbol, Any]) -> bool:
        """Asked of the first wrong result only, since a coin can fall one way many times."""
        self.is_steady = self.is_steady or all(
            np.array_equal(found, self.subject.output(values, found.shape)) for _ in range(_REPEATS)
        )
        return self.is_steady

    def _sampled(self, point: Point) -> Difference | None:
        """Doubles the sample until it shows no difference, or a certain one."""
        batches: list[tuple[Array, Array]] = []
        for doubling in range(_DOUBLINGS + 1):
            batches += [self._batch(point, seed) for seed in range(len(batches), 2**doubling)]
            outputs, wanted = zip(*batches, strict=True)
            found = np.concatenate(outputs)
            if self.is_random:
                difference = differences.in_law(found, np.concatenate(wanted))
            else:
                difference = differences.in_mean(
                    found, wanted[0], point.error(self.term), self.rtol
                )
            if difference is None or difference.is_certain:
                break
        return difference

    def _batch(self, point: Point, seed: int) -> tuple[Array, Array]:
        """`draws` results of the code; and as many draws of the formula, or its one value."""
        if self.is_random:
            wanted = point.sample([self.term], self.draws, 3 * seed)[self.term]
        else:
            wanted = point.value(self.term)
        drawn = point.sample(self.random_inputs, self.draws, 3 * seed + 1)
        values, generator = point.parameters(), np.random.default_rng(3 * seed + 2)
        shape = wanted.shape[1:] if self.is_random else wanted.shape
        inputs = (
            values | {symbol: drawn[symbol][number] for symbol in self.random_inputs}
            for number in range(self.draws)
        )
        return self.subject.outputs(inputs, generator, shape), wanted


def _described(witness: Witness) -> str:
    lines = (f"  {name} = " + " ".join(value.split()) for name, value in witness.values)
    return "\n".join(["at the smallest input found:", *lines, witness.remark])
