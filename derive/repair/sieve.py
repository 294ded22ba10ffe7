"""Throws out the false ones among many similar claims, at the points where others have failed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from derive.judge.closed_forms import closed_forms, with_forms
from derive.judge.judge import CANNOT_RUN, relevant
from derive.judge.lower import Lowering
from derive.judge.measure import Measurement
from derive.prove.context import TimedOut
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.term import Symbol, Term
from derive.terms.walk import operations
from numeric.graph import Node
from numeric.search.finding import Effort, Outcome, Trial

_MOST_POINTS = 6
_CLOSING_WORK = 8_000  # in the prover's units


@dataclass
class _Point:
    symbols: frozenset[Symbol]
    facts: frozenset[Term]
    replay: Callable[[Node], Trial]
    cost: int = 0  # of the latest replay


class Sieve:
    """What passes has no verdict yet. What does not has failed, or had no value, somewhere."""

    def __init__(self, original: Problem | None) -> None:
        """The claims are variants of `original`, whose costly sides are worked out just once."""
        self.work = 0  # in evaluated nodes, at the known points
        self.searches = 0  # for a new point
        self._lowering = Lowering()
        self._points: list[_Point] = []
        self._forms = _closed_sides(relevant(original)) if original else {}
        self._unlocated = original and self._simplified(original)

    def passes(self, problem: Problem, effort: Effort = Effort.SCREEN) -> bool:
        return self.outcome(problem, effort) in (Outcome.HOLDS, *CANNOT_RUN)

    def outcome(self, problem: Problem, effort: Effort = Effort.SCREEN) -> Outcome:
        problem = self._simplified(problem)
        if self._fails_at_known_point(problem):
            return Outcome.SEEMS_TO_FAIL
        outcome = self._searched(problem, effort)
        if outcome == Outcome.HOLDS and self._locates_original():
            return Outcome.SEEMS_TO_FAIL if self._fails_at_known_point(problem) else outcome
        return outcome

    def _locates_original(self) -> bool:
        """Once, it seeks where the original fails, if a few trials have not come upon that."""
        original, self._unlocated = self._unlocated, None
        if original is None or self._fails_at_known_point(original):
            return False
        return self._searched(original, Effort.PROBE) != Outcome.HOLDS

    def _simplified(self, problem: Problem) -> Problem:
        return with_forms(relevant(problem), self._forms) if self._forms else relevant(problem)

    def _fails_at_known_point(self, problem: Problem) -> bool:
        for point in sorted(self._points, key=lambda point: point.cost):
            if problem.statement.free <= point.symbols and point.facts >= {*problem.givens.facts}:
                trial = point.replay(self._lowering.node(problem.statement))
                self.work += trial.cost
                point.cost = trial.cost
                # What is far harder to evaluate than the step was is no likely variant of it.
                if trial.outcome != Outcome.HOLDS:
                    return True
        return False

    def _searched(self, problem: Problem, effort: Effort) -> Outcome:
        self.searches += 1
        finding = Measurement(problem, self._lowering).finding(effort)
        has_failed = finding.outcome in (Outcome.FAILS, Outcome.SEEMS_TO_FAIL)
        if has_failed and finding.witness and finding.witness.replay:
            facts = frozenset(problem.givens.facts)
            symbols = problem.statement.free.union(*(fact.free for fact in facts))
            self._points.append(_Point(symbols, facts, finding.witness.replay))
            del self._points[:-_MOST_POINTS]
        return finding.outcome


def _closed_sides(problem: Problem) -> dict[Term, Term]:
    """None are sought for a symbol of no named law, whose averages are exact as they stand."""
    named = (fact.free for fact in problem.givens.facts if Op.HAS_LAW in operations(fact))
    with suppress(TimedOut, RecursionError):
        if not problem.givens.random_symbols.difference(*named):
            return closed_forms(problem, _CLOSING_WORK)
    return {}
