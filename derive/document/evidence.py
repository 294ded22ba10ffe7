"""The verdict on a relation, once the document's earlier equations and customs are tried."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from derive.document import conventions, solving, support
from derive.document.accusation import accusing, slipped
from derive.document.claims import Claim
from derive.document.knowledge import Equation
from derive.document.prose import Cue
from derive.document.support import Attempt
from derive.document.weighing import Outcome
from derive.judge.verdict import Verdict
from derive.terms.givens import Problem

AFTER_SLIP = "after-slip"
_SHORT_SIDE = 6  # tokens
_MOST_SUSPECTED = 3  # attempts in which a slip is looked for


def strictly(claim: Claim) -> Outcome:
    """For a relation that is known to be a claim."""
    outcome = claim.weighed(claim.knowledge.inferred)
    return (
        outcome if outcome.holds else _until_held(support.derivation(claim, outcome))[0] or outcome
    )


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
    solved = _solved(claim)
    if solved and solved.holds:
        return solved
    held, failed = _until_held(_attempts(claim, outcome))
    if decided := held or resumed or solved:
        return decided
    return _defining(outcome) if may_define else _accused(claim, outcome, failed)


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
        held, failed = _until_held(_attempts(step, outcome))
        outcome = held or outcome
    if outcome.holds and result.has_slip:
        message = f"it follows from {result.where}, which rests on a slip"
        return outcome.saying(Verdict.UNCHECKED, AFTER_SLIP, message)
    if outcome.holds:
        return support.conditional(outcome, [result])
    return _going_on_from(result, _accused(step, outcome, failed)) if is_worked_out else None


def _solved(claim: Claim) -> Outcome | None:
    """The equation before must imply one that is offered as its new form."""
    candidates = solving.as_consequences(claim)
    for step, earlier in candidates:
        if (outcome := _implied(step.as_a_guess(), earlier)).holds:
            return support.conditional(outcome, [earlier])
    if not candidates:
        return None
    step, earlier = candidates[0]
    if not earlier.was_derived and Cue.REARRANGEMENT not in claim.cues:
        return None
    is_alike = solving.unknowns_in(earlier.link.relation) == solving.unknowns_in(
        claim.link.relation
    )
    step = step if is_alike and not solving.is_a_system(claim.knowledge) else step.as_a_guess()
    outcome = _implied(step, earlier)
    if outcome.holds:
        return support.conditional(outcome, [earlier])
    return _going_on_from(earlier, _accused(step, outcome, []))


def _implied(step: Claim, earlier: Equation) -> Outcome:
    return step.weighed(step.knowledge.without_definitions_of(earlier.names)).if_met()


def _going_on_from(earlier: Equation, outcome: Outcome) -> Outcome | None:
    if not outcome.has_counterexample:
        return None
    suspected = outcome.suspected(f"it does not follow from {earlier.where}")
    return suspected.resting_on(f"it goes on from {earlier.where}")


def _accused(claim: Claim, alone: Outcome, failed: list[Attempt]) -> Outcome:
    """What would be left unchecked is accused after all if some attempt shows a slip."""
    outcome = accusing(claim, alone)
    if outcome.judgement.reason in ("opaque", "missing-given", "not-shown"):
        for attempt in (Attempt(alone), *failed)[:_MOST_SUSPECTED]:
            if slip := _false_once_plugged(claim, attempt) or slipped(claim, attempt.outcome):
                return slip.resting_on(*(f"it uses {each.where}" for each in attempt.premises))
    return outcome


def _false_once_plugged(claim: Claim, attempt: Attempt) -> Outcome | None:
    """Where plugging in leaves both sides in the same symbols, it is what the author did."""
    link, reading = attempt.outcome.link, attempt.outcome.reading
    if link is None or reading is None or reading.opaque or not claim.link.position:
        return None
    sides = [solving.unknowns_in(side) for side in (link.left, link.right)]
    if link.relation == claim.link.relation or sides[0] != sides[1]:
        return None
    step = claim.about(link)
    outcome = accusing(step, step.weighed(attempt.outcome.scope))
    return outcome.suspected() if outcome.has_counterexample else None


def _until_held(attempts: Iterable[Attempt]) -> tuple[Outcome | None, list[Attempt]]:
    failed: list[Attempt] = []
    for attempt in attempts:
        if attempt.outcome.holds:
            return attempt.granted, failed
        failed.append(attempt)
    return None, failed


def _attempts(claim: Claim, alone: Outcome) -> Iterator[Attempt]:
    if alone.reading is None:
        return
    if not claim.is_prepared:
        yield from _in_proportion(claim, Attempt(alone))
        for attempt in support.plugging_in(claim):
            yield attempt
            yield from _in_proportion(claim, attempt)
    yield from support.derivation(claim, alone)
    if not claim.is_prepared:
        yield from support.by_custom(claim, alone)
    yield from _by_convention(claim, alone)


def _by_convention(claim: Claim, outcome: Outcome) -> Iterator[Attempt]:
    """With the signs that the letters suggest, and the independence that the prose speaks of."""
    assert outcome.reading is not None
    problem = outcome.reading.problem
    symbols = sorted(problem.statement.free - claim.knowledge.declared, key=repr)
    allowance = conventions.customary(problem, symbols, claim.may_rest_on(Cue.INDEPENDENCE))
    if allowance.facts:
        assumed = (f"`{words}` is assumed" for words in allowance.words)
        yield from _restated(claim, Attempt(outcome), allowance.granted(problem), *assumed)


def _in_proportion(claim: Claim, attempt: Attempt) -> Iterator[Attempt]:
    r"""In `p(y \mid \theta) \propto a \propto b` each ratio need only be free of the parameter."""
    reading = attempt.outcome.reading
    if claim.link.sign.text == r"\propto" and reading:
        names = conventions.varying_in(claim.link.head)
        if problem := conventions.proportional_in(reading.problem, names):
            guess = f"the constant of proportion is free of `{', '.join(sorted(names))}`"
            yield from _restated(claim, attempt, problem, guess)


def _restated(claim: Claim, attempt: Attempt, problem: Problem, *more: str) -> Iterator[Attempt]:
    """The same reading as another problem, if that is proved."""
    outcome = replace(attempt.outcome, judgement=claim.scales.judges.quick(problem))
    if outcome.holds:
        guesses = (*outcome.guesses, *attempt.outcome.judgement.conditions, *more)
        yield replace(attempt, outcome=outcome.inexact().resting_on(*guesses))
