"""Evidence of a slip in a step whose mere failure shows nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from derive.document.accusing.accusation import accusing
from derive.document.accusing.case import Case
from derive.document.accusing.slips import slip_in
from derive.document.claims import Claim
from derive.document.evidence import constants
from derive.document.evidence.solving import is_derivative, unknowns_in
from derive.document.evidence.support import Attempt
from derive.document.judges import loose_symbols
from derive.document.knowledge import Equation, names_in, spelt
from derive.document.prose import conventions
from derive.document.prose.cues import Cue
from derive.document.weighing import Outcome
from derive.interpret.scope import Variable
from derive.judge.verdict import Verdict
from derive.read.alphabet import TRANSPOSES
from derive.read.errors import Fault
from derive.read.rows import Tokens
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.size import UNIT
from derive.terms.walk import operations

_LEFT_OPEN = ("opaque", "missing-given", "not-shown")
_MOST_ATTEMPTS = 2
_SHORT = 30  # tokens; a longer equation is not one sign from an identity by chance
_LONGEST = 300  # tokens in a step whose variants are tried
_TRANSPOSES = tuple(f"^ {mark} " for mark in TRANSPOSES)
_MOST_TRANSPOSES = 6


def accused(claim: Claim, alone: Outcome, failed: Sequence[Attempt] = ()) -> Outcome:
    """What would be left unchecked is accused after all if some attempt shows a slip."""
    outcome, link = accusing(claim, alone), claim.link
    is_imposed = Cue.CONDITION in claim.cues and not link.position
    if link.may_be_cut or Cue.LOOSE in claim.cues or is_imposed:
        return outcome
    if constants.has_a_constant(link):
        return _with_no_constant(claim, alone) or outcome
    is_condition = outcome.judgement.reason == "condition"
    if is_condition or outcome.judgement.reason in _LEFT_OPEN:
        may_be_an_identity = not is_condition or len(link.tokens) > _SHORT
        for attempt in (Attempt(alone), *failed)[:_MOST_ATTEMPTS]:
            slip = _false_once_plugged(claim, attempt)
            if slip is None and may_be_an_identity:
                slip = near_identity(claim, attempt.outcome)
            if slip:
                return slip.resting_on(*(f"it uses {each.where}" for each in attempt.premises))
    return outcome


def with_a_lost_transpose(claim: Claim, alone: Outcome) -> Outcome | None:
    """The shapes clash or fit only as scalars, and it holds once one factor is turned."""
    is_misshapen = claim.misshapes(alone)
    if claim.is_prepared or (alone.holds and not is_misshapen):
        return None
    guess, scope = claim.as_a_guess(), claim.knowledge.inferred
    turned = list(islice(_turned(claim), _MOST_TRANSPOSES))
    first = guess.weighed(scope) if turned and alone.scope is not scope else alone
    if first.reading and not is_misshapen:
        return None
    for right in turned:
        mended = guess.about(replace(claim.link, right=right))
        outcome = mended.weighed(scope)
        if outcome.holds and not mended.misshapes(outcome):
            message = "its shapes do not fit, and would with one transpose more or less"
            clash = replace(alone, reading=None, scope=scope)
            return clash.saying(Verdict.SUSPECT, Fault.GUESSED_SHAPE.value, message)
    return None


def _turned(claim: Claim) -> Iterator[Tokens]:
    """At each declared matrix, and at what the other side takes care to transpose."""
    right, left = claim.link.right, spelt(claim.link.left)
    for at, token in enumerate(right):
        meaning = claim.knowledge.stated.meaning(token.text)
        is_matrix = isinstance(meaning, Variable) and UNIT not in meaning.symbol.shape
        is_turned = any(spelt([token]) + mark in left for mark in _TRANSPOSES)
        before, after = right[: at + 1], right[at + 1 :]
        if is_matrix and spelt(after[:2])[1:] in _TRANSPOSES:
            yield (*before, *after[2:])
        elif (is_matrix or is_turned) and spelt(after[:1]) not in (" ^ ", " _ "):
            yield (*before, *token.spelling(("^", r"\top")), *after)


def _with_no_constant(claim: Claim, alone: Outcome) -> Outcome | None:
    """It brings in no new symbol, and is false whatever the constant is free of."""
    link, reading = claim.link, alone.reading
    if reading is None or not link.position or Op.CALL in operations(reading.problem.statement):
        return None
    if not constants.without_constants(unknowns_in(link.right)) <= names_in(link.left):
        return None
    suspects = []
    for problem, guess in constants.restatements(link, reading.problem):
        judged = replace(alone, judgement=claim.scales.judges.full(_kindest(claim, problem)))
        if not judged.fails:
            return None
        suspects.append(judged.resting_on(*alone.guesses, guess))
    return suspects[0].suspected("no constant makes it true") if suspects else None


def _false_once_plugged(claim: Claim, attempt: Attempt) -> Outcome | None:
    """Where plugging in leaves both sides in the same symbols, it is what the author did."""
    link, reading = attempt.outcome.link, attempt.outcome.reading
    if link is None or reading is None or reading.opaque or link.relation == claim.link.relation:
        return None
    left, right = unknowns_in(link.left), unknowns_in(link.right)
    is_calculation = bool(link.position) or not left
    if not ((is_calculation and left == right) or (is_derivative(link.left) and right <= left)):
        return None
    if not _has_current_values(claim, attempt.premises):
        return None
    step = claim.about(link)
    outcome = accusing(step, step.weighed(attempt.outcome.scope))
    return outcome.suspected() if outcome.has_counterexample else None


def _has_current_values(claim: Claim, used: Sequence[Equation]) -> bool:
    """The prose may have changed a value since, unless it was just given or the step shows it."""
    values = [each for each in used if not names_in(each.link.right)]
    before = [each for each in claim.knowledge.equations if each.link.head != claim.link.head]
    is_just_given = any(each is before[-1] for each in values if before)
    shown = spelt(claim.link.right)
    return is_just_given or all(spelt(each.link.right) in shown for each in values)


def near_identity(claim: Claim, outcome: Outcome) -> Outcome | None:
    link = outcome.link
    if outcome.reading is None or link is None or len(link.tokens) > _LONGEST:
        return None
    left, right = unknowns_in(link.left), unknowns_in(link.right)
    is_alike = right <= left or bool(link.premise) or len(link.tokens) <= 2 * _SHORT
    if link.sign.text != "=" or not is_alike or loose_symbols(outcome.reading.problem.unfolded()):
        return None
    problem, judges = _kindest(claim, outcome.reading.problem), claim.scales.judges
    change = slip_in(problem, judges.quick, outcome.fails)
    if change is None:
        return None
    judged = replace(outcome, judgement=judges.full(problem))
    message = f"it is false as read, and would hold with {change}"
    # Values for unknown pieces would tell a reader less than the message does.
    is_telling = judged.fails and not outcome.reading.opaque
    suspect = judged if is_telling else judged.saying(Verdict.SUSPECT, "near-identity", message)
    return None if judged.holds else suspect.suspected(message).resting_on(*outcome.guesses)


def _kindest(claim: Claim, problem: Problem) -> Problem:
    undeclared = Case(claim, problem).undeclared
    return next(conventions.generous(problem, undeclared, False)).granted(problem)
