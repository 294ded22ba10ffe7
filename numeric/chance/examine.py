"""The numeric side's answer to a question about random quantities."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap

from flint import arb, fmpq

from numeric.chance import limits, witness
from numeric.chance.givens import Givens, Setting
from numeric.chance.model import Model
from numeric.chance.statements import RULES, weakest_outcome
from numeric.chance.world import Outcome as Draw
from numeric.chance.world import Variable
from numeric.evaluator import evaluator
from numeric.graph import Node, Question
from numeric.matrices import entries_of
from numeric.ops import Op
from numeric.sampling.tape import Tape
from numeric.scalars import known_sign, magnitude
from numeric.scope import Scope
from numeric.search.cases import Case, cases
from numeric.search.display import shown
from numeric.search.finding import Effort, Finding, Outcome, Trial, Witness
from numeric.search.margins import margin
from numeric.search.search import search
from numeric.truth import Divergent, TooMuchWork, Truth, Undecided, Undefined, Unmet

_COARSEST = 0.5  # an agreement that could hide a larger relative error is none


def examine(question: Question, effort: Effort) -> Finding:
    try:
        required, optional = [], []
        for case in _cases(question):
            model = Model.of(Question(case.claim, case.facts))
            (required if case.required else optional).append(ChanceExperiment(model, case, effort))
            if effort == Effort.THOROUGH and (signed := model.with_random_signs()):
                optional.append(ChanceExperiment(signed, case, effort))
    except Undecided as refusal:
        return Finding(Outcome.UNDECIDED, cause=str(refusal))
    return search(required, effort, optional)


def _cases(question: Question) -> Iterator[Case]:
    """An implication between two events is about each outcome; any other premise is a given."""
    claim, whole = question.claim, Case(question.claim, question.facts)
    if claim.op in (Op.IMPLIES, Op.IFF):
        model = Model.of(question)
        if all(model.reads(model.restated(side)) for side in claim.args):
            return iter([whole])
    return cases(whole)


class ChanceExperiment:
    """Draws parameters and a joint law that meet the givens, and evaluates the claim there."""

    def __init__(self, model: Model, case: Case, effort: Effort) -> None:
        self.model, self.case, self.is_thorough = model, case, effort == Effort.THOROUGH
        self.claim = model.restated(case.claim)
        self.shown = Node(Op.EQ, *map(model.restated, case.sides)) if case.sides else self.claim
        self.limits = limits.THOROUGH if self.is_thorough else limits.QUICK
        self.givens = Givens(model, self.limits, mixing=self.is_thorough)

    def run(self, tape: Tape) -> Trial:
        run = evaluator({}, RULES, self.limits.work).run
        try:
            setting = self.givens.setting(run, tape)
        except TooMuchWork as refusal:
            return Trial(Outcome.TOO_LARGE, run.work, cause=str(refusal))
        except Undecided as failure:
            return Trial(Outcome.UNDECIDED, run.work, cause=str(failure))
        except (Unmet, Undefined, Divergent):
            return Trial(Outcome.UNMET, run.work)
        try:
            return self._judged(setting, tape)
        except TooMuchWork as refusal:
            return Trial(Outcome.TOO_LARGE, run.work, cause=str(refusal))
        except (Undefined, Divergent) as failure:
            return Trial(Outcome.UNDEFINED, run.work, cause=str(failure))
        except Undecided as failure:
            return Trial(Outcome.UNDECIDED, run.work, cause=str(failure))

    def _judged(self, setting: Setting, tape: Tape) -> Trial:
        run, methods = setting.run, setting.space.methods

        def number(variable: Variable) -> fmpq:
            return tape.number(("point", variable.driver))

        try:
            truth, draw = weakest_outcome(setting.scope, self.claim, number)
        except Undecided:
            if bounded := self._refuted_by_bounds(setting):
                return bounded
            raise
        scope = setting.space.enter(setting.scope, draw) if draw else setting.scope

        def seen() -> Witness:
            run.limit += self.limits.work
            return self._witness(setting, draw, witness.sides(scope, self.shown))

        if truth == Truth.FALSE and setting.certain and not run.estimated:
            return Trial(Outcome.FAILS, run.work, witness=seen)
        if truth == Truth.FALSE:
            return self._refuted_by_bounds(setting) or Trial(
                Outcome.SEEMS_TO_FAIL, run.work, witness=seen
            )
        resolution = run.resolution
        if truth < Truth.LIKELY:
            if not methods.enclosed and truth == Truth.UNLIKELY:
                return Trial(Outcome.SEEMS_TO_FAIL, run.work, witness=seen)
            resolution = max(
                starmap(_overlap, witness.weak_comparisons(scope, self.claim)), default=1.0
            )
        if not resolution < _COARSEST:
            raise Undecided("its sides are too imprecise to compare")
        is_cheap = self.is_thorough and not methods.enclosed
        slack = margin(scope, self.claim) if is_cheap else None
        return Trial(Outcome.HOLDS, run.work, slack, resolution, _method(setting), seen)

    def _refuted_by_bounds(self, setting: Setting) -> Trial | None:
        """An average with an unbounded tail still has a rigorous bound on its other side."""
        claim = self.claim
        if not setting.space.methods.enclosed or not setting.certain:
            return None
        if claim.op not in (Op.EQ, Op.LE, Op.LT) or self.model.reads(claim):
            return None
        setting.run.estimated = False
        with replace(setting.space, trusts_estimates=False).batch(setting.scope, {}) as batch:
            if batch.value(claim).high.any() or setting.run.estimated:
                return None
            left, right = (batch.value(side).described() for side in claim.args)
        found = self._witness(setting, {}, (left, right))
        return Trial(Outcome.FAILS, setting.run.work, witness=lambda: found)

    def _witness(self, setting: Setting, draw: Draw, sides: tuple[str, str]) -> Witness:
        sampler, methods = self.givens.sampler, setting.space.methods
        sizes = [symbol for symbol in sampler.symbols if symbol in sampler.sizes]
        others = [symbol for symbol in sampler.symbols if symbol not in sampler.sizes]
        remarks = [self.case.remark] if self.case.remark else []
        if methods.rejection:
            sides = methods.rejection.found, methods.rejection.expected
            remarks.append(methods.rejection.remark)
        if dependences := ", and ".join(witness.dependences(setting)):
            remarks.append(f"it fails if {dependences}, as the givens allow")
        values = (
            *((symbol.name, shown(setting.values[symbol])) for symbol in others),
            *witness.tables(setting),
            *witness.drawn_values(setting, draw),
        )
        return Witness(
            tuple((size.name, int(setting.values[size])) for size in sizes),
            values,
            *sides,
            point=setting.values,
            remark="; ".join(remarks),
            simulated=methods.simulated,
        )


def _overlap(scope: Scope, claim: Node) -> float:
    """The largest error that overlapping enclosures could hide, relative to the sides or to 1."""
    if claim.op not in witness.COMPARISONS:
        return 1.0
    pairs = list(zip(*(entries_of(scope.value(side)) for side in claim.args[:2]), strict=True))
    sizes = [magnitude(side) for pair in pairs for side in pair]
    is_sized = any(known_sign(left) and known_sign(right) for left, right in pairs)
    gap = max(magnitude(left - right) for left, right in pairs)
    return float(gap / (max(sizes) if is_sized else arb(1)))


def _method(setting: Setting) -> str:
    methods = setting.space.methods
    if methods.simulated:
        return "by simulation"
    if methods.enclosed:
        return "by enclosing each average"
    return "on small probability tables" if setting.world.tables else "by exact moments and chances"
