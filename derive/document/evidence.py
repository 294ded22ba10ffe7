"""The verdict on a relation, once the document's earlier equations and customs are tried."""

from dataclasses import replace

from derive.document import conventions, support
from derive.document.accusation import accusing
from derive.document.claims import Claim
from derive.document.knowledge import Equation, names_in
from derive.document.prose import Cue
from derive.document.weighing import Outcome
from derive.judge.verdict import Verdict

AFTER_SLIP = "after-slip"
_SHORT_SIDE = 6  # tokens


def strictly(claim: Claim) -> Outcome:
    """For a relation that is known to be a claim."""
    outcome = claim.weighed(claim.knowledge.inferred)
    return outcome if outcome.holds else support.derivation(claim, outcome) or outcome


def on_evidence(claim: Claim, may_define: bool = False) -> Outcome:
    """For a relation that may be a claim, or may be something else."""
    outcome = (claim.as_a_guess() if may_define else claim).by_itself()
    if outcome.holds:
        return outcome
    if earlier := support.repeated(claim):
        return outcome.saying(Verdict.GIVEN, "restated", f"repeats {earlier.where}")
    if _is_only_mentioned(claim):
        return _defining(outcome) if may_define else accusing(claim, outcome)
    result = support.earlier_result(claim)
    resumed = _resumed(claim, result) if result else None
    if resumed and (resumed.holds or resumed.judgement.reason == AFTER_SLIP):
        return resumed
    if decided := _supported(claim, outcome) or resumed or _rearranged(claim):
        return decided
    return _defining(outcome) if may_define else accusing(claim, outcome)


def _defining(outcome: Outcome) -> Outcome:
    return outcome.saying(Verdict.GIVEN, "definition", "taken as a definition")


def _is_only_mentioned(claim: Claim) -> bool:
    """A short relation in running text seldom goes on from what happens to stand before it."""
    link = claim.link
    is_short = len(link.left) <= _SHORT_SIDE or link.sign.text != "="
    is_result = link.position or link.premise or link.sign.text == r"\approx"
    return Cue.IN_PASSING in claim.cues and is_short and not (is_result or claim.is_prepared)


def _resumed(claim: Claim, result: Equation) -> Outcome | None:
    """`f = a` and later `f = b` is the step from `a` to `b`."""
    step = claim.about(replace(claim.link, left=result.link.right, position=1))
    has_other_source = claim.cues & (Cue.CASE | Cue.DEFINITION | Cue.SUBSTITUTION)
    is_worked_out = Cue.CONSEQUENCE in claim.cues and not has_other_source
    step = step if is_worked_out else step.as_a_guess()
    outcome = step.by_itself()
    if not outcome.holds and Cue.DEFINITION not in claim.cues:
        outcome = _supported(step, outcome) or outcome
    if outcome.holds and result.has_slip:
        message = f"it follows from {result.where}, which rests on a slip"
        return outcome.saying(Verdict.UNCHECKED, AFTER_SLIP, message)
    if outcome.holds:
        return support.conditional(outcome, [result])
    return _accused_after(step, outcome, result) if is_worked_out else None


def _rearranged(claim: Claim) -> Outcome | None:
    """The equation before, in the same symbols, must imply one that is offered as its new form."""
    link, equations = claim.link, claim.knowledge.equations
    if (
        link.position
        or link.premise
        or not equations
        or equations[-1].names != names_in(link.relation)
    ):
        return None
    earlier = equations[-1]
    if not earlier.was_derived and Cue.REARRANGEMENT not in claim.cues:
        return None
    premise = (*earlier.link.relation, link.sign._replace(text=r"\Rightarrow"))
    step = claim.about(replace(link, premise=premise))
    outcome = step.weighed(claim.knowledge.without_definitions_of(earlier.names))
    return _accused_after(step, outcome, earlier)


def _accused_after(step: Claim, outcome: Outcome, earlier: Equation) -> Outcome | None:
    outcome = accusing(step, outcome)
    if not outcome.has_counterexample:
        return None
    suspected = outcome.suspected(f"it does not follow from {earlier.where}")
    return suspected.resting_on(f"it goes on from {earlier.where}")


def _supported(claim: Claim, outcome: Outcome) -> Outcome | None:
    if outcome.reading is None:
        return None
    plugged = None if claim.is_prepared else support.plugging_in(claim)
    return plugged or support.derivation(claim, outcome) or _by_custom(claim, outcome)


def _by_custom(claim: Claim, outcome: Outcome) -> Outcome | None:
    """With the signs that the letters suggest, and the independence that the prose speaks of."""
    assert outcome.reading is not None
    problem = outcome.reading.problem
    symbols = sorted(problem.statement.free - claim.knowledge.declared, key=repr)
    allowance = conventions.customary(problem, symbols, claim.may_rest_on(Cue.INDEPENDENCE))
    if not allowance.facts:
        return None
    allowed = replace(outcome, judgement=claim.scales.judges.quick(allowance.granted(problem)))
    assumed = (f"`{words}` is assumed" for words in allowance.words)
    guesses = (*outcome.guesses, *outcome.judgement.conditions, *assumed)
    return allowed.inexact().resting_on(*guesses) if allowed.holds else None
