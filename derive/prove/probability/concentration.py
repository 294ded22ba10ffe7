"""Exponential bounds: Hoeffding's, Chernoff's for named laws, and that on a maximum."""

from collections.abc import Iterator
from functools import partial

from derive.prove.calculus.dependence import pointwise_parts
from derive.prove.calculus.smoothness import is_defined
from derive.prove.conditions import shown_sign
from derive.prove.context import Context, strategy
from derive.prove.probability.derived.addends import independent_addends
from derive.prove.probability.derived.gaussian import gaussian_law
from derive.prove.probability.derived.images import images
from derive.prove.probability.facts import implied_facts
from derive.prove.probability.families import given_law
from derive.prove.probability.inversion import Solver
from derive.prove.probability.laws.discrete import Binomial, Poisson
from derive.prove.probability.laws.law import Kernel, complement
from derive.prove.probability.laws.table import scalar_law
from derive.prove.probability.model import as_member, is_average
from derive.prove.probability.products import (
    all_hold,
    has_operation,
    polynomial_coefficients,
    replaced,
)
from derive.terms.build import (
    HALF,
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    add,
    div,
    exp,
    expectation,
    le,
    log,
    lt,
    mul,
    neg,
    number,
    power,
    sqrt,
    sub,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Term
from derive.terms.walk import apply, bind, instance, substitute, subterms


def _range_of(term: Term, context: Context) -> tuple[Term, Term] | None:
    """Fixed bounds on the term, from among those that the givens name."""
    lows, highs = [], []
    for fact in (*context.givens.facts, *implied_facts(context.givens)):
        if isinstance(fact, Bind) and fact.op == Op.FOR_ALL and (found := as_member(term)):
            fact = instance(fact, found[1])
        for part in subterms(fact):
            match part:
                case Apply(Op.LE | Op.LT, (low, high)) if high == term:
                    lows.append(low)
                case Apply(Op.LE | Op.LT, (low, high)) if low == term:
                    highs.append(high)
                case Apply(Op.LE | Op.LT, (Apply(Op.ABS, (inner,)), high)) if inner == term:
                    lows.append(neg(high))
                    highs.append(high)
    fixed = partial(filter, lambda bound: not context.givens.randomness(bound))
    bottom = next((b for b in fixed([*lows, ZERO, MINUS_ONE]) if context.holds(le(b, term))), None)
    top = next((b for b in fixed([*highs, ONE]) if context.holds(le(term, b))), None)
    return (bottom, top) if bottom and top else None


def _variance_proxy(term: Term, context: Context) -> Term | None:
    """An s with E[exp(t (X - E X))] <= exp(t^2 s / 2) for every t."""
    if law := gaussian_law(term, (), context):
        return law.args[1]
    _, addends = independent_addends(term, (), context) or (ZERO, [])
    parts = []
    for addend in addends:
        inner = context
        for index, low, high in addend.indices:
            inner = inner.assuming(apply(Op.INTEGER, index), le(low, index), le(index, high))
        proxy = _proxy_of_one(addend.term, inner)
        if proxy is None:
            return None
        parts.append(addend.over_indices(mul(power(addend.weight, TWO), proxy)))
    return add(*parts) if parts else None


def _proxy_of_one(term: Term, context: Context) -> Term | None:
    match given_law(term, (), context):
        case Apply(Op.NORMAL_LAW, (_, variance)):
            return variance
        case Apply(Op.BINOMIAL_LAW, (trials, _)):
            return mul(number(1, 4), trials)
    bounds = _range_of(term, context)
    return None if bounds is None else power(mul(HALF, sub(bounds[1], bounds[0])), TWO)


def excesses(event: Term) -> list[Term]:
    """Terms of which one at least is not negative if the event happens."""
    match event:
        case Apply(Op.NOT, (Apply(Op.LE | Op.LT, (left, right)),)):
            return excesses(le(right, left))
        case Apply(Op.LE | Op.LT, (bound, Apply(Op.ABS, (inner,)))) if bound.shape == SCALAR:
            return [sub(inner, bound), sub(neg(inner), bound)]
        case Apply(Op.LE | Op.LT, (left, right)) if left.shape == SCALAR:
            return [sub(right, left)]
    return []


def _sub_gaussian_tail(excess: Term, context: Context) -> Iterator[Term]:
    proxy, centre = _variance_proxy(excess, context), expectation(excess)
    if proxy and all_hold((le(centre, ZERO), lt(ZERO, proxy)), context):
        yield exp(neg(div(power(centre, TWO), mul(TWO, proxy))))


def _chernoff_tail(excess: Term, context: Context) -> Iterator[Term]:
    """E[exp(t (X - c))] at the best t. A binomial's is at most that of a Poisson of its mean."""
    image = next(images(excess, (), context), None)
    law = scalar_law(image.law) if image else None
    if image is None or law is None:
        return
    match polynomial_coefficients(image.value, image.variable, context):
        case [shift, scale] if shown_sign(scale, context):
            point = context.simplify(neg(div(shift, scale)))
        case _:
            return
    majorants = [Poisson(mul(law.trials, law.chance))] if isinstance(law, Binomial) else []
    for each in (law, *majorants):
        tilt = each.tilt_to(point)
        moment = each.moment(Kernel(rate=tilt)) if tilt else None
        if not (tilt and moment and is_defined(tilt, context)):
            continue
        if all_hold((le(expectation(excess), ZERO), *moment.exists_if), context):
            yield mul(moment.value, exp(neg(mul(tilt, point))))


def _tail_bounds(event: Term, context: Context) -> Iterator[Term]:
    match event:
        case Apply(Op.LE | Op.LT, (bound, Bind(Op.LARGEST, _, _, ends) as largest)) if not any(
            map(context.givens.randomness, ends)
        ):
            index, each, inner = context.inside(largest)
            for tail in _tail_bounds(le(bound, each), inner):
                yield bind(Op.SUM, index, tail, *ends)
            return
    for method in (_sub_gaussian_tail, _chernoff_tail) if (sides := excesses(event)) else ():
        for tails in zip(*(method(side, context) for side in sides), strict=False):
            yield add(*tails)


def _bound_on_largest(largest: Bind, context: Context) -> Iterator[Term]:
    """Jensen's inequality for exp(t max), with the maximum bounded by the sum, at the best t."""
    index, each, inner = context.inside(largest)
    low, high = largest.args
    count = add(sub(high, low), ONE)
    if isinstance(each, Apply) and each.op == Op.ABS:
        each, count = each.args[0], mul(TWO, count)
        centre: Term = apply(Op.ABS, expectation(each))
    else:
        centre = expectation(each)
    if proxy := _variance_proxy(each, inner):
        bound = inner.simplify(add(centre, sqrt(mul(TWO, proxy, log(count)))))
        if index not in bound.free:
            yield bound


def _upper_bounds(term: Term, context: Context) -> Iterator[Term]:
    match term:
        case Apply(Op.PROBABILITY, (event,)):
            yield from _tail_bounds(event, context)
        case Apply(Op.EXPECTATION, (Apply(Op.EXP, (exponent,)),)):
            if proxy := _variance_proxy(exponent, context):
                yield exp(add(expectation(exponent), mul(HALF, proxy)))
        case Apply(Op.EXPECTATION, (Bind(Op.LARGEST) as largest,)):
            if not any(map(context.givens.randomness, largest.args)):
                yield from _bound_on_largest(largest, context)


def _lower_bounds(term: Term, context: Context) -> Iterator[Term]:
    match term:
        case Apply(Op.PROBABILITY, (event,)):
            yield from map(complement, _tail_bounds(apply(Op.NOT, event), context))


def _could_be_exponential(term: Term) -> bool:
    """Markov's and Chebyshev's bounds, which have no such part, are for other strategies."""
    powers = (part for part in subterms(term) if isinstance(part, Apply) and part.op == Op.POWER)
    return has_operation(term, Op.EXP, Op.LOG) or any(part.args[1].free for part in powers)


@strategy("the exponential bounds of Hoeffding and Chernoff", Op.LE, Op.LT)
def exponential_bound(statement: Apply, context: Context) -> bool:
    """Puts a bound in place of an average in which the claim is monotone."""
    difference = sub(*statement.args)
    if difference.shape != SCALAR or not _could_be_exponential(difference):
        return False
    for part in filter(is_average, pointwise_parts(difference)):
        if part.shape != SCALAR:
            continue
        place = context.fresh("p")
        function = replaced(difference, {part: place})
        direction = Solver(place, context).direction_as_written(function)
        bounds = _upper_bounds if direction == 1 else _lower_bounds
        for bound in bounds(part, context) if direction else ():
            worst = substitute(function, {place: bound})
            if context.holds(apply(statement.op, worst, ZERO)) and is_defined(worst, context):
                return True
    return False
