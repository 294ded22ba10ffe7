"""Puts a problem to the numeric side."""

from fractions import Fraction

from flint import fmpq

from derive.judge.lower import Lowering
from derive.terms.givens import Problem
from derive.terms.ops import AVERAGES, Op
from derive.terms.term import Symbol
from numeric import ops
from numeric.graph import parts
from numeric.matrices import as_matrix
from numeric.scalars import Scalar
from numeric.search.examine import examine
from numeric.search.finding import Effort, Finding, Witness

Rows = list[list[Fraction | float]]  # a float where the value is not exactly known

CHANCE = AVERAGES | {Op.MEDIAN, Op.RANDOM, Op.HAS_LAW, Op.INDEPENDENT, Op.IID}
_NUMERIC_CHANCE = frozenset(ops.Op[op.name] for op in CHANCE)


class Measurement:
    def __init__(self, problem: Problem, lowering: Lowering | None = None) -> None:
        self.lowering = lowering or Lowering()
        self.question = self.lowering.question(problem)
        claim, facts = self.question.claim, self.question.facts
        self.is_random = any(part.op in _NUMERIC_CHANCE for part in parts(claim, *facts))

    def finding(self, effort: Effort) -> Finding:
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
