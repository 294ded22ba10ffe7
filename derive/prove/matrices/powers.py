"""Roots of positive semidefinite matrices, and powers with a symbolic exponent."""

from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

from derive.prove.conditions import is_integer, is_positive, is_zero
from derive.prove.context import Context, rule, strategy
from derive.prove.matrices.words import factors, multiples
from derive.terms.build import (
    MINUS_ONE,
    ONE,
    add,
    determinant,
    eq,
    identity,
    inverse,
    mul,
    number,
    power,
    sub,
    times,
    transpose,
)
from derive.terms.ops import STATEMENTS, Op
from derive.terms.term import Apply, Number, Term
from derive.terms.walk import apply, operations, subterms


def _power(base: Term, exponent: Term) -> Term:
    return apply(Op.MATRIX_POWER, base, exponent)


@rule("a power of a matrix", Op.MATRIX_POWER)
def matrix_power(term: Apply, context: Context) -> Term | None:
    base, exponent = term.args
    if not isinstance(exponent, Number):
        exponent = context.simplify(exponent)
    if isinstance(exponent, Number) and exponent.value.denominator == 1:
        return None
    if found := _by_form_of_base(base, exponent, context):
        return found
    if isinstance(exponent, Number):
        root, count = _power(base, number(1, exponent.value.denominator)), exponent.value.numerator
        return None if count == 1 else _power(root, number(count))
    return None


def _by_form_of_base(base: Term, exponent: Term, context: Context) -> Term | None:
    whole = is_integer(exponent, context)
    match base, multiples(base), factors(base):
        case Apply(Op.IDENTITY), _, _:
            return base
        case Apply(Op.DIAGONAL_MATRIX, (column,)), _, _:
            return apply(Op.DIAGONAL_MATRIX, power(column, exponent))
        case Apply(Op.INVERSE, (inner,)), _, _:
            return inverse(_power(inner, exponent))
        case _, [(scale, matrix)], _ if scale != ONE and (whole or is_positive(scale, context)):
            return mul(power(scale, exponent), _power(matrix, exponent))
        case _, _, [first, *middle, last] if middle and _is_similarity(first, last, whole, context):
            return times(first, _power(times(*middle), exponent), last)
    is_projection = is_positive(exponent, context) and context.equal(times(base, base), base)
    return base if is_projection else None


def _is_similarity(first: Term, last: Term, whole: bool, context: Context) -> bool:
    """Whether P M P⁻¹ has the power P Mᵉ P⁻¹; a root needs P orthogonal."""
    if not (first.shape.is_square and first.shape == last.shape):
        return False
    undone = context.equal(times(last, first), identity(first.shape.rows))
    return undone and (whole or context.equal(transpose(first), last))


@rule("powers of one matrix multiply by adding exponents", Op.MATMUL)
def adjacent_powers(term: Apply, context: Context) -> Term | None:
    if Op.MATRIX_POWER not in operations(term) or not _has_symbolic_power(term):
        return None
    word = factors(term)
    for place, (left, right) in enumerate(pairwise(word)):
        merged = _times_power(left, right, context)
        mirrored = None if merged else _times_power(_flipped(right), _flipped(left), context)
        if merged := merged or (mirrored and transpose(mirrored)):
            rest = (*word[:place], merged, *word[place + 2 :])
            return reduce(lambda a, b: apply(Op.MATMUL, a, b), rest)
    return None


def _has_symbolic_power(term: Term) -> bool:
    match term:
        case Apply(Op.MATRIX_POWER, (_, exponent)):
            return bool(exponent.free)
        case Apply(Op.MATMUL | Op.TRANSPOSE, parts):
            return any(map(_has_symbolic_power, parts))
    return False


def _flipped(factor: Term) -> Term:
    base, exponent = _as_power(factor)
    return transpose(factor) if exponent == ONE else _power(transpose(base), exponent)


def _as_power(factor: Term) -> tuple[Term, Term]:
    match factor:
        case Apply(Op.MATRIX_POWER, (base, exponent)):
            return base, exponent
        case Apply(Op.INVERSE, (base,)):
            return base, MINUS_ONE
        case Apply(Op.TRANSPOSE, (inner,)):
            base, exponent = _as_power(inner)
            return transpose(base), exponent
    return factor, ONE


def _times_power(left: Term, right: Term, context: Context) -> Term | None:
    """Aᵃ Aᵇ = Aᵃ⁺ᵇ for a symbolic a, and Aᵃ v = λᵃ v for an eigenvector."""
    (base, exponent), (other, more) = _as_power(left), _as_power(right)
    if not exponent.free:
        return None
    if context.equal(base, other):
        return _power(base, add(exponent, more))
    match multiples(context.simplify(times(base, right))):
        case [(scale, vector)] if is_integer(exponent, context) and context.equal(vector, right):
            return mul(power(scale, exponent), right)
    return None


@rule("the determinant of a power", Op.DETERMINANT)
def determinant_of_power(term: Apply, context: Context) -> Term | None:
    match term.args:
        case (Apply(Op.MATRIX_POWER, (base, exponent)),):
            return power(determinant(base), exponent)
    return None


@strategy("what a root or a power satisfies", *(STATEMENTS - {Op.FOR_ALL, Op.IID}))
def with_powers(statement: Apply, context: Context) -> bool:
    written = [p for p in subterms(statement) if isinstance(p, Apply) and p.op == Op.MATRIX_POWER]
    facts = [f for p in written if p.free <= statement.free for f in _facts(p, context)]
    fresh = [fact for fact in facts if fact not in context.givens.facts]
    if statement.op == Op.EQ and any(p.args[1].free for p in written):
        # Multiplying out brings powers next to each other.
        return is_zero(context.simplify(sub(*statement.args)), context)
    return bool(fresh) and context.assuming(*fresh).holds(statement)


def _facts(term: Apply, context: Context) -> Iterator[Term]:
    base, exponent = term.args[0], context.simplify(term.args[1])
    if not isinstance(exponent, Number):
        return
    order = exponent.value.denominator
    if order > 1 and context.holds(apply(Op.POSITIVE_SEMIDEFINITE, base)):
        root = _power(base, number(1, order))
        yield eq(_power(root, number(order)), base)
        yield apply(Op.POSITIVE_SEMIDEFINITE, root)
        if context.holds(apply(Op.INVERTIBLE, base)):
            yield apply(Op.POSITIVE_DEFINITE, root)


@strategy("the positive semidefinite root is unique", Op.EQ)
def claimed_root(statement: Apply, context: Context) -> bool:
    for side, other in (statement.args, statement.args[::-1]):
        match side:
            case Apply(Op.MATRIX_POWER, (base, exponent)):
                value = context.simplify(exponent)
                if isinstance(value, Number) and value.value.denominator > 1:
                    top, bottom = map(number, value.value.as_integer_ratio())
                    if context.equal(_power(other, bottom), _power(base, top)):
                        return context.holds(apply(Op.POSITIVE_SEMIDEFINITE, other))
    return False
