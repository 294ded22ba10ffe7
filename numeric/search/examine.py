"""The numeric side's answer to a question without random quantities."""

from flint import ctx

from numeric.chance.densities import written_out
from numeric.degrees import is_analytic
from numeric.evaluator import evaluator
from numeric.graph import Node, Question, op_bits
from numeric.infinities import extended
from numeric.ops import Op
from numeric.rules import enclosures
from numeric.sampling.sampler import Point, Sampler
from numeric.sampling.tape import Spread, Tape
from numeric.scope import Run, Scope
from numeric.search.cases import Case, cases
from numeric.search.damping import damped
from numeric.search.display import shown, shown_apart
from numeric.search.finding import Effort, Finding, Outcome, Trial, Witness
from numeric.search.margins import margin
from numeric.search.replay import replaying
from numeric.search.search import CONFIRMATIONS, GLANCE_WORK, search
from numeric.truth import Divergent, NoValue, TooMuchWork, Truth, Undecided, Undefined, Unmet

_WORK = 1_200_000  # of one trial; a double integral takes a good part of it
_LESS_WORK = {Effort.GLANCE: GLANCE_WORK, Effort.BRIEF_CONFIRM: 100_000, Effort.BRIEF: 100_000}
_WILD_WORK = 40_000  # where huge values make sums long, and a trial can be spared
_WILD = frozenset({Spread.WIDE, Spread.EXTREME})
_FINE_PRECISION = 4096
_CONFIRMING = (Effort.CONFIRM, Effort.BRIEF_CONFIRM)
_DOUBTFUL = (Truth.UNKNOWN, Truth.UNLIKELY)
_COMPARISONS = frozenset({Op.EQ, Op.NE, Op.LT, Op.LE, Op.ROUNDS_TO})
_LAW_TERMS = op_bits(Op.DENSITY, Op.DIVERGENCE)
_OF_A_RANGE = op_bits(Op.SYMBOL, Op.NUMBER, Op.INTEGER, Op.LE, Op.LT)
_CALL = op_bits(Op.CALL)


def examine(question: Question, effort: Effort) -> Finding:
    whole = Node(Op.AND, question.claim, *question.facts)
    if whole.op_bits & _LAW_TERMS:
        whole = written_out(whole)
    remark = ""
    if whole.op_bits & _CALL and (changed := damped(whole)) is not whole:
        whole, remark = changed, "it is false with the functions shown multiplied by exp(-t^2/2)"
    found = list(cases(Case(whole.args[0], whole.args[1:], remark)))
    required = [PointExperiment(case, effort) for case in found if case.required]
    optional = [PointExperiment(case, effort) for case in found if not case.required]
    confirmations = _confirmations(question) if effort in _CONFIRMING else CONFIRMATIONS
    return search(required, effort, optional, confirmations)


def _confirmations(question: Question) -> int:
    """Sides that are analytic, and agree at a generic point, agree at every sign and edge too.

    So one point confirms a proof of such an equation, and one more a proof for all sizes.
    """
    claim, facts = question.claim, question.facts
    if claim.op is not Op.EQ or not all(map(is_analytic, claim.args)):
        return CONFIRMATIONS
    if any(len(fact.free) > 1 or fact.op_bits & ~_OF_A_RANGE for fact in facts):
        return CONFIRMATIONS
    return 2 if facts else 1


