"""The statistics whose law follows at once from the laws that are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from derive.prove.context import Context
from derive.prove.probability.derived.gaussian import as_chi_squared, gaussian_law, scatter_law
from derive.prove.probability.families import given_law
from derive.prove.probability.model import model_of, ordered
from derive.prove.probability.products import degree, replaced
from derive.terms.build import HALF, ONE, TWO, add, mul, power, size_term, times, transpose, zeros
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, subterms


@dataclass(frozen=True)
class Image:
    """The law that `value` has when `variable` is drawn from `law`."""

    law: Apply
    variable: Symbol
    value: Term


def with_draw(law: Apply, variable: Symbol, function: Term, context: Context) -> Context | None:
    """A context in which the variable is random with that law, if nothing else in play is."""
    if model_of(context.givens).randomness(law, function):
        return None
    return context.assuming(apply(Op.RANDOM, variable), apply(Op.HAS_LAW, variable, law))


def plain_image(law: Apply | None, context: Context) -> Image | None:
    if law is None:
        return None
    variable = context.fresh("v", law.shape)
    return Image(law, variable, variable)


def scaled_image(law: Apply, scale: Term, shift: Term, context: Context) -> Image:
    variable = context.fresh("v")
    return Image(law, variable, add(shift, mul(scale, variable)))


def given_or_gaussian(term: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    laws = (find(term, conditions, context) for find in (given_law, gaussian_law, scatter_law))
    return plain_image(next(filter(None, laws), None), context)


def quadratic_form(term: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    form = as_chi_squared(term, conditions, context)
    if form is None:
        return None
    law = apply(Op.GAMMA_LAW, context.simplify(mul(HALF, form.freedom)), HALF)
    return scaled_image(law, form.scale, form.offset, context)


def wishart_form(term: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    """tr(A W) is a multiple of chi-squared if A V is a multiple of a projection, as in a^T W a."""
    varies = partial(model_of(context.givens).unknown, conditions=conditions)
    sources = ordered(varies(term))
    law = given_law(sources[0], conditions, context) if len(sources) == 1 else None
    if not law or law.op != Op.WISHART_LAW or term.shape != SCALAR or degree(term, varies) != 1:
        return None
    scale, freedom = law.args
    point = context.fresh("z", Shape(scale.shape.rows, UNIT))
    function = replaced(term, {sources[0]: times(point, transpose(point))})
    inner = with_draw(apply(Op.NORMAL_LAW, zeros(point.shape), scale), point, function, context)
    form = as_chi_squared(function, (), inner) if inner else None
    if form is None:
        return None
    total = apply(Op.GAMMA_LAW, mul(HALF, freedom, form.freedom), HALF)
    return scaled_image(total, form.scale, form.offset, context)


def radius_in_ball(term: Term, conditions: Sequence[Term], context: Context) -> Image | None:
    """The ball of radius r has r^p of the volume."""
    if term.shape != SCALAR or degree(term, context.givens.randomness) != 2:
        return None
    for point in subterms(term):
        law = given_law(point, conditions, context)
        if law and law.op == Op.BALL_LAW and context.equal(term, times(transpose(point), point)):
            radius = context.fresh("r")
            law = apply(Op.BETA_LAW, size_term(point.shape.rows), ONE)
            return Image(law, radius, power(radius, TWO))
    return None
