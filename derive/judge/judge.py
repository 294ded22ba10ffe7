"""One step to one verdict. Every verdict on a claim is made here, and only from evidence."""

from dataclasses import replace

from derive.judge.closed_forms import certified
from derive.judge.measure import Measurement
from derive.judge.no_value import doubtful_total, is_defined_nowhere, sizes_forced_equal
from derive.judge.verdict import Counterexample, Judgement, Verdict
from derive.prove.context import TimedOut
from derive.prove.proof import Proof, prove
from derive.prove.session import BUDGET
from derive.terms.givens import Problem
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.term import Apply, Named, Term
from derive.terms.walk import operations
from numeric.search.finding import Effort, Finding, Outcome, Witness

_APPROXIMATE = frozenset({Op.ROUNDS_TO, Op.ASYMPTOTIC})
_ESTIMATED = frozenset({Op.INTEGRAL, Op.LIMIT, Op.SEQUENCE_LIMIT, Op.MINIMISE, Op.ARGMIN})
CANNOT_RUN = (Outcome.UNDECIDED, Outcome.TOO_LARGE)
_UNCHECKED = {
    Outcome.SEEMS_TO_FAIL: ("uncertified", "it seems false, but the numbers are no certificate"),
    Outcome.UNMET: ("unmet-givens", "no values were found that meet the givens and any premise"),
    Outcome.UNDEFINED: ("undefined", "it was not defined at any point tried"),
    Outcome.TOO_LARGE: ("too-large", "not proved, and not tested"),
    Outcome.UNDECIDED: ("undecided", "not proved, and not tested"),
}
_TIMED_OUT = Judgement(Verdict.UNCHECKED, "timeout", "a symbolic calculation ran out of time")


def judge(problem: Problem, budget: int = BUDGET, blind_budget: int | None = None) -> Judgement:
    """A `blind_budget` asks for a brief judgement, with a tenth of the numeric work.

    The proof gets it in place of `budget` if the first trials could not evaluate the step.
    """
    measurement = Measurement(relevant(problem), is_brief=bool(blind_budget))
    if blind_budget and measurement.finding(Effort.CONFIRM).outcome in CANNOT_RUN:
        budget = blind_budget
    try:
        judgement = _judged(measurement, budget)
    except TimedOut:
        return _TIMED_OUT
    return _as_written(judgement, problem.statement)


def by_proof(problem: Problem, budget: int, blind_budget: int | None = None) -> Judgement | None:
    """What `judge` would say, if there is a proof. No search is made for anything less.

    With a `blind_budget` the judgement is brief, and one small trial comes first. If that fails,
    no proof is tried; if it would need an estimate or cannot run, the proof gets that budget.
    """
    measurement = Measurement(relevant(problem), is_brief=bool(blind_budget))
    if blind_budget:
        needs_estimate = not _ESTIMATED.isdisjoint(operations(problem.statement))
        glance = None if needs_estimate else measurement.finding(Effort.GLANCE).outcome
        if glance is None or glance in CANNOT_RUN:
            budget = blind_budget
        elif glance != Outcome.HOLDS:
            return None
    try:
        proof = prove(measurement.problem, budget)
        if proof is None:
            return None
        return _as_written(_judged(measurement, budget, proof), problem.statement)
    except TimedOut:
        return _TIMED_OUT


def _as_written(judgement: Judgement, statement: Term) -> Judgement:
    """`a > b` is held as `b < a`, but its counterexample names the sides as the author has them."""
    match statement, judgement.counterexample:
        case Named(_, (left, right), Apply(Op.LT | Op.LE, held)), Counterexample() as case:
            if held == (right, left):
                turned = replace(case, left=case.right, right=case.left)
                return replace(judgement, counterexample=turned)
    return judgement


def screen(problem: Problem) -> bool:
    """Whether the step survives a few numeric trials. This is no verdict."""
    outcome = Measurement(relevant(problem)).finding(Effort.SCREEN).outcome
    return outcome == Outcome.HOLDS or outcome in CANNOT_RUN


def relevant(problem: Problem) -> Problem:
    givens = problem.givens.bearing_on(problem.statement)
    return Problem(problem.statement, givens, problem.lemmas).unfolded()


