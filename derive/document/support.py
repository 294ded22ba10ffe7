"""The earlier equations from which a step may follow, though it does not hold by itself."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.document.knowledge import Equation, Knowledge, names_in, spelt
from derive.document.weighing import Outcome, Scales
from derive.interpret.givens import state
from derive.interpret.scope import Scope
from derive.judge.verdict import Verdict
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.rows import Tokens

MAX_PREMISES = 3


def assuming(scope: Scope, relations: Sequence[Tokens]) -> Scope:
    for relation in relations:
        scope = state(scope, relation, visible=True)
    return scope


def repeated(link: Link, knowledge: Knowledge) -> Equation | None:
    """The earlier equation that says just the same, which is no proof of it."""
    said = spelt(link.relation)
    return next((e for e in knowledge.equations if e.said == said), None)


def earlier_result(link: Link, knowledge: Knowledge) -> Equation | None:
    """The last chain that started from the same side."""
    if link.position or link.premise or link.sign.text != "=" or not names_in(link.left):
        return None
    head = spelt(link.left)
    return next((e for e in reversed(knowledge.results) if e.sides[:1] == [head]), None)


def resumed(link: Link, result: Equation) -> Link:
    """The link as the next one of that earlier chain."""
    return replace(link, left=result.link.right, position=1)


def derivation(
    link: Link, scope: Scope, equations: Sequence[Equation], scales: Scales, widely: bool
) -> Outcome | None:
    """Tries each likely premise by itself, and then all of them."""
    premises = _premises(link, equations, widely)
    groups = [[premise] for premise in premises] + [premises[::-1]] * (len(premises) > 1)
    for group in groups:
        with suppress(ReadError):
            local = assuming(scope, [each.link.relation + each.link.range for each in group])
            outcome = scales.for_guesses().weigh(local, link.tokens)
            if outcome.holds:
                return conditional(outcome, group)
    return None


def conditional(outcome: Outcome, premises: Sequence[Equation]) -> Outcome:
    places = list(dict.fromkeys(premise.where for premise in premises))
    judgement = replace(outcome.judgement, exact=False)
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
        if equation is equations[-1] and link.position == 0 and 2 * len(common) > len(names):
            return True
        is_plugged = any(left.count(side) != right.count(side) for side in equation.sides)
        return is_plugged or (widely and bool(common) and common == equation.names)

    distinct = {each.said: each for each in reversed(equations) if bears(each)}
    distinct.pop(spelt(link.relation), None)
    return list(distinct.values())[:MAX_PREMISES]
