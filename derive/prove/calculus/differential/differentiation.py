"""The derivative at a point, where the tangent is shown to be that wherever it exists."""

from contextlib import suppress
from itertools import combinations

from derive.prove.calculus.convergence import converges_absolutely, is_concrete, within
from derive.prove.calculus.dependence import made_explicit, near, opened
from derive.prove.calculus.differential.derivatives import derived
from derive.prove.calculus.differential.partials import Partial
from derive.prove.calculus.differential.tangents import Motion
from derive.prove.calculus.smoothness import is_continuous
from derive.prove.conditions import Declined, declining, is_nonzero, need, take_as_nonzero
from derive.prove.context import Context, Sign, rule, strategy
from derive.terms.build import ZERO, eq
from derive.terms.ops import Op
from derive.terms.shapes import ShapeError
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, operations, rewrite, substitute, subterms


@rule("differentiate", Op.DERIVATIVE)
def differentiate_at_point(term: Bind, context: Context) -> Term | None:
    """Differentiates in the bound variable, of which nothing is given, then puts in the point."""
    if partial := Partial.of(term):
        return None if partial == partial.ordered() else partial.ordered().term()
    variable, (point,) = term.variable, term.args
    with suppress(Declined, ShapeError):
        body = made_explicit(term.body, variable, context)
        result = _at(point, body, variable, context)
        if result is None and Op.INTEGRAL in operations(body):
            closed = opened(body, variable, near(variable, point, context))
            return _at(point, closed, variable, context)
        return result
    return None


@declining
def _at(point: Term, body: Term, variable: Symbol, context: Context) -> Term:
    result, motion = derived(body, variable, near(variable, point, context))
    need(_is_right_at_kinks(motion, point, context))
    need(all(_may_exchange(*pair, variable, motion.context) for pair in motion.exchanges))
    for exception, condition in motion.exceptions.items():
        take_as_nonzero(substitute(exception, {variable: point}), condition, context)
    return substitute(result, {variable: point})


@strategy("where a kink has a derivative, either branch gives it", Op.EQ)
def other_branch(statement: Apply, context: Context) -> bool:
    """At a tie the tangent of `max` or `min` is that of its first operand."""

    def turned(part: Term) -> Term:
        match part:
            case Apply(Op.MAXIMUM | Op.MINIMUM as op, operands):
                return apply(op, *operands[::-1])
        return part

    if context.depth or Op.DERIVATIVE not in operations(statement):
        return False
    other = rewrite(statement, turned)
    return other != statement and context.holds(other)


def _is_right_at_kinks(motion: Motion, point: Term, context: Context) -> bool:
    """At one kink the tangent is a one-sided derivative, or the mean of both.

    It is neither where two kinks meet, as in max(x, 0) + min(x, 0), or where a single point has a
    formula of its own.
    """
    placed = ((part, substitute(zero, {motion.variable: point})) for part, zero in motion.kinks)
    kinks = [kink for kink in dict.fromkeys(placed) if not is_nonzero(kink[1], context)]
    if any(_singles_out_a_point(part, zero, context) for part, zero in kinks):
        return False
    return all(
        _are_averaged(first, second) or _never_meet(here, there, context)
        for (first, here), (second, there) in combinations(kinks, 2)
    )


def _singles_out_a_point(part: Apply, zero: Term, context: Context) -> bool:
    """As x² ≤ 0 does, whose sides touch but do not cross."""
    if part.op == Op.CASES:
        return context.sign(zero) in (Sign.NONNEGATIVE, Sign.NONPOSITIVE)
    return part.op in (Op.SIGN, Op.EQ, Op.NE)


def _are_averaged(first: Apply, second: Apply) -> bool:
    is_nested = first in subterms(second) or second in subterms(first)
    return first.op == second.op == Op.ABS and not is_nested


def _never_meet(here: Term, there: Term, context: Context) -> bool:
    is_scalar = here.shape == there.shape == SCALAR
    orders = ((here, there), (there, here))
    return is_scalar and any(is_nonzero(u, context.assuming(eq(v, ZERO))) for u, v in orders)


def _may_exchange(total: Bind, moved: Bind, variable: Symbol, nearby: Context) -> bool:
    """Dominated convergence. For an arbitrary function it stays a side condition."""
    if not is_concrete(total):
        return True
    x, body, inside = within(total, nearby)
    if not is_continuous(opened(body, x, inside), variable, inside):
        return False
    return bool(converges_absolutely(moved, nearby))
