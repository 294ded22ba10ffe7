"""A counterexample, worked through both sides of the step that it refutes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from flint import ctx

from derive.explain.rewrite import head
from derive.explain.view import parts
from derive.judge.answer import NoClosedForm, answer
from derive.judge.judge import relevant
from derive.judge.measure import Measurement
from derive.judge.verdict import Counterexample
from derive.terms.givens import Problem
from derive.terms.latex import to_latex
from derive.terms.ops import AVERAGES, Op
from derive.terms.term import Bind, Named, Term, is_statement
from derive.terms.walk import operations, unfold
from numeric.evaluator import PRECISION, evaluator
from numeric.scope import Scope
from numeric.search.display import shown
from numeric.search.finding import Effort
from numeric.truth import NoValue

_MOST_PARTS = 4  # shown on the way to one side
_COMPARISONS = (Op.EQ, Op.NE, Op.LT, Op.LE, Op.ROUNDS_TO)
_OF_CHANCE = AVERAGES | {Op.MEDIAN}


@dataclass(frozen=True)
class Value:
    latex: str
    value: str  # as a counterexample writes it, such as `(1, 1/2)`


@dataclass(frozen=True)
class Working:
    """The last of the `values` is that of the whole side."""

    side: str
    values: tuple[Value, ...]


def workings(problem: Problem, case: Counterexample) -> tuple[Working, ...]:
    sides, whole = parts(problem.statement)[:2], unfold(problem.statement)
    if len(sides) < 2 or head(whole) not in _COMPARISONS:
        return ()
    calculator = _Calculator(problem, case)
    return tuple(
        Working(name, calculator.worked(side, total))
        for name, side, total in zip(("left", "right"), sides, (case.left, case.right), strict=True)
    )


class _Calculator:
    def __init__(self, problem: Problem, case: Counterexample) -> None:
        problem = relevant(problem)
        self._givens, self._measurement = problem.givens, Measurement(problem)
        self._scope = self._at(case)

    def _at(self, case: Counterexample) -> Scope | None:
        """A verdict keeps its counterexample as text. The same search gives its values again."""
        for effort in (Effort.CONFIRM, Effort.THOROUGH):
            witness = self._measurement.finding(effort).witness
            if witness and (witness.sizes, witness.values) == (case.sizes, case.values):
                return evaluator(witness.point)
        return None

    def worked(self, side: Term, total: str) -> tuple[Value, ...]:
        inner = list(dict.fromkeys(self._pieces(side)))[:-1]
        values = [Value(to_latex(part), text) for part in inner if (text := self._value(part))]
        closed = self._closed(side)
        whole = to_latex(side) + (
            f" = {to_latex(closed)}" if closed is not side and closed.free else ""
        )
        return (*values[-_MOST_PARTS:], Value(whole, total))

    def _pieces(self, term: Term) -> Iterator[Term]:
        """From the inside out, the parts that are worth writing down, and then the whole."""
        if not isinstance(term, Bind) and head(term) not in _OF_CHANCE:
            for part in parts(term):
                yield from (each for each in self._pieces(part) if _takes_work(each))
        yield term

    def _closed(self, term: Term) -> Term:
        """A derivative or an average is worked out before numbers go in."""
        if not (_OF_CHANCE | {Op.DERIVATIVE}).isdisjoint(operations(term)):
            with suppress(NoClosedForm):
                return answer(term, self._givens)[0]
        return term

    def _value(self, part: Term) -> str | None:
        closed = self._closed(part)
        if self._scope and closed.free.isdisjoint(self._givens.random_symbols):
            with suppress(NoValue), ctx.workprec(PRECISION):
                return shown(self._scope.value(self._measurement.lowering.node(unfold(closed))))
        return None


def _takes_work(part: Term) -> bool:
    """Not a letter, a transpose, a multiple or a reciprocal of one."""
    if isinstance(part, Named) or not part.free:
        return bool(part.free)
    holding = [each for each in parts(part) if each.free]
    is_slight = head(part) in (Op.TRANSPOSE, Op.MUL, Op.POWER) and len(holding) < 2
    return bool(holding) and not is_slight and not is_statement(part)
