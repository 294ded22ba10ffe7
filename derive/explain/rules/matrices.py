"""Transposes, inverses, lengths, traces and determinants."""

from itertools import pairwise

from derive.explain.likeness import look
from derive.explain.rewrite import Known, Rewrite, Rewrites, rule
from derive.explain.view import (
    INNER_PRODUCT,
    NORMS,
    flipped,
    is_a,
    letters,
    split,
    summands,
    tidy,
    word,
)
from derive.terms import build
from derive.terms.build import TWO, add, determinant, inverse, mul, times, trace, transpose
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Named, Term
from derive.terms.walk import children, unfold

_SYMMETRIES = (Op.SYMMETRIC, Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE, Op.DIAGONAL)


def transposed(term: Term) -> Term:
    """With the transpose taken through sums, scalar factors and products."""
    pieces = (split(each, lambda _: False) for each in summands(term))
    return add(*(mul(scale, flipped(rest)) for scale, rest in pieces))


@rule(Op.TRANSPOSE)
def transposes(term: Term, known: Known) -> Rewrites:
    (inner,) = children(term)
    match inner:
        case Apply(Op.ADD):
            yield Rewrite(transposed(inner), "transpose term by term")
        case Apply(Op.MUL | Op.MATMUL):
            yield Rewrite(transposed(inner), "a transpose reverses a product")
        case Apply(Op.INVERSE, (matrix,)) if look(tidy(transposed(matrix))) == look(matrix):
            yield Rewrite(inner, f"${to_latex(matrix)}$ is symmetric, and so is its inverse")
        case Apply(Op.INVERSE, (matrix,)):
            yield Rewrite(inverse(transpose(matrix)), "transpose and inverse commute")
    for op in _SYMMETRIES:
        if givens := known.stating(op, inner):
            yield Rewrite(inner, f"${to_latex(inner)}$ is symmetric", givens)
    if givens := known.stating(Op.ORTHOGONAL, inner):
        yield Rewrite(inverse(inner), f"${to_latex(inner)}$ is orthogonal", givens)


@rule(Op.MATMUL)
def scalar_transpose(term: Term, _: Known) -> Rewrites:
    """Only one of the two ways round is offered, so that all such scalars end up alike."""
    if term.shape == SCALAR and look(other := tidy(flipped(term))) < look(term):
        yield Rewrite(other, "a scalar is its own transpose")


@rule(Op.MATMUL)
def cancelling(term: Term, known: Known) -> Rewrites:
    factors = letters(term)
    for place, factor in enumerate(factors):
        if is_a(factor, Op.INVERSE):
            partner = list(map(look, letters(children(factor)[0])))
            for start in (place + 1, place - len(partner)):
                end = start + len(partner)
                if start >= 0 and list(map(look, factors[start:end])) == partner:
                    rest = (*factors[: min(start, place)], *factors[max(end, place + 1) :])
                    yield Rewrite(word(rest, term.shape), "a matrix cancels its inverse")
        is_repeated = factors[place + 1 : place + 2] == (factor,)
        if is_repeated and (givens := known.stating(Op.IDEMPOTENT, factor)):
            rest = (*factors[:place], *factors[place + 1 :])
            yield Rewrite(times(*rest), f"${to_latex(factor)}$ is idempotent", givens)


@rule(Op.MATMUL)
def projections(term: Term, known: Known) -> Rewrites:
    factors = letters(term)
    for place, pair in enumerate(pairwise(factors)):
        matrix = pair[is_a(pair[0], Op.TRANSPOSE)]
        is_built = isinstance(matrix, Named) or is_a(matrix, Op.ADD)
        is_gram = matrix.shape.is_square and set(pair) == {matrix, transpose(matrix)}
        if is_built and is_gram and known.prover.equal(unfold(times(*pair)), unfold(matrix)):
            rest = times(*factors[:place], matrix, *factors[place + 2 :])
            yield Rewrite(rest, f"${to_latex(matrix)}$ is symmetric and idempotent")


