"""A random term as a function of one variable that has a named law."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from derive.prove.context import Context
from derive.prove.probability.derived.addends import convolution, independent_addends
from derive.prove.probability.derived.extremes import OrderStatistic, as_order_statistic
from derive.prove.probability.derived.gaussian import (
    as_chi_squared,
    gaussian_law,
    is_independent_of_form,
)
from derive.prove.probability.derived.statistics import (
    Image,
    given_or_gaussian,
    plain_image,
    quadratic_form,
    radius_in_ball,
    scaled_image,
    wishart_form,
    with_draw,
)
from derive.prove.probability.families import are_independent_terms, given_law
from derive.prove.probability.laws.affine import affine_law
from derive.prove.probability.laws.law import complement
from derive.prove.probability.laws.table import scalar_law
from derive.prove.probability.means.univariate import is_continuous, solver_on
from derive.prove.probability.model import model_of
from derive.prove.probability.products import (
    has_operation,
    polynomial_coefficients,
    replaced,
    split,
    statistics_of,
    written_factors,
)
from derive.prove.summands import product_of
from derive.terms.build import (
    ONE,
    TWO,
    ZERO,
    add,
    div,
    exp,
    indicator,
    lt,
    mul,
    neg,
    power,
    sqrt,
    sub,
    times,
    transpose,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, children, substitute, subterms


def images(term: Term, conditions: Sequence[Term], context: Context) -> Iterator[Image]:
    """Each way found to write the law of the term, given the conditions."""
    model = model_of(context.givens)
    if model.unknown(term, conditions) - model.with_laws and not has_operation(term, Op.CASES):
        return  # of a symbol of any law, only an indicator has a named one
    of_vector = None
    for part, variable, function in statistics_of(term, conditions, context):
        found = (recognise(part, conditions, context) for recognise in _RECOGNISERS)
        if image := next(filter(None, found), None):
            image = replace(image, value=substitute(function, {variable: image.value}))
            of_vector = (
                image if part.shape != SCALAR and part != term and children(part) else of_vector
            )
            yield image
    if of_vector and (
        inner := with_draw(of_vector.law, of_vector.variable, of_vector.value, context)
    ):
        yield from images(of_vector.value, (), inner)


def named_law(term: Term, conditions: Sequence[Term], context: Context) -> Apply | None:
    if isinstance(term, Apply) and term.op == Op.CASES and term == indicator(term.args[1]):
        return apply(Op.BERNOULLI_LAW, apply(Op.PROBABILITY, term.args[1], *conditions))
    laws = (_as_named(image, context) for image in images(term, conditions, context))
    return next(filter(None, laws), None)


def _as_named(image: Image, context: Context) -> Apply | None:
    """The affine maps that keep a law in its family, and the logarithm of a uniform variable."""
    law, variable = image.law, image.variable
    if image.value == variable:
        return law
    if law.shape != SCALAR or image.value.shape != SCALAR:
        return None
    value = image.value
    scalar = scalar_law(law)
    if scalar and has_operation(value, Op.LOG) and (level := scalar.quantile(exp(neg(variable)))):
        # A uniform level is exp(-v) for an exponential v.
        law, value = apply(Op.GAMMA_LAW, ONE, ONE), substitute(value, {variable: level})
    match polynomial_coefficients(value, variable, solver_on(law, variable, context).context):
        case [shift, scale]:
            return affine_law(law, context.simplify(scale), context.simplify(shift), context)
    return None


def _sum(term: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    """Independent terms of one family add up to a law of that family."""
    if term.shape != SCALAR or not has_operation(term, Op.ADD, Op.SUM, Op.MATMUL):
        return None
    shift, addends = independent_addends(term, conditions, context) or (ZERO, [])
    if not addends or (len(addends) == 1 and not addends[0].indices):
        return None
    scale = addends[0].weight
    if any(index in scale.free for index, _, _ in addends[0].indices):
        return None
    for unit in (scale, neg(scale)):
        terms = (mul(context.simplify(div(addend.weight, unit)), addend.term) for addend in addends)
        laws = (named_law(term, conditions, context) for term in terms)
        if law := convolution(addends, laws, context):
            return scaled_image(law, unit, shift, context)
    return None


def _of_wisharts(term: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    """A W A^T is the scatter of the mapped vectors, and W + W' that of both samples."""
    varies = partial(model_of(context.givens).unknown, conditions=conditions)
    if term.shape == SCALAR:
        return None
    law = None
    match term:
        case Apply(Op.MATMUL, (Apply(Op.MATMUL, (left, inner)), right)) if right == transpose(left):
            match None if varies(left) else named_law(inner, conditions, context):
                case Apply(Op.WISHART_LAW, (scale, freedom)):
                    law = apply(Op.WISHART_LAW, times(left, scale, right), freedom)
        case Apply(Op.ADD, (first, second)) if are_independent_terms(
            term.args, conditions, context
        ):
            match named_law(first, conditions, context), named_law(second, conditions, context):
                case Apply(Op.WISHART_LAW, (scale, m)), Apply(Op.WISHART_LAW, (other, n)):
                    law = apply(Op.WISHART_LAW, scale, add(m, n)) if scale == other else None
    return plain_image(law, context)


