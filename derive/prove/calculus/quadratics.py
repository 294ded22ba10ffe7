"""Scalars of degree at most two in a scalar, a vector or a matrix."""

from __future__ import annotations

from dataclasses import dataclass

from derive.prove.calculus.differential.derivatives import slope
from derive.prove.calculus.entries import basis
from derive.prove.calculus.smoothness import is_smooth
from derive.prove.conditions import (
    declining,
    is_nonnegative,
    is_nonzero,
    is_positive,
    need,
)
from derive.prove.context import Context
from derive.terms.build import ONE, inverse, neg, sub, times, transpose, zeros
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Symbol, Term
from derive.terms.walk import apply, substitute


@dataclass(frozen=True)
class Quadratic:
    """Its gradient at X is `hessian` X + `offset`, or X `hessian` + `offset` if `on_the_right`."""

    hessian: Term
    offset: Term
    on_the_right: bool = False

    @staticmethod
    def of(scalar: Term, variable: Symbol, context: Context) -> Quadratic:
        scalar = context.simplify(scalar)
        need(is_smooth(scalar, variable, context))
        gradient = context.simplify(slope(scalar, variable, context))
        if found := declining(_affine)(gradient, variable, context):
            return Quadratic(*found)
        need(variable.shape.columns != UNIT)
        flipped = context.fresh(variable.name, variable.shape.transposed)
        gradient = transpose(substitute(gradient, {variable: transpose(flipped)}))
        hessian, offset = _affine(gradient, flipped, context)
        return Quadratic(hessian, transpose(offset), on_the_right=True)

    @property
    def vertex(self) -> Term:
        factors = (inverse(self.hessian), self.offset)
        return neg(times(*(factors[::-1] if self.on_the_right else factors)))

    def is_strictly_convex(self, context: Context) -> bool:
        return is_definite(self.hessian, context)


def _affine(gradient: Term, variable: Symbol, context: Context) -> tuple[Term, Term]:
    """H and C, free of X, with gradient = H X + C. H is read off the first column."""
    rows, columns = variable.shape
    offset = substitute(gradient, {variable: zeros(variable.shape)})
    first = context.fresh("v", Shape(rows, UNIT))
    picker = transpose(basis(columns, ONE))
    along = times(substitute(gradient, {variable: times(first, picker)}), transpose(picker))
    hessian = context.simplify(slope(along, first, context))
    need(first not in hessian.free)
    need(columns == UNIT or context.equal(sub(gradient, offset), times(hessian, variable)))
    return hessian, offset


def is_definite(symmetric: Term, context: Context) -> bool:
    if symmetric.shape == SCALAR:
        if is_positive(symmetric, context):
            return True
        return is_nonnegative(symmetric, context) and is_nonzero(symmetric, context)
    if context.holds(apply(Op.POSITIVE_DEFINITE, symmetric)):
        return True
    weaker = (Op.INVERTIBLE, Op.POSITIVE_SEMIDEFINITE)
    return all(context.holds(apply(op, symmetric)) for op in weaker)
