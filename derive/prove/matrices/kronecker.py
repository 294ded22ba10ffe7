"""Kronecker products and vec: both are linear, and absorb the operations around them."""

from collections.abc import Iterable
from itertools import product

from derive.prove.calculus.products import natural
from derive.prove.context import Context, rule
from derive.prove.matrices.words import multiples
from derive.terms.build import (
    ONE,
    add,
    determinant,
    identity,
    mul,
    power,
    size_term,
    times,
    trace,
    transpose,
    zeros,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Term
from derive.terms.walk import apply, operations

_LINEAR = (Op.MATMUL, Op.TRANSPOSE, Op.TRACE)
_AROUND = (*_LINEAR, Op.INVERSE, Op.PSEUDO_INVERSE, Op.MATRIX_POWER, Op.DETERMINANT, Op.RANK)


def _kronecker(left: Term, right: Term) -> Term:
    return apply(Op.KRONECKER, left, right)


def _vec(matrix: Term) -> Term:
    return apply(Op.VEC, matrix)


def _distributed(
    term: Apply, choices: Iterable[list[tuple[Term, Term]]]
) -> list[tuple[Term, Term]]:
    """A multilinear operation over one summand of each operand."""
    return [
        (mul(*(scale for scale, _ in choice)), apply(term.op, *(part for _, part in choice)))
        for choice in product(*choices)
    ]


@rule("⊗ and vec are linear", Op.KRONECKER, Op.VEC)
def expand(term: Apply, context: Context) -> Term | None:
    if plain := _without(term):
        return plain
    parts = _distributed(term, (multiples(context.simplify(arg)) for arg in term.args))
    context.spend(len(parts))
    if len(parts) == 1 and parts[0][0] == ONE:
        return _without(parts[0][1])
    return add(zeros(term.shape), *(mul(*part) for part in parts))


def _without(term: Term) -> Term | None:
    """The cases that are something simpler, or that have another, standard form."""
    match term:
        case Apply(Op.VEC, (matrix,)) if UNIT in matrix.shape:
            return matrix if matrix.shape.columns == UNIT else transpose(matrix)
        case Apply(Op.KRONECKER, (Apply(Op.KRONECKER, (first, second)), third)):
            return _kronecker(first, _kronecker(second, third))
        case Apply(Op.KRONECKER, (Apply(Op.IDENTITY), Apply(Op.IDENTITY))):
            return identity(term.shape.rows)
        case Apply(Op.KRONECKER, (left, right)):
            if (
                SCALAR in (left.shape, right.shape)
                or left.shape.columns == right.shape.rows == UNIT
            ):
                return times(left, right)
            if left.shape.rows == right.shape.columns == UNIT:
                return times(right, left)
            if term.shape.columns == UNIT:
                return _vec(times(right, transpose(left)))
            if term.shape.rows == UNIT:
                return transpose(_vec(times(transpose(right), left)))
    return None


@rule("the mixed product, and its consequences", *_AROUND)
def absorb(term: Apply, context: Context) -> Term | None:
    if not _reaches(term):
        return None
    result = _absorbed(term, context)
    return None if result == term else result


def _reaches(term: Term) -> bool:
    if not isinstance(term, Apply) or operations(term).isdisjoint((Op.KRONECKER, Op.VEC)):
        return False
    is_open = term.op in (*_AROUND, Op.ADD, Op.MUL)
    return term.op in (Op.KRONECKER, Op.VEC) or (is_open and any(map(_reaches, term.args)))


def _absorbed(term: Term, context: Context) -> Term:
    if not isinstance(term, Apply) or term.op in (Op.KRONECKER, Op.VEC) or not _reaches(term):
        return term
    term = Apply(term.op, tuple(_absorbed(arg, context) for arg in term.args), term.shape)
    if term.op not in _LINEAR:
        return _merged(term) or term
    parts = _distributed(term, map(multiples, term.args))
    context.spend(len(parts))
    if not any(_merged(part) for _, part in parts):
        return term
    return add(*(mul(scale, _merged(part) or part) for scale, part in parts))


def _merged(term: Term) -> Term | None:
    match term:
        case Apply(Op.MATMUL, (left, right)):
            return _product(left, right)
        case Apply(op, (Apply(Op.KRONECKER, (a, b)), *rest)) if op in _AROUND:
            return _of_each(op, a, b, rest)
    return None


def _product(left: Term, right: Term) -> Term | None:
    match left, right:
        case (Apply(Op.IDENTITY), other) | (other, Apply(Op.IDENTITY)):
            return other
        case Apply(Op.KRONECKER, (a, b)), Apply(Op.KRONECKER, (c, d)):
            if a.shape.columns == c.shape.rows:
                return _kronecker(times(a, c), times(b, d))
        case Apply(Op.KRONECKER, (a, b)), Apply(Op.VEC, (x,)) if b.shape.columns == x.shape.rows:
            return _vec(times(b, x, transpose(a)))
        case Apply(Op.TRANSPOSE, (Apply(Op.VEC, (x,)),)), Apply(Op.KRONECKER, (a, b)):
            if b.shape.rows == x.shape.rows:
                return transpose(_vec(times(transpose(b), x, a)))
        case Apply(Op.TRANSPOSE, (Apply(Op.VEC, (x,)),)), Apply(Op.VEC, (y,)) if x.shape == y.shape:
            return trace(times(transpose(x), y))
    return None


def _of_each(op: Op, a: Term, b: Term, rest: list[Term]) -> Term | None:
    if op in (Op.TRANSPOSE, Op.PSEUDO_INVERSE):
        return _kronecker(apply(op, a), apply(op, b))
    if op == Op.RANK:
        return mul(apply(op, a), apply(op, b))
    if not a.shape.is_square:
        return None
    if op == Op.TRACE:
        return mul(trace(a), trace(b))
    if op == Op.DETERMINANT:
        m, n = size_term(a.shape.rows), size_term(b.shape.rows)
        return mul(power(determinant(a), n), power(determinant(b), m))
    if op == Op.INVERSE or natural(rest[0]):
        return _kronecker(apply(op, a, *rest), apply(op, b, *rest))
    return None
