"""The numeric side's answer to a question about random quantities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap

from flint import fmpq

from numeric.chance import limits, witness
from numeric.chance.dependence import open_dependence
from numeric.chance.limits import Limits
from numeric.chance.model import Model, is_about_laws
from numeric.chance.orthogonality import weighted_means
from numeric.chance.setting.givens import Givens, Laws, Setting
from numeric.chance.sources import without_defined_symbols
from numeric.chance.space import HeavyTails
from numeric.chance.statements import RULES, weakest_outcome
from numeric.chance.world import Outcome as Draw
from numeric.chance.world import Variable
from numeric.evaluator import evaluator
from numeric.graph import Node, Number, Question, op_bits, parts
from numeric.matrices import entries_of
from numeric.ops import Op
from numeric.sampling.tape import Tape
from numeric.scalars import magnitude
from numeric.scope import Scope
from numeric.search.cases import Case, cases
from numeric.search.display import shown
from numeric.search.examine import examine as examine_at_points
from numeric.search.finding import Effort, Finding, Outcome, Trial, Witness
from numeric.search.margins import margin
from numeric.search.replay import replaying
from numeric.search.search import search
from numeric.truth import Divergent, TooMuchWork, Truth, Undecided, Undefined, Unmet

_COARSEST = 0.5  # an agreement that could hide a larger relative error is none
_SMALL = 0.1  # sides this close agree, however small they are themselves
_TIE = 0.01
_BY_TABLES, _BY_MOMENTS = "on small probability tables", "by exact moments and chances"


def examine(question: Question, effort: Effort, seed: int = 0) -> Finding:
    """`seed` varies the draws of a simulation; the points that are tried stay the same."""
    question = without_defined_symbols(question)
    if plain := _without_chance(question):
        return examine_at_points(plain, effort)
    finding = _examined(_cases(question), effort, seed)
    is_untried = finding.outcome == Outcome.UNDECIDED and not finding.trials
    if is_untried and (weighted := weighted_means(question)):
        indirect = _examined(weighted.cases, effort, seed)
        if indirect.outcome == Outcome.HOLDS and weighted.can_confirm:
            return replace(indirect, cause=f"of three weighted means, {indirect.cause}")
        if indirect.outcome == Outcome.FAILS:
            return indirect
    return finding


def _without_chance(question: Question) -> Question | None:
    """Where nothing is averaged, any point is the one outcome of some law."""
    kept = tuple(fact for fact in question.facts if fact.op not in (Op.RANDOM, Op.INDEPENDENT))
    whole = Node(Op.AND, question.claim, *kept)
    is_plain = not is_about_laws(whole) and not whole.op_bits & op_bits(Op.RANDOM, Op.IID)
    return Question(question.claim, kept) if is_plain else None


def _examined(asked: Iterable[Case], effort: Effort, seed: int) -> Finding:
    quick, thorough = replace(limits.QUICK, seed=seed), replace(limits.THOROUGH, seed=seed)
    try:
        models = [(case, Model.of(Question(case.claim, case.facts))) for case in asked]
    except Undecided as refusal:
        return Finding(Outcome.UNDECIDED, cause=str(refusal))
    if not effort.explores:
        return _searched(_experiments(models, Laws.PLAIN, quick), effort)
    signed = [(case, model.with_random_signs()) for case, model in models]
    varied = [*models, *((replace(case, required=False), m) for case, m in signed if m)]
    experiments = _experiments(varied, Laws.VARIED, quick if effort.is_brief else thorough)
    finding = _searched(experiments, effort)
    if finding.outcome == Outcome.FAILS:
        return finding
    dependence = next(filter(None, (open_dependence(model) for _, model in models)), None)

    def further() -> Iterator[list[ChanceExperiment]]:
        """Close looks are costly, so they reach few points. Quick ones may find a grosser error."""
        if finding.cause not in (_BY_TABLES, _BY_MOMENTS):
            yield _experiments(varied, Laws.VARIED, quick, thorough)
        elif any(each.givens.edges and each.givens.random for each in experiments):
            yield _experiments(models, Laws.PLAIN, quick)
        if dependence:  # a tilt needs two draws, whose cells show far more than a short simulation
            coarse = replace(quick, dimensions=thorough.dimensions)
            yield _experiments(models, Laws.TILTED, coarse, thorough)

    for others in () if effort.is_brief else further():
        if (second := _searched(others, effort)).outcome == Outcome.FAILS:
            return second
    doubt = dependence or next(filter(None, (each.doubt for each in experiments)), "")
    if doubt and finding.outcome == Outcome.HOLDS:
        return Finding(Outcome.UNDECIDED, finding.trials, cause=doubt)
    return finding


def _experiments(
    models: Iterable[tuple[Case, Model]], laws: Laws, *looks: Limits
) -> list[ChanceExperiment]:
    return [ChanceExperiment(model, case, laws, looks) for case, model in models]


def _searched(experiments: Sequence[ChanceExperiment], effort: Effort) -> Finding:
    required = [experiment for experiment in experiments if experiment.case.required]
    return search(required, effort, [each for each in experiments if each not in required])


def _cases(question: Question) -> Iterator[Case]:
    """An implication between two events is about each outcome; any other premise is a given."""
    claim, whole = question.claim, Case(question.claim, question.facts)
    if claim.op in (Op.IMPLIES, Op.IFF):
        model = Model.of(question)
        if all(model.reads(model.restated(side)) for side in claim.args):
            yield whole
            return
    yield from cases(whole)


class ChanceExperiment:
    """Draws parameters and a joint law that meet the givens, and evaluates the claim there."""

    def __init__(self, model: Model, case: Case, laws: Laws, looks: Sequence[Limits]) -> None:
        """Each of the `looks` is taken only if the one before leaves a failure uncertain."""
        self.model, self.case, self.looks = model, case, looks
        self.doubt = ""  # why the trials that held may not speak for all
        self.givens = Givens(model, laws)
        self.claim = self.givens.claim
        self.shown = Node(Op.EQ, *map(model.restated, case.sides)) if case.sides else self.claim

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
                self.doubt = "at some of the points tried, a mean may not exist"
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
        if not resolution < _COARSEST:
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
    return _BY_TABLES if setting.world.tables else _BY_MOMENTS
