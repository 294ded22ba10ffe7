"""The verdict on a relation, once the document's earlier equations and customs are tried."""

from dataclasses import replace

from derive.document.accusing.accusation import accusing
from derive.document.accusing.suspicion import accused, near_identity, with_a_lost_transpose
from derive.document.claims import Claim
from derive.document.evidence import solving, support
from derive.document.evidence.attempts import attempts, until_held
from derive.document.evidence.support import Attempt
from derive.document.knowledge import Equation
from derive.document.prose.cues import Cue
from derive.document.weighing import Outcome
from derive.judge.verdict import Verdict
from derive.read.errors import Fault

AFTER_SLIP = "after-slip"
_SHORT_SIDE = 6  # tokens


def strictly(claim: Claim) -> Outcome:
    """For a relation that is known to be a claim."""
    outcome = claim.weighed(claim.knowledge.inferred)
    if outcome.holds:
        return outcome
    held, _ = until_held(support.derivation(claim, outcome))
    return held or outcome


def on_evidence(claim: Claim, may_define: bool = False) -> Outcome:
    """For a relation that may be a claim, or may be something else."""
    outcome = claim.as_a_guess().by_itself(is_hasty=True) if may_define else claim.by_itself()
    if slip := with_a_lost_transpose(claim, outcome):
        return slip
    if outcome.holds:
        return _unless_misshapen(claim, outcome)
    if earlier := support.repeated(claim):
        return outcome.saying(Verdict.GIVEN, "restated", f"repeats {earlier.where}")
    if _is_only_mentioned(claim):
        return _defining(outcome) if may_define else accusing(claim, outcome)
    result = support.earlier_result(claim)
    resumed = _resumed(claim, result) if result else None
    if resumed and (resumed.holds or resumed.judgement.reason == AFTER_SLIP):
        return _unless_misshapen(claim, resumed)
    solved = _solved(claim)
    if solved and solved.holds:
        return solved
    is_tried = result is not None and may_define and Cue.DEFINITION not in claim.cues
    held, failed = until_held(() if is_tried else attempts(claim, outcome))
    if decided := held or resumed or solved:
        return decided
    if not may_define:
        return accused(claim, outcome, failed)
    is_new = result is None and not claim.cues & (Cue.DEFINITION | Cue.LOOSE)
    return (near_identity(claim, outcome) if is_new else None) or _defining(outcome)


def _unless_misshapen(claim: Claim, outcome: Outcome) -> Outcome:
    if claim.is_prepared or not claim.misshapes(outcome):
        return outcome
    message = "it holds for scalars, but more seems to be meant; declare the shapes"
    return outcome.saying(Verdict.UNCHECKED, Fault.GUESSED_SHAPE.value, message)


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
    outcome, failed = step.by_itself(), list[Attempt]()
    if not outcome.holds and Cue.DEFINITION not in claim.cues:
        held, failed = until_held(attempts(step, outcome))
        outcome = held or outcome
    if outcome.holds and result.has_slip:
        message = f"it follows from {result.where}, which rests on a slip"
        return outcome.saying(Verdict.UNCHECKED, AFTER_SLIP, message)
    if outcome.holds:
        return support.conditional(outcome, [result])
    is_plugged_in = Cue.SUBSTITUTION in claim.cues and not claim.cues & (Cue.CASE | Cue.DEFINITION)
    may_accuse = is_worked_out or is_plugged_in
    return _going_on_from(result, accused(step, outcome, failed)) if may_accuse else None


def _solved(claim: Claim) -> Outcome | None:
    """The equation before must imply one that is offered as its new form."""
    candidates = solving.as_consequences(claim)
    failed = []
    for step, earlier in candidates:
        if (outcome := _implied(step.as_a_guess(), earlier)).holds:
            return support.conditional(outcome, [earlier])
        failed.append(outcome)
    if not candidates or not solving.is_offered(claim, candidates[0][1]):
        return None
    step, earlier = candidates[0]
    if not solving.must_follow(claim, earlier):
        return _going_on_from(earlier, accused(step.as_a_guess(), failed[0]))
    outcome = _implied(step, earlier)
    if outcome.holds:
        return support.conditional(outcome, [earlier])
    return _going_on_from(earlier, accused(step, outcome))


def _implied(step: Claim, earlier: Equation) -> Outcome:
    return step.weighed(step.knowledge.without_definitions_of(earlier.names)).if_met()


def _going_on_from(earlier: Equation, outcome: Outcome) -> Outcome | None:
    if not outcome.has_counterexample:
        return None
    suspected = outcome.suspected(f"it does not follow from {earlier.where}")
    return suspected.resting_on(f"it goes on from {earlier.where}")
