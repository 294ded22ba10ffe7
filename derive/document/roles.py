"""What a relation in the visible maths is for, and what the document knows after it."""

import re
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from itertools import pairwise

from derive.document.claims import Claim
from derive.document.evidence.deciding import AFTER_SLIP, on_evidence, strictly
from derive.document.evidence.solving import as_consequences, at_a_stationary_point, is_derivative
from derive.document.evidence.support import repeated
from derive.document.evidence.vacuity import unless_empty
from derive.document.knowledge import Equation, Knowledge, names_in, spelt
from derive.document.prose.cues import Cue
from derive.document.weighing import Outcome, lemma_of, unread
from derive.interpret.givens import declares, define, new_name, state
from derive.interpret.scope import Definition, Scope
from derive.judge.verdict import Judgement, Verdict
from derive.read.alphabet import ACCENTS, commands
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.rows import Tokens
from derive.read.syntax import typed

_BOUNDS = frozenset("<>") | commands("le ge ne succ succeq")
_OF_A_LAW = re.compile(r" ([fFMG] _ [A-Z] \(|(h|H|I|Skew|Kurt) [(\[] [XYZPQpq] )")
_PREFIXES = (*ACCENTS, "_")
_CLAIMING = _BOUNDS | {"="} | commands("approx propto sim prec preceq equiv")


class Role(Enum):
    CONDITION = auto()
    SUPPOSITION = auto()  # holds for its own row only
    UPDATE = auto()
    DECLARATION = auto()
    DEFINITION = auto()
    CLAIM = auto()
    OPEN = auto()  # a claim if the evidence says so


def role_of(claim: Claim, strict: bool) -> Role:
    link, knowledge = claim.link, claim.knowledge
    sign = link.sign.text
    if link.is_supposed:
        return Role.SUPPOSITION
    if not link.premise and declares(knowledge.stated, link.tokens):
        return Role.DECLARATION
    if sign == "=" and not link.premise and _is_free(link.left, claim) and not _is_circular(link):
        return Role.DEFINITION
    if _bounds_a_new_name(link, knowledge.inferred):
        return Role.CONDITION if Cue.CASE in claim.cues and not strict else Role.DECLARATION
    if strict:
        return Role.CONDITION if link.explains and sign not in _CLAIMING else Role.CLAIM
    if sign == r"\gets":
        return Role.UPDATE
    if sign not in _CLAIMING:
        return Role.CONDITION
    return Role.CLAIM if claim.is_prepared and _restates_a_definition(claim) else Role.OPEN


def play(role: Role, claim: Claim, strict: bool, where: str) -> tuple[Outcome, Knowledge]:
    link, knowledge = claim.link, claim.knowledge
    try:
        match role:
            case Role.SUPPOSITION:
                outcome = _given("condition", "supposed for the relation beside it")
                may_last = link.sign.text in _BOUNDS and not claim.is_prepared
                return outcome, _remembering(knowledge, link, where) if may_last else knowledge
            case Role.UPDATE:
                return _given("update", "gives a symbol its next value"), knowledge
            case Role.CONDITION:
                outcome = _given("condition", "a condition, not a claim")
                return outcome, _remembering(knowledge, link, where)
            case Role.DECLARATION:
                return _declaration(claim, strict)
            case Role.DEFINITION if strict:
                knowledge = knowledge.stating(lambda scope: define(scope, link.tokens))
                return _given("definition", "defines a new symbol"), knowledge
            case Role.DEFINITION:
                outcome = _definition(claim)
            case Role.CLAIM:
                outcome = strictly(claim)
            case Role.OPEN:
                outcome = on_evidence(claim)
    except ReadError as error:
        return unread_given(error, claim.is_prepared), knowledge
    if outcome.fails and (unknown := sorted(knowledge.unread & names_in(link.tokens))):
        message = f"it is false as read, but a given on `{unknown[0]}` could not be read"
        outcome = outcome.saying(Verdict.UNCHECKED, "missing-given", message)
    if outcome.reading and (outcome.holds or outcome.fails):
        definitions = knowledge.guessed_in(outcome.reading.problem.statement).values()
        outcome = outcome.resting_on(*definitions, *knowledge.described_in(outcome.reading.problem))
    if lemma := lemma_of(outcome):
        knowledge = knowledge.having_proved(lemma)
    if not strict:
        knowledge = _after(claim, outcome, role, knowledge, where)
    return outcome if claim.is_prepared else unless_empty(claim, outcome), knowledge


def unread_given(error: ReadError, is_trusted: bool) -> Outcome:
    outcome = unread(error)
    if outcome.fails and is_trusted:
        return outcome.suspected()
    return outcome.saying(Verdict.UNCHECKED, error.reason.value, error.message)


def _given(reason: str, message: str) -> Outcome:
    return Outcome(Judgement(Verdict.GIVEN, reason, message))


def _is_free(side: Tokens, claim: Claim) -> bool:
    """Whether `=` may define it. Unprepared notes use a function's name again for another."""
    if _is_call(side) and any(token.text in "+-" for token in side):
        return False
    is_square = spelt(side[1:]) == " ^ 2 "
    if is_square and isinstance(claim.knowledge.inferred.meaning(side[0].text), Definition):
        return False
    is_reusable = _is_call(side) and not claim.is_prepared
    return new_name(Scope() if is_reusable else claim.knowledge.stated, side) is not None


