"""One trial of a random claim: parameters, a joint law, and the truth of the claim there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap

from flint import fmpq

from numeric.chance import witness
from numeric.chance.limits import Limits
from numeric.chance.model import Model
from numeric.chance.setting.givens import Givens, Laws, Setting
from numeric.chance.space import HeavyTails
from numeric.chance.statements import RULES, weakest_outcome
from numeric.chance.world import Outcome as Draw
from numeric.chance.world import Variable
from numeric.evaluator import evaluator
from numeric.graph import Node, Number, Symbol, parts
from numeric.matrices import entries_of
from numeric.ops import Op
from numeric.sampling.tape import Tape
from numeric.scalars import magnitude
from numeric.scope import Scope
from numeric.search.cases import Case
from numeric.search.display import shown
from numeric.search.finding import Outcome, Trial, Witness
from numeric.search.margins import margin
from numeric.search.replay import replaying
from numeric.truth import Divergent, TooMuchWork, Truth, Undecided, Undefined, Unmet

_COARSEST = 0.5  # an agreement that could hide a larger relative error is none
_SMALL = 0.1  # sides this close agree, however small they are themselves
_TIE = 0.01
BY_TABLES, BY_MOMENTS = "on small probability tables", "by exact moments and chances"


class ChanceExperiment:
    """Draws parameters and a joint law that meet the givens, and evaluates the claim there."""

    def __init__(self, model: Model, case: Case, laws: Laws, looks: Sequence[Limits]) -> None:
        """Each of the `looks` is taken only if the one before leaves a failure uncertain."""
        self.model, self.case, self.looks = model, case, looks
        self._may_diverge = False
        self._compared_at_one: dict[Symbol, bool] = {}  # whether any trial with that size 1 was
        self.givens = Givens(model, laws)
        self.claim = self.givens.claim
        self.shown = Node(Op.EQ, *map(model.restated, case.sides)) if case.sides else self.claim

    @property
    def doubt(self) -> str:
        """Why the trials that held may not speak for all."""
        if self._may_diverge:
            return "at some of the points tried, a mean may not exist"
        # Quantities that differ in a larger sample can coincide in a sample of one.
        blurred = [size.name for size, compared in self._compared_at_one.items() if not compared]
        return f"its sides cannot be compared at {min(blurred)} = 1" if blurred else ""

    def run(self, tape: Tape) -> Trial:
        work = 0
        for look in self.looks:
            trial = self._looked(tape, look)
            work += trial.work
            if trial.outcome != Outcome.SEEMS_TO_FAIL:
                break
        return replace(trial, work=work)

    def _looked(self, tape: Tape, look: Limits) -> Trial:
        # Where the sizes are free, a large trial can give way to smaller ones.
        run = evaluator({}, RULES, look.work // (4 if self.givens.sampler.sizes else 1)).run
        try:
            setting = self.givens.setting(run, tape, look)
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
            if isinstance(failure, HeavyTails) and _divides_by_draws(self.model, self.claim):
                self._may_diverge = True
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

        def truth_of(claim: Node) -> Truth:
            return weakest_outcome(setting.scope, self.model.restated(claim), number)[0]

        def seen() -> Witness:
            replay = replaying(run, truth_of)
            run.limit += setting.limits.work
            found = self._witness(setting, draw, witness.sides(scope, self.shown))
            return replace(found, replay=replay)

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
        is_compared = resolution < _COARSEST
        for size in self.givens.sampler.sizes:
            if setting.values.get(size) == 1:
                self._compared_at_one[size] = is_compared or self._compared_at_one.get(size, False)
        if not is_compared:
            raise Undecided("its sides are too imprecise to compare")
        is_cheap = self.givens.laws != Laws.PLAIN and not methods.enclosed
        slack = margin(scope, self.claim) if is_cheap else None
        return Trial(Outcome.HOLDS, run.work, slack, resolution, _method(setting), seen)

    def _refuted_by_bounds(self, setting: Setting) -> Trial | None:
        """An average with an unbounded tail still has a rigorous bound on its other side."""
        claim = self.claim
        if not setting.space.methods.enclosed or not setting.certain:
            return None
        if claim.op not in (Op.EQ, Op.LE, Op.LT) or self.model.reads(claim):
            return None
        if any(part.op == Op.INFINITY for part in parts(claim)):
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


def _divides_by_draws(model: Model, claim: Node) -> bool:
    def is_divisor(part: Node) -> bool:
        exponent = part.args[1] if part.op == Op.POWER else None
        return part.op == Op.INVERSE or (isinstance(exponent, Number) and exponent.value < 0)

    return any(is_divisor(part) and model.reads(part) for part in parts(claim))


def _overlap(scope: Scope, claim: Node) -> float:
    """The largest error that overlapping enclosures could hide, relative to the sides or to 1."""
    if claim.op not in witness.COMPARISONS:
        return 1.0
    pairs = list(zip(*(entries_of(scope.value(side)) for side in claim.args[:2]), strict=True))
    size = max(magnitude(side) for pair in pairs for side in pair)
    gap = max(magnitude(left - right) for left, right in pairs)
    if claim.op in (Op.LT, Op.NE) and gap < _TIE * size:
        raise Undecided("its sides cannot be told apart")
    relative = float(gap / size)
    return float(gap) if relative >= _COARSEST and gap < _SMALL else relative


def _method(setting: Setting) -> str:
    methods = setting.space.methods
    if methods.simulated:
        return "by simulation; near zero the error is absolute"
    if methods.enclosed:
        return "by enclosing each average; near zero the error is absolute"
    return BY_TABLES if setting.world.tables else BY_MOMENTS