class PointExperiment:
    """Draws a point that meets the givens, and evaluates the claim there."""

    def __init__(self, case: Case, effort: Effort) -> None:
        self.case, self.effort = case, effort
        self.work = _LESS_WORK.get(effort, _WORK)
        self.sampler = Sampler(case.facts, [case.claim])

    def run(self, tape: Tape) -> Trial:
        work = min(self.work, _WILD_WORK) if tape.style.spread in _WILD else self.work
        drawing = evaluator({}, None, work)
        try:
            point = self.sampler.draw_in(drawing, tape)
        except TooMuchWork as refusal:
            return Trial(Outcome.TOO_LARGE, drawing.run.work, cause=str(refusal))
        except (Unmet, Undecided):
            return Trial(Outcome.UNMET, drawing.run.work)
        scope = Scope(drawing.run, point.values)
        scope.run.resolution = 0.0
        try:
            return self._judged(scope, point)
        except TooMuchWork as refusal:
            return Trial(Outcome.TOO_LARGE, scope.run.work, cause=str(refusal))
        except (Undefined, Divergent) as failure:
            return Trial(Outcome.UNDEFINED, scope.run.work, cause=str(failure))
        except Undecided as failure:
            return Trial(Outcome.UNDECIDED, scope.run.work, cause=str(failure))

    def _judged(self, scope: Scope, point: Point) -> Trial:
        run, claim = scope.run, self.case.claim
        truth = scope.truth(claim)
        doubtful = truth in _DOUBTFUL
        if not run.estimated and (
            doubtful or (truth == Truth.LIKELY and self._looks_closer(scope))
        ):
            scope, run.resolution = scope.afresh(), 0.0
            with ctx.workprec(_FINE_PRECISION):
                truth = scope.truth(claim)

        def witness() -> Witness:
            return self._witness(scope, point)

        if truth >= Truth.LIKELY:
            slack = margin(scope, claim)
            return Trial(Outcome.HOLDS, run.work, slack, run.resolution, witness=witness)
        if (
            truth == Truth.FALSE
            and point.certain
            and (not run.estimated or self._certifies(point, run))
        ):
            return Trial(Outcome.FAILS, run.work, witness=witness)
        if truth == Truth.UNKNOWN:
            return Trial(
                Outcome.UNDECIDED, run.work, cause="its sides are too imprecise to compare"
            )
        if truth == Truth.UNLIKELY and run.estimated:
            cause = "estimates of its sides cannot be told apart"
            return Trial(Outcome.UNDECIDED, run.work, cause=cause, witness=witness)
        return Trial(Outcome.SEEMS_TO_FAIL, run.work, witness=witness)

    def _certifies(self, point: Point, run: Run) -> bool:
        """Whether the claim still fails with rigorous bounds in place of estimates."""
        scope = evaluator(point.values, enclosures.RULES)
        try:
            return scope.truth(self.case.claim) == Truth.FALSE and not scope.run.estimated
        except NoValue:
            return False
        finally:
            run.work += scope.run.work

    def _looks_closer(self, scope: Scope) -> bool:
        """With no proof to lean on, a cheap trial is repeated to a thousand digits."""
        return self.effort == Effort.THOROUGH and scope.run.work < 60

    def _witness(self, scope: Scope, point: Point) -> Witness:
        sizes = [symbol for symbol in self.sampler.symbols if symbol in self.sampler.sizes]
        others = [symbol for symbol in self.sampler.symbols if symbol not in self.sampler.sizes]
        return Witness(
            tuple((size.name, int(point.values[size])) for size in sizes),
            tuple((symbol.name, shown(point.values[symbol])) for symbol in others),
            *self._sides(scope),
            point=point.values,
            remark=self.case.remark,
            divergent=self._has_divergent_side(scope),
            replay=replaying(scope.run, lambda claim: scope.truth(written_out(claim))),
        )

    def _has_divergent_side(self, scope: Scope) -> bool:
        sides = self.case.claim.args[:2] if self.case.claim.op in _COMPARISONS else ()
        return sum(isinstance(extended(scope, side), Divergent) for side in sides) == 1

    def _sides(self, scope: Scope) -> tuple[str, str]:
        claim = self.case.claim
        scope.run.limit += _WORK
        try:
            while claim.op == Op.AND and not self.case.sides:
                claim = next(
                    (p for p in claim.args if scope.truth(p) < Truth.LIKELY), claim.args[0]
                )
            if self.case.sides or claim.op in _COMPARISONS:
                sides = self.case.sides or claim.args[:2]
                return shown_apart(*(extended(scope, side) for side in sides))
            if claim.op in (Op.OR, Op.NOT, Op.FOR_ALL):
                return "false", "true"
            return shown(scope.value(claim.args[0])), claim.op.name.lower().replace("_", " ")
        except NoValue:
            return "undefined", "undefined"
