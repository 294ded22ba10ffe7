"""A scalar's normal form, seen as a sum of monomials in atoms."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

from derive.prove.algebra.polynomial import Rational, plain
from derive.prove.context import Context
from derive.prove.summands import product_of, summed
from derive.terms.build import add, mul, number
from derive.terms.term import Term

Monomial: TypeAlias = frozenset[tuple[Term, Rational]]  # (atom, exponent), any rational but 0
CONSTANT: Monomial = frozenset()


def monomial(factors: Iterable[tuple[Term, Rational]]) -> Monomial:
    exponents: dict[Term, Rational] = {}
    for atom, exponent in factors:
        exponents[atom] = exponents.get(atom, 0) + exponent
    return frozenset((atom, plain(exponent)) for atom, exponent in exponents.items() if exponent)


def quotient(numerator: Monomial, denominator: Monomial) -> Monomial:
    return monomial([*numerator, *((atom, -exponent) for atom, exponent in denominator)])


@dataclass(frozen=True)
class Polynomial:
    coefficients: Mapping[Monomial, Rational]

    @staticmethod
    def of(scalar: Term, context: Context) -> Polynomial:
        parts = []
        for summand in context.summands(scalar):
            factors: Iterable[tuple[Term, Rational]] = summand.factors
            if summand.indices:  # a whole sum is one atom
                unscaled = replace(summand, coefficient=Fraction(1))
                factors = ((summed(unscaled, product_of(factors)), 1),)
            parts.append((monomial(factors), summand.coefficient))
        return Polynomial.summing(parts)

    @staticmethod
    def summing(parts: Iterable[tuple[Monomial, Rational]]) -> Polynomial:
        totals: dict[Monomial, Rational] = {}
        for key, coefficient in parts:
            totals[key] = totals.get(key, 0) + coefficient
        return Polynomial({key: plain(total) for key, total in totals.items() if total})

    def __hash__(self) -> int:
        return hash(frozenset(self.coefficients))

    def __len__(self) -> int:
        return len(self.coefficients)

    def __neg__(self) -> Polynomial:
        return Polynomial({key: -coefficient for key, coefficient in self.coefficients.items()})

    def __mul__(self, other: Polynomial) -> Polynomial:
        """The formal product, which may have left the normal form."""
        return Polynomial.summing(
            (monomial([*left, *right]), a * b)
            for left, a in self.coefficients.items()
            for right, b in other.coefficients.items()
        )

    @cached_property
    def term(self) -> Term:
        return add(*map(self.part, self.coefficients))

    @cached_property
    def factors(self) -> tuple[tuple[Term, Rational], ...]:
        return tuple(dict.fromkeys(factor for key in self.coefficients for factor in key))

    @cached_property
    def atoms(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(atom for atom, _ in self.factors))

    def part(self, key: Monomial) -> Term:
        return mul(number(self.coefficients[key]), product_of(key))

    def without(self, *keys: Monomial) -> Polynomial:
        return Polynomial({key: c for key, c in self.coefficients.items() if key not in keys})

    def in_powers_of(self, atom: Term) -> dict[Rational, Polynomial]:
        """The coefficient of each power. Other atoms may still hold `atom` inside them."""
        groups: dict[Rational, dict[Monomial, Rational]] = {}
        for key, coefficient in self.coefficients.items():
            exponent = dict(key).get(atom, 0)
            groups.setdefault(exponent, {})[key - {(atom, exponent)}] = coefficient
        return {exponent: Polynomial(group) for exponent, group in groups.items()}

    def linear_in(self, atom: Term) -> tuple[Term, Term] | None:
        """(a, b), if this is a * atom + b."""
        powers = self.in_powers_of(atom)
        slope, offset = powers.pop(1, None), powers.pop(0, Polynomial({}))
        return None if powers or slope is None else (slope.term, offset.term)
