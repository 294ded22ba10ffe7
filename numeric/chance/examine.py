"""The numeric side's answer to a question about random quantities."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from numeric.chance import limits
from numeric.chance.dependence import open_dependence
from numeric.chance.experiment import BY_MOMENTS, BY_TABLES, ChanceExperiment
from numeric.chance.limits import Limits
from numeric.chance.model import Model, is_about_laws
from numeric.chance.orthogonality import weighted_means
from numeric.chance.setting.givens import Laws
from numeric.chance.sources import without_defined_symbols
from numeric.graph import Node, Question, op_bits
from numeric.ops import Op
from numeric.search.cases import Case, cases
from numeric.search.examine import examine as examine_at_points
from numeric.search.finding import Effort, Finding, Outcome
from numeric.search.search import search
from numeric.truth import Undecided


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
        if finding.cause not in (BY_TABLES, BY_MOMENTS):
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
