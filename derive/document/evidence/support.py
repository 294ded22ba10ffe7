"""The earlier equations from which a step may follow, though it does not hold by itself."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from derive.document.claims import Claim
from derive.document.evidence.plugging import gives_a_value, plugged
from derive.document.judges import loose_symbols
from derive.document.knowledge import Equation, names_in, spelt
from derive.document.weighing import Outcome, assuming
from derive.interpret.givens import new_name
from derive.interpret.scope import Definition, Scope
from derive.judge.verdict import Verdict
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.syntax import typed
from derive.read.tokens import tokenize
from derive.terms.ops import Op
from derive.terms.term import Bind
from derive.terms.walk import subterms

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


@dataclass(frozen=True)
class Attempt:
    outcome: Outcome
    premises: Sequence[Equation] = ()

    @property
    def granted(self) -> Outcome:
        return conditional(self.outcome, self.premises) if self.premises else self.outcome


def derivation(claim: Claim, alone: Outcome) -> Iterator[Attempt]:
    """Tries the likeliest premise, and then all of them. Before an accusation, each is tried."""
    premises = _premises(claim.link, claim.knowledge.equations, widely=alone.fails)
    if alone.reading and alone.reading.opaque and not claim.is_prepared:
        # An unknown piece makes each attempt costly, and plugging in has tried the values.
        premises = [each for each in premises if not gives_a_value(each)][:1]
    yield from _following(claim, alone, premises[:1])
    if len(premises) > 1:
        by_all = list(_following(claim, alone, premises[::-1]))
        is_worth_it = alone.fails or any(each.outcome.holds for each in by_all)
        for premise in premises[1:] if is_worth_it else []:
            yield from _following(claim, alone, [premise])
        yield from by_all


def _following(claim: Claim, alone: Outcome, premises: Sequence[Equation]) -> Iterator[Attempt]:
    spoken_of = frozenset[str]().union(*(each.names for each in premises))
    if not premises or not _needed_names(claim, alone) <= spoken_of:
        return
    with suppress(ReadError):
        scope = assuming(alone.scope, [each.link.relation + each.link.range for each in premises])
        outcome = claim.as_a_guess().weighed(scope).if_met()
        if not _differentiates_a_constant(outcome):
            yield Attempt(outcome, premises)


def _differentiates_a_constant(outcome: Outcome) -> bool:
    """An assumed `z = wx` does not make `z` vary with `w`, so its derivative would come out 0."""
    parts = subterms(outcome.reading.problem.statement) if outcome.reading else ()
    derivatives = (part for part in parts if isinstance(part, Bind) and part.op == Op.DERIVATIVE)
    return any(each.variable not in each.body.free for each in derivatives)


def _needed_names(claim: Claim, alone: Outcome) -> frozenset[str]:
    """Premises that do not speak of these are not worth reading the link again."""
    if alone.reading is None or claim.is_prepared:
        return frozenset()
    loose = loose_symbols(alone.reading.problem.unfolded())
    return names_in(tokenize(" ".join(s.name for s in loose))) & names_in(claim.link.relation)


def plugging_in(claim: Claim) -> Iterator[Attempt]:
    """Unlike an assumption, this reaches under sums and integrals, and needs no shapes."""
    known = [*claim.knowledge.results[::-1], *claim.knowledge.equations[::-1]]
    link, used = plugged(claim.link, [each for each in known if not _is_in(each, claim.link)])
    if used:
        plain = claim.knowledge.without_definitions_of(names_in(link.tokens))
        yield Attempt(claim.about(link).as_a_guess().weighed(plain), used[::-1])


def _is_in(equation: Equation, link: Link) -> bool:
    """Whether it is an earlier link of the same chain."""
    return bool(link.position) and equation.link.head == link.head


def doubt(claim: Claim, alone: Outcome) -> str | None:
    """Names an earlier equation under which the counterexample may not stand."""
    names = names_in(claim.link.tokens)
    within = [
        each
        for each in claim.knowledge.equations
        if each.names and each.names <= names and not each.is_a_value
        if each.said not in spelt(claim.link.premise) and not _is_defined_by(each, alone.scope)
    ]
    for equation in within[-2 * MAX_PREMISES :]:
        with suppress(ReadError):
            scope = assuming(alone.scope, [equation.link.relation + equation.link.range])
            outcome = claim.weighed(scope)
            is_open = not outcome.fails and equation.link.sign.text == "="
            if outcome.holds or is_open:
                return f"it is false by itself, but may follow from {equation.where}"
    return None


def _is_defined_by(equation: Equation, scope: Scope) -> bool:
    """Then the reading has drawn on it already."""
    meaning = scope.meaning(new_name(Scope(), equation.link.left) or "")
    start = equation.link.right[0].start
    return isinstance(meaning, Definition) and meaning.source.start == start


def conditional(outcome: Outcome, premises: Sequence[Equation]) -> Outcome:
    places = list(dict.fromkeys(premise.where for premise in premises))
    judgement = outcome.inexact().judgement
    if judgement.verdict == Verdict.PROVED:
        message = f"follows from {' and '.join(places)}"
        judgement = replace(judgement, reason="conditional", message=message)
    conditions = (
        typed(each.link.relation)
        if each.link.is_supposed
        else f"the relation on {each.where} holds"
        for each in premises
    )
    return replace(outcome, judgement=judgement).resting_on(*conditions)


def _premises(link: Link, equations: Sequence[Equation], widely: bool) -> list[Equation]:
    """The latest first: the one just before, and those that seem to be plugged into the link."""
    left, right, names = spelt(link.left), spelt(link.right), names_in(link.tokens)

    def bears(equation: Equation) -> bool:
        common = names & equation.names
        if _is_in(equation, link) and not link.premise:
            return False
        if equation.is_a_value and not any(equation is each for each in equations[-MAX_PREMISES:]):
            return False
        if equation is equations[-1] and link.position == 0 and 2 * len(common) > len(names):
            return True
        is_plugged = any(left.count(side) != right.count(side) for side in equation.sides)
        return is_plugged or (widely and bool(common) and common == equation.names)

    distinct = {each.said: each for each in reversed(equations) if bears(each)}
    distinct.pop(spelt(link.relation), None)
    return list(distinct.values())[:MAX_PREMISES]
