"""Asymptotic series as t grows, with their error terms, over coefficients that are terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TypeAlias

from derive.prove.conditions import Declined, is_zero, need, shown_sign
from derive.prove.context import Context
from derive.terms.build import MINUS_ONE, ONE, ZERO, add, mul, number
from derive.terms.term import Number, Term

# (p, q) stands for t^p (log t)^q, which grows; (0, 0) stands for log log t. They sort by growth.
Level: TypeAlias = tuple[Fraction, Fraction]
LOG_T: Level = (Fraction(0), Fraction(1))
LOG_LOG_T: Level = (Fraction(0), Fraction(0))

# The exponential of a sum of levels with coefficients, the fastest first: t² is ((LOG_T, 2),).
Scale: TypeAlias = tuple[tuple[Level, Term], ...]
CONSTANT: Scale = ()


class Imprecise(Declined):
    """The terms that were kept do not decide the question; more of them may."""


@dataclass
class OpenSign(Declined):
    """Which scale is the larger depends on the sign of `weight`, which the givens leave open."""

    weight: Term


@dataclass(frozen=True)
class Series:
    """The sum of `terms`, plus at most a constant times the sum of `errors`."""

    terms: tuple[tuple[Scale, Term], ...] = ()
    errors: tuple[Scale, ...] = ()

    @property
    def scales(self) -> tuple[Scale, ...]:
        return (*(scale for scale, _ in self.terms), *self.errors)


@dataclass
class Arithmetic:
    """Operations on series. Scales whose order the givens leave open stay side by side."""

    context: Context
    _growth: dict[Scale, int | None] = field(default_factory=dict)

    def scale(self, *powers: tuple[Scale, Term]) -> Scale:
        """The product of the scales, each to its exponent."""
        levels: dict[Level, list[Term]] = {}
        for scale, exponent in powers:
            for level, weight in scale:
                levels.setdefault(level, []).append(self._value(mul, weight, exponent))
        weights = [(level, self._value(add, *levels[level])) for level in sorted(levels)[::-1]]
        return tuple(pair for pair in weights if pair[1] != ZERO)

    def _value(self, operation: Callable[..., Term], *parts: Term) -> Term:
        match parts:
            case (only,):
                return only
            case Number(left), Number(right):
                return Number(left + right if operation is add else left * right)
        return self.context.simplify(operation(*parts))

    def growth(self, scale: Scale) -> int | None:
        """1 if the scale grows, 0 if it is constant, -1 if it vanishes, None if not shown."""
        if scale not in self._growth:
            self._growth[scale] = shown_sign(scale[0][1], self.context) if scale else 0
        return self._growth[scale]

    def _is_within(self, scale: Scale, bound: Scale) -> bool:
        return self.growth(self.scale((scale, ONE), (bound, MINUS_ONE))) in (0, -1)

    def series(self, terms: Iterable[tuple[Scale, Term]], errors: Iterable[Scale] = ()) -> Series:
        distinct = list(dict.fromkeys(errors))
        largest: list[Scale] = []
        for error in distinct:
            if not any(self._is_within(error, other) for other in largest):
                largest = [error, *(e for e in largest if not self._is_within(e, error))]
        groups: dict[Scale, list[Term]] = {}
        for scale, coefficient in terms:
            groups.setdefault(scale, []).append(coefficient)
        self.context.spend(len(groups))
        totals = (
            (scale, self.context.simplify(add(*parts)))
            for scale, parts in groups.items()
            if not any(self._is_within(scale, error) for error in largest)
        )
        return Series(tuple(t for t in totals if not is_zero(t[1], self.context)), tuple(largest))

    def constant(self, value: Term) -> Series:
        return self.series([(CONSTANT, value)])

    def sum(self, parts: Sequence[Series]) -> Series:
        terms = (term for part in parts for term in part.terms)
        return self.series(terms, (error for part in parts for error in part.errors))

    def product(self, left: Series, right: Series, multiply: Callable[..., Term] = mul) -> Series:
        terms = [(self._times(a, b), multiply(x, y)) for a, x in left.terms for b, y in right.terms]
        errors = [self._times(a, b) for a in left.errors for b in right.scales]
        errors += [self._times(a, b) for a in left.scales for b in right.errors]
        return self.series(terms, errors)

    def _times(self, left: Scale, right: Scale) -> Scale:
        return self.scale((left, ONE), (right, ONE))

    def mapped(self, series: Series, linear: Callable[[Term], Term]) -> Series:
        return self.series(((scale, linear(c)) for scale, c in series.terms), series.errors)

    def leading(self, series: Series) -> tuple[Scale, Term, Series]:
        """The term that outgrows the others, and the others divided by its scale."""
        for scale, coefficient in series.terms:
            divided = [(self.scale((s, ONE), (scale, MINUS_ONE)), c) for s, c in series.terms]
            errors = tuple(self.scale((e, ONE), (scale, MINUS_ONE)) for e in series.errors)
            rest = Series(tuple(term for term in divided if term[0]), errors)
            if self.vanishes(rest):
                return scale, coefficient, rest
            self._check_decided(rest)
        raise Imprecise if series.errors and not series.terms else Declined

    def _check_decided(self, series: Series) -> None:
        for scale in series.scales:
            if self.growth(scale) is None and all(self.growth(s) != 1 for s in series.scales):
                raise OpenSign(scale[0][1])

    def vanishes(self, series: Series) -> bool:
        return all(self.growth(scale) == -1 for scale in series.scales)

    def split(self, series: Series) -> tuple[Series, Term | None, Series]:
        """The part that grows, the constant term if there is one, and the part that vanishes."""
        self._check_decided(series)
        need(all(self.growth(scale) is not None for scale in series.scales))
        if not self.vanishes(Series((), series.errors)):
            raise Imprecise
        large = tuple(term for term in series.terms if self.growth(term[0]) == 1)
        small = tuple(term for term in series.terms if self.growth(term[0]) == -1)
        return Series(large), dict(series.terms).get(CONSTANT), Series(small, series.errors)

    def bound(self, series: Series, exponent: Term) -> Series:
        """O(|series|^exponent), for a positive exponent."""
        return self.series((), (self.scale((scale, exponent)) for scale in series.scales))

    def composed(
        self, coefficients: Sequence[Term], small: Series, multiply: Callable[..., Term] = mul
    ) -> Series:
        """A power series, cut after `coefficients`, at an argument that vanishes."""
        remainder = self.bound(small, number(len(coefficients)))
        total = Series()
        for coefficient in reversed(coefficients):
            moved = self.product(small, total, multiply)
            total = self.sum([Series(((CONSTANT, coefficient),)), moved, remainder])
        return total
