"""A quick look for values at which a goal fails. It only saves work; nothing is proved by it."""

from fractions import Fraction
from random import Random

from flint import arb

from derive.prove.balls import ball, enclosure
from derive.prove.context import Sign
from derive.prove.order.formula import leaves
from derive.prove.order.goal import Goal
from derive.prove.order.knowledge import Fact
from derive.prove.order.numbers.lemmas import on_families
from derive.terms.term import Term

_SIZES = ("5/8", "21/8", "1/8", "7/8", "3/8", "11/8", "47/4", "1/64", "31/32")
_WHOLE_SIZES = ("1", "2", "3", "5", "12", "40")
_POINTS = 18


def fails_somewhere(goal: Goal) -> bool:
    """Whether the goal is false for some values of its leaves that meet the known comparisons."""
    scalar = goal.polynomial.term
    lemmas = (fact for lemma in on_families(goal) for fact in goal.known.facts(lemma))
    facts = [*goal.facts, *lemmas]
    unknowns = leaves(scalar, *(fact.polynomial.term for fact in facts))
    due: dict[Term, list[Fact]] = {unknown: [] for unknown in unknowns}
    for fact in facts:
        if needed := leaves(fact.polynomial.term):
            due[max(needed, key=unknowns.index)].append(fact)
    choices = {unknown: _values(unknown, goal) for unknown in unknowns}
    random = Random(0)
    for turn in range(_POINTS if unknowns else 1):
        point: dict[Term, arb] = {}
        for unknown, values in choices.items():
            start = random.randrange(len(values)) if point else turn % len(values)
            if not _assign(unknown, values[start:] + values[:start], due[unknown], point):
                break
        else:
            if enclosure(scalar, point) < 0:
                return True
    return False


def _values(unknown: Term, goal: Goal) -> list[arb]:
    sign = goal.context.sign(unknown)
    sizes = map(Fraction, _WHOLE_SIZES if goal.known.is_integer(unknown) else _SIZES)
    directions = [d for d, side in ((1, Sign.POSITIVE), (-1, Sign.NEGATIVE)) if side in sign]
    return [ball(size * direction) for size in sizes for direction in directions or [0]]


def _assign(unknown: Term, values: list[arb], facts: list[Fact], point: dict[Term, arb]) -> bool:
    """Gives the unknown the first value at which the facts hold."""
    for value in values:
        point[unknown] = value
        if all(_meets(fact, point) for fact in facts):
            return True
    return False


def _meets(fact: Fact, point: dict[Term, arb]) -> bool:
    value = enclosure(fact.polynomial.term, point)
    return bool(value > 0 if fact.strict else value >= 0)
