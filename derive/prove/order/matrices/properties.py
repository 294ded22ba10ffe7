"""Strategies for the properties of a matrix."""

from derive.prove.context import Context, strategy
from derive.prove.order.formula import leaves
from derive.prove.order.inequalities import shows
from derive.prove.order.matrices.definite import is_definite
from derive.prove.order.statements import any_entry, nonzero, plain_facts
from derive.prove.order.words import addends, joined, mirrors
from derive.terms.build import (
    ZERO,
    add,
    determinant,
    identity,
    mul,
    neg,
    size_term,
    times,
    transpose,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Apply, Term
from derive.terms.walk import apply


@strategy(
    "the property's defining equation holds",
    *(Op.SYMMETRIC, Op.SKEW_SYMMETRIC, Op.ORTHOGONAL, Op.IDEMPOTENT, Op.DIAGONAL),
)
def by_definition(statement: Apply, context: Context) -> bool:
    (matrix,) = statement.args
    unit = identity(matrix.shape.rows)
    sides = {
        Op.SYMMETRIC: [(transpose(matrix), matrix)],
        Op.SKEW_SYMMETRIC: [(transpose(matrix), neg(matrix))],
        Op.IDEMPOTENT: [(times(matrix, matrix), matrix)],
        Op.DIAGONAL: [(mul(unit, matrix), matrix)],
        Op.ORTHOGONAL: [(times(transpose(m), m), unit) for m in (matrix, transpose(matrix))],
    }
    return any(context.equal(*pair) for pair in sides[statement.op])


@strategy("it is built from semidefinite parts", Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE)
def by_structure(statement: Apply, context: Context) -> bool:
    return is_definite(statement.args[0], statement.op == Op.POSITIVE_DEFINITE, context)


@strategy("its quadratic form is never negative", Op.POSITIVE_SEMIDEFINITE)
def by_quadratic_form(statement: Apply, context: Context) -> bool:
    (matrix,) = statement.args
    terms = addends(context.simplify(matrix))
    if len(terms) < 2 or not mirrors(matrix, matrix, context):
        return False
    probe = context.fresh("v", Shape(matrix.shape.rows, UNIT))
    return shows(times(transpose(probe), matrix, probe), False, context)


@strategy("it maps no vector but 0 to 0", Op.INVERTIBLE, Op.FULL_COLUMN_RANK)
def is_injective(statement: Apply, context: Context) -> bool:
    (matrix,) = statement.args
    if matrix.shape.columns == UNIT and context.holds(nonzero(matrix)):
        return True
    if matrix.shape == SCALAR:
        return False
    forms = dict.fromkeys((matrix, context.simplify(matrix)))
    if any(_by_givens(form, context) or _by_factors(form, context) for form in forms):
        return True
    if not matrix.shape.is_square:
        return context.equal(times(transpose(matrix), matrix), identity(matrix.shape.columns))
    symmetric_part = add(matrix, transpose(matrix))
    return (
        any(is_definite(form, True, context) for form in (matrix, symmetric_part, neg(matrix)))
        or context.holds(apply(Op.ORTHOGONAL, matrix))
        or _by_determinant(matrix, context)
    )


def _by_givens(matrix: Term, context: Context) -> bool:
    """The last factors of an injective product are injective."""
    for whole in _injective_givens(context):
        for term in addends(whole) if len(addends(whole)) == 1 else ():
            tails = (joined(term.word[start:]) for start in range(len(term.word)))
            if any(tail.shape == matrix.shape and context.equal(tail, matrix) for tail in tails):
                return True
        if whole.shape == matrix.shape and context.equal(whole, matrix):
            return True
    return False


def _injective_givens(context: Context) -> list[Term]:
    found = []
    for fact in plain_facts(*context.givens.facts):
        match fact:
            case Apply(Op.INVERTIBLE | Op.POSITIVE_DEFINITE | Op.ORTHOGONAL, (matrix,)):
                found += [matrix, transpose(matrix)]
            case Apply(Op.FULL_COLUMN_RANK, (matrix,)):
                found += [matrix, transpose(matrix)] if matrix.shape.is_square else [matrix]
            case Apply(Op.EQ, (Apply(Op.RANK, (matrix,)), rank)):
                sides = (matrix, transpose(matrix))
                found += [m for m in sides if context.equal(size_term(m.shape.columns), rank)]
            case Apply(Op.EQ, (product, Apply(Op.IDENTITY))):
                found += [product, transpose(product)]
            case Apply(Op.NE | Op.LT, pair) if ZERO in pair:
                calls = (x for x in pair if isinstance(x, Apply) and x.op == Op.DETERMINANT)
                found += [m for x in calls for m in (x.args[0], transpose(x.args[0]))]
    return found


def _by_factors(matrix: Term, context: Context) -> bool:
    match addends(matrix):
        case [term] if context.holds(nonzero(term.coefficient)):
            if term.word != (matrix,):
                return all(context.holds(_injective(letter)) for letter in term.word)
    match matrix:
        case Apply(Op.INVERSE):
            return True
        case Apply(Op.TRANSPOSE | Op.MATRIX_POWER, (inner, *_)) if inner.shape.is_square:
            return context.holds(_injective(inner))
        case Apply(Op.KRONECKER, factors):
            return all(context.holds(_injective(factor)) for factor in factors)
        case Apply(Op.ABOVE, blocks):
            return any(context.holds(_injective(block)) for block in blocks)
        case Apply(Op.DIAGONAL_MATRIX, (diagonal,)):
            value, within = any_entry(diagonal, context)
            return within.holds(nonzero(value))
    return False


def _injective(matrix: Term) -> Term:
    return apply(Op.INVERTIBLE if matrix.shape.is_square else Op.FULL_COLUMN_RANK, matrix)


def _by_determinant(matrix: Term, context: Context) -> bool:
    """Only where the determinant works out to something simpler."""
    value = context.simplify(determinant(matrix))
    if any(isinstance(x, Apply) and x.op == Op.DETERMINANT for x in leaves(value)):
        return False
    return context.holds(nonzero(value))
