"""Signs and wholeness, from the given bounds by a short search."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from derive.prove.algebra import intrinsic, words
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.fractions import factor
from derive.prove.algebra.intrinsic import opposite, sign_of, sign_of_power, sign_of_product
from derive.prove.algebra.opaque import Operation
from derive.prove.algebra.polynomial import (
    ONE,
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    magnitude,
    quotient,
    ratio,
)
from derive.prove.algebra.quantified import Quantified
from derive.prove.context import Sign
from derive.terms.ops import Op

_MOST_BOUNDS_USED = 4
_MOST_TRIES = 60
_STRICT = (Sign.POSITIVE, Sign.NEGATIVE)
_WHOLE_KINDS = (Kind.INDEX, Kind.DELTA, Kind.SIGN)

Bound = tuple[Poly, Sign]  # POSITIVE, NONNEGATIVE or NONZERO


@dataclass
class _Search:
    """One attempt to write a polynomial as a sum of multiples of bounds."""

    atom_sign: Callable[[Atom], Sign]
    tries: int = _MOST_TRIES
    seen: set[Poly] = field(default_factory=set)


class Bounds:
    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra
        self._bounds: dict[Atom, list[Bound]] = {}
        self._quantified: list[tuple[Quantified, Sign]] = []
        self._whole: set[Poly] = set()
        self._quantified_whole: list[Quantified] = []
        self._signs: dict[Poly, Sign] = {}
        self._direct: dict[Atom, Sign] = {}
        self._about: dict[Atom, list[Bound]] = {}

    def add_integer(self, indices: tuple[Atom, ...], poly: Poly) -> None:
        if indices:
            self._quantified_whole.append(Quantified(indices, poly))
        else:
            self._whole.add(poly)

    def add(self, indices: tuple[Atom, ...], poly: Poly, sign: Sign) -> None:
        """That the polynomial is positive, not negative or not zero, for all those indices."""
        for bound, own in [(poly, sign), *self._consequences(poly, sign)]:
            if own == Sign.POSITIVE and self.is_integer(bound):
                bound, own = bound - ONE, Sign.NONNEGATIVE
            if indices:
                self._quantified.append((Quantified(indices, bound), own))
                continue
            for atom in bound.atoms:
                self._bounds.setdefault(atom, []).append((bound, own))
        self.forget()

    def forget(self) -> None:
        """Drops the answers given so far, which new knowledge may sharpen."""
        for memory in (self._signs, self._direct, self._about):
            memory.clear()

    def _consequences(self, poly: Poly, sign: Sign) -> Iterator[Bound]:
        """What the sign of a product says of its factors."""
        if all(len(part) < 2 and all(own == 1 for _, own in part) for part, _ in poly):
            return
        coefficient, factors = factor(self._algebra, poly)
        if sign in Sign.NONZERO:
            yield from ((self._algebra.settled(atom.poly), Sign.NONZERO) for atom, _ in factors)
        signs = {atom: sign_of_power(self._atom_sign(atom), own) for atom, own in factors}
        if sign in Sign.NONZERO:
            signs = {atom: own & Sign.NONZERO for atom, own in signs.items()}
        unknown = [atom for atom, own in signs.items() if own not in _STRICT]
        if len(unknown) == 1 and sign != Sign.NONZERO and dict(factors)[unknown[0]] % 2 == 1:
            known = [own for atom, own in signs.items() if atom != unknown[0]]
            is_flipped = sign_of_product([sign_of(coefficient), *known]) == Sign.NEGATIVE
            yield self._algebra.settled(unknown[0].poly).scaled(-1 if is_flipped else 1), sign

    def is_integer(self, poly: Poly) -> bool:
        return poly in self._whole or all(
            coefficient.denominator == 1
            and all(own.denominator == 1 and own > 0 and self._is_whole(a) for a, own in monomial)
            for monomial, coefficient in poly
        )

    def _is_whole(self, atom: Atom) -> bool:
        if atom.kind in _WHOLE_KINDS or atom.poly in self._whole:
            return True
        if atom.label in (Op.FLOOR, Operation(Op.RANK)) and atom.kind != Kind.PRIME:
            return True
        if atom.kind in (Kind.SUM, Kind.ABS, Kind.GROUP, Kind.OVER):
            return self.is_integer(atom.args[0])
        if not self._quantified_whole:
            return False
        if atom.word and (places := list(words.joints(atom))):
            return all(map(self.is_integer, words.cut(self._algebra, atom, places)[1]))
        facts = self._quantified_whole
        return any(atom.poly in fact.instances(self._algebra, atom) for fact in facts)

    def sign(self, poly: Poly) -> Sign:
        if poly.constant is not None:
            return sign_of(poly.constant)
        if poly not in self._signs:
            self._signs[poly] = Sign.ANY  # the answer to a question that asks itself
            self._signs[poly] = self._sign(poly) or Sign.ANY
        return self._signs[poly]

    def _sign(self, poly: Poly) -> Sign:
        self._algebra.spend(3)
        is_atom = poly == poly.atom.poly
        atom_sign = self._direct_sign if is_atom else self._atom_sign
        sign = _termwise(poly, atom_sign)
        for side, turn in ((poly, lambda own: own), (-poly, opposite)):
            if sign not in _STRICT:
                sign &= turn(self._above_zero(side, _Search(atom_sign), _MOST_BOUNDS_USED))
        if sign not in _STRICT and len(poly) > 1:
            coefficient, factors = factor(self._algebra, poly)
            if len(factors) != 1 or factors[0][1] != 1:
                sign &= _termwise(Poly.of(coefficient, factors), atom_sign)
        if sign & Sign.ZERO and self._is_given_nonzero(poly):
            return sign & Sign.NONZERO
        return sign

    def _is_given_nonzero(self, poly: Poly) -> bool:
        lead, own = poly.key[-1]
        return any(
            sign == Sign.NONZERO and bound.scaled(own) == poly.scaled(bound.terms.get(lead, 0))
            for bound, sign in self._bounds_about(poly.atom)
        )

    def _atom_sign(self, atom: Atom) -> Sign:
        return self.sign(atom.poly)

    def _direct_sign(self, atom: Atom) -> Sign:
        """From the atom's nature and the bounds on it alone."""
        if atom not in self._direct:
            self._direct[atom] = Sign.ANY
            sign = intrinsic.intrinsic_sign(self._algebra, atom)
            if sign not in _STRICT and atom.word and self._quantified:
                sign &= self._entrywise_sign(atom)
            for bound, own in self._bounds_about(atom) if sign not in _STRICT else ():
                slope = bound.terms.get(((atom, 1),), 0)
                if slope and len(bound) == 1 + bool(bound.offset):
                    product = intrinsic.sign_of_sum([own, sign_of(-bound.offset)])
                    sign &= sign_of_product([product, sign_of(slope)])
            self._direct[atom] = sign or Sign.ANY
        return self._direct[atom]

    def _entrywise_sign(self, atom: Atom) -> Sign:
        places = list(words.joints(atom))
        if not places:
            return Sign.ANY
        indices, pieces = words.cut(self._algebra, atom, places)
        body = self.sign(self._algebra.product(pieces))
        return intrinsic.sign_over_range(self._algebra, body, indices)

    def _bounds_about(self, atom: Atom) -> list[Bound]:
        if atom not in self._about:
            self._about[atom] = self._bounds.get(atom, [])
            self._about[atom] = self._about[atom] + [
                (bound, sign)
                for fact, sign in self._quantified
                for bound in fact.instances(self._algebra, atom)
                if atom in bound.atoms
            ]
        return self._about[atom]

    def _above_zero(self, poly: Poly, search: _Search, depth: int) -> Sign:
        """POSITIVE or NONNEGATIVE if subtracting multiples of bounds leaves no negative term."""
        signs = {part: _of_term(own, part, search.atom_sign) for part, own in poly}
        best = intrinsic.sign_of_sum(signs.values())
        best = best if best in Sign.NONNEGATIVE else Sign.ANY
        best = Sign.NONNEGATIVE if best == Sign.ZERO else best
        if best == Sign.POSITIVE or depth == 0 or poly in search.seen:
            return best
        search.seen.add(poly)
        self._algebra.spend(2 * len(poly))
        doubtful = [part for part, sign in signs.items() if part and sign not in Sign.NONNEGATIVE]
        for target in doubtful[:1] or [part for part in signs if part]:
            for multiple, margin in self._multiples(target, poly, search):
                search.tries -= 1
                if search.tries < 0:
                    return best
                rest = self._above_zero(poly - multiple, search, depth - 1)
                best &= intrinsic.sign_of_sum([rest, margin])
                if best == Sign.POSITIVE:
                    return best
        return best

    def _multiples(self, target: Monomial, poly: Poly, search: _Search) -> Iterator[Bound]:
        """Multiples of bounds that are not negative and have this term of the polynomial."""
        algebra = self._algebra
        for atom, exponent in target:
            natural = intrinsic.intrinsic_bounds(algebra, atom, exponent)
            for bound, sign in (*self._bounds_about(atom), *natural):
                for part, coefficient in bound if sign != Sign.NONZERO else ():
                    rest = quotient(target, part) if atom in dict(part) else None
                    if rest is None:
                        continue
                    own = _of_term(poly.terms[target] * coefficient, rest, search.atom_sign)
                    if own in Sign.NONNEGATIVE:
                        multiplier = Poly.of(ratio(poly.terms[target], coefficient), rest)
                        yield algebra.mul(multiplier, bound), sign_of_product([own, sign])


def _termwise(poly: Poly, atom_sign: Callable[[Atom], Sign]) -> Sign:
    return intrinsic.sign_of_sum(_of_term(own, part, atom_sign) for part, own in poly)


def _of_term(coefficient: Rational, monomial: Monomial, atom_sign: Callable[[Atom], Sign]) -> Sign:
    signs = [sign_of(coefficient)]
    for atom, exponent in monomial:
        sign = atom_sign(atom)
        if atom.kind == Kind.POWER and sign == Sign.ANY:  # it need not be real
            return sign
        has_poles = atom.kind == Kind.FUNCTION and atom.label == Op.GAMMA  # so 1 / Γ has zeros
        signs.append(sign_of_power(sign, magnitude(exponent) if has_poles else exponent))
    return sign_of_product(signs)
