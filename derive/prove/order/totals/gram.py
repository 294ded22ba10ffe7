"""Inner products (forms, traces, sums, expectations) have a semidefinite Gram matrix."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, islice

from derive.prove.order.formula import has_head, leaves
from derive.prove.order.goal import Goal
from derive.prove.order.numbers.certificate import combine_products
from derive.prove.order.totals.measures import Measure, readings
from derive.prove.order.words import Word, addends, closed_word, congruences, joined
from derive.terms.build import (
    ONE,
    TWO,
    ZERO,
    add,
    identity,
    le,
    mul,
    neg,
    number,
    power,
    sqrt,
    sub,
    times,
    trace,
    transpose,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Apply, Term
from derive.terms.walk import apply

_MOST_VECTORS = 6


@dataclass(frozen=True)
class Space:
    """Vectors of one shape, with <u, v> the total of trace(u^T metric v), or their covariance."""

    shape: Shape
    metric: Word = ()
    measure: Measure | None = None
    centred: bool = False

    def inner(self, left: Term, right: Term) -> Term:
        if self.measure is not None and self.centred:
            return apply(Op.COVARIANCE, left, right, *self.measure.args)
        product = trace(times(transpose(left), *self.metric, right))
        return self.measure.total(product) if self.measure else product


def by_cauchy_schwarz(goal: Goal) -> bool:
    """Offers the inequalities between the lengths in sight to a linear combination."""
    hints = []
    for space, vectors in _spaces(goal.mentioned, goal).items():
        hints += [le(ZERO, space.inner(vector, vector)) for vector in vectors]
        hints += [hint for vector in vectors for hint in _on_a_total(vector, space, goal)]
        for left, right in combinations(vectors, 2):
            hints += _on_a_pair(left, right, space, goal)
    return bool(hints) and combine_products(goal, hints)


def _on_a_pair(left: Term, right: Term, space: Space, goal: Goal) -> Iterator[Term]:
    lengths = (space.inner(left, left), space.inner(right, right))
    crosses = [space.inner(left, right)]
    if space.measure and not space.centred and space.shape.rows == UNIT:
        crosses.append(space.inner(apply(Op.ABS, left), apply(Op.ABS, right)))
    polynomials = (goal.polynomial, *(fact.polynomial for fact in goal.facts))
    in_sight = {*leaves(*(polynomial.term for polynomial in polynomials))}
    rooted = any(exponent % 1 for polynomial in polynomials for _, exponent in polynomial.factors)
    for cross in crosses:
        values = (goal.known.polynomial(product).term for product in (cross, *lengths))
        if not all(in_sight.issuperset(leaves(value)) for value in values):
            continue
        yield le(power(cross, TWO), mul(*lengths))
        for side in (cross, neg(cross)):
            yield le(mul(TWO, side), add(*lengths))
            if rooted:
                yield le(side, mul(*map(sqrt, lengths)))


def _on_a_total(vector: Term, space: Space, goal: Goal) -> Iterator[Term]:
    """The length of a total of vectors is at most the total of their lengths."""
    if space.measure is not None or len(terms := addends(vector)) != 1 or len(terms[0].word) != 1:
        return
    (total,) = terms[0].word
    if not has_head(total, Op.SUM, Op.INTEGRAL, Op.EXPECTATION):
        return
    for measure, body in readings(total, goal.known).items():
        square = space.inner(body, body)
        fixed = not any(measure.varies(letter, goal.known) for letter in space.metric)
        if fixed and measure.has_total(square, goal.known):
            yield le(sqrt(space.inner(total, total)), measure.total(sqrt(square)))
            yield le(space.inner(total, total), mul(measure.total(ONE), measure.total(square)))


def as_a_quadratic_form(goal: Goal) -> bool:
    """What is linear in inner products holds in every space if it holds for numbers."""
    for space, vectors in _spaces(goal.mentioned, goal).items():
        numbers = {vector: goal.context.fresh("s") for vector in vectors}
        rest, form = goal.polynomial, []
        for left, right in combinations_with_replacement(vectors, 2):
            inner = space.inner(left, right)
            atom = goal.known.polynomial(inner).term
            if line := rest.linear_in(atom):
                form.append((line[0], inner, mul(numbers[left], numbers[right])))
                rest = rest.without(*(key for key in rest.coefficients if atom in dict(key)))
        if len(form) < 3:
            continue
        remainder = sub(goal.term, add(*(mul(scale, inner) for scale, inner, _ in form)))
        in_numbers = add(*(mul(scale, pair) for scale, _, pair in form))
        if goal.shows(in_numbers) and goal.follows_from(remainder):
            return True
    return False


def _spaces(atoms: list[Term], goal: Goal) -> dict[Space, list[Term]]:
    """The vectors whose squared lengths are among the atoms, and each space's unit."""
    found: dict[Space, dict[Term, None]] = {}
    for atom in atoms:
        for space, vector in _as_squared_length(atom, goal):
            found.setdefault(space, {})[vector] = None
    return {
        space: list(dict.fromkeys([*islice(vectors, _MOST_VECTORS), *_units(space, goal)]))
        for space, vectors in found.items()
    }


def _units(space: Space, goal: Goal) -> list[Term]:
    if space.measure is not None:
        plain = not space.centred and space.shape == SCALAR
        return [ONE] if plain and space.measure.has_total(joined(space.metric), goal.known) else []
    if space.shape.is_square:
        return [identity(space.shape.rows)]
    return [apply(Op.ONES, shape=space.shape)] if space.shape.columns == UNIT else []


def _as_squared_length(atom: Term, goal: Goal) -> Iterator[tuple[Space, Term]]:
    match atom:
        case Apply(Op.COVARIANCE, (left, right, *conditions)) if left == right:
            measure = Measure(Op.EXPECTATION, tuple(conditions))
            yield Space(left.shape, (), measure, centred=True), left
    yield from _as_a_form(atom, None, goal)
    for measure, body in readings(atom, goal.known).items():
        within = goal.assuming(*measure.range)
        yield from _as_a_form(body, measure, within)
        yield from _as_a_square(body, measure, within)


def _as_a_form(scalar: Term, measure: Measure | None, goal: Goal) -> Iterator[tuple[Space, Term]]:
    word = closed_word(scalar)
    turns = range(min(2, len(word)) if word and word[0].shape.rows != UNIT else 1)
    for turn in turns:
        for metric, vector in congruences(word[turn:] + word[:turn], goal.context)[1:]:
            if not metric or goal.context.holds(apply(Op.POSITIVE_SEMIDEFINITE, joined(metric))):
                yield Space(joined(vector).shape, metric, measure), joined(vector)


def _as_a_square(body: Term, measure: Measure, within: Goal) -> Iterator[tuple[Space, Term]]:
    """The body as weight * u^2, and as the square of its root."""
    factors = [(part, exponent) for part, exponent in within.context.factors(body) if part.free]
    even = [power(part, number(exponent / 2)) for part, exponent in factors if exponent % 2 == 0]
    odd = [power(part, number(exponent)) for part, exponent in factors if exponent % 2]
    if odd and not within.known.is_positive(mul(*odd), strict=False):
        return
    if even:
        yield Space(SCALAR, (mul(*odd),) if odd else (), measure), mul(*even)
    if any(has_head(part, Op.ABS) for part in odd) and measure.has_total(
        power(body, TWO), within.known
    ):
        yield Space(SCALAR, (), measure), body
    if odd:
        yield Space(SCALAR, (), measure), mul(*even, sqrt(mul(*odd)))