def _judged(measurement: Measurement, budget: int, proof: Proof | None = None) -> Judgement:
    problem, finding = measurement.problem, measurement.finding(Effort.CONFIRM)
    if finding.outcome == Outcome.FAILS and finding.witness:
        return _refuted(finding.witness)
    if Op.INVERSE in measurement.operations and (sizes := sizes_forced_equal(problem)):
        equation = " = ".join(map(to_latex, sizes))
        message = f"its inverses exist only if {equation}, which the givens do not say"
        return Judgement(Verdict.REFUTED, "undefined", message)
    try:
        proof, timeout = proof or prove(problem, budget), None
    except TimedOut as error:
        proof, timeout = None, error
    if proof is None or finding.outcome not in (Outcome.HOLDS, *CANNOT_RUN):
        finding = measurement.finding(Effort.THOROUGH)
    if finding.outcome == Outcome.UNDEFINED and is_defined_nowhere(problem, budget):
        return Judgement(Verdict.REFUTED, "undefined", f"it is defined nowhere: {finding.cause}")
    if (
        proof is not None
        and finding.outcome in CANNOT_RUN
        and (total := doubtful_total(measurement, budget))
    ):
        message = f"it follows only if `{to_latex(total)}` converges, which was not shown"
        return Judgement(Verdict.UNCHECKED, "undecided", message)
    if proof is not None:
        return _cross_checked(proof, measurement, finding)
    if finding.outcome == Outcome.FAILS and finding.witness:
        return _refuted(finding.witness)
    if timeout:
        raise timeout
    if witness := certified(measurement, finding, budget):
        return _refuted(witness)
    return _tested(finding) if finding.outcome == Outcome.HOLDS else _unchecked(finding)


def _cross_checked(proof: Proof, measurement: Measurement, finding: Finding) -> Judgement:
    # A heavy tail can mislead an estimate of a mean, so that alone is no fault in the proof.
    doubted = finding.outcome == Outcome.SEEMS_TO_FAIL and not measurement.is_random
    if finding.outcome == Outcome.FAILS or doubted:
        message = f"a fault in derive: it found a proof, but {_at(finding.witness)}"
        return Judgement(Verdict.UNCHECKED, "internal", message)
    if finding.outcome == Outcome.HOLDS:
        message = f"proved, and confirmed in {_trials(finding)}"
    elif finding.outcome in CANNOT_RUN and not proof.needs_confirming:
        message = f"proved; the numeric side could not confirm it, as {finding.cause}"
    else:
        return _unchecked(finding)
    exact = _APPROXIMATE.isdisjoint(measurement.operations)
    trials = finding.trials if finding.outcome == Outcome.HOLDS else 0
    return Judgement(Verdict.PROVED, "proof", message, proof.conditions, None, exact, trials)


def _refuted(witness: Witness) -> Judgement:
    reason = "simulation" if witness.simulated else "counterexample"
    message = witness.remark or "the step is false"
    if witness.divergent:
        reason, message = "divergent", "one side has a finite value and the other has none"
    counterexample = Counterexample(witness.sizes, witness.values, witness.left, witness.right)
    return Judgement(Verdict.REFUTED, reason, message, counterexample=counterexample)


def _tested(finding: Finding) -> Judgement:
    error = (
        f"a relative error above {finding.resolution:.0e}" if finding.resolution else "any error"
    )
    method = f" ({finding.cause})" if finding.cause else ""
    trials = f"{_trials(finding)}{method}, which would have shown {error} at the points tried"
    message = f"not proved, but it held in {trials}"
    return Judgement(Verdict.TESTED, "trials", message, trials=finding.trials)


def _unchecked(finding: Finding) -> Judgement:
    reason, message = _UNCHECKED[finding.outcome]
    detail = _at(finding.witness) if finding.outcome == Outcome.SEEMS_TO_FAIL else finding.cause
    return Judgement(Verdict.UNCHECKED, reason, f"{message}: {detail}" if detail else message)


def _trials(finding: Finding) -> str:
    return f"{finding.trials} numeric trial" + "s" * (finding.trials != 1)


def _at(witness: Witness | None) -> str:
    if witness is None:
        return "the numbers disagree"
    values = ", ".join(f"{name} = {value}" for name, value in (*witness.sizes, *witness.values))
    place = f"at {values} " if values else ""
    return f"{place}the left is {witness.left} and the right is {witness.right}"
