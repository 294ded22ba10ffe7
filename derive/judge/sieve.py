"""Throws out the false ones among many similar claims, at the points where others have failed."""

from collections.abc import Callable
from dataclasses import dataclass

from derive.judge.judge import CANNOT_RUN, relevant
from derive.judge.lower import Lowering
from derive.judge.measure import Measurement
from derive.terms.givens import Problem
from derive.terms.term import Symbol, Term
from numeric.graph import Node
from numeric.search.finding import Effort, Outcome, Trial

_MOST_POINTS = 4


@dataclass(frozen=True)
class _Point:
    symbols: frozenset[Symbol]
    facts: frozenset[Term]
    replay: Callable[[Node], Trial]


class Sieve:
    """What passes has no verdict yet. What does not is false or undefined somewhere."""

    def __init__(self) -> None:
        self.work = 0  # in evaluated nodes, at the known points
        self.searches = 0  # for a new point
        self._lowering = Lowering()
        self._points: list[_Point] = []

    def passes(self, problem: Problem) -> bool:
        problem = relevant(problem)
        facts = frozenset(problem.givens.facts)
        for point in self._points[-_MOST_POINTS:]:
            if problem.statement.free <= point.symbols and facts <= point.facts:
                trial = point.replay(self._lowering.node(problem.statement))
                self.work += trial.cost
                if trial.outcome in (Outcome.SEEMS_TO_FAIL, Outcome.UNDEFINED):
                    return False
        self.searches += 1
        finding = Measurement(problem, self._lowering).finding(Effort.SCREEN)
        if finding.outcome == Outcome.HOLDS or finding.outcome in CANNOT_RUN:
            return True
        if finding.witness and finding.witness.replay:
            symbols = problem.statement.free.union(*(fact.free for fact in facts))
            self._points.append(_Point(symbols, facts, finding.witness.replay))
        return False
