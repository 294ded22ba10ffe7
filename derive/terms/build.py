"""Constructors for the common terms. They check shapes and do no algebra."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce

from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.walk import apply, bind


@lru_cache(maxsize=1024)
def number(numerator: int | Fraction, denominator: int = 1) -> Number:
    return Number(Fraction(numerator, denominator))


ZERO, ONE, TWO, MINUS_ONE, HALF = number(0), number(1), number(2), number(-1), number(1, 2)
PI = apply(Op.PI)
INFINITY = apply(Op.INFINITY)
TRUE = apply(Op.AND)
FALSE = apply(Op.OR)


@lru_cache(maxsize=1024)
def size_term(size: Size) -> Term:
    parts = sorted(size.parts, key=lambda part: not part[0])
    return add(*(mul(number(factor), *map(Symbol, letters)) for letters, factor in parts))


def identity(size: Size) -> Term:
    return ONE if size == UNIT else apply(Op.IDENTITY, shape=Shape(size, size))


def ones(shape: Shape) -> Term:
    return ONE if shape == SCALAR else apply(Op.ONES, shape=shape)


def zeros(shape: Shape) -> Term:
    return ZERO if shape == SCALAR else apply(Op.ZEROS, shape=shape)


def add(*terms: Term) -> Term:
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    return apply(Op.ADD, *terms)


def mul(*factors: Term) -> Term:
    """The entrywise product; scalars scale."""
    kept = [factor for factor in factors if type(factor) is not Number or factor != ONE]
    if len(kept) < 2:
        return kept[0] if kept else ONE
    return apply(Op.MUL, *kept)


def times(*factors: Term) -> Term:
    """Juxtaposition from the left: scaling by a scalar, otherwise the matrix product."""
    return reduce(_times, factors) if factors else ONE


def _times(left: Term, right: Term) -> Term:
    return (
        mul(left, right) if SCALAR in (left.shape, right.shape) else apply(Op.MATMUL, left, right)
    )


def neg(term: Term) -> Term:
    return Number(-term.value) if isinstance(term, Number) else mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def power(base: Term, exponent: Term) -> Term:
    return base if exponent == ONE else apply(Op.POWER, base, exponent)


def div(numerator: Term, denominator: Term) -> Term:
    return mul(numerator, power(denominator, MINUS_ONE))


def sqrt(term: Term) -> Term:
    return power(term, HALF)


def exp(term: Term) -> Term:
    return apply(Op.EXP, term)


def log(term: Term) -> Term:
    return apply(Op.LOG, term)


def transpose(term: Term) -> Term:
    if isinstance(term, Apply) and term.op == Op.TRANSPOSE:
        return term.args[0]
    return term if term.shape == SCALAR else apply(Op.TRANSPOSE, term)


def inverse(term: Term) -> Term:
    return power(term, MINUS_ONE) if term.shape == SCALAR else apply(Op.INVERSE, term)


def trace(term: Term) -> Term:
    return term if term.shape == SCALAR else apply(Op.TRACE, term)


def determinant(term: Term) -> Term:
    return term if term.shape == SCALAR else apply(Op.DETERMINANT, term)


def row(matrix: Term, index: Term) -> Term:
    """Row `index` of a matrix, or that entry of a column."""
    return apply(Op.ROW, matrix, index)


def column(matrix: Term, index: Term) -> Term:
    return transpose(row(transpose(matrix), index))


def entry(matrix: Term, row_index: Term, column_index: Term) -> Term:
    """One entry; the index along a side of length 1 is not used."""
    line = matrix if matrix.shape.rows == UNIT else row(matrix, row_index)
    return line if line.shape.columns == UNIT else column(line, column_index)


def eq(left: Term, right: Term) -> Term:
    return apply(Op.EQ, left, right)


def lt(left: Term, right: Term) -> Term:
    return apply(Op.LT, left, right)


def le(left: Term, right: Term) -> Term:
    return apply(Op.LE, left, right)


def joined(op: Op, parts: Sequence[Term]) -> Term:
    """The operation on the parts; a single part stands for itself."""
    return parts[0] if len(parts) == 1 else apply(op, *parts)


def all_of(*statements: Term) -> Term:
    return joined(Op.AND, statements)


def indicator(statement: Term) -> Term:
    return apply(Op.CASES, ONE, statement, ZERO, TRUE)


def summation(index: Symbol, low: Term, high: Term, body: Term) -> Bind:
    return bind(Op.SUM, index, body, low, high)


def stack(index: Symbol, size: Size, body: Term) -> Bind:
    return bind(Op.STACK, index, body, ONE, size_term(size))


def derivative(body: Term, variable: Symbol) -> Bind:
    """The derivative at the point `variable` itself."""
    return bind(Op.DERIVATIVE, variable, body, variable)


def expectation(body: Term, *conditions: Term) -> Term:
    return apply(Op.EXPECTATION, body, *conditions)
