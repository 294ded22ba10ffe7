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
from numeric.search.finding import Effort, Finding, Outcome, Witness

_APPROXIMATE = frozenset({Op.ROUNDS_TO, Op.ASYMPTOTIC})
CANNOT_RUN = (Outcome.UNDECIDED, Outcome.TOO_LARGE)
_UNCHECKED = {
    Outcome.SEEMS_TO_FAIL: ("uncertified", "it seems false, but the numbers are no certificate"),
    Outcome.UNMET: ("unmet-givens", "no values were found that meet the givens and any premise"),
    Outcome.UNDEFINED: ("undefined", "it was not defined at any point tried"),
    Outcome.TOO_LARGE: ("too-large", "not proved, and not tested"),
    Outcome.UNDECIDED: ("undecided", "not proved, and not tested"),
}


def judge(problem: Problem, budget: int = BUDGET) -> Judgement:
    written, problem = problem.statement, relevant(problem)
    try:
        return _as_written(_judged(problem, Measurement(problem), budget), written)
    except TimedOut:
        return Judgement(Verdict.UNCHECKED, "timeout", "a symbolic calculation ran out of time")


def _as_written(judgement: Judgement, statement: Term) -> Judgement:
    """`a > b` is held as `b < a`, but its counterexample names the sides as the author has them."""
    match statement, judgement.counterexample:
        case Named(_, (left, right), Apply(Op.LT | Op.LE, held)), Counterexample() as case:
            if held == (right, left):
                turned = replace(case, left=case.right, right=case.left)
                return replace(judgement, counterexample=turned)
    return judgement


def screen(problem: Problem, effort: Effort = Effort.SCREEN) -> bool:
    """Whether the step survives a few numeric trials. This is no verdict."""
    outcome = Measurement(relevant(problem)).finding(effort).outcome
    return outcome == Outcome.HOLDS or outcome in CANNOT_RUN


def relevant(problem: Problem) -> Problem:
    problem = problem.unfolded()
    return Problem(problem.statement, problem.givens.bearing_on(problem.statement), problem.lemmas)


def _judged(problem: Problem, measurement: Measurement, budget: int) -> Judgement:
    finding = measurement.finding(Effort.CONFIRM)
    if finding.outcome == Outcome.FAILS and finding.witness:
        return _refuted(finding.witness)
    if Op.INVERSE in measurement.lowering.operations and (sizes := sizes_forced_equal(problem)):
        equation = " = ".join(map(to_latex, sizes))
        message = f"its inverses exist only if {equation}, which the givens do not say"
        return Judgement(Verdict.REFUTED, "undefined", message)
    try:
        proof, timeout = prove(problem, budget), None
    except TimedOut as error:
        proof, timeout = None, error
    if proof is None or finding.outcome not in (Outcome.HOLDS, *CANNOT_RUN):
        finding = measurement.finding(Effort.THOROUGH)
    if finding.outcome == Outcome.UNDEFINED and is_defined_nowhere(problem):
        return Judgement(Verdict.REFUTED, "undefined", f"it is defined nowhere: {finding.cause}")
    if proof is not None and finding.outcome in CANNOT_RUN and (total := doubtful_total(problem)):
        message = f"it follows only if `{to_latex(total)}` converges, which was not shown"
        return Judgement(Verdict.UNCHECKED, "undecided", message)
    if proof is not None:
        return _cross_checked(proof, measurement, finding)
    if finding.outcome == Outcome.FAILS and finding.witness:
        return _refuted(finding.witness)
    if timeout:
        raise timeout
    if witness := certified(problem, measurement, finding):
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
    exact = _APPROXIMATE.isdisjoint(measurement.lowering.operations)
    return Judgement(Verdict.PROVED, "proof", message, tuple(proof.conditions), exact=exact)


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
    return Judgement(Verdict.TESTED, "trials", f"not proved, but it held in {trials}")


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
