"""Rational functions: common denominators, irreducible factors and proper fractions."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import ceil, floor, gcd, lcm
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from derive.prove.algebra.core import Algebra, remembered
from derive.prove.algebra.polynomial import (
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    degree,
    merged,
    partition,
    plain,
    quotient,
    raised,
    ratio,
    shade_of,
)
from derive.prove.context import Sign

_LARGEST_FACTORED_DEGREE = 64


def settle_group(algebra: Algebra, group: Atom, exponent: Rational, rest: Monomial) -> Poly | None:
    """Whole positive powers of a sum are multiplied out."""
    whole = floor(exponent)
    if whole < 1:
        return None
    kept = merged(rest, raised(((group, 1),), exponent - whole))
    return algebra.mul(algebra.monomial(kept), algebra.power(group.args[0], whole))


def numerator(algebra: Algebra, poly: Poly) -> tuple[Poly, Monomial]:
    """The polynomial times its denominator, and that denominator."""
    lowest: dict[Atom, Rational] = {}
    for monomial, _ in poly:
        for atom, exponent in monomial:
            if exponent < lowest.get(atom, 0):
                lowest[atom] = exponent
    if not lowest:
        return poly, ()
    denominator = tuple(sorted((atom, ceil(-exponent)) for atom, exponent in lowest.items()))
    terms: list[tuple[Monomial, Rational]] = []
    for monomial, coefficient in poly:
        # A denominator of one case may be zero in another: it must not cancel that case's delta.
        deltas = tuple(factor for factor in monomial if factor[0].kind == Kind.DELTA)
        others = merged(monomial, raised(deltas, -1))
        cleared = algebra.monomial(merged(others, denominator), coefficient)
        terms.extend((merged(part, deltas), factor) for part, factor in cleared)
    return Poly.collected(terms), denominator


def has_denominator(poly: Poly) -> bool:
    return any(atom.kind == Kind.GROUP and own < 0 for part, _ in poly for atom, own in part)


def content(poly: Poly) -> Monomial:
    """The greatest monomial that leaves no negative exponent when divided out."""
    first, *others = poly.terms or [()]
    lowest = dict(first)
    for monomial in others:
        own = dict(monomial)
        lowest = {atom: min(lowest.get(atom, 0), own.get(atom, 0)) for atom in lowest | own}
    return tuple(sorted([factor for factor in lowest.items() if factor[1]]))


def primitive(poly: Poly) -> tuple[Rational, Poly]:
    """A number, and the multiple with coprime whole coefficients that leads with a positive one."""
    values = list(poly.terms.values())
    scale = ratio(gcd(*(v.numerator for v in values)), lcm(*(v.denominator for v in values)))
    scale = -scale if poly.leads_negative else scale
    return scale, poly.scaled(ratio(1, scale))


@remembered
def factor(algebra: Algebra, poly: Poly) -> tuple[Rational, Monomial]:
    """A number and irreducible atoms, sums among them as groups; the monomial is not settled."""
    cleared, denominator = numerator(algebra, poly) if len(poly) > 1 else (poly, ())
    if not cleared:
        return 0, ()
    common = content(cleared)
    factors = merged(common, raised(denominator, -1))
    inverse = raised(common, -1)
    rest = Poly({merged(monomial, inverse): own for monomial, own in cleared})
    if len(rest) == 1:
        return rest.offset, factors
    coefficient, pieces = _irreducibles(algebra, rest)
    for piece, multiplicity in pieces:
        scale, group = primitive(piece)
        coefficient *= scale**multiplicity
        factors = merged(factors, ((algebra.atom(Kind.GROUP, group), multiplicity),))
    return plain(coefficient), factors


def _irreducibles(algebra: Algebra, poly: Poly) -> tuple[Rational, list[tuple[Poly, int]]]:
    if all(len(part) < 2 and degree(part) in (0, 1) for part in poly.terms):
        return 1, [(poly, 1)]
    ring = Ring([poly])
    highest = max(sum(ring.exponents(monomial)) for monomial, _ in poly)
    if highest == 1 or highest > _LARGEST_FACTORED_DEGREE:
        return 1, [(poly, 1)]
    algebra.spend(len(poly) * highest)
    coefficient, pieces = ring.element(poly).factor()
    scale = ratio(int(coefficient.p), int(coefficient.q))
    return scale, [(ring.poly(piece), multiplicity) for piece, multiplicity in pieces]


class Ring:
    """FLINT's polynomials, with a root of each atom as a variable. No exponent may be negative."""

    def __init__(self, polys: Sequence[Poly]) -> None:
        self.roots: dict[Atom, int] = {}
        for atom, exponent in sorted(f for poly in polys for part, _ in poly for f in part):
            self.roots[atom] = lcm(self.roots.get(atom, 1), exponent.denominator)

    def exponents(self, monomial: Monomial) -> tuple[int, ...]:
        own = dict(monomial)
        return tuple(int(own.get(atom, 0) * root) for atom, root in self.roots.items())

    def element(self, poly: Poly) -> Any:
        ring = fmpq_mpoly_ctx.get(("x", len(self.roots)), "degrevlex")
        terms = {self.exponents(part): fmpq(c.numerator, c.denominator) for part, c in poly}
        return ring.from_dict(terms)

    def poly(self, element: Any) -> Poly:
        terms = element.to_dict().items()
        return Poly({self._monomial(powers): ratio(int(c.p), int(c.q)) for powers, c in terms})

    def _monomial(self, powers: Iterable[Any]) -> Monomial:
        pairs = zip(self.roots.items(), map(int, powers), strict=True)
        return tuple((atom, ratio(power, root)) for (atom, root), power in pairs if power)


