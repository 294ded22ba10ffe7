"""Inequalities between polynomials: squares, real roots, and shifts to nonnegative variables."""

from fractions import Fraction
from itertools import accumulate, permutations

from flint import fmpq, fmpq_poly

from derive.prove.algebra.polynomial import Rational
from derive.prove.balls import ball
from derive.prove.order.formula import leaves, parts, replaced
from derive.prove.order.goal import Goal, signed
from derive.prove.order.numbers.ranges import interval_of
from derive.prove.order.polynomial import Polynomial
from derive.prove.order.statements import positive
from derive.terms.build import ONE, TWO, ZERO, add, div, mul, number, power, sub
from derive.terms.term import Term

_MOST_ORDERED = 4
_HIGHEST_DEGREE = 60


def complete_the_square(goal: Goal) -> bool:
    """a x^2 + b x + c is at least c - b^2 / 4a, where x is any power of an atom."""
    quadratics = []
    for atom in goal.polynomial.atoms:
        powers = goal.polynomial.in_powers_of(atom)
        top = max(powers)
        exponents = (top, Fraction(top, 2), 0)
        alone = not any(atom in parts(other) for other in goal.polynomial.atoms if other != atom)
        if alone and top > 0 and exponents[1] in powers and powers.keys() <= set(exponents):
            quadratics.append([powers.get(exponent, Polynomial({})) for exponent in exponents])
    quadratics.sort(
        key=lambda terms: (not goal.known.is_positive(terms[0].term), len(terms[0].atoms))
    )
    return any(_never_negative(terms, goal) for terms in quadratics[:2])


def _never_negative(coefficients: list[Polynomial], goal: Goal) -> bool:
    a, b, c = (coefficient.term for coefficient in coefficients)
    discriminant = sub(mul(number(4), a, c), power(b, TWO))
    if goal.shows(a, strict=True):
        return goal.follows_from(discriminant)
    # Where a is 0 the discriminant makes b 0 too, and leaves c.
    return not goal.strict and all(map(goal.shows, (a, discriminant, c)))


def by_real_roots(goal: Goal) -> bool:
    """A polynomial in one atom keeps its sign on an interval that holds none of its roots."""
    if len(goal.polynomial.atoms) != 1:
        return False
    (atom,) = goal.polynomial.atoms
    powers = goal.polynomial.in_powers_of(atom)
    if any(exponent % 1 or not 0 <= exponent <= _HIGHEST_DEGREE for exponent in powers):
        return False
    coefficients = [fmpq(0)] * (int(max(powers)) + 1)
    for exponent, coefficient in powers.items():
        coefficients[int(exponent)] = _rational(*coefficient.coefficients.values())
    polynomial = fmpq_poly(coefficients)
    interval = interval_of(atom, goal)
    low, high = interval.rational_end(1), interval.rational_end(-1)
    for root, _ in polynomial.complex_roots():
        below = low is not None and root.real < ball(low)
        if not (below or root.imag != 0 or (high is not None and root.real > ball(high))):
            return False
    sample = next(end for end in (low, high, Fraction(0)) if end is not None)
    return bool(polynomial(_rational(sample)) > 0)


def _rational(value: Rational) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def shift_to_bounds(goal: Goal) -> bool:
    """Writes each bounded leaf as its bound plus something nonnegative, and looks at the signs."""
    scalar, facts = goal.polynomial.term, []
    shifted: list[Term] = []
    for leaf in leaves(scalar):
        bounds = interval_of(leaf, goal).bounds
        usable = [b for b in bounds if not any(done in parts(b.value) for done in shifted)]
        if not usable:
            continue
        near = max(usable, key=lambda bound: (bool(bound.value.free), bound.value != ZERO))
        step = goal.context.fresh("s")
        facts.append(positive(step, near.strict))
        value = add(near.value, signed(near.side, step))
        if far := next((b for b in usable if b.side != near.side and b.strict), None):
            value = div(add(near.value, mul(far.value, step)), add(ONE, step))
            facts.append(positive(far.gap(near.value)))
        scalar = replaced(scalar, {leaf: value})
        shifted.append(leaf)
    return bool(facts) and goal.assuming(*facts).known.is_positive(scalar, goal.strict)


def order_the_variables(goal: Goal) -> bool:
    """In each order of its nonnegative atoms, writes them as sums of nonnegative steps."""
    atoms = goal.polynomial.atoms
    if not 2 <= len(atoms) <= _MOST_ORDERED or goal.strict:
        return False
    if any(exponent % 1 or exponent < 0 for _, exponent in goal.polynomial.factors):
        return False
    if not all(goal.known.is_positive(atom, strict=False) for atom in atoms):
        return False
    steps: list[Term] = [goal.context.fresh("s") for _ in atoms]
    levels = list(accumulate(steps, add))
    for order in permutations(atoms):
        shifted = replaced(goal.polynomial.term, dict(zip(order, levels, strict=True)))
        if any(value < 0 for value in goal.known.polynomial(shifted).coefficients.values()):
            return False
    return True
