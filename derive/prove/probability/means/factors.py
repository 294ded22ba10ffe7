"""The factors of a normal form, spelt so that it shows which members and symbols each has."""

from derive.prove.context import Context, Sign
from derive.prove.probability.products import Factors, as_matrix_entry
from derive.prove.summands import product_of, summed
from derive.terms.build import entry, exp, log, mul, row, times, transpose
from derive.terms.ops import Op
from derive.terms.term import Apply, Term
from derive.terms.walk import rewrite


def separated(factors: Factors, context: Context) -> Factors:
    return tuple(
        (rewrite(part, _index_inward), exponent)
        for base, exponent in factors
        for part in _exponentials(base, context)
    )


def _exponentials(base: Term, context: Context) -> list[Term]:
    """An exponential of a sum as a product, whose factors may be independent or known."""
    match base:
        case Apply(Op.EXP, (exponent,)):
            pass
        case Apply(Op.POWER, (fixed, count)) if not context.givens.randomness(fixed):
            if context.sign(fixed) != Sign.POSITIVE:
                return [base]
            exponent = mul(count, log(fixed))
        case _:
            return [base]
    if not context.givens.randomness(exponent):
        return [base]
    return [exp(summed(part, product_of(part.factors))) for part in context.summands(exponent)]


def _index_inward(term: Term) -> Term:
    """(A B)_ij is a row of A times a column of B, and (A^T)_ij is A_ji."""
    match as_matrix_entry(term), term:
        case (Apply(Op.TRANSPOSE, (matrix,)), down, across), _:
            return _index_inward(entry(matrix, across, down))
        case None, Apply(Op.ROW, (Apply(Op.MATMUL, (left, right)), index)):
            return times(_index_inward(row(left, index)), right)
        case None, Apply(Op.ROW, (Apply(Op.TRANSPOSE, (Apply(Op.MATMUL, (left, right)),)), index)):
            return times(_index_inward(row(transpose(right), index)), transpose(left))
    return term
