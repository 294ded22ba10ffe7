"""Inequalities in an integer: each of finitely many values, or induction."""

from collections.abc import Iterator
from math import ceil, floor

from derive.prove.calculus.smoothness import is_continuous, is_defined
from derive.prove.order.formula import leaves, replaced
from derive.prove.order.goal import Goal
from derive.prove.order.numbers.ranges import interval_of
from derive.prove.order.statements import positive
from derive.terms.build import ONE, add, eq, le, mul, number, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Bind, Symbol, Term
from derive.terms.walk import apply, instance, size_letters, substitute

_MOST_VALUES = 200
_DEEPEST_INDUCTION = 2


def try_each_value(goal: Goal) -> bool:
    for counter, first, last in _counters(goal):
        if last is not None and last - first < _MOST_VALUES:
            return all(_holds_at(counter, value, goal) for value in range(first, last + 1))
    return False


def _holds_at(counter: Symbol, value: int, goal: Goal) -> bool:
    goal.search.effort += 1  # each value is a goal of its own, and pays for itself
    case = goal.assuming(eq(counter, number(value)))
    return case.follows_from(substitute(goal.term, {counter: number(value)}))


def by_induction(goal: Goal) -> bool:
    """True at the least value, and from each value to the next."""
    if len(goal.above) > _DEEPEST_INDUCTION:
        return False
    for counter, first, _ in _counters(goal):
        step = goal.context.fresh(counter.name)
        later = goal.assuming(apply(Op.INTEGER, step), le(number(first), step))
        start = substitute(goal.term, {counter: number(first)})
        here, after = _consecutive(counter, step, later)
        # The givens may leave out values of the counter at which the goal is not defined.
        regular = all(is_continuous(term, step, later.context) for term in (here, after))
        if not (regular and all(is_defined(term, later.context) for term in (start, here, after))):
            continue
        if goal.follows_from(start) and (
            later.shows(sub(after, here))
            or later.assuming(positive(here, goal.strict)).follows_from(after)
        ):
            return True
    return False


def _consecutive(counter: Symbol, step: Symbol, goal: Goal) -> tuple[Term, Term]:
    """The goal at one value and at the next, with a name for each sum or product so far."""
    following = add(step, ONE)
    here: dict[Term, Term] = {}
    after: dict[Term, Term] = {}
    for leaf in leaves(goal.term):
        here[leaf], after[leaf] = (substitute(leaf, {counter: n}) for n in (step, following))
        if not (isinstance(leaf, Bind) and leaf.op in (Op.SUM, Op.PRODUCT)):
            continue
        low, high = leaf.args
        last = substitute(high, {counter: following})
        steady = (leaf.body, low, goal.context.simplify(sub(high, counter)))
        if all(counter not in part.free for part in steady) and goal.shows(sub(last, low)):
            here[leaf] = goal.context.fresh("S")
            after[leaf] = (add if leaf.op == Op.SUM else mul)(here[leaf], instance(leaf, last))
    return replaced(goal.term, here), replaced(goal.term, after)


def _counters(goal: Goal) -> Iterator[tuple[Symbol, int, int | None]]:
    """The integer symbols that no shape depends on, each with its first and last value."""
    sizes = size_letters(goal.term)
    for symbol in sorted(goal.term.free, key=hash):
        if symbol.name in sizes or symbol.ranges or symbol.parameters or symbol.shape != SCALAR:
            continue
        if goal.known.is_random(symbol) or not goal.known.is_integer(symbol):
            continue
        interval = interval_of(symbol, goal)
        low, high = interval.rational_end(1), interval.rational_end(-1)
        if low is None:
            continue
        excluded = [bound.value for bound in interval.bounds if bound.strict]
        first = ceil(low) + (number(ceil(low)) in excluded)
        last = None if high is None else floor(high) - (number(floor(high)) in excluded)
        yield symbol, first, last
