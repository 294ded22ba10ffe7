"""`assert_matches`: a function, an estimator or a sampler held against a formula."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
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
_SHRINK_WORK = 150_000  # a call of the function counts as one
# A first sample that falls between these multiples of the bar is followed by a larger one.
_SOME_DOUBT, _NO_DOUBT, _SECOND_LOOK = 0.5, 2.0, 10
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
    readings, is_law = _readings(formula, given)
    failures = []
    for reading in readings:  # a Jacobian has two layouts, and either will do
        failure = _Match(reading, function, is_law, rtol, draws).failure()
        if failure is None:
            return
        failures.append(failure)
    name = getattr(function, "__name__", "the function")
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
            if held == (_SAMPLING_TRIALS if self.is_sampled else _TRIALS):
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
            found = self.subject.output(values, np.random.default_rng(0), wanted.shape)
            return differences.in_value(found, wanted, 0.0, lambda: 1.0, self.rtol)
        if not self.is_sampled:
            wanted = point.value(self.term)
            found = self.subject.output(values, np.random.default_rng(0), wanted.shape)
            if np.array_equal(
                found, self.subject.output(values, np.random.default_rng(0), wanted.shape)
            ):
                error = point.error(self.term)
                return differences.in_value(
                    found, wanted, error, lambda: point.sensitivity(self.term), self.rtol
                )
            self.is_sampled = True  # it draws from a generator of its own
        first = self._sampled(point, self.draws)
        if first(_NO_DOUBT) or not first(_SOME_DOUBT):
            return first(_NO_DOUBT)
        return self._sampled(point, _SECOND_LOOK * self.draws)(1.0)

    def _sampled(self, point: Point, count: int) -> Callable[[float], str | None]:
        """The difference in a sample, as a function of how high the bar is set."""
        if self.is_random:
            sample = point.sample([self.term], count, seed=2 * count)[self.term]
            found = np.array(list(self._outputs(point, count, sample.shape[1:])))
            return partial(differences.in_law, found, sample)
        wanted = point.value(self.term)
        found = np.array(list(self._outputs(point, count, wanted.shape)))
        return partial(differences.in_mean, found, wanted, point.error(self.term))

    def _outputs(self, point: Point, count: int, shape: tuple[int, ...]) -> Iterator[Array]:
        values, generator = point.parameters(), np.random.default_rng([count, 1])
        drawn = point.sample(self.random_inputs, count, seed=count)
        for number in range(count):
            values |= {symbol: plain(drawn[symbol][number]) for symbol in self.random_inputs}
            yield self.subject.output(values, generator, shape)


def _described(witness: Witness) -> str:
    lines = (f"  {name} = " + " ".join(value.split()) for name, value in witness.values)
    return "\n".join(["at the smallest input found:", *lines, witness.remark])
