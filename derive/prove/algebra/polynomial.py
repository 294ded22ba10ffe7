"""Atoms, and polynomials in them with rational coefficients and rational exponents."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from enum import IntEnum, auto
from fractions import Fraction
from operator import itemgetter
from typing import TypeAlias

from derive.terms.lazy import lazy

Rational: TypeAlias = int | Fraction


class Undefined(Exception):
    """The normal form has no value for this, as for 1/0."""


class Kind(IntEnum):
    SYMBOL = auto()  # label: a scalar Symbol
    INDEX = auto()  # an integer from args[0] to args[1]
    PRIME = auto()  # label: an integer under a root or a logarithm
    GROUP = auto()  # an irreducible sum, under a root or as a denominator
    NEGATED = auto()  # of an atom that is not positive, under a root
    ABS = auto()  # of an atom
    EXP = auto()  # of a monomial
    LOG = auto()  # of the magnitude of an atom
    POWER = auto()  # (base, exponent), where the base need not be positive
    SIGN = auto()
    DELTA = auto()  # 1 where args[0] is zero, otherwise 0
    FUNCTION = auto()  # label: the Op of a special function
    LETTER = auto()  # a matrix; it stands only in the word of a path or a trace
    PATH = auto()  # entry (args[0], args[1]) of the product of `word`
    TRACE = auto()  # of the product of `word`
    TABLE = auto()  # a matrix as an operand: its entry at the two `bound` indices
    DETERMINANT = auto()  # of a table
    SUM = auto()  # of a monomial over the `bound` indices
    OVER = auto()  # label: the Op of any other binder of an index
    OPAQUE = auto()  # label: an operation of which nothing more is known


class Atom(int):
    """An indivisible factor. Its value as an int is its age, so monomials sort and hash fast."""

    kind: Kind
    label: Hashable
    args: tuple[Poly, ...]
    word: tuple[Letter, ...]
    bound: tuple[Atom, ...]
    poly: Poly
    free: frozenset[Atom]  # the scalar symbols and the indices that it depends on

    @lazy
    def parts(self) -> frozenset[Atom]:
        """Itself and every atom inside it."""
        inner = (*self.word, *(atom for arg in self.args for atom in arg.atoms))
        return frozenset({self}).union(*(atom.parts for atom in inner))

    @lazy
    def height(self) -> int:
        """How deeply binders nest in it."""
        inner = (*self.word, *(atom for arg in self.args for atom in arg.atoms))
        return max((atom.height for atom in inner), default=0) + bool(self.bound)

    @lazy
    def shade(self) -> int:
        """A fingerprint that does not change when indices are renamed."""
        if self.kind == Kind.INDEX:
            return 0
        letters = sorted(letter.shade for letter in self.word)
        return hash((self.kind, self.label, *letters, *sorted(arg.shade for arg in self.args)))

    @lazy
    def positions(self) -> tuple[Poly, ...]:
        """The index values at which entries and family members are taken in it."""
        direct = self.kind == Kind.PATH or (isinstance(self, Letter) and self.is_member)
        found = list(self.args) if direct else []
        for atom in (*self.word, *(atom for arg in self.args for atom in arg.atoms)):
            found.extend(at for at in atom.positions if at.free.isdisjoint(self.bound))
        return tuple(dict.fromkeys(found))

    def __repr__(self) -> str:
        inner = ", ".join(map(repr, (*self.word, *self.args)))
        return f"{self.kind.name}{int(self)}[{getattr(self.label, 'name', self.label)}]({inner})"


class Letter(Atom):
    """A matrix that words are made of. A transpose is a letter of its own."""

    rows: Poly
    columns: Poly
    flipped: bool  # whether it is the transpose of what its label names
    transpose: Letter
    skew: bool  # the transpose is minus the letter
    is_member: bool  # its args are a family's indices


Word: TypeAlias = tuple[Letter, ...]
Monomial: TypeAlias = tuple[tuple[Atom, Rational], ...]  # sorted; no exponent is zero
_EXPONENT = itemgetter(1)


def merged(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    if left[-1][0] < right[0][0]:
        return left + right
    if right[-1][0] < left[0][0]:
        return right + left
    exponents = dict(left)
    for atom, exponent in right:
        exponents[atom] = exponents.get(atom, 0) + exponent
    return tuple(sorted(filter(_EXPONENT, exponents.items())))


def raised(monomial: Monomial, exponent: Rational) -> Monomial:
    return tuple([(atom, plain(own * exponent)) for atom, own in monomial]) if exponent else ()


def quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    """What is left, if each factor of the divisor is there with at least its exponent."""
    exponents = dict(monomial)
    for atom, own in divisor:
        if exponents.get(atom, 0) * own < own * own:
            return None
    return merged(monomial, raised(divisor, -1))


def partition(monomial: Monomial, *indices: Atom) -> tuple[Monomial, Monomial]:
    """The factors that are free of the indices, and the others."""
    fixed: Monomial = ()
    varying: Monomial = ()
    for factor in monomial:
        if factor[0].free.isdisjoint(indices):
            fixed += (factor,)
        else:
            varying += (factor,)
    return fixed, varying


def plain(value: Rational) -> Rational:
    """An int where possible, since ints are many times faster than fractions."""
    return value.numerator if value.denominator == 1 else value


def magnitude(value: Rational) -> Rational:
    return -value if value < 0 else value


def ratio(numerator: Rational, denominator: Rational) -> Rational:
    if denominator in (1, -1):
        return numerator * denominator
    return plain(Fraction(numerator, denominator))


class Poly:
    """Immutable. Multiply with `Algebra.mul`, which knows how powers of atoms simplify."""

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms
        self._hash: int | None = None

    @staticmethod
    def of(coefficient: Rational, monomial: Monomial = ()) -> Poly:
        return Poly({monomial: plain(coefficient)} if coefficient else {})

    @staticmethod
    def collected(terms: Iterable[tuple[Monomial, Rational]]) -> Poly:
        totals: dict[Monomial, Rational] = {}
        is_standard = True
        for monomial, coefficient in terms:
            if monomial in totals:
                coefficient += totals[monomial]
            totals[monomial] = coefficient
            if type(coefficient) is not int or not coefficient:
                is_standard = False
        if is_standard:
            return Poly(totals)
        return Poly({monomial: plain(total) for monomial, total in totals.items() if total})

    @staticmethod
    def sum(polys: Iterable[Poly]) -> Poly:
        last = ZERO
        terms: list[tuple[Monomial, Rational]] = []
        for poly in polys:
            if poly.terms:
                last = poly
                terms += poly.terms.items()
        return last if len(terms) == len(last.terms) else Poly.collected(terms)

    @property
    def constant(self) -> Rational | None:
        return None if len(self.terms) > (() in self.terms) else self.terms.get((), 0)

    @property
    def offset(self) -> Rational:
        return self.terms.get((), 0)

    @property
    def atom(self) -> Atom:
        """The first atom, of a polynomial that is known to be one."""
        return self.atoms[0]

    def is_atom(self, *kinds: Kind) -> bool:
        return len(self.atoms) == 1 and self.atom.kind in kinds and self == self.atom.poly

    @lazy
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(sorted({factor[0] for monomial in self.terms for factor in monomial}))

    @lazy
    def free(self) -> frozenset[Atom]:
        free = NO_ATOMS
        for monomial in self.terms:
            for atom, _ in monomial:
                free = free | atom.free if free else atom.free
        return free

    @lazy
    def parts(self) -> frozenset[Atom]:
        return NO_ATOMS.union(*[atom.parts for atom in self.atoms])

    @lazy
    def key(self) -> tuple[tuple[Monomial, Rational], ...]:
        """Orders polynomials, and lists the terms with the leading one last."""
        return tuple(sorted(self.terms.items()))

    @lazy
    def shade(self) -> int:
        return sum(hash((shade_of(monomial), abs(factor))) for monomial, factor in self)

    @property
    def leads_negative(self) -> bool:
        return bool(self.terms) and self.key[-1][1] < 0

    def linear_in(self, atom: Atom) -> tuple[Poly, Poly] | None:
        """The slope and the rest, if the atom is only ever a plain factor."""
        if any(atom in other.parts for other in self.atoms if other != atom):
            return None
        slope, rest = {}, {}
        for monomial, coefficient in self:
            if (atom, 1) in monomial:
                slope[merged(monomial, ((atom, -1),))] = coefficient
            elif atom in dict(monomial):
                return None
            else:
                rest[monomial] = coefficient
        return Poly(slope), Poly(rest)

    def scaled(self, factor: Rational) -> Poly:
        if factor == 1 or not self.terms:
            return self
        if factor == -1:
            return -self
        terms = self.terms.items() if factor else ()
        return Poly({monomial: plain(own * factor) for monomial, own in terms})

    def __add__(self, other: Poly) -> Poly:
        return Poly.sum((self, other))

    def __neg__(self) -> Poly:
        return Poly({monomial: -own for monomial, own in self.terms.items()})

    def __sub__(self, other: Poly) -> Poly:
        return Poly.sum((self, -other)) if other.terms else self

    def __iter__(self) -> Iterator[tuple[Monomial, Rational]]:
        return iter(self.terms.items())

    def __len__(self) -> int:
        return len(self.terms)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Poly) and self.terms == other.terms)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __repr__(self) -> str:
        shown = (" ".join([str(c), *(f"{a!r}^{e}" for a, e in m)]) for m, c in self)
        return " + ".join(shown) or "0"


def shade_of(monomial: Monomial) -> int:
    return sum(hash((atom.shade, exponent)) for atom, exponent in monomial)


def degree(monomial: Monomial) -> Rational:
    return sum(exponent for _, exponent in monomial)


NO_ATOMS: frozenset[Atom] = frozenset()
ZERO, ONE, MINUS_ONE = Poly.of(0), Poly.of(1), Poly.of(-1)