def _ratio(term: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    """Student's statistic, and the share of one Gamma variable in a sum of two."""
    if term.shape != SCALAR:
        return None
    varies = partial(model_of(context.givens).unknown, conditions=conditions)
    varying, fixed = split(written_factors(term, Fraction(1)), varies)
    image = None
    match sorted(varying, key=lambda factor: factor[1]):
        case [(bottom, down), (top, 1)] if down == Fraction(-1, 2):
            image = _student(top, bottom, conditions, context)
        case [(bottom, -1), (top, 1)]:
            image = _share(top, bottom, conditions, context)
            if not image and gaussian_law(bottom, conditions, context):
                # The sign of the denominator is lost on a numerator that is symmetric.
                image = _student(top, power(bottom, TWO), conditions, context)
    return image and replace(image, value=mul(product_of(fixed), image.value))


def _student(top: Term, square: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    square = context.simplify(square)
    match gaussian_law(top, conditions, context), named_law(square, conditions, context):
        case Apply(args=(mean, variance)), Apply(Op.GAMMA_LAW, (shape, rate)) if mean == ZERO:
            if are_independent_terms((top, square), conditions, context) or (
                as_chi_squared(square, conditions, context)
                and is_independent_of_form(top, square, conditions, context)
            ):
                law = apply(Op.STUDENT_LAW, context.simplify(mul(TWO, shape)))
                return scaled_image(law, sqrt(div(mul(variance, rate), shape)), ZERO, context)
    return None


def _share(top: Term, total: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    rest = context.simplify(sub(total, top))
    if not context.givens.randomness(rest) or not are_independent_terms(
        (top, rest), conditions, context
    ):
        return None
    match named_law(top, conditions, context), named_law(rest, conditions, context):
        case Apply(Op.GAMMA_LAW, (a, rate)), Apply(Op.GAMMA_LAW, (b, other)):
            return (
                plain_image(apply(Op.BETA_LAW, a, b), context)
                if context.equal(rate, other)
                else None
            )
    return None


def sample_quantile(
    statistic: OrderStatistic, level: Term, conditions: Sequence[Term], context: Context
) -> Term | None:
    """The quantile function of one of the copies, at `level`."""
    for image in images(statistic.sample, conditions, context):
        scalar = scalar_law(image.law)
        if not (scalar and is_continuous(image.law, context) and scalar.quantile(level)):
            continue
        solver = solver_on(image.law, image.variable, context)
        value = solver.context.simplify(image.value)
        direction = solver.direction(value)
        quantile = scalar.quantile(level if direction == 1 else complement(level))
        if direction and quantile:
            return substitute(value, {image.variable: quantile})
    return None


def _order_statistic(term: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    """The k-th least of n uniform levels has the law Beta(k, n + 1 - k); a quantile keeps order."""
    statistic, level = as_order_statistic(term, conditions, context), context.fresh("u")
    value = sample_quantile(statistic, level, conditions, context) if statistic else None
    if statistic is None or value is None:
        return None
    below = context.simplify(statistic.rank)
    above = context.simplify(sub(add(statistic.count, ONE), below))
    if below == ONE and has_operation(value, Op.LOG):
        # The least of exponential variables is exponential again.
        waited = substitute(value, {level: complement(exp(neg(level)))})
        return Image(apply(Op.GAMMA_LAW, ONE, above), level, waited)
    return Image(apply(Op.BETA_LAW, below, above), level, value)


def _first_success(term: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    """The least of geometric waits is the wait for a success in any of them."""
    statistic = as_order_statistic(term, conditions, context)
    if statistic is None or statistic.rank != ONE:
        return None
    match given_law(statistic.sample, conditions, context):
        case Apply(Op.GEOMETRIC_LAW, (chance,)):
            any_success = complement(power(complement(chance), statistic.count))
            return plain_image(apply(Op.GEOMETRIC_LAW, any_success), context)
    return None


class Spacing(NamedTuple):
    """Two order statistics of one sample, as functions of their uniform levels."""

    values: dict[Term, Term]
    levels: tuple[Symbol, Symbol]
    gaps: tuple[Term, Term, Term]  # the ranks between 0, the lower, the upper and n + 1


def spacing_in(term: Term, conditions: Sequence[Term], context: Context) -> Spacing | None:
    if not has_operation(term, Op.SMALLEST, Op.LARGEST, Op.SORTED):
        return None
    parts = (part for part in subterms(term) if part.free <= term.free)
    found = {
        part: statistic
        for part in parts
        if (statistic := as_order_statistic(part, conditions, context))
    }
    distinct = list(dict.fromkeys(found.values()))
    if len(distinct) != 2 or len({(each.sample, each.count) for each in distinct}) != 1:
        return None
    levels = context.fresh("u"), context.fresh("w")
    for lower, upper in (distinct, distinct[::-1]):
        ranks = ZERO, lower.rank, upper.rank, add(upper.count, ONE)
        first, middle, last = (context.simplify(sub(b, a)) for a, b in pairwise(ranks))
        quantile = sample_quantile(lower, levels[0], conditions, context)
        if quantile and context.holds(lt(ZERO, middle)):
            values = {
                part: substitute(quantile, {levels[0]: levels[each == upper]})
                for part, each in found.items()
            }
            return Spacing(values, levels, (first, middle, last))
    return None


def _gap(term: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    """A function of the difference of two levels, or of the ratio of what lies above them."""
    spacing = spacing_in(term, conditions, context)
    function = replaced(term, spacing.values) if spacing else term
    if (
        spacing is None
        or term.shape != SCALAR
        or model_of(context.givens).unknown(function, conditions)
    ):
        return None
    (lower, upper), (first, middle, last), gap = spacing.levels, spacing.gaps, context.fresh("g")
    inner = context.assuming(*(bound for u in (lower, gap) for bound in (lt(ZERO, u), lt(u, ONE))))
    for value, shapes in (
        (add(lower, gap), (middle, add(first, last))),
        (complement(mul(complement(lower), gap)), (last, middle)),
    ):
        simplest = inner.simplify(substitute(function, {upper: value}))
        if lower not in simplest.free:
            return Image(apply(Op.BETA_LAW, *map(context.simplify, shapes)), gap, simplest)
    return None


_RECOGNISERS: tuple[Callable[[Term, Sequence[Term], Context], Image | None], ...] = (
    given_or_gaussian,
    radius_in_ball,
    _order_statistic,
    _first_success,
    _gap,
    quadratic_form,
    wishart_form,
    _of_wisharts,
    _ratio,
    _sum,
)
