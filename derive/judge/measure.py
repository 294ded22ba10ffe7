"""Puts a problem to the numeric side."""

from fractions import Fraction

from flint import fmpq

from derive.judge.lower import Lowering
from derive.terms.givens import Problem
from derive.terms.lazy import lazy
from derive.terms.ops import AVERAGES, Op
from derive.terms.term import Symbol
from derive.terms.walk import operations
from numeric.graph import Question
from numeric.matrices import as_matrix
from numeric.scalars import Scalar
from numeric.search.examine import examine
from numeric.search.finding import Effort, Finding, Witness

Rows = list[list[Fraction | float]]  # a float where the value is not exactly known

CHANCE = AVERAGES | {Op.MEDIAN, Op.RANDOM, Op.HAS_LAW, Op.INDEPENDENT, Op.IID}
_BRIEFLY = {Effort.CONFIRM: Effort.BRIEF_CONFIRM, Effort.THOROUGH: Effort.BRIEF}


class Measurement:
    """The findings of the numeric side on one unfolded problem, each sought just once."""

    def __init__(
        self, problem: Problem, lowering: Lowering | None = None, *, is_brief: bool = False
    ) -> None:
        self.is_brief = is_brief
        self.problem, self.lowering = problem, lowering or Lowering()
        self.operations = operations(problem.statement, *problem.givens.facts)
        self.is_random = not CHANCE.isdisjoint(self.operations)
        self._findings: dict[Effort, Finding] = {}

    @lazy
    def question(self) -> Question:
        return self.lowering.question(self.problem)

    def of(self, problem: Problem) -> "Measurement":
        """Of another problem, with the same care."""
        return Measurement(problem, is_brief=self.is_brief)

    def finding(self, effort: Effort) -> Finding:
        effort = _BRIEFLY.get(effort, effort) if self.is_brief else effort
        if effort not in self._findings:
            self._findings[effort] = self._examined(effort)
        return self._findings[effort]

    def _examined(self, effort: Effort) -> Finding:
        if self.is_random:
            from numeric.chance.examine import examine as examine_by_chance

            return examine_by_chance(self.question, effort)
        return examine(self.question, effort)

    def values(self, witness: Witness) -> dict[Symbol, Rows]:
        """The problem's own scalars and matrices at the witness."""
        return {
            symbol: [list(map(_plain, row)) for row in as_matrix(value).rows()]
            for node, value in witness.point.items()
            if (symbol := self.lowering.symbols.get(node)) and not (node.ranges or node.parameters)
        }


def _plain(entry: Scalar) -> Fraction | float:
    return Fraction(int(entry.p), int(entry.q)) if isinstance(entry, fmpq) else float(entry)
