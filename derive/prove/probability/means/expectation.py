"""The rules for expectations and covariances of scalars, vectors and matrices."""

from collections.abc import Sequence
from fractions import Fraction

from derive.prove.context import Context, rule
from derive.prove.probability.existence import has_mean, is_square
from derive.prove.probability.means.averaging import average
from derive.prove.probability.means.opaque import is_spelling_of
from derive.prove.probability.means.sources import by_given_law, mean_by_statistic
from derive.prove.probability.means.univariate import KINKS
from derive.prove.probability.model import as_member, model_of, ordered
from derive.prove.probability.products import has_operation, replaced
from derive.terms.build import ONE, TWO, entry, expectation, power, stack, sub, times, transpose
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Apply, Symbol, Term, is_statement
from derive.terms.walk import substitute


@rule("a covariance from the moments", Op.COVARIANCE)
def covariance(term: Apply, context: Context) -> Term:
    left, right, *conditions = term.args
    means = times(expectation(left, *conditions), transpose(expectation(right, *conditions)))
    return sub(expectation(times(left, transpose(right)), *conditions), means)


@rule("the mean over the law of one statistic", Op.EXPECTATION)
def mean_as_written(term: Apply, context: Context) -> Term | None:
    """Multiplying out would scatter an event or a sum that is given, and hide the statistic."""
    body, *conditions = term.args
    if body.shape != SCALAR or any(map(is_statement, conditions)):
        return None
    if not has_operation(body, *KINKS):
        is_scattered = any(map(_is_compound, conditions)) and has_operation(body, Op.EXP)
        return mean_by_statistic(body, conditions, context) if is_scattered else None
    if value := mean_by_statistic(body, conditions, context):
        return value
    sources = model_of(context.givens).unknown(body, conditions)
    for symbol in ordered(sources) if has_mean(body, context) else ():
        if value := by_given_law(symbol, ((body, Fraction(1)),), conditions, context):
            return expectation(value, *conditions)
    return None


@rule("the expectation, term by term", Op.EXPECTATION)
def mean(term: Apply, context: Context) -> Term | None:
    body, *written = term.args
    if any(map(is_statement, written)):
        return None
    if not model_of(context.givens).unknown(body, written):
        return body
    conditions = _canonical(written, context)
    # What is given is a constant, even if it is a sum that would be lost in multiplying out.
    constants = {part: context.fresh("c", part.shape) for part in written if _is_compound(part)}
    function = replaced(body, dict(constants.items()))
    sure = has_mean(body, context) or is_square(body, context)
    indices, scalar, inner = _entry_of(function, context)
    value = average(scalar, conditions, inner, sure)
    if value is None and not sure and average(power(scalar, TWO), conditions, inner, True):
        value = average(scalar, conditions, inner, True)
    if value is None:
        return None
    value = substitute(value, {constant: part for part, constant in constants.items()})
    return None if is_spelling_of(value, term, context) else _assembled(value, indices, body.shape)


def _is_compound(term: Term) -> bool:
    return not isinstance(term, Symbol) and as_member(term) is None


def _canonical(conditions: Sequence[Term], context: Context) -> tuple[Term, ...]:
    parts = (part if isinstance(part, Symbol) else context.simplify(part) for part in conditions)
    return tuple(sorted(filter(context.givens.randomness, dict.fromkeys(parts)), key=hash))


def _entry_of(body: Term, context: Context) -> tuple[list[Symbol], Term, Context]:
    """Indices for a row and a column, that entry of the body, and a context with their ranges."""
    indices = []
    for size in body.shape:
        index = context.fresh("i")
        if size != UNIT:
            index, _, context = context.inside(stack(index, size, ONE))
        indices.append(index)
    return indices, entry(body, *indices), context


def _assembled(value: Term, indices: Sequence[Symbol], shape: Shape) -> Term:
    down, across = indices
    if shape.columns != UNIT:
        value = transpose(stack(across, shape.columns, value))
    return value if shape.rows == UNIT else stack(down, shape.rows, value)
