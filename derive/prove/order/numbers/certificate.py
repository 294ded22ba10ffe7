"""Proof by a linear combination of known inequalities and of their products."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice

from derive.prove.context import Sign
from derive.prove.order.formula import has_head
from derive.prove.order.goal import Goal
from derive.prove.order.knowledge import Fact, Knowledge
from derive.prove.order.numbers.lemmas import on_families, on_functions
from derive.prove.order.numbers.simplex import cancels
from derive.prove.order.polynomial import CONSTANT, Monomial, Polynomial, monomial, quotient
from derive.terms.ops import Op
from derive.terms.term import Number, Term

_MOST_PRODUCTS = 40
_LONGEST_PRODUCT = 24
_SIMPLIFYING = (Op.ADD, Op.MUL, Op.ABS, Op.SIGN, Op.CASES, Op.COS)  # when raised to a power


def combine_facts(goal: Goal) -> bool:
    """The goal's denial, the givens and the lemmas on their atoms add up to 0 > 0."""
    return _refutes(goal, [_denial(goal), *_with_lemmas(goal, [])])


def combine_products(goal: Goal, hints: Iterable[Term] = ()) -> bool:
    """The same, with each fact also scaled towards the goal, and multiplied by the others."""
    denial, facts = _denial(goal), _with_lemmas(goal, hints)
    compound = [fact for fact in facts if len(fact.polynomial) > 1]
    if not compound:
        return False
    facts += _squares([denial, *compound])
    scaled = list(islice(_scaled(compound, [goal.polynomial], goal.known), _MOST_PRODUCTS))
    if scaled and _refutes(goal, [denial, *facts, *scaled]):
        return True
    compound.insert(0, denial)
    again = _scaled(compound, [fact.polynomial for fact in (*compound, *scaled)], goal.known)
    products = (
        _times(a, b, goal.known)
        for a, b in combinations(compound, 2)
        if len(a.polynomial) * len(b.polynomial) <= _LONGEST_PRODUCT
    )
    more = [*islice(again, _MOST_PRODUCTS), *islice(products, _MOST_PRODUCTS)]
    return _refutes(goal, [denial, *facts, *scaled, *more])


def _squares(facts: list[Fact]) -> list[Fact]:
    """a^2 + b^2 >= 2 |a b|, where all three monomials occur."""
    keys = dict.fromkeys(key for fact in facts for key in fact.polynomial.coefficients)
    even = [key for key in keys if all(exponent % 2 == 0 for _, exponent in key)]
    found = []
    for left, right in combinations(even, 2):
        cross = monomial((atom, exponent // 2) for atom, exponent in (*left, *right))
        if cross in keys:
            found += [Fact(Polynomial({left: 1, right: 1, cross: twice})) for twice in (2, -2)]
    return found


def _denial(goal: Goal) -> Fact:
    return Fact(-goal.polynomial, not goal.strict)


def _with_lemmas(goal: Goal, hints: Iterable[Term]) -> list[Fact]:
    statements = [*hints, *on_functions(goal), *on_families(goal)]
    found = [*goal.facts, *(fact for s in statements for fact in goal.known.facts(s))]
    return [_tightened(fact, goal.known) for fact in dict.fromkeys(found)]


def _tightened(fact: Fact, known: Knowledge) -> Fact:
    """An integer above 0 is at least 1."""
    if not (fact.strict and fact.polynomial and known.is_integer(fact.polynomial.term)):
        return fact
    parts = [*fact.polynomial.coefficients.items(), (CONSTANT, -1)]
    return Fact(Polynomial.summing(parts))


def _scaled(facts: list[Fact], targets: list[Polynomial], known: Knowledge) -> Iterator[Fact]:
    """Each fact times each signed monomial that turns one of its terms into one of a target's."""
    seen = set()
    for wanted in dict.fromkeys(key for target in targets for key in target.coefficients):
        for fact in facts:
            for key in fact.polynomial.coefficients:
                scale = quotient(wanted, key)
                related = not dict(key).keys().isdisjoint(dict(wanted))
                if not (scale and related) or (fact, scale) in seen:
                    continue
                seen.add((fact, scale))
                if _divides_safely(key, wanted, known) and (sign := _sign_fact(scale, known)):
                    yield _times(fact, sign, known)


def _divides_safely(divisor: Monomial, dividend: Monomial, known: Knowledge) -> bool:
    exponents = dict(dividend)
    return all(
        known.context.sign(atom) in Sign.NONZERO
        for atom, exponent in divisor
        if exponents.get(atom, 0) < exponent
    )


def _sign_fact(key: Monomial, known: Knowledge) -> Fact | None:
    """That the monomial, or its negative, is not below 0. Its roots and quotients are defined."""
    direction, strict = 1, True
    for atom, exponent in key:
        sign = known.context.sign(atom)
        strict &= sign in Sign.NONZERO or exponent < 0
        if exponent.denominator > 1 or exponent % 2 == 0 or sign in Sign.NONNEGATIVE:
            continue
        if sign not in Sign.NONPOSITIVE:
            return None
        direction = -direction
    return Fact(Polynomial({key: direction}), strict)


def _times(left: Fact, right: Fact, known: Knowledge) -> Fact:
    product = left.polynomial * right.polynomial
    shared = set(left.polynomial.atoms).intersection(right.polynomial.atoms)
    if any(isinstance(atom, Number) or has_head(atom, *_SIMPLIFYING) for atom in shared):
        product = known.polynomial(product.term)
    return Fact(product, left.strict and right.strict)


def _refutes(goal: Goal, facts: list[Fact]) -> bool:
    keys = dict.fromkeys([CONSTANT, *(key for f in facts for key in f.polynomial.coefficients)])
    signs = filter(None, (_sign_fact(key, goal.known) for key in keys))
    columns = list(dict.fromkeys([*signs, *facts]))
    entries = [column.polynomial.coefficients for column in columns]
    return cancels(entries, [column.strict for column in columns], goal.context.spend)
