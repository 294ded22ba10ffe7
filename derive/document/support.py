"""The earlier equations from which a step may follow, though it does not hold by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from derive.document.knowledge import Equation, Knowledge, names_in, spelt
from derive.document.weighing import Outcome, Scales
from derive.interpret.givens import state
from derive.interpret.scope import Scope
from derive.judge.verdict import Verdict
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.rows import Tokens

MAX_PREMISES = 4


@dataclass(frozen=True)
class Attempt:
    premises: tuple[Equation, ...]
    outcome: Outcome


def assuming(scope: Scope, relations: Sequence[Tokens]) -> Scope:
    for relation in relations:
        scope = state(scope, relation, visible=True)
    return scope


def repeated(link: Link, knowledge: Knowledge) -> Equation | None:
    """The earlier equation that says just the same, which is no proof of it."""
    said = spelt(link.relation)
    return next((e for e in knowledge.equations if spelt(e.link.relation) == said), None)


def earlier_result(link: Link, knowledge: Knowledge) -> Equation | None:
    """The last chain that started from the same side."""
    if link.position or link.premise or link.sign.text != "=" or not names_in(link.left):
        return None
    head = spelt(link.left)
    return next((e for e in reversed(knowledge.results) if spelt(e.link.left) == head), None)


def resumed(link: Link, result: Equation) -> Link:
    """The link as the next one of that earlier chain."""
    return replace(link, left=result.link.right, position=1)


def attempts(
    link: Link, scope: Scope, equations: Sequence[Equation], scales: Scales
) -> Iterator[Attempt]:
    """With each likely premise by itself, and then with all of them."""
    premises = _premises(link, equations)
    groups = [(premise,) for premise in premises] + [tuple(premises[::-1])] * (len(premises) > 1)
    for group in groups:
        try:
            local = assuming(
                scope, [premise.link.relation + premise.link.range for premise in group]
            )
        except ReadError:
            continue
        yield Attempt(group, scales.weigh(local, link.tokens))


def conditional(attempt: Attempt) -> Outcome:
    places = " and ".join(dict.fromkeys(premise.where for premise in attempt.premises))
    judgement = attempt.outcome.judgement
    if judgement.verdict == Verdict.PROVED:
        judgement = replace(judgement, reason="conditional", message=f"follows from {places}")
    outcome = replace(attempt.outcome, judgement=replace(judgement, exact=False))
    return outcome.resting_on(*(f"the relation on {each.where} holds" for each in attempt.premises))


def _premises(link: Link, equations: Sequence[Equation]) -> list[Equation]:
    """The latest first: the one just before, and those that could be plugged into the link."""
    said, names = spelt(link.tokens), names_in(link.tokens)

    def bears(equation: Equation) -> bool:
        sides = (side for side in (equation.link.left, equation.link.right) if names_in(side))
        if equation is equations[-1] and link.position == 0:
            return not names.isdisjoint(equation.names)
        return bool(equation.names) and (
            equation.names <= names or any(spelt(side) in said for side in sides)
        )

    distinct = {spelt(each.link.relation): each for each in equations if bears(each)}
    distinct.pop(spelt(link.relation), None)
    return sorted(distinct.values(), key=equations.index, reverse=True)[:MAX_PREMISES]
