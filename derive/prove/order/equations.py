"""Equations beyond the normal form: by cases, by solving a given, or by two bounds."""

from collections.abc import Iterator
from functools import partial

from derive.prove.context import Context, strategy
from derive.prove.order.formula import has_head, leaves, parts, replaced
from derive.prove.order.inequalities import shows
from derive.prove.order.knowledge import Knowledge
from derive.prove.order.numbers.cases import piecewise_parts
from derive.prove.order.numbers.solving import solutions
from derive.prove.order.statements import any_entry, nonzero, plain_facts
from derive.prove.order.totals.outcomes import frozen
from derive.terms.build import (
    ZERO,
    derivative,
    eq,
    inverse,
    neg,
    sub,
    times,
    trace,
    transpose,
    zeros,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, map_children, operations, substitute

_PIECEWISE = frozenset({Op.ABS, Op.SIGN, Op.MAXIMUM, Op.MINIMUM, Op.CASES})
_MOST_SPLITS = 5
_MOST_ELIMINATIONS = 2


@strategy("the sides agree in each case", Op.EQ)
def by_cases(statement: Apply, context: Context) -> bool:
    if context.depth:
        return False
    gap = context.simplify(sub(*statement.args))
    if gap.shape != SCALAR:
        if _PIECEWISE.isdisjoint(operations(gap)):
            return False
        gap, context = any_entry(gap, context)
    if context.givens.randomness(gap):
        if (found := frozen(gap, context)) is None:
            return False
        gap, context = found[0], context.assuming(*found[1])
    return any(_cases(gap, context)) and _vanishes(gap, context, _MOST_SPLITS)


def _vanishes(gap: Term, context: Context, splits: int) -> bool:
    gap = context.simplify(gap)
    if gap == ZERO:
        return True
    cases = next(_cases(gap, context), None) if splits else None
    if cases is None:
        return _is_squeezed(gap, context)
    return all(_vanishes(rest, context.assuming(*case), splits - 1) for rest, case in cases)


def _cases(gap: Term, context: Context) -> Iterator[list[tuple[Term, tuple[Term, ...]]]]:
    """Ways to split: for each case, what the gap is in it, and what holds in it."""
    for part, found in piecewise_parts(gap, context):
        if isinstance(part, Apply):
            yield [(replaced(gap, {part: piece.value}), piece.conditions) for piece in found]
    for fact in Knowledge(context).bearing_on(gap):
        if isinstance(fact, Apply) and fact.op == Op.ONE_OF and fact.args[0] in parts(gap):
            leaf, *values = fact.args
            yield [(replaced(gap, {leaf: value}), (eq(leaf, value),)) for value in values]


def _is_squeezed(gap: Term, context: Context) -> bool:
    return shows(gap, False, context) and shows(neg(gap), False, context)


@strategy("a given equation is solved for one unknown", Op.EQ)
def by_solving(statement: Apply, context: Context) -> bool:
    equations = [
        sub(*fact.args)
        for fact in plain_facts(*context.givens.facts)
        if isinstance(fact, Apply) and fact.op == Op.EQ and fact.free & statement.free
    ]
    if context.depth or not equations:
        return False
    gap = context.simplify(sub(*statement.args))
    return _follows(gap, equations, context, _MOST_ELIMINATIONS)


def _follows(gap: Term, equations: list[Term], context: Context, eliminations: int) -> bool:
    if context.equal(gap, zeros(gap.shape)):
        return True
    for equation in equations if eliminations else ():
        others = [other for other in equations if other is not equation]
        for unknown, values in _solved(equation, gap, context):
            if all(
                _follows(
                    _with(gap, unknown, value),
                    [_with(other, unknown, value) for other in others],
                    context,
                    eliminations - 1,
                )
                or _is_ruled_out(unknown, value, context)
                for value in values
            ):
                return True
    return False


def _is_ruled_out(unknown: Term, value: Term, context: Context) -> bool:
    return context.holds(nonzero(sub(unknown, value)))


def _with(term: Term, unknown: Term, value: Term) -> Term:
    if isinstance(unknown, Symbol):
        return substitute(term, {unknown: value})
    return replaced(term, {unknown: value})


def _solved(equation: Term, gap: Term, context: Context) -> Iterator[tuple[Term, list[Term]]]:
    """Unknowns of the gap, each with values of which it has one."""
    # Under the givens the equation itself reads 0 = 0, so it is solved in a stand-in.
    if context.givens.randomness(equation):
        return
    if equation.shape == SCALAR:
        for leaf in leaves(equation):
            if leaf.free & gap.free:
                stand_in = context.fresh("u")
                scalar = replaced(equation, {leaf: stand_in})
                bounds = [
                    map_children(fact, partial(replaced, values={leaf: stand_in}))
                    for fact in plain_facts(*context.givens.facts)
                    if has_head(fact, Op.LT, Op.LE, Op.NE) and leaf.free <= fact.free
                ]
                if (values := solutions(scalar, stand_in, context.assuming(*bounds))) is not None:
                    yield leaf, values
    for vector in sorted(equation.free & gap.free, key=hash):
        if vector.shape == equation.shape != SCALAR and vector.shape.columns == UNIT:
            yield from ((vector, [value]) for value in _linear_solution(equation, vector, context))


def _linear_solution(equation: Term, vector: Symbol, context: Context) -> Iterator[Term]:
    point = context.fresh("v", vector.shape)
    moved = substitute(equation, {vector: point})
    matrix = context.simplify(derivative(moved, point))
    offset = context.simplify(sub(moved, times(matrix, point)))
    if point not in matrix.free | offset.free and context.holds(apply(Op.INVERTIBLE, matrix)):
        yield neg(times(inverse(matrix), offset))


@strategy("the difference of two angles has no slope, and is 0 at one point", Op.EQ)
def by_constancy(statement: Apply, context: Context) -> bool:
    gap = sub(*statement.args)
    is_angle = gap.shape == SCALAR and not operations(gap).isdisjoint({Op.ARCTAN, Op.ARCSIN})
    return is_angle and not context.depth and _is_squeezed(gap, context)


@strategy("the difference is bounded by 0 on both sides", Op.EQ)
def by_two_bounds(statement: Apply, context: Context) -> bool:
    """Only under a given that ties the symbols: otherwise the normal form has decided."""
    ties = (
        fact
        for fact in plain_facts(*context.givens.facts)
        if isinstance(fact, Apply) and fact.op in (Op.EQ, Op.LE) and len(fact.free) > 1
    )
    if context.depth or not any(fact.free & statement.free for fact in ties):
        return False
    gap = sub(*statement.args)
    if gap.shape == SCALAR and _is_squeezed(gap, context):
        return True
    return shows(neg(trace(times(transpose(gap), gap))), False, context)
