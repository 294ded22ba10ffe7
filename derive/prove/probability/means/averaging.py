"""Expectation is linear, and averages out one random source at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from derive.prove.context import Context, Sign
from derive.prove.probability.conditioning import by_tower
from derive.prove.probability.derived.gaussian import mean_by_regression
from derive.prove.probability.existence import has_mean
from derive.prove.probability.families import connected, members_in, with_member
from derive.prove.probability.means.exchange import by_exchange
from derive.prove.probability.means.factors import separated
from derive.prove.probability.means.opaque import opaque_moment
from derive.prove.probability.means.sources import (
    by_derived_law,
    by_given_law,
    by_members,
    by_posterior,
    mean_by_statistic,
)
from derive.prove.probability.model import Model, member, member_range, model_of, ordered
from derive.prove.probability.products import Factors, degree, opened, split
from derive.prove.summands import product_of, summed
from derive.terms.build import ONE, ZERO, add, mul
from derive.terms.term import Symbol, Term


def average(
    body: Term, conditions: Sequence[Term], context: Context, sure: bool = False
) -> Term | None:
    """E[body | conditions] for a scalar, or None if it is not shown to exist.

    It is `sure` that the order of averaging does not matter if the body has a mean (Fubini) or
    one sign (Tonelli). Otherwise each product has to show that by itself.
    """
    varies = partial(model_of(context.givens).unknown, conditions=conditions)
    finished: list[Term] = []
    while sources := varies(body):
        context.spend()
        pending: list[Term] = []
        for summand in opened(body, sources, context):
            varying, known = split(separated(summand.factors, context), varies)
            product = _Product(varying, tuple(conditions), context, sure)
            value = product.reduced() if varying else ONE
            if value is None:
                return None
            parts = pending if varies(value) else finished
            parts.append(summed(summand, product_of(known), value))
        body = add(*pending)
    return add(*finished) if body == ZERO else add(*finished, body)


@dataclass(frozen=True)
class _Product:
    factors: Factors
    conditions: tuple[Term, ...]
    context: Context
    sure: bool

    @cached_property
    def model(self) -> Model:
        return model_of(self.context.givens)

    @cached_property
    def term(self) -> Term:
        return product_of(self.factors)

    @cached_property
    def sources(self) -> frozenset[Symbol]:
        return self.model.unknown(self.term, self.conditions)

    @cached_property
    def has_mean(self) -> bool:
        return has_mean(self.term, self.context)

    @property
    def is_iterable(self) -> bool:
        """Whether the mean may be taken over one source after another."""
        return self.sure or self.has_mean or self.context.sign(self.term) in Sign.NONNEGATIVE

    def reduced(self) -> Term | None:
        """A term with the same mean, from which a source or a conditional mean has gone."""
        groups = self._independent_groups()
        if len(groups) > 1 or groups[0].conditions != self.conditions:
            return self._group_by_group(groups)
        for method in (
            self._by_tower,
            self._jointly,
            self._by_source,
            self._by_regression,
            self._first_members,
        ):
            if (value := method()) is not None:
                return value
        return opaque_moment(self.factors, self.conditions, self.context) if self.has_mean else None

    def _independent_groups(self) -> list[_Product]:
        """The product in independent parts, each with only the conditions that bear on it."""
        random = self.model.randomness
        links = [*(random(base) for base, _ in self.factors), *map(random, self.conditions)]
        symbols = frozenset().union(*links)
        for blocks in self.model.independences:
            groups = connected([*links, *(block & symbols for block in blocks if block & symbols)])
            if len(groups) > 1 and symbols <= frozenset().union(*blocks):
                parts = (
                    replace(
                        self,
                        factors=tuple(f for f in self.factors if random(f[0]) <= group),
                        conditions=tuple(c for c in self.conditions if random(c) <= group),
                    )
                    for group in groups
                )
                return [part for part in parts if part.factors]
        return [self]

    def _group_by_group(self, groups: list[_Product]) -> Term | None:
        """Polynomials go first: their moments may join up the sums that the others stand in."""
        first, *others = sorted(groups, key=lambda g: degree(g.term, self.model.randomness) is None)
        value = first.average()
        if value is None or not (self.is_iterable or all(group.average() for group in others)):
            return None
        return mul(value, *(group.term for group in others)) if others else value

    def average(self) -> Term | None:
        return average(self.term, self.conditions, self.context, self.sure)

    def _by_tower(self) -> Term | None:
        return by_tower(self.factors, self.conditions, self.context) if self.is_iterable else None

    def _jointly(self) -> Term | None:
        """Several sources that enter through one statistic, such as a sum."""
        if len(self.sources) == 1 or degree(self.term, self.model.randomness) is not None:
            return None
        return mean_by_statistic(self.term, self.conditions, self.context)

    def _by_source(self) -> Term | None:
        ancestors = self.model.ancestry(self.sources).difference(self.conditions)
        if len(ancestors) > 1 and not self.is_iterable:
            return None
        for symbol, own, rest in self._splits():
            if value := by_given_law(symbol, own, (*self.conditions, rest), self.context):
                return mul(rest, value)
        # Bayes' rule is only for conditions that were given, or it would go round in a circle.
        last_resort = (by_posterior,) if self.conditions else ()
        for method in (by_members, by_derived_law, by_exchange, *last_resort):
            for symbol, own, rest in self._splits():
                given = (*self.conditions, *ordered(self.sources - {symbol}))
                if value := method(symbol, own, given, self.context):
                    return mul(rest, value)
        return None

    def _splits(self) -> Iterator[tuple[Symbol, Factors, Term]]:
        """Each source, the factors that it is in, and the product of the others."""
        for symbol in ordered(self.sources):
            own, rest = split(self.factors, partial(self.model.involves, symbol))
            yield symbol, own, product_of(rest)

    def _by_regression(self) -> Term | None:
        return mean_by_regression(self.term, self.conditions, self.context)

    def _first_members(self) -> Term | None:
        """Any member of an iid family has the law of the first."""
        if not self.model.are_independent(self.sources, self.conditions):
            return None
        term = self.term
        for family in ordered(self.sources):
            first, _ = member_range(family)
            match members_in(term, family, self.context):
                case [index] if index != first and self.model.is_iid(family, self.conditions):
                    term = with_member(term, family, index, member(family, first))
        return None if term == self.term else term
