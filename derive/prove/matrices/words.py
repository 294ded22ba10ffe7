"""A matrix term taken apart into summands, scalar multiples and factors, as it is written."""

from derive.terms.build import ONE, mul, transpose
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Term


def multiples(term: Term) -> list[tuple[Term, Term]]:
    """Pairs of a scalar and a matrix, whose products add up to the matrix."""
    match term:
        case Apply(Op.ADD, parts) if term.shape != SCALAR:
            return [pair for part in parts for pair in multiples(part)]
        case Apply(Op.MUL, factors) if sum(factor.shape != SCALAR for factor in factors) == 1:
            scale = mul(*(factor for factor in factors if factor.shape == SCALAR))
            (matrix,) = (factor for factor in factors if factor.shape != SCALAR)
            return [(mul(scale, own), part) for own, part in multiples(matrix)]
        case Apply(Op.ZEROS):
            return []
    return [(ONE, term)]


def factors(term: Term) -> list[Term]:
    """The factors of a matrix product, from the left."""
    match term:
        case Apply(Op.MATMUL, (left, right)):
            return [*factors(left), *factors(right)]
        case Apply(Op.TRANSPOSE, (inner,)):
            return [transpose(factor) for factor in reversed(factors(inner))]
    return [term]
