"""Comparing totals by comparing their bodies, at one point or at a pair of points."""

from collections.abc import Iterator
from itertools import combinations, islice, product

from derive.prove.order.goal import Goal
from derive.prove.order.knowledge import Knowledge
from derive.prove.order.polynomial import Monomial, Polynomial, quotient
from derive.prove.order.totals.measures import Measure, totals
from derive.prove.summands import product_of
from derive.terms.build import ONE, ZERO, add, div, mul, number
from derive.terms.ops import Op
from derive.terms.term import Term
from derive.terms.walk import substitute

_MOST_OPENINGS = 3
_MOST_WEIGHTS = 3


def compare_termwise(goal: Goal) -> bool:
    """Writes the goal as one total, and shows that its body is never negative."""
    for measure, bodies in totals(goal.polynomial.atoms, goal.known).items():
        within = goal.closing().assuming(*measure.range)
        for body, rest in _openings(goal.polynomial, measure, bodies, goal.known):
            if goal.known.is_positive(rest, goal.strict) and within.shows(body):
                return True
            if goal.strict and not measure.is_occupied(goal.known):
                continue
            if any(within.follows_from(add(body, part)) for part in _shares(rest, measure, goal)):
                return True
    return False


def compare_pairs(goal: Goal) -> bool:
    """Writes the goal as a double sum, and adds the terms at (i, j) and at (j, i)."""
    for measure, bodies in totals(goal.polynomial.atoms, goal.known).items():
        if measure.op != Op.SUM or measure.point is None or not measure.is_finite or goal.strict:
            continue
        within = goal.closing().assuming(*measure.range)
        partner = within.known.point(measure.args)
        second = Measure(measure.op, measure.args, partner)
        both = within.assuming(*second.range)
        swap = {measure.point: partner, partner: measure.point}
        first = islice(_openings(goal.polynomial, measure, bodies, goal.known), 1)
        for (body, rest), (weight, mass) in product(first, _weights(measure, goal)):
            once = within.known.polynomial(add(body, mul(rest, div(weight, mass))))
            inner = totals(once.atoms, within.known).get(second, {})
            for pair, others in islice(_openings(once, second, inner, within.known), 1):
                twice = add(pair, mul(others, div(substitute(weight, swap), mass)))
                if both.shows(add(twice, substitute(twice, swap))):
                    return True
    return False


def _openings(
    polynomial: Polynomial, measure: Measure, bodies: dict[Term, Term], known: Knowledge
) -> Iterator[tuple[Term, Term]]:
    """Each (body, rest) with polynomial = total(body) + rest, by opening one total in each term."""
    choices: dict[Monomial, list[Term]] = {}
    for key, coefficient in polynomial.coefficients.items():
        for atom, exponent in key:
            scale = product_of(quotient(key, frozenset({(atom, 1)})))
            if atom in bodies and exponent >= 1 and not measure.varies(scale, known):
                choices.setdefault(key, []).append(mul(number(coefficient), scale, bodies[atom]))
    rest = polynomial.without(*choices).term
    if choices:
        for chosen in islice(product(*choices.values()), _MOST_OPENINGS):
            yield add(*chosen), rest


def _shares(rest: Term, measure: Measure, goal: Goal) -> list[Term]:
    """Bodies whose total is `rest`."""
    if rest == ZERO:
        return [ZERO]
    if measure.varies(rest, goal.known):
        return []
    return [mul(rest, div(weight, mass)) for weight, mass in _weights(measure, goal)]


def _weights(measure: Measure, goal: Goal) -> list[tuple[Term, Term]]:
    """Bodies whose totals the givens fix at positive values, and 1, each with its total."""
    mentioned = totals(goal.mentioned, goal.known).get(measure, {})
    found = {}
    for weight in (*mentioned.values(), *([ONE] if measure.is_finite else [])):
        mass = goal.known.polynomial(measure.total(weight))
        if measure not in totals(mass.atoms, goal.known) and goal.known.is_positive(mass.term):
            found[weight] = mass.term
    steady = [pair for pair in found.items() if not measure.varies(pair[1], goal.known)]
    given = [pair for pair in steady if pair[0] != ONE]
    pooled = [(add(a, b), add(m, n)) for (a, m), (b, n) in combinations(given, 2)]
    return [*steady[-_MOST_WEIGHTS:], *pooled[:1]]
