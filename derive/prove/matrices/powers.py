"""Roots of positive semidefinite matrices, and powers with a symbolic exponent."""

from collections.abc import Iterator

from derive.prove.calculus.conditions import is_integer, is_nonnegative, is_positive
from derive.prove.context import Context, rule, strategy
from derive.prove.matrices.words import factors, multiples
from derive.terms.build import (
    ONE,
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
from derive.terms.walk import apply, subterms


def _power(base: Term, exponent: Term) -> Term:
    return apply(Op.MATRIX_POWER, base, exponent)


def _is_count(exponent: Term, context: Context) -> bool:
    return is_integer(exponent, context) and is_nonnegative(exponent, context)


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
    return _by_parts_of_exponent(base, exponent, context)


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


def _by_parts_of_exponent(base: Term, exponent: Term, context: Context) -> Term | None:
    """Aᵐ⁺ⁿ = Aᵐ Aⁿ for counts m and n. A negative part would need A to be invertible."""
    if not (isinstance(exponent, Apply) and exponent.op == Op.ADD):
        return None
    signed = context.holds(apply(Op.INVERTIBLE, base))
    for part in exponent.args:
        if not (is_integer(part, context) and (signed or is_nonnegative(part, context))):
            return None
    return times(*(_power(base, part) for part in exponent.args))


@rule("the determinant of a power", Op.DETERMINANT)
def determinant_of_power(term: Apply, context: Context) -> Term | None:
    match term.args:
        case (Apply(Op.MATRIX_POWER, (base, exponent)),):
            return power(determinant(base), exponent)
    return None


@strategy("what a root or a power satisfies", *(STATEMENTS - {Op.FOR_ALL, Op.IID}))
def with_powers(statement: Apply, context: Context) -> bool:
    written = [p for p in subterms(statement) if isinstance(p, Apply) and p.op == Op.MATRIX_POWER]
    facts = [f for p in written if p.free <= statement.free for f in _facts(*p.args, context)]
    fresh = [fact for fact in facts if fact not in context.givens.facts]
    return bool(fresh) and context.assuming(*fresh).holds(statement)


def _facts(base: Term, exponent: Term, context: Context) -> Iterator[Term]:
    exponent = context.simplify(exponent)
    if not isinstance(exponent, Number):
        whole = _power(base, exponent)
        yield eq(times(whole, base), times(base, whole))
        if _is_count(sub(exponent, ONE), context):
            yield eq(times(base, _power(base, sub(exponent, ONE))), whole)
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
