"""Sub-Gaussian bounds: Hoeffding's lemma, Hoeffding's inequality and the Gaussian tail."""

from functools import partial

from derive.prove.context import Context, Sign, strategy
from derive.prove.probability.addends import independent_addends
from derive.prove.probability.facts import implied_facts
from derive.prove.probability.families import given_law
from derive.prove.probability.gaussian import gaussian_law
from derive.prove.probability.inversion import polynomial_coefficients, strict_sign
from derive.prove.probability.laws.law import complement
from derive.prove.probability.model import as_member, is_average
from derive.prove.probability.products import all_hold, has_operation, replaced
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
    lt,
    mul,
    neg,
    power,
    sub,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Term
from derive.terms.walk import apply, instance, subterms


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
    parts = []
    for addend in (independent_addends(term, (), context) or (ZERO, []))[1]:
        ranges = (
            fact
            for i, low, high in addend.indices
            for fact in (apply(Op.INTEGER, i), le(low, i), le(i, high))
        )
        inner = context.assuming(*ranges) if addend.indices else context
        law = given_law(addend.term, (), inner)
        trials: Term = ONE
        bounds = _range_of(addend.term, inner)
        if law and law.op == Op.BINOMIAL_LAW:
            bounds, trials = (ZERO, ONE), law.args[0]
        if bounds is None:
            return None
        half_width = mul(HALF, addend.weight, sub(bounds[1], bounds[0]))
        parts.append(addend.over_indices(mul(trials, power(half_width, TWO))))
    return add(*parts) if parts else None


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


def _tail_bound(event: Term, context: Context) -> Term | None:
    bounds = []
    for excess in excesses(event):
        proxy, centre = _variance_proxy(excess, context), expectation(excess)
        if proxy is None or not all_hold((le(centre, ZERO), lt(ZERO, proxy)), context):
            return None
        bounds.append(exp(neg(div(power(centre, TWO), mul(TWO, proxy)))))
    return add(*bounds) if bounds else None


def _bound(term: Term, above: bool, context: Context) -> Term | None:
    match term:
        case Apply(Op.PROBABILITY, (event,)) if above:
            return _tail_bound(event, context)
        case Apply(Op.PROBABILITY, (event,)):
            tail = _tail_bound(apply(Op.NOT, event), context)
            return tail and complement(tail)
        case Apply(Op.EXPECTATION, (Apply(Op.EXP, (exponent,)),)) if above and term.shape == SCALAR:
            proxy = _variance_proxy(exponent, context)
            return proxy and exp(add(expectation(exponent), mul(HALF, proxy)))
    return None


@strategy("Hoeffding's bound for bounded or Gaussian terms", Op.LE, Op.LT)
def sub_gaussian(statement: Apply, context: Context) -> bool:
    """Puts a bound in place of a probability or a generating function that enters linearly."""
    difference = sub(*statement.args)
    if difference.shape != SCALAR or not has_operation(difference, Op.EXP):
        return False
    for part in subterms(difference):
        if not is_average(part) or part.shape != SCALAR or not part.free <= difference.free:
            continue
        place = context.fresh("p")
        match polynomial_coefficients(replaced(difference, {part: place}), place, context):
            case [rest, weight] if sign := strict_sign(weight, context):
                bound = _bound(part, sign == Sign.POSITIVE, context)
                if bound and context.holds(
                    apply(statement.op, add(rest, mul(weight, bound)), ZERO)
                ):
                    return True
    return False
