"""A scalar as a sum of products of powers, sorted by what depends on one variable.

Unlike the normal form this leaves (1 − x)^b, Γ(n − x + 1) and exp(−x²) whole, so that the tables of
integrals and sums can recognise them.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce

from derive.prove.conditions import (
    Declined,
    declining,
    direction_to_infinity,
    is_integer,
    is_zero,
    need,
    strict_sign,
)
from derive.prove.context import Context
from derive.terms.build import ONE, ZERO, add, exp, log, mul, number, power, summation
from derive.terms.ops import ENTRYWISE, Op
from derive.terms.term import Apply, Bind, Number, Symbol, Term

E = exp(ONE)
_LARGEST_EXPANDED_POWER = 24


@dataclass(frozen=True)
class Product:
    """`constant` times powers whose base or exponent holds the variable; exp(u) has base `E`."""

    constant: Term = ONE
    powers: tuple[tuple[Term, Term], ...] = ()

    def __mul__(self, other: Product) -> Product:
        powers = dict(self.powers)
        for base, exponent in other.powers:
            powers[base] = _plus(powers[base], exponent) if base in powers else exponent
        kept = tuple(pair for pair in powers.items() if pair[1] != ZERO)
        return Product(_times(self.constant, other.constant), kept)

    @property
    def moving(self) -> Term:
        return mul(*(exp(e) if base == E else power(base, e) for base, e in self.powers))

    @property
    def term(self) -> Term:
        return mul(self.constant, self.moving)

    def exponent_of(self, base: Term) -> Term:
        return dict(self.powers).get(base, ZERO)

    def without(self, *bases: Term) -> Product:
        return replace(self, powers=tuple(pair for pair in self.powers if pair[0] not in bases))


def _plus(left: Term, right: Term) -> Term:
    if isinstance(left, Number) and isinstance(right, Number):
        return Number(left.value + right.value)
    return add(left, right)


def _times(left: Term, right: Term) -> Term:
    if isinstance(left, Number) and isinstance(right, Number):
        return Number(left.value * right.value)
    return mul(left, right)


def natural(term: Term) -> int | None:
    """The value of a literal 0, 1, 2, ..."""
    is_natural = isinstance(term, Number) and term.value.denominator == 1 and term.value >= 0
    return int(term.value) if isinstance(term, Number) and is_natural else None


def products(term: Term, variable: Symbol, context: Context) -> list[Product]:
    """Like products are collected, and those whose constant is zero are left out."""
    return _Expansion(variable, context).of(term)


@dataclass(frozen=True)
class _Expansion:
    variable: Symbol
    context: Context
    normal: bool = False  # the term is part of a normal form: simplifying it shows nothing new

    def of(self, term: Term) -> list[Product]:
        self.context.spend()
        if self.variable not in term.free:
            return self._collected([Product(term)])
        match term:
            case Apply(Op.ADD, parts):
                return self._collected([product for part in parts for product in self.of(part)])
            case Apply(Op.MUL, factors):
                return reduce(self._multiplied, map(self.of, factors))
            case Apply(Op.EXP, (exponent,)):
                return [Product(ONE, ((E, exponent),))]
            case Apply(Op.POWER, (base, exponent)):
                return self._power(base, exponent)
            case Apply(Op.LOG, (inner,)) if expanded := self._logarithm(inner):
                return self._collected(expanded)
            case Bind(Op.SUM) if expanded := self._summed(term):
                return self._collected(expanded)
            case Apply(op) | Bind(op) if op not in ENTRYWISE and not self.normal:
                return replace(self, normal=True).of(self.context.simplify(term))
        return [Product(ONE, ((term, ONE),))]

    def _collected(self, parts: list[Product]) -> list[Product]:
        groups: dict[frozenset[tuple[Term, Term]], Product] = {}
        for part in parts:
            key = frozenset(part.powers)
            constant = _plus(groups[key].constant, part.constant) if key in groups else None
            groups[key] = part if constant is None else replace(part, constant=constant)
        return [part for part in groups.values() if not is_zero(part.constant, self.context)]

    def _multiplied(self, left: list[Product], right: list[Product]) -> list[Product]:
        self.context.spend(len(left) * len(right))
        return self._collected([a * b for a in left for b in right])

    def _power(self, base: Term, exponent: Term) -> list[Product]:
        if self.variable not in exponent.free and not isinstance(exponent, Number):
            exponent = self.context.simplify(exponent)
        count = natural(exponent)
        if count is not None and count <= _LARGEST_EXPANDED_POWER:
            return reduce(self._multiplied, [self.of(base)] * count, [Product()])
        whole = Product(ONE, ((base, exponent),))
        if self.variable not in base.free or base == self.variable:
            return [whole]
        return [self._raised(base, exponent) or whole]

    @declining
    def _raised(self, base: Term, exponent: Term) -> Product:
        """(uv)^e = u^e v^e, for an integer e or positive factors."""
        parts = self.of(base)
        bases = {part for product in parts for part, _ in product.powers}
        # The tables know 1 − x² and 1 − exp(−x) as they stand.
        need(len(parts) != 2 or not bases <= {self.variable, E})
        inner = self._factored(base)
        if not is_integer(exponent, self.context):
            inner = self._positive(inner)
        powers = tuple((part, _times(count, exponent)) for part, count in inner.powers)
        if inner.constant == ONE:
            return Product(ONE, powers)
        if self.variable in exponent.free:
            return Product(ONE, ((inner.constant, exponent), *powers))
        return Product(power(inner.constant, exponent), powers)

    def _factored(self, term: Term) -> Product:
        parts = self.of(term)
        if len(parts) == 1:
            return parts[0]
        need(parts)
        total = Product()
        for factor, count in self.context.factors(term):
            if self.variable not in factor.free:
                total *= Product(power(factor, number(count)))
                continue
            base, exponent = _as_power(factor)
            total *= Product(ONE, ((base, _times(exponent, number(count))),))
        return total

    def _positive(self, product: Product) -> Product:
        """The same product with every base and the constant shown positive."""
        constant, powers = product.constant, []
        for base, count in product.powers:
            sign = 1 if base == E else strict_sign(base, self.context)
            if sign < 0:
                need(isinstance(count, Number) and count.value.denominator == 1)
                constant = mul(constant, power(number(-1), count))
            powers.append((mul(number(sign), base), count))
        need(strict_sign(constant, self.context) > 0)
        return Product(constant, tuple(powers))

    @declining
    def _logarithm(self, inner: Term) -> list[Product]:
        product = self._positive(self._factored(inner))
        parts = [Product(log(product.constant))]
        for base, count in product.powers:
            moves = self.variable in base.free
            factor = Product(ONE, ((log(base), ONE),)) if moves else Product(log(base))
            parts += [factor * part for part in self.of(count)]
        return parts

    @declining
    def _summed(self, term: Bind) -> list[Product]:
        """A finite sum, such as Σ (yᵢ − x)², whose index stands only in the constants."""
        need(not any(self.variable in end.free or direction_to_infinity(end) for end in term.args))
        index, body, inside = self.context.inside(term)
        parts = replace(self, context=inside).of(body)
        need(all(index not in part.moving.free for part in parts))
        low, high = term.args
        return [replace(p, constant=summation(index, low, high, p.constant)) for p in parts]


def _as_power(term: Term) -> tuple[Term, Term]:
    match term:
        case Apply(Op.EXP, (exponent,)):
            return E, exponent
        case Apply(Op.POWER, (base, exponent)):
            return base, exponent
    return term, ONE


def power_sum(term: Term, variable: Symbol, context: Context) -> dict[Term, Term]:
    """The coefficient of each power of the variable; declines if anything else holds it."""
    found: dict[Term, Term] = {}
    for product in products(term, variable, context):
        exponent = product.exponent_of(variable)
        if product.without(variable).powers or variable in exponent.free:
            raise Declined
        exponent = exponent if isinstance(exponent, Number) else context.simplify(exponent)
        found[exponent] = _plus(found.get(exponent, ZERO), product.constant)
    return {exponent: value for exponent, value in found.items() if not is_zero(value, context)}


def polynomial(term: Term, variable: Symbol, degree: int, context: Context) -> list[Term]:
    """The `degree` + 1 coefficients from the constant up; declines if there are other powers."""
    found = power_sum(term, variable, context)
    exponents = [number(k) for k in range(degree + 1)]
    need(found.keys() <= set(exponents))
    return [found.get(exponent, ZERO) for exponent in exponents]
