"""Objectives with the same minimiser: one is an increasing function of the other."""

from collections.abc import Iterator
from itertools import product

from derive.prove.calculus.dependence import can_split_cases, pointwise_parts, set_free
from derive.prove.conditions import (
    declining,
    is_negative,
    is_nonnegative,
    is_positive,
    need,
)
from derive.prove.context import Context, Sign, strategy
from derive.prove.domain import domain
from derive.terms.build import HALF, TRUE, TWO, div, log, mul, neg, power, sub
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import substitute


def posed(term: Bind, context: Context) -> tuple[Term, Term, Symbol]:
    """The objective and the constraint of an optimisation, in a fresh variable."""
    need(can_split_cases(term, context))
    body, variable = set_free(term.body, term.variable, context)
    match body:
        case Apply(Op.WHERE, (objective, where)):
            return objective, where, variable
    return body, TRUE, variable


def rescaled(objective: Term, context: Context) -> Iterator[Term]:
    """The objective, then its logarithm or its square if that may undo an exponential or a root."""
    objective = context.simplify(objective)
    yield objective
    parts = [part for part in pointwise_parts(objective) if isinstance(part, Apply | Bind)]
    if any(part.args[1:] == (HALF,) for part in parts) and is_nonnegative(objective, context):
        yield context.simplify(power(objective, TWO))
    if any(part.op in (Op.EXP, Op.POWER, Op.PRODUCT) for part in parts):
        sign = context.sign(objective)
        if sign in Sign.NONPOSITIVE and is_negative(objective, context):
            yield context.simplify(neg(log(neg(objective))))
        elif sign == Sign.POSITIVE:
            yield context.simplify(log(objective))


@strategy("an increasing function of the objective has the same minimiser", Op.EQ)
def same_minimiser(statement: Apply, context: Context) -> bool:
    match statement.args:
        case Bind(Op.ARGMIN) as left, Bind(Op.ARGMIN) as right:
            return bool(declining(_have_one_minimiser)(left, right, context))
    return False


def _have_one_minimiser(left: Bind, right: Bind, context: Context) -> bool:
    first, where, x = posed(left, context)
    *others, y = posed(right, context)
    second, other_where = (substitute(part, {y: x}) for part in others)
    allowed = [(where, *domain(first)), (other_where, *domain(second))]
    for own, other in (allowed, allowed[::-1]):
        need(all(map(context.assuming(*own).holds, other)))
    inside = context.assuming(*allowed[0])
    pairs = product(rescaled(first, inside), rescaled(second, inside))
    return any(_is_affine_image(f, g, x, inside) for f, g in pairs)


def _is_affine_image(first: Term, second: Term, x: Symbol, context: Context) -> bool:
    """Whether first = a second + b with a > 0. Then a is the ratio of two like summands."""
    own, other = (_moving_summands(side, x) for side in (first, second))
    for candidate in own:
        scale = context.simplify(div(candidate, other[0])) if other else x
        if x not in scale.free and x not in context.simplify(sub(first, mul(scale, second))).free:
            return is_positive(scale, context)
    return False


def _moving_summands(term: Term, x: Symbol) -> list[Term]:
    parts = term.args if isinstance(term, Apply) and term.op == Op.ADD else (term,)
    return [part for part in parts if x in part.free]
