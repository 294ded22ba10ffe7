"""Proof by cases: on the pieces of a piecewise function, and on what the givens leave open."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.prove.context import Context, Sign
from derive.prove.order.formula import has_head, leaves, parts, replaced
from derive.prove.order.goal import Goal
from derive.prove.order.numbers.ranges import interval_of
from derive.prove.order.statements import alternatives, in_range, negation, plain_facts, positive
from derive.terms.build import MINUS_ONE, ONE, ZERO, eq, le, lt, neg
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, bind, instance, operations


@dataclass(frozen=True)
class Piece:
    value: Term
    conditions: tuple[Term, ...]


def pieces(term: Term, context: Context) -> list[Piece]:
    """Cases that cover all values, with what the term is in each; none if it is of one piece."""
    match term:
        case Apply(Op.ABS, (operand,)):
            return [Piece(operand, (le(ZERO, operand),)), Piece(neg(operand), (lt(operand, ZERO),))]
        case Apply(Op.SIGN, (operand,)):
            sides = ((ONE, lt(ZERO, operand)), (MINUS_ONE, lt(operand, ZERO)))
            return [Piece(value, (side,)) for value, side in (*sides, (ZERO, eq(operand, ZERO)))]
        case Apply(Op.MAXIMUM | Op.MINIMUM as op, operands):
            return [
                Piece(best, tuple(_beats(best, other, op) for other in operands if other != best))
                for best in operands
            ]
        case Apply(Op.CASES, args):
            conditions = args[1::2]
            return [
                Piece(value, tuple(plain_facts(conditions[at], *map(negation, conditions[:at]))))
                for at, value in enumerate(args[::2])
            ]
        case Bind(Op.LARGEST | Op.SMALLEST as op, variable, body, (low, high)):
            index = context.fresh("k")
            best = instance(term, index)
            rivals = bind(Op.FOR_ALL, variable, _beats(best, body, op), low, high)
            return [Piece(best, (*in_range(index, low, high), rivals))]
    return []


def _beats(best: Term, other: Term, op: Op) -> Term:
    return le(other, best) if op in (Op.MAXIMUM, Op.LARGEST) else le(best, other)


def piecewise_parts(scalar: Term, context: Context) -> Iterator[tuple[Term, list[Piece]]]:
    """Innermost first. An extreme over infinitely many members need not be attained."""
    for part in dict.fromkeys(reversed(list(parts(scalar)))):
        if Op.INFINITY not in operations(part) and (found := pieces(part, context)):
            yield part, found


def has_indicator(goal: Goal) -> bool:
    return any(has_head(leaf, Op.CASES) for leaf in leaves(goal.term, goal.polynomial.term))


def by_pieces(goal: Goal) -> bool:
    """Each piece of an absolute value, a maximum or a case distinction in turn."""
    as_written = any(has_head(leaf, Op.CASES) for leaf in leaves(goal.term))
    scalar = goal.term if as_written else goal.polynomial.term
    found = sorted(piecewise_parts(scalar, goal.context), key=lambda part: len(part[1]) == 1)
    if not found:
        return False
    part, cases = found[0]
    return all(
        goal.assuming(*case.conditions).follows_from(replaced(scalar, {part: case.value}))
        for case in cases
    )


def by_cases_of_a_given(goal: Goal) -> bool:
    """Each alternative that a given leaves, unless one of them has been taken."""
    for cases in _open_alternatives(goal):
        taken = any(set(plain_facts(case)) <= set(goal.known.statements) for case in cases)
        if cases and not taken and not goal.known.is_random(*cases):
            return all(_in_case(case, goal) for case in cases)
    return False


def _open_alternatives(goal: Goal) -> Iterator[list[Term]]:
    for statement in goal.statements:
        if not (isinstance(statement, Apply) and statement.op == Op.NE):
            yield alternatives(statement)
    for fact in goal.facts:
        for part, cases in piecewise_parts(fact.polynomial.term, goal.context):
            if isinstance(part, Apply):
                yield [apply(Op.AND, *c.conditions, eq(part, c.value)) for c in cases]
    if goal.strict:
        yield from (alternatives(given) for given in goal.statements if not goal.known.facts(given))


def _in_case(case: Term, goal: Goal) -> bool:
    values: dict[Term, Term] = {}
    if isinstance(case, Apply) and case.op == Op.EQ:
        values[case.args[0]] = case.args[1]
    return goal.assuming(*plain_facts(case)).follows_from(replaced(goal.polynomial.term, values))


def by_boundary(goal: Goal) -> bool:
    """A leaf is at a bound that it may reach, or strictly beyond it."""
    scalar = goal.polynomial.term
    for leaf in leaves(scalar):
        for bound in interval_of(leaf, goal).bounds:
            gap = bound.gap(leaf)
            if bound.strict or goal.known.is_integer(leaf):
                continue
            at_bound = goal.assuming(eq(leaf, bound.value))
            beyond = goal.assuming(positive(gap))
            return at_bound.follows_from(
                replaced(scalar, {leaf: bound.value})
            ) and beyond.follows_from(scalar)
    return False


def by_sign_of_a_symbol(goal: Goal) -> bool:
    """A symbol of unknown sign is positive, negative or zero."""
    for leaf in leaves(goal.polynomial.term):
        if isinstance(leaf, Symbol) and goal.context.sign(leaf) == Sign.ANY:
            cases = (eq(leaf, ZERO), lt(ZERO, leaf), lt(leaf, ZERO))
            return all(_in_case(case, goal) for case in cases)
    return False
