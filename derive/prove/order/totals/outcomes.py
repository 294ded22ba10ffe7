"""Random quantities: reasoning at one outcome, and bounding a tail by a moment."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from derive.prove.context import Context, Sign
from derive.prove.order.formula import has_head, leaves, replaced
from derive.prove.order.goal import Goal
from derive.prove.order.statements import negation, plain_facts, positive
from derive.prove.order.totals.measures import Measure, totals
from derive.prove.probability.existence import has_mean
from derive.terms.build import ONE, TWO, add, div, expectation, mul, neg, number, power, sub
from derive.terms.ops import AVERAGES, Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, bind, map_children, operations

_ABOUT_LAWS = frozenset({Op.RANDOM, Op.HAS_LAW, Op.INDEPENDENT, Op.IID})


def frozen(term: Term, context: Context) -> tuple[Term, list[Term]] | None:
    """The term at one outcome, in new symbols that are not random, and the givens about those.

    A case that is assumed of these says nothing about any expectation.
    """
    givens = context.givens
    twins: dict[Term, Term] = {}

    def freeze(part: Term) -> Term:
        if not givens.randomness(part):
            return part
        if isinstance(part, Symbol) and part not in twins:
            fresh = context.fresh(part.name)
            twins[part] = replace(part, name=fresh.name, serial=fresh.serial)
        elif isinstance(part, Apply) and part.op in AVERAGES and part not in twins:
            if not part.free <= term.free | given_symbols:
                return part
            twins[part] = context.fresh("m", part.shape)
        return twins[part] if part in twins else map_children(part, freeze)

    sure = [s for s in plain_facts(*givens.facts) if _ABOUT_LAWS.isdisjoint(operations(s))]
    given_symbols = frozenset[Symbol]().union(*(statement.free for statement in sure))
    result = freeze(term)
    if givens.randomness(result):
        return None
    facts = [freeze(statement) for statement in sure if givens.randomness(statement)]
    for leaf in leaves(term) if term.shape == SCALAR else ():
        if givens.randomness(leaf) and (sign := context.sign(leaf)) in Sign.NONNEGATIVE:
            facts.append(positive(freeze(leaf), sign in Sign.POSITIVE))
    return result, facts


def at_one_outcome(goal: Goal) -> bool:
    found = frozen(goal.term, goal.context)
    return found is not None and goal.assuming(*found[1]).follows_from(found[0])


def compare_events(goal: Goal) -> bool:
    """What is linear in probabilities and expectations, as written, holds if it does pointwise."""
    if not any(has_head(leaf, Op.PROBABILITY) for leaf in leaves(goal.term)):
        return False
    bodies = totals(leaves(goal.term), goal.known).get(Measure(Op.EXPECTATION, ()), {})
    names: dict[Term, Term] = {leaf: goal.context.fresh("m") for leaf in bodies}
    outline = goal.known.polynomial(replaced(goal.term, names))
    for key in outline.coefficients:
        held = [factor for factor in key if not factor[0].free.isdisjoint(names.values())]
        if held and (len(held) > 1 or held[0][1] != 1 or held[0][0] not in names.values()):
            return False
    pointwise = replaced(outline.term, {names[leaf]: body for leaf, body in bodies.items()})
    return not goal.known.is_random(outline.term) and goal.closing().follows_from(pointwise)


def average_a_product_of_givens(goal: Goal) -> bool:
    """Takes off a multiple of E[g h], for given g, h >= 0, that cancels a term."""
    gaps = [
        fact.polynomial.term for fact in goal.facts if goal.known.is_random(fact.polynomial.term)
    ]
    for pair in combinations(gaps, 2):
        if not has_mean(mul(*pair), goal.context):
            continue
        mean = goal.known.polynomial(expectation(mul(*pair)))
        for key, coefficient in mean.coefficients.items():
            share = Fraction(goal.polynomial.coefficients.get(key, 0), coefficient)
            if share > 0 and goal.follows_from(sub(goal.term, mul(number(share), mean.term))):
                return True
    return False


def bound_a_tail(goal: Goal) -> bool:
    """The union bound, and Markov's inequality, of which Chebyshev's and Cantelli's are cases."""
    closed = goal.closing()
    for leaf in leaves(goal.term):
        if not (isinstance(leaf, Apply) and leaf.op == Op.PROBABILITY and len(leaf.args) == 1):
            continue
        chance = goal.context.fresh("p")
        line = goal.known.polynomial(replaced(goal.term, {leaf: chance})).linear_in(chance)
        if line is None or any(chance in part.free for part in line):
            continue
        if goal.known.is_positive(neg(line[0]), strict=False):
            bounds = _tail_bounds(leaf.args[0], closed)
        elif goal.known.is_positive(line[0], strict=False):
            bounds = (sub(ONE, bound) for bound in _tail_bounds(negation(leaf.args[0]), closed))
        else:
            continue
        if any(closed.follows_from(replaced(goal.term, {leaf: bound})) for bound in bounds):
            return True
    return False


def _union_bounds(event: Term) -> Iterator[Term]:
    """The largest is above a level, or the smallest below it, only if some member is."""
    match event:
        case Apply(Op.LT | Op.LE as op, (level, Bind(Op.LARGEST, index, body, ends))):
            yield bind(Op.SUM, index, apply(Op.PROBABILITY, apply(op, level, body)), *ends)
        case Apply(Op.LT | Op.LE as op, (Bind(Op.SMALLEST, index, body, ends), level)):
            yield bind(Op.SUM, index, apply(Op.PROBABILITY, apply(op, body, level)), *ends)


def _tail_bounds(event: Term, goal: Goal) -> Iterator[Term]:
    yield from _union_bounds(event)
    if not (isinstance(event, Apply) and event.op in (Op.LT, Op.LE)):
        return
    level, quantity = event.args
    if level.shape != SCALAR:
        return
    if goal.known.is_random(level):
        level, quantity = neg(quantity), neg(level)
    if goal.known.is_random(level) or not has_mean(quantity, goal.context):
        return
    squarable = has_mean(power(quantity, TWO), goal.context)
    if goal.shows(level, strict=True):
        if goal.shows(quantity):
            yield div(expectation(quantity), level)
        if squarable:
            yield div(expectation(power(quantity, TWO)), power(level, TWO))
    mean = expectation(quantity)
    if squarable and goal.shows(sub(level, mean), strict=True):
        variance = expectation(power(sub(quantity, mean), TWO))
        yield div(variance, add(variance, power(sub(level, mean), TWO)))
    square = expectation(power(quantity, TWO))
    is_between = squarable and goal.shows(neg(level)) and goal.shows(sub(level, mean))
    if is_between and goal.shows(square, strict=True):  # Paley and Zygmund's bound, for -quantity
        yield sub(ONE, div(power(sub(level, mean), TWO), square))
