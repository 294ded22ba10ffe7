"""A quick look for values at which a goal fails. It only saves work; nothing is proved by it."""

from fractions import Fraction
from random import Random

from flint import arb

from derive.prove.context import Sign
from derive.prove.order.balls import ball, enclosure
from derive.prove.order.formula import leaves
from derive.prove.order.goal import Goal
from derive.prove.order.knowledge import Fact
from derive.terms.term import Term

_POINTS = 14
_DRAWS_FOR_A_LEAF = 10
_INTEGERS = (1, 1, 2, 2, 3, 4, 5, 8, 13, 50)


def fails_somewhere(goal: Goal) -> bool:
    """Whether the goal is false for some values of its leaves that meet the given comparisons."""
    scalar = goal.polynomial.term
    unknowns = leaves(scalar, *(fact.polynomial.term for fact in goal.facts))
    due: dict[Term, list[Fact]] = {unknown: [] for unknown in unknowns}
    for fact in goal.facts:
        if not (needed := leaves(fact.polynomial.term)):
            continue
        due[max(needed, key=unknowns.index)].append(fact)
    ranges = [(goal.context.sign(u), goal.known.is_integer(u)) for u in unknowns]
    random = Random(0)
    for _ in range(_POINTS if unknowns else 1):
        point: dict[Term, arb] = {}
        for unknown, (sign, integer) in zip(unknowns, ranges, strict=True):
            for _ in range(_DRAWS_FOR_A_LEAF):
                point[unknown] = ball(_draw(random, sign, integer))
                if all(_meets(fact, point) for fact in due[unknown]):
                    break
            else:
                break
        else:
            if enclosure(scalar, point) < 0:
                return True
    return False


def _draw(random: Random, sign: Sign, integer: bool) -> Fraction:
    directions = [d for d, side in ((1, Sign.POSITIVE), (-1, Sign.NEGATIVE)) if side in sign]
    if integer:
        size = Fraction(random.choice(_INTEGERS))
    else:
        size = Fraction(random.randrange(1, 256, 2), random.choice((16, 64, 256, 256, 1024)))
    return size * random.choice(directions or [0])


def _meets(fact: Fact, point: dict[Term, arb]) -> bool:
    value = enclosure(fact.polynomial.term, point)
    return bool(value > 0 if fact.strict else value >= 0)
