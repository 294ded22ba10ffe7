"""Pseudo-inverses of products, and Penrose's conditions for a claimed one."""

from derive.prove.conditions import is_nonzero
from derive.prove.context import Context, rule, strategy
from derive.prove.matrices.words import factors, multiples
from derive.terms.build import ONE, div, identity, times, transpose
from derive.terms.ops import Op
from derive.terms.term import Apply, Term
from derive.terms.walk import apply


def _dagger(matrix: Term) -> Term:
    return apply(Op.PSEUDO_INVERSE, matrix)


@rule("the pseudo-inverse of a multiple or of a product", Op.PSEUDO_INVERSE)
def of_product(term: Apply, context: Context) -> Term | None:
    (matrix,) = term.args
    match multiples(matrix), factors(matrix):
        case [(scale, inner)], _ if scale != ONE and is_nonzero(scale, context):
            return div(_dagger(inner), scale)
        case _, [left, right] if context.equal(transpose(left), right):
            return times(_dagger(right), transpose(_dagger(right)))
        case _, parts:
            for cut in range(1, len(parts)):
                left, right = times(*parts[:cut]), times(*parts[cut:])
                if _reverses(left, right, context):
                    return times(_dagger(right), _dagger(left))
    return None


def _reverses(left: Term, right: Term, context: Context) -> bool:
    """Whether (AB)† = B†A†: A and Bᵀ have independent columns, or one has orthonormal ones."""
    outer = (left, transpose(right))
    grams = (times(transpose(part), part) for part in outer)
    if any(context.equal(gram, identity(gram.shape.rows)) for gram in grams):
        return True
    return all(context.holds(apply(Op.FULL_COLUMN_RANK, part)) for part in outer)


@strategy("Penrose's four conditions", Op.EQ)
def penrose(statement: Apply, context: Context) -> bool:
    for side, other in (statement.args, statement.args[::-1]):
        if isinstance(side, Apply) and side.op == Op.PSEUDO_INVERSE:
            (matrix,) = side.args
            onto_rows, onto_columns = times(other, matrix), times(matrix, other)
            conditions = (
                (times(onto_columns, matrix), matrix),
                (times(onto_rows, other), other),
                *((projection, transpose(projection)) for projection in (onto_rows, onto_columns)),
            )
            if all(context.equal(*condition) for condition in conditions):
                return True
    return False
