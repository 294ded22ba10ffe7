"""Throws out the false ones among many similar claims, at the points where others have failed."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from derive.judge.closed_forms import closed_forms, with_forms
from derive.judge.judge import CANNOT_RUN, relevant
from derive.judge.lower import Lowering
from derive.judge.measure import Measurement
from derive.prove.context import TimedOut
from derive.terms.givens import Problem
from derive.terms.term import Symbol, Term
from numeric.graph import Node
from numeric.search.finding import Effort, Outcome, Trial

_MOST_POINTS = 5
_CLOSING_WORK = 8_000  # in the prover's units


@dataclass(frozen=True)
class _Point:
    symbols: frozenset[Symbol]
    facts: frozenset[Term]
    replay: Callable[[Node], Trial]


class Sieve:
    """What passes has no verdict yet. What does not is false or undefined somewhere."""

    def __init__(self, original: Problem | None) -> None:
        """The claims are variants of `original`, whose costly sides are worked out just once."""
        self.work = 0  # in evaluated nodes, at the known points
        self.searches = 0  # for a new point
        self._lowering = Lowering()
        self._original = original
        self._points: deque[_Point] = deque(maxlen=_MOST_POINTS)
        self._forms: dict[Term, Term] = {}
        with suppress(TimedOut, RecursionError):
            self._forms = closed_forms(relevant(original), _CLOSING_WORK) if original else {}

    def passes(self, problem: Problem) -> bool:
        problem = self._simplified(problem)
        return self._passes_known_points(problem) and self._survives(problem, Effort.SCREEN)

    def passes_closely(self, problem: Problem) -> bool:
        """Also where the original fails, which a few trials may not have come upon."""
        if self._original:
            self.learn(self._original)
            self._original = None
        return self._passes_known_points(self._simplified(problem))

    def learn(self, refuted: Problem) -> None:
        self._survives(self._simplified(refuted), Effort.THOROUGH)

    def _simplified(self, problem: Problem) -> Problem:
        return with_forms(relevant(problem), self._forms) if self._forms else relevant(problem)

    def _passes_known_points(self, problem: Problem) -> bool:
        for point in reversed(self._points):
            if problem.statement.free <= point.symbols and point.facts >= {*problem.givens.facts}:
                trial = point.replay(self._lowering.node(problem.statement))
                self.work += trial.cost
                if trial.outcome in (Outcome.SEEMS_TO_FAIL, Outcome.UNDEFINED):
                    return False
        return True

    def _survives(self, problem: Problem, effort: Effort) -> bool:
        self.searches += 1
        finding = Measurement(problem, self._lowering).finding(effort)
        if finding.outcome == Outcome.HOLDS or finding.outcome in CANNOT_RUN:
            return True
        if finding.witness and finding.witness.replay:
            facts = frozenset(problem.givens.facts)
            symbols = problem.statement.free.union(*(fact.free for fact in facts))
            self._points.append(_Point(symbols, facts, finding.witness.replay))
        return False
