"""Scalar inequalities that come from semidefinite matrices: forms, traces and determinants."""

from collections.abc import Iterator
from itertools import permutations, product

from derive.prove.order.formula import has_head, parts
from derive.prove.order.goal import Goal
from derive.prove.order.matrices.definite import definite_givens, is_definite, residual_projections
from derive.prove.order.numbers.certificate import combine_products
from derive.prove.order.polynomial import Monomial
from derive.prove.order.statements import nonzero, positive
from derive.prove.order.words import Word, closed_word, joined, mirrors, transposed
from derive.prove.summands import product_of
from derive.terms.build import (
    HALF,
    TWO,
    add,
    derivative,
    determinant,
    div,
    identity,
    inverse,
    le,
    log,
    mul,
    number,
    power,
    size_term,
    sub,
    times,
    trace,
    transpose,
    zeros,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, operations, substitute

_POLYNOMIAL = frozenset({Op.ADD, Op.MUL, Op.MATMUL, Op.TRANSPOSE, Op.TRACE})


def as_one_form(goal: Goal) -> bool:
    """The goal is u^T M u, or the trace of M, for a semidefinite M."""
    words = [word for atom in goal.polynomial.atoms if (word := closed_word(atom))]
    frames = [word[-1] for word in words if word[-1].shape.columns == UNIT]
    frames += [identity(word[0].shape.rows) for word in words if word[0].shape.rows != UNIT]
    for frame in list(dict.fromkeys(frames))[:2]:
        inner, rest = [], []
        for key, coefficient in goal.polynomial.coefficients.items():
            if (middle := _between(frame, key, goal)) is not None:
                inner.append(mul(number(coefficient), middle))
            else:
                rest.append(goal.polynomial.part(key))
        if inner and _is_semidefinite_form(frame, add(*inner), add(*rest), goal):
            return True
    return False


def _between(frame: Term, key: Monomial, goal: Goal) -> Term | None:
    """A symmetric M for which the monomial is trace(frame^T M frame)."""
    for atom, exponent in key:
        word = closed_word(atom)
        if not word or exponent not in (1, 2):
            continue
        ends = (mirrors(word[0], frame, goal.context), word[-1] == frame)
        if has_head(frame, Op.IDENTITY):
            middle = word if exponent == 1 and word[0].shape.rows == frame.shape.rows else None
        elif exponent == 1:
            middle = word[1:-1] if all(ends) and len(word) > 1 else None
        else:
            side = word[1:] if ends[0] else transposed(word[:-1]) if ends[1] else None
            middle = side and side + transposed(side)
        if middle is not None:
            matrix = joined(middle, frame.shape.rows)
            return mul(HALF, product_of(key - {(atom, exponent)}), add(matrix, transpose(matrix)))
    return None


def _is_semidefinite_form(frame: Term, matrix: Term, rest: Term, goal: Goal) -> bool:
    length = goal.context.simplify(trace(times(transpose(frame), frame)))
    options = [(matrix, rest)]
    if not any(map(closed_word, parts(length))) and goal.known.is_positive(length):
        spread = mul(div(rest, length), identity(frame.shape.rows))
        options.append((add(matrix, spread), number(0)))
    for whole, beside in options:
        if not is_definite(whole, False, goal.context):
            continue
        if goal.follows_from(beside):
            return True
        if (
            goal.strict
            and goal.shows(beside)
            and (goal.known.is_positive(length) or goal.context.holds(nonzero(frame)))
            and is_definite(whole, True, goal.context)
        ):
            return True
    return False


def minimise_over_a_vector(goal: Goal) -> bool:
    """A convex quadratic in a vector is least where its gradient is zero."""
    scalar, context = goal.polynomial.term, goal.context
    vectors = [s for s in sorted(scalar.free, key=hash) if _is_quadratic_in(s, goal)]
    for vector in vectors[:3]:
        point = context.fresh("v", vector.shape)
        gradient = context.simplify(derivative(substitute(scalar, {vector: point}), point))
        hessian = context.simplify(derivative(gradient, point))
        if point in hessian.free or not is_definite(hessian, False, context):
            continue
        origin = zeros(vector.shape)
        anchors: list[Term] = [other for other in vectors if other.shape == vector.shape]
        if context.holds(apply(Op.INVERTIBLE, hessian)):
            offset = substitute(gradient, {point: origin})
            anchors = [mul(number(-1), times(inverse(hessian), offset))]
        for anchor in anchors:
            stationary = context.equal(substitute(gradient, {point: anchor}), origin)
            if stationary and goal.follows_from(substitute(scalar, {vector: anchor})):
                return True
    return False


def _is_quadratic_in(symbol: Symbol, goal: Goal) -> bool:
    """Whether the goal is a polynomial in a column symbol, and so is smooth for all its values."""
    if symbol.shape == SCALAR or symbol.shape.columns != UNIT or symbol.ranges or symbol.parameters:
        return False
    for atom, exponent in goal.polynomial.factors:
        if symbol not in atom.free:
            continue
        letters = [letter for letter in closed_word(atom) or (atom,) if symbol in letter.free]
        if exponent not in (1, 2) or any(not operations(x) <= _POLYNOMIAL for x in letters):
            return False
    return True


def by_matrix_lemmas(goal: Goal) -> bool:
    """Offers bounds on traces, forms and determinants to a linear combination."""
    words = [word for leaf in goal.mentioned if (word := closed_word(leaf))]
    hints = [hint for word in words for hint in _on_a_trace(word, goal)]
    hints += [*_on_given_matrices(words, goal), *_on_determinants(goal)]
    return bool(hints) and combine_products(goal, hints)


def _on_a_trace(word: Word, goal: Goal) -> Iterator[Term]:
    """0 <= tr(PQ) <= tr P tr Q for semidefinite P and Q; Cauchy-Schwarz under a definite letter."""
    whole = trace(joined(word))
    for turn in range(len(word)):
        cycle = word[turn:] + word[:turn]
        for cut in range(1, len(word)):
            first, second = joined(cycle[:cut]), joined(cycle[cut:])
            if first.shape == SCALAR or not first.shape.is_square:
                continue
            if all(is_definite(half, False, goal.context) for half in (first, second)):
                yield positive(whole, strict=False)
                yield le(whole, mul(trace(first), trace(second)))


def _on_given_matrices(words: list[Word], goal: Goal) -> Iterator[Term]:
    ends = [end for word in words for end in (word[-1], transpose(word[0]))]
    vectors = list(dict.fromkeys(end for end in ends if end.shape.columns == UNIT))
    for matrix, strict in [*definite_givens(goal.context), *residual_projections(goal.term)]:
        if matrix.free.isdisjoint(goal.term.free):
            continue
        yield positive(trace(matrix), strict)
        if strict:
            yield le(
                power(size_term(matrix.shape.rows), TWO), mul(trace(matrix), trace(inverse(matrix)))
            )
        fitting = [vector for vector in vectors if vector.shape.rows == matrix.shape.rows]
        for vector in fitting:
            yield positive(_form(vector, matrix, vector), strict=False)
        for left, right in product(fitting, repeat=2):
            length = _form(left, matrix, left)
            yield le(
                power(_form(left, matrix, right), TWO), mul(length, _form(right, matrix, right))
            )
            if strict:
                dual = _form(right, inverse(matrix), right)
                yield le(power(times(transpose(left), right), TWO), mul(length, dual))


def _form(left: Term, matrix: Term, right: Term) -> Term:
    return times(transpose(left), matrix, right)


def _on_determinants(goal: Goal) -> Iterator[Term]:
    """The determinant grows with the matrix, and its logarithm lies below each tangent."""
    found = [x.args[0] for x in goal.mentioned if isinstance(x, Apply) and x.op == Op.DETERMINANT]
    matrices = [matrix for matrix in found if is_definite(matrix, False, goal.context)]
    units = [identity(matrix.shape.rows) for matrix in matrices]
    for matrix in filter(lambda matrix: is_definite(matrix, True, goal.context), matrices):
        order = size_term(matrix.shape.rows)
        yield le(log(determinant(matrix)), mul(order, log(div(trace(matrix), order))))
    for small, large in permutations(dict.fromkeys([*matrices, *units]), 2):
        if small.shape != large.shape:
            continue
        definite = all(is_definite(matrix, True, goal.context) for matrix in (small, large))
        logs = [log(determinant(matrix)) for matrix in (small, large)]
        if is_definite(sub(large, small), False, goal.context):
            yield le(determinant(small), determinant(large))
            yield from [le(*logs)] if definite else []
        if definite:
            tangent = sub(trace(times(inverse(small), large)), size_term(small.shape.rows))
            yield le(sub(logs[1], logs[0]), tangent)
