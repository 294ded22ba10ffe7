"""The earlier equations from which a step may follow, though it does not hold by itself."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.document.claims import Claim
from derive.document.judges import loose_symbols
from derive.document.knowledge import Equation, names_in, spelt
from derive.document.weighing import Outcome, assuming
from derive.judge.verdict import Verdict
from derive.read.alphabet import ACCENTS, is_name
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.rows import OPERATORS, Tokens
from derive.read.signs import outer_positions
from derive.read.tokens import Token, tokenize

MAX_PREMISES = 3


def repeated(claim: Claim) -> Equation | None:
    """The earlier equation that says just the same, which is no proof of it."""
    said = spelt(claim.link.relation)
    return next((each for each in claim.knowledge.equations if each.said == said), None)


def earlier_result(claim: Claim) -> Equation | None:
    """The last chain that started from the same side."""
    link = claim.link
    if link.position or link.premise or link.sign.text != "=":
        return None
    head = [spelt(link.left)]
    results = (each for each in reversed(claim.knowledge.results) if len(each.sides) == 2)
    return next((each for each in results if each.sides[:1] == head), None)


def derivation(claim: Claim, alone: Outcome) -> Outcome | None:
    """Tries the likeliest premise, and then all of them. Before an accusation, each is tried."""
    premises = _premises(claim.link, claim.knowledge.equations, widely=alone.fails)
    if not premises:
        return None
    by_the_first = _following(claim, alone, premises[:1])
    if by_the_first or len(premises) == 1:
        return by_the_first
    by_all = _following(claim, alone, premises[::-1])
    others = premises[1:] if by_all or alone.fails else []
    return next(filter(None, (_following(claim, alone, [each]) for each in others)), by_all)


def _following(claim: Claim, alone: Outcome, premises: Sequence[Equation]) -> Outcome | None:
    if not _needed_names(claim, alone) <= frozenset[str]().union(*(e.names for e in premises)):
        return None
    try:
        scope = assuming(alone.scope, [each.link.relation + each.link.range for each in premises])
    except ReadError:
        return None
    outcome = claim.as_a_guess().weighed(scope)
    return conditional(outcome, premises) if outcome.holds else None


def _needed_names(claim: Claim, alone: Outcome) -> frozenset[str]:
    """Premises that do not speak of these are not worth reading the link again."""
    if alone.reading is None or claim.is_prepared or alone.fails:
        return frozenset()
    loose = loose_symbols(alone.reading.problem.unfolded())
    return names_in(tokenize(" ".join(s.name for s in loose))) & names_in(claim.link.relation)


def plugging_in(claim: Claim) -> Outcome | None:
    """After `p(x) = ...`, writes that out wherever `p(x)` stands, under sums and integrals too."""
    link, used = claim.link, list[Equation]()
    for result in (each for each in reversed(claim.knowledge.results) if not each.has_slip):
        call, value = result.link.left, result.link.right
        is_call = call[-1].text in ")]" and is_name(call[0].text) and call[1].text in "([_"
        if not is_call or len(outer_positions(call, OPERATORS | {"(", "["})) != 1:
            continue
        left, right = (_replaced(side, call, value) for side in (link.left, link.right))
        is_one_sided = (left == link.left) != (right == link.right)
        if is_one_sided and spelt(call) != spelt(link.left) and len(used) < MAX_PREMISES:
            link = replace(link, left=left, right=right)
            used.append(result)
    outcome = claim.about(link).as_a_guess().by_itself() if used else None
    return conditional(outcome, used[::-1]) if outcome and outcome.holds else None


def _replaced(side: Tokens, call: Tokens, value: Tokens) -> Tokens:
    texts, pattern = [token.text for token in side], [token.text for token in call]
    tokens: list[Token] = []
    position = 0
    while position < len(side):
        token, before = side[position], texts[position - 1] if position else ""
        is_whole = before not in ACCENTS | {"_", "^"}
        if is_whole and texts[position : position + len(call)] == pattern:
            tokens += [token._replace(text="("), *value, token._replace(text=")")]
            position += len(call)
        else:
            tokens.append(token)
            position += 1
    return tuple(tokens)


def doubt(claim: Claim, alone: Outcome) -> str | None:
    """Names an earlier equation under which the counterexample may not stand."""
    names = names_in(claim.link.tokens)
    within = [each for each in claim.knowledge.equations if each.names and each.names <= names]
    for equation in within[-2 * MAX_PREMISES :]:
        with suppress(ReadError):
            scope = assuming(alone.scope, [equation.link.relation + equation.link.range])
            outcome = claim.weighed(scope)
            is_open = not outcome.fails and equation.link.sign.text == "="
            if not equation.is_a_value and (outcome.holds or is_open):
                return f"it is false by itself, but may follow from {equation.where}"
    return None


def conditional(outcome: Outcome, premises: Sequence[Equation]) -> Outcome:
    places = list(dict.fromkeys(premise.where for premise in premises))
    judgement = outcome.inexact().judgement
    if judgement.verdict == Verdict.PROVED:
        message = f"follows from {' and '.join(places)}"
        judgement = replace(judgement, reason="conditional", message=message)
    conditions = (f"the relation on {place} holds" for place in places)
    return replace(outcome, judgement=judgement).resting_on(*conditions)


def _premises(link: Link, equations: Sequence[Equation], widely: bool) -> list[Equation]:
    """The latest first: the one just before, and those that seem to be plugged into the link."""
    left, right, names = spelt(link.left), spelt(link.right), names_in(link.tokens)

    def bears(equation: Equation) -> bool:
        common = names & equation.names
        if equation.is_a_value and not any(equation is each for each in equations[-MAX_PREMISES:]):
            return False
        if equation is equations[-1] and link.position == 0 and 2 * len(common) > len(names):
            return True
        is_plugged = any(left.count(side) != right.count(side) for side in equation.sides)
        return is_plugged or (widely and bool(common) and common == equation.names)

    distinct = {each.said: each for each in reversed(equations) if bears(each)}
    distinct.pop(spelt(link.relation), None)
    return list(distinct.values())[:MAX_PREMISES]
