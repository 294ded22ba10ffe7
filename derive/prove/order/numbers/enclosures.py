"""Interval arithmetic: constants, and strict room to spare over a compact box."""

from fractions import Fraction

from flint import arb, ctx

from derive.prove.balls import ball, enclosure
from derive.prove.order.formula import leaves
from derive.prove.order.goal import Goal
from derive.prove.order.numbers.ranges import interval_of
from derive.terms.term import Term

_BITS = 400
_MOST_BOXES = 300
_MOST_DIMENSIONS = 2

_Box = dict[Term, tuple[Fraction, Fraction]]


def evaluate_a_constant(goal: Goal) -> bool:
    with ctx.workprec(_BITS):
        return any(enclosure(form, {}) > 0 for form in (goal.term, goal.polynomial.term))


def cover_with_boxes(goal: Goal) -> bool:
    """Halves the range of the leaves until the goal is positive on each part."""
    scalar = goal.polynomial.term
    whole: _Box = {}
    for leaf in leaves(scalar):
        interval = interval_of(leaf, goal)
        low, high = interval.rational_end(1), interval.rational_end(-1)
        if low is None or high is None:
            return False
        whole[leaf] = (low, high)
    if not 0 < len(whole) <= _MOST_DIMENSIONS:
        return False
    boxes = [whole]
    for _ in range(_MOST_BOXES):
        box = boxes.pop()
        if not enclosure(scalar, {leaf: _hull(*ends) for leaf, ends in box.items()}) > 0:
            widest, (low, high) = max(box.items(), key=lambda side: side[1][1] - side[1][0])
            middle = (low + high) / 2
            boxes += [box | {widest: (low, middle)}, box | {widest: (middle, high)}]
        if not boxes:
            return True
    return False


def _hull(low: Fraction, high: Fraction) -> arb:
    return ball(low).union(ball(high))