def _is_circular(link: Link) -> bool:
    return _mentions(spelt(link.right), spelt(link.left))


def _mentions(text: str, name: str) -> bool:
    r"""Whether the name stands in the spelt text, and not as a part of `\hat x` or `x_i`."""
    pieces = text.split(name)
    return any(
        not after.startswith(("_", "'")) and not before.endswith(_PREFIXES)
        for before, after in pairwise(pieces)
    )


def _bounds_a_new_name(link: Link, scope: Scope) -> bool:
    """As in `x > 0`, or either link of `0 < p < 1`."""
    if link.sign.text not in _BOUNDS or link.premise:
        return False
    if link.stands_alone or (link.position == 1 and link.is_last and not names_in(link.head)):
        name, bound = link.left, link.right
        scope = scope if link.stands_alone else Scope()
    elif not link.position:
        name, bound = link.right, link.left
    else:
        return False
    return not names_in(bound) and not _is_call(name) and new_name(scope, name) is not None


def _is_call(side: Tokens) -> bool:
    return bool(side) and side[-1].text in ")]"


def _restates_a_definition(claim: Claim) -> bool:
    name = new_name(Scope(), claim.link.left) if claim.link.sign.text == "=" else None
    meaning = claim.knowledge.stated.meaning(name) if name and not claim.link.position else None
    return isinstance(meaning, Definition)


def _declaration(claim: Claim, strict: bool) -> tuple[Outcome, Knowledge]:
    link, knowledge = claim.link, claim.knowledge
    is_defined = link.sign.text == r"\sim" and new_name(knowledge.inferred, link.left) is None
    if is_defined and not strict and (outcome := on_evidence(claim, may_define=True)).holds:
        return outcome, knowledge
    knowledge = knowledge.stating(lambda scope: state(scope, link.tokens, visible=True))
    return _given("declaration", "a declaration"), knowledge


def _definition(claim: Claim) -> Outcome:
    """A name that earlier relations spoke of may be a result, and not a definition."""
    link, knowledge = claim.link, claim.knowledge
    if earlier := repeated(claim):
        return _given("restated", f"repeats {earlier.where}")
    name = spelt(link.left)
    has_a_meaning = _is_density(link.left) or _OF_A_LAW.match(name)
    is_known = has_a_meaning or new_name(knowledge.inferred, link.left) is None
    is_spoken_of = any(_mentions(each.said, name) for each in knowledge.equations)
    if is_known or is_spoken_of or (r"\hat" in name and as_consequences(claim)):
        return on_evidence(claim, may_define=True)
    return _given("definition", "taken as a definition")


def _after(
    claim: Claim, outcome: Outcome, role: Role, knowledge: Knowledge, where: str
) -> Knowledge:
    """Takes the link's word for it, so that what the author does with it can be followed."""
    link = claim.link
    if role == Role.DEFINITION and not outcome.holds and outcome.judgement.reason != "restated":
        knowledge = knowledge.superseding(link.left)
    is_settled = outcome.judgement.reason in ("proof", AFTER_SLIP)
    if not (is_settled or outcome.fails):
        is_stationary = is_derivative(link.head) and spelt(link.right) == " 0 "
        knowledge = _remembering(knowledge, link, where, outcome.holds or is_stationary)
        if is_stationary and not link.position:
            knowledge = at_a_stationary_point(knowledge, link)
    if link.sign.text != "=" or link.premise or not link.is_equality:
        return knowledge
    whole = replace(link, left=link.head, position=0)
    if names_in(link.right) and not link.qualifiers:
        has_slip = outcome.fails or _goes_on_from_a_slip(link, outcome, knowledge)
        knowledge = knowledge.concluding(Equation(whole, where, has_slip=has_slip))
    ends_a_definition = link.is_last and link.position and _is_free(link.head, claim)
    for definition, applies in ((link, role == Role.DEFINITION), (whole, ends_a_definition)):
        if applies and not outcome.fails and _can_define(definition):
            with suppress(ReadError):
                kept = (f", and `{typed(each)}` wherever it is used" for each in link.qualifiers)
                guess = f"{where} is a definition{''.join(kept)}"
                knowledge = knowledge.guessing(partial(define, tokens=definition.tokens), guess)
    return knowledge


def _goes_on_from_a_slip(link: Link, outcome: Outcome, knowledge: Knowledge) -> bool:
    last = knowledge.results[-1] if link.position and knowledge.results else None
    is_same_chain = last is not None and last.has_slip and last.link.head == link.head
    return is_same_chain or outcome.judgement.reason == AFTER_SLIP


def _can_define(link: Link) -> bool:
    """`n = 5` or `x = X` seldom lasts, and `p(x, y)` is another function than `p(y, x)`."""
    is_matrix = any(token.text.startswith(r"\begin") for token in link.right)
    is_formula = len(link.right) > 1 and (bool(names_in(link.right)) or is_matrix)
    return is_formula and not _is_circular(link) and not _is_density(link.left)


def _is_density(side: Tokens) -> bool:
    return spelt(side).startswith((" p ( ", " q ( ", " P ( ")) and _is_call(side)


def _remembering(
    knowledge: Knowledge, link: Link, where: str, was_derived: bool = False
) -> Knowledge:
    is_usable = link.sign.text in _BOUNDS | {"="} and not link.qualifiers
    return knowledge.remembering(Equation(link, where, was_derived)) if is_usable else knowledge