@rule(Op.INVERSE, Op.PSEUDO_INVERSE, Op.MATRIX_POWER)
def inverses(term: Term, known: Known) -> Rewrites:
    match term:
        case Apply(Op.INVERSE, (Apply(Op.INVERSE, (matrix,)),)):
            yield Rewrite(matrix, "an inverse undoes an inverse")
        case Apply(Op.INVERSE, (Apply(Op.MUL) as scaled,)):
            scale, matrix = split(scaled, lambda _: False)
            yield Rewrite(build.div(inverse(matrix), scale), "the inverse of a multiple")
        case Apply(Op.INVERSE, (Apply(Op.MATMUL) as product,)) if _all_square(product):
            backwards = times(*map(inverse, reversed(letters(product))))
            yield Rewrite(backwards, "an inverse reverses a product")
        case Apply(Op.PSEUDO_INVERSE, (matrix,)):
            if givens := known.stating(Op.FULL_COLUMN_RANK, matrix):
                left = times(inverse(times(transpose(matrix), matrix)), transpose(matrix))
                yield Rewrite(left, "the pseudo-inverse, for independent columns", givens)
        case Apply(Op.MATRIX_POWER, (matrix, power)) if power == TWO:
            yield Rewrite(times(matrix, matrix), "write out the square")


def _all_square(product: Term) -> bool:
    return all(letter.shape.is_square for letter in letters(product))


@rule(Op.POWER, None)
def inner_products(term: Term, _: Known) -> Rewrites:
    match term:
        case Apply(Op.POWER, (Named(template, (inner,)), power)) if template in NORMS:
            if power == TWO and inner.shape.rows != UNIT:
                reason = "a squared length is an inner product"
                yield Rewrite(trace(times(transposed(inner), inner)), reason)
        case Named(template, _, body) if template == INNER_PRODUCT:
            yield Rewrite(body, "write out the inner product")


@rule(Op.TRACE)
def traces(term: Term, _: Known) -> Rewrites:
    (inner,) = children(term)
    match inner:
        case Apply(Op.IDENTITY):
            yield Rewrite(build.size_term(inner.shape.rows), "the trace of $I$ is its size")
        case Apply(Op.ADD | Op.MUL):
            pieces = (split(each, lambda _: False) for each in summands(inner))
            linear = add(*(mul(scale, trace(rest)) for scale, rest in pieces))
            yield Rewrite(linear, "the trace is linear")
        case Apply(Op.MATMUL):
            factors = letters(inner)
            for cut in range(1, len(factors)):
                yield Rewrite(trace(times(*factors[cut:], *factors[:cut])), "the trace is cyclic")
    if is_a(inner, Op.TRANSPOSE) or is_a(inner, Op.MATMUL):
        yield Rewrite(trace(flipped(inner)), "a transpose has the same trace")


@rule(Op.DETERMINANT)
def determinants(term: Term, _: Known) -> Rewrites:
    (inner,) = children(term)
    match inner:
        case Apply(Op.IDENTITY):
            yield Rewrite(build.ONE, "the determinant of $I$ is 1")
        case Apply(Op.TRANSPOSE, (matrix,)):
            yield Rewrite(determinant(matrix), "a transpose has the same determinant")
        case Apply(Op.INVERSE, (matrix,)):
            yield Rewrite(inverse(determinant(matrix)), "the determinant of an inverse")
        case Apply(Op.MATMUL) if _all_square(inner):
            yield Rewrite(mul(*map(determinant, letters(inner))), "determinants multiply")
        case Apply(Op.MUL):
            scale, matrix = split(inner, lambda _: False)
            scaled = mul(build.power(scale, build.size_term(inner.shape.rows)), determinant(matrix))
            yield Rewrite(scaled, "a factor scales each row")


RULES = (
    transposes,
    scalar_transpose,
    cancelling,
    projections,
    inverses,
    inner_products,
    traces,
    determinants,
)
