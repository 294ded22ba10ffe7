"""The further readings under which a relation may hold, though it does not by itself."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from derive.document.claims import Claim
from derive.document.evidence import constants, support
from derive.document.evidence.support import Attempt
from derive.document.knowledge import spelt
from derive.document.prose import conventions
from derive.document.prose.cues import Cue
from derive.document.prose.customs import customs
from derive.document.weighing import Outcome
from derive.interpret.scope import Definition, Scope
from derive.read.rows import Tokens
from derive.read.tokens import tokenize
from derive.terms.givens import Problem


def until_held(tries: Iterable[Attempt]) -> tuple[Outcome | None, list[Attempt]]:
    """The first outcome that holds, and the attempts that failed before it."""
    failed: list[Attempt] = []
    for attempt in tries:
        if attempt.outcome.holds:
            return attempt.granted, failed
        failed.append(attempt)
    return None, failed


def attempts(claim: Claim, alone: Outcome) -> Iterator[Attempt]:
    found = _attempts(claim, alone) if alone.reading else ()
    return (attempt for attempt in found if not claim.misshapes(attempt.outcome))


def _attempts(claim: Claim, alone: Outcome) -> Iterator[Attempt]:
    if not claim.is_prepared:
        yield from _up_to_a_constant(claim, Attempt(alone))
        for attempt in support.plugging_in(claim):
            yield attempt
            yield from _up_to_a_constant(claim, attempt)
    yield from support.derivation(claim, alone)
    if not claim.is_prepared:
        yield from _by_custom(claim, alone)
        yield from _in_another_base(claim, alone)
    yield from _by_convention(claim, alone)


def _up_to_a_constant(claim: Claim, attempt: Attempt) -> Iterator[Attempt]:
    if reading := attempt.outcome.reading:
        for problem, guess in islice(constants.restatements(claim.link, reading.problem), 1):
            yield from _restated(claim, attempt, problem, guess)


def _by_custom(claim: Claim, alone: Outcome) -> Iterator[Attempt]:
    """A relation that merely spells the custom out is its definition, and no consequence of it."""
    link = claim.link
    sides = (spelt(link.left), spelt(link.right))
    found = [
        custom
        for custom in customs(link.relation)
        if not isinstance(claim.knowledge.inferred.meaning(custom.name), Definition)
        and not any(side.removesuffix("^ 2 ") == spelt(tokenize(custom.name)) for side in sides)
    ]
    if found:
        yield Attempt(claim.as_a_guess().weighed(Scope(words=alone.scope.words), found))


def _in_another_base(claim: Claim, alone: Outcome) -> Iterator[Attempt]:
    link = claim.link
    for base in ("2", "10") if alone.fails and " log " in spelt(link.relation) else ():
        based = replace(link, left=_to_base(base, link.left), right=_to_base(base, link.right))
        outcome = claim.about(based).weighed(alone.scope)
        if outcome.holds:
            yield Attempt(outcome.inexact().resting_on(rf"`\log` is to base {base}"))


def _to_base(base: str, side: Tokens) -> Tokens:
    tokens = []
    for token, following in zip(side, (*side[1:], side[0]), strict=True):
        script = ("_", "{", *base, "}") if token.text == "log" and following.text != "_" else ()
        tokens += [token, *token.spelling(script)]
    return tuple(tokens)


def _by_convention(claim: Claim, outcome: Outcome) -> Iterator[Attempt]:
    """With the signs that the letters suggest, and the independence that the prose speaks of."""
    assert outcome.reading is not None
    problem = outcome.reading.problem
    symbols = sorted(problem.statement.free - claim.knowledge.declared, key=repr)
    allowance = conventions.customary(problem, symbols, claim.may_rest_on(Cue.INDEPENDENCE))
    is_only_counts = all(words[0] in "nN" for words in allowance.words)
    if allowance.facts and not (outcome.reading.opaque and is_only_counts):
        assumed = (f"`{words}` is assumed" for words in allowance.words)
        yield from _restated(claim, Attempt(outcome), allowance.granted(problem), *assumed)


def _restated(claim: Claim, attempt: Attempt, problem: Problem, *more: str) -> Iterator[Attempt]:
    """The same reading as another problem, if that is proved."""
    outcome = replace(attempt.outcome, judgement=claim.scales.judges.quick(problem))
    if outcome.holds:
        guesses = (*outcome.guesses, *attempt.outcome.judgement.conditions, *more)
        yield replace(attempt, outcome=outcome.inexact().resting_on(*guesses))
