"""Derivatives, gradients and Jacobians, put together from the tangents in basis directions."""

from derive.prove.calculus.dependence import is_a_size
from derive.prove.calculus.differential.partials import Partial
from derive.prove.calculus.differential.tangents import Motion
from derive.prove.calculus.entries import basis, from_entries, from_rows
from derive.prove.conditions import Declined
from derive.prove.context import Context, strategy
from derive.terms.build import times, transpose
from derive.terms.ops import Op
from derive.terms.shapes import ShapeError
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, subterms


def slope(body: Term, variable: Symbol, context: Context) -> Term:
    """The derivative as a term in the variable, not simplified; declines if no rule gives it.

    It is right wherever the body is smooth: kinks and jumps are for the caller to rule out.
    """
    try:
        return derived(body, variable, context)[0]
    except ShapeError:
        raise Declined from None


def derived(body: Term, variable: Symbol, context: Context) -> tuple[Term, Motion]:
    """The derivative, and the record of what it takes for granted."""
    if variable.ranges or variable.parameters or is_a_size(variable, body):
        raise Declined
    rows, columns = variable.shape
    i, j = context.fresh("i"), context.fresh("j")
    motion = Motion(variable, times(basis(rows, i), transpose(basis(columns, j))), context)
    tangent = motion(body)
    if body.shape == SCALAR:
        result = from_entries(i, j, variable.shape, tangent)
    else:
        result = transpose(from_rows(i, rows, transpose(tangent)))
    return result, motion


@strategy("a Hessian is symmetric", Op.EQ, Op.SYMMETRIC)
def symmetric_hessians(statement: Apply, context: Context) -> bool:
    if not any(symbol.parameters for symbol in statement.free):
        return False
    parts = (part for side in statement.args for part in subterms(context.simplify(side)))
    facts = [apply(Op.SYMMETRIC, part) for part in parts if _is_hessian(part)]
    fresh = [fact for fact in facts if fact not in context.givens.facts]
    return bool(fresh) and context.assuming(*fresh).holds(statement)


def _is_hessian(term: Term) -> bool:
    partial = Partial.of(term)
    if partial is None or term.shape == SCALAR or len(partial.slots) != 2:
        return False
    return partial.function.shape == SCALAR and partial.slots[0] == partial.slots[1]
