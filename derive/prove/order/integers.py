"""Inequalities in an integer: each of finitely many values, or induction."""

from collections.abc import Iterator
from math import ceil, floor

from derive.prove.order.formula import leaves, replaced, smoothness_conditions
from derive.prove.order.goal import Goal
from derive.prove.order.ranges import interval_of
from derive.prove.order.statements import in_range, positive
from derive.terms.build import ONE, add, eq, le, mul, number, sub
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Symbol, Term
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
        here, after = (substitute(goal.term, {counter: n}) for n in (step, add(step, ONE)))
        if not _is_defined(here, step, later):
            continue
        if not goal.follows_from(substitute(goal.term, {counter: number(first)})):
            continue
        for leaf in leaves(goal.term):
            if extended := _one_term_longer(leaf, counter, step, later):
                old, new = (substitute(leaf, {counter: n}) for n in (step, add(step, ONE)))
                here, after = (
                    replaced(here, {old: extended[0]}),
                    replaced(after, {new: extended[1]}),
                )
        if later.shows(sub(after, here)):
            return True
        if later.assuming(positive(here, goal.strict)).follows_from(after):
            return True
    return False


def _one_term_longer(
    leaf: Term, counter: Symbol, step: Term, goal: Goal
) -> tuple[Term, Term] | None:
    """A name for a sum or product up to the step, and in terms of it the one up to the next."""
    match leaf:
        case Bind(Op.SUM | Op.PRODUCT as op, _, body, (low, high)):
            last = substitute(high, {counter: add(step, ONE)})
            moves_by_one = counter not in (
                body.free | low.free | goal.context.simplify(sub(high, counter)).free
            )
            if moves_by_one and goal.shows(sub(last, low)):
                total = goal.context.fresh("S")
                return total, (add if op == Op.SUM else mul)(total, instance(leaf, last))
    return None


def _is_defined(scalar: Term, counter: Symbol, goal: Goal) -> bool:
    """Whether the scalar is defined at every value of the counter, not just the given ones."""
    conditions = smoothness_conditions(scalar, counter)
    if conditions is None or not all(map(goal.shows_statement, conditions)):
        return False
    return all(_is_total(leaf, counter, goal) for leaf in leaves(scalar) if counter in leaf.free)


def _is_total(leaf: Term, counter: Symbol, goal: Goal) -> bool:
    if not (isinstance(leaf, Bind) and leaf.op in (Op.SUM, Op.PRODUCT)):
        return leaf == counter
    index = goal.context.fresh("k")
    body, within = instance(leaf, index), goal.assuming(*in_range(index, *leaf.args))
    plain = all(not isinstance(part, Apply | Bind) for part in leaves(body))
    return plain and all(_is_defined(body, variable, within) for variable in (index, counter))


def _counters(goal: Goal) -> Iterator[tuple[Symbol, int, int | None]]:
    """The integer symbols that no shape depends on, each with its first and last value."""
    sizes = size_letters(goal.term)
    for symbol in sorted(goal.term.free, key=hash):
        if symbol.name in sizes or symbol.ranges or symbol.parameters or symbol.shape != ONE.shape:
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
