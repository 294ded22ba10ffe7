"""What a node evaluates to: a scalar, a matrix, a family, a function or a truth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

from flint import arb

from numeric.matrices import Matrix, dot, entries_of, entrywise
from numeric.scalars import EXACT_BITS, ONE, Scalar, blurred, bounded, magnitude
from numeric.truth import Undefined

Value: TypeAlias = Any  # the shapes of the graph say which kind each node has


@dataclass(frozen=True)
class Family:
    ranges: tuple[range, ...]
    members: list[Value]  # the last index runs fastest

    def member(self, indices: Sequence[int]) -> Value:
        position = 0
        for index, span in zip(indices, self.ranges, strict=True):
            if index not in span:
                raise Undefined("an index is out of range")
            position = position * len(span) + index - span.start
        return self.members[position]


@dataclass(frozen=True)
class Polynomial:
    """Stands for an arbitrary smooth function of the entries of its arguments."""

    monomials: list[tuple[int, ...]]  # the entries that each multiplies, after its prefixes
    coefficients: list[Value]  # one for each monomial, of the function's own shape

    def __call__(self, *arguments: Value) -> Value:
        bits = EXACT_BITS // max(len(self.monomials[-1]), 1)  # so that no product grows too long
        entries = [bounded(entry, bits) for argument in arguments for entry in entries_of(argument)]
        products: dict[tuple[int, ...], Scalar] = {(): ONE}
        for monomial in self.monomials[1:]:
            products[monomial] = products[monomial[:-1]] * entries[monomial[-1]]
        terms = list(products.values())
        return entrywise(lambda *coefficients: dot(terms, coefficients), *self.coefficients)


def monomials(variables: int) -> list[tuple[int, ...]]:
    """Enough of them that no short Taylor expansion is exact."""
    mixed = {1: 7, 2: 4, 3: 3, 4: 3}.get(variables, 2)
    found = [
        monomial
        for degree in range(mixed + 1)
        for monomial in combinations_with_replacement(range(variables), degree)
    ]
    return found + [(index,) * (mixed + 1) for index in range(variables)]


def size_of(value: Matrix | Scalar) -> arb:
    """An upper bound on every entry and every derivative."""
    return max(map(magnitude, value.entries)) if type(value) is Matrix else magnitude(value)


def within(value: Matrix | Scalar, error: arb) -> Value:
    return entrywise(blurred, value, error)
