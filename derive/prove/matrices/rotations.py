"""Orthogonal factors under a determinant, which must cancel before a logarithm splits it."""

from derive.prove.context import Context, rule
from derive.prove.matrices.words import factors
from derive.terms.build import determinant, times, transpose
from derive.terms.ops import Op
from derive.terms.term import Apply, Term
from derive.terms.walk import apply


@rule("a rotation of the axes keeps a determinant", Op.DETERMINANT)
def rotated_determinant(term: Apply, context: Context) -> Term | None:
    match factors(term.args[0]):
        case [first, *middle, last] if middle and first.shape.is_square:
            is_given = any(apply(Op.ORTHOGONAL, u) in context.givens.facts for u in (first, last))
            if is_given and context.equal(transpose(first), last):
                return determinant(times(*middle))
    return None