def cancel(algebra: Algebra, poly: Poly) -> Poly:
    """The same rational function in lowest terms."""
    if len(poly) < 2 or not has_denominator(poly):
        return poly
    coefficient, factors = factor(algebra, poly)
    return algebra.monomial(factors, coefficient)


def proper(algebra: Algebra, poly: Poly, index: Atom | None = None) -> Poly:
    """Divides out each denominator (that has the index) as far as it goes.

    Where a common denominator is not to be had, as under a sum, this still gives one form to
    e^z / (1 + e^z) and 1 - 1 / (1 + e^z).
    """
    if not has_denominator(poly):
        return poly
    return Poly.sum(_proper(algebra, monomial, index).scaled(own) for monomial, own in poly)


@remembered
def _proper(algebra: Algebra, monomial: Monomial, index: Atom | None) -> Poly:
    for group, exponent in monomial:
        if group.kind == Kind.GROUP and exponent < 0 and (index is None or index in group.free):
            pivot = _pivot(algebra, monomial, group.args[0], index)
            if pivot is not None:
                return proper(algebra, _divided(algebra, monomial, group, pivot), index)
    return Poly({monomial: 1})


def _pivot(
    algebra: Algebra, monomial: Monomial, divisor: Poly, index: Atom | None
) -> Monomial | None:
    """The term of the divisor to trade for the rest of it, if that makes the monomial simpler."""

    def split(part: Monomial) -> tuple[Monomial, Monomial]:
        return ((), part) if index is None else partition(part, index)

    def rank(part: Monomial) -> tuple[Rational, list[tuple[int, Rational]]]:
        varying = split(part)[1]
        return degree(varying), sorted(((a.shade, own) for a, own in varying), reverse=True)

    *lower, lead = sorted(divisor.terms, key=lambda part: (rank(part), shade_of(part)))
    fixed, varying = split(lead)
    if rank(lower[-1]) == rank(lead) or algebra.sign(Poly.of(1, fixed)) not in Sign.NONZERO:
        return None
    if quotient(monomial, varying) is not None:
        return lead
    exponents = dict(monomial)
    is_below = all(exponents.get(atom, 0) < 0 for atom, _ in varying)
    return () if lower == [()] and is_below else None


def _divided(algebra: Algebra, monomial: Monomial, group: Atom, pivot: Monomial) -> Poly:
    divisor = group.args[0]
    rest = merged(monomial, raised(pivot, -1))
    others = divisor - Poly.of(divisor.terms[pivot], pivot)
    whole = algebra.monomial(merged(rest, ((group, 1),)))
    result = whole - algebra.mul(algebra.monomial(rest), others)
    return result.scaled(Fraction(1) / divisor.terms[pivot])
