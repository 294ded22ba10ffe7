"""The table of atoms for one set of givens, with multiplication and substitution."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce, wraps
from itertools import count
from typing import Any, Protocol, TypeAlias, TypeVar, TypeVarTuple

from derive.prove.algebra.polynomial import (
    NO_ATOMS,
    ONE,
    Atom,
    Kind,
    Letter,
    Monomial,
    Poly,
    Rational,
    Word,
    merged,
)
from derive.prove.context import Sign
from derive.terms.ops import Op

Change: TypeAlias = Callable[[Poly], Poly]
Rebuild: TypeAlias = Callable[["Algebra", Atom, Change, tuple[Atom, ...]], Poly]
Settle: TypeAlias = Callable[["Algebra", Atom, Rational, Monomial], Poly | None]
Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")
AnyAtom = TypeVar("AnyAtom", bound=Atom)

_CORNERS = (Kind.DELTA, Kind.SIGN, Kind.ABS)
_VARIABLES = (Kind.SYMBOL, Kind.INDEX)
_FEW_PRODUCTS = 16
_UNKNOWN: Any = object()


class Knowledge(Protocol):
    """What the givens say about values in normal form."""

    def sign(self, poly: Poly) -> Sign: ...

    def is_integer(self, poly: Poly) -> bool: ...

    @property
    def has_equations(self) -> bool: ...

    def has_property(self, op: Op, table: Atom) -> bool: ...

    def reduce(self, poly: Poly) -> Poly: ...


@dataclass(frozen=True)
class Laws:
    """How each kind of atom behaves."""

    rebuild: Mapping[Kind, Rebuild]  # the atom anew, over changed parts and these bound indices
    settle: Mapping[Kind, Settle]  # atom^exponent times the other factors, if that simplifies
    power: Callable[[Algebra, Poly, Rational], Poly]


def remembered(function: Callable[[Algebra, *Arguments], T]) -> Callable[[Algebra, *Arguments], T]:
    """Keeps the results of a function in the algebra that it is called with."""

    @wraps(function)
    def recall(algebra: Algebra, /, *args: *Arguments) -> T:
        key = (function, args)
        result: T = algebra.results.get(key, _UNKNOWN)
        if result is _UNKNOWN:
            result = algebra.results[key] = function(algebra, *args)
        return result

    return recall


class Algebra:
    """Makes each atom once, so that equal atoms are one object.

    If `explicit`, ranges lose their constant offsets and small sizes are written out entry by
    entry. That decides other identities than the contracted form does.
    """

    knowledge: Knowledge

    def __init__(self, laws: Laws, spend: Callable[[int], None], explicit: bool) -> None:
        self.laws = laws
        self.spend = spend
        self.explicit = explicit
        self.explicit_differs = False
        self.divides_freely = False  # whether some denominator may be zero in the term's domain
        self.results: dict[Hashable, Any] = {}
        self.precedents: dict[Hashable, Any] = {}  # first choices that later forms must follow
        self._atoms: dict[Hashable, Atom] = {}
        self._letters: list[Letter] = []
        self._ages = count(1)

    def close(self) -> None:
        """Empties its atoms, which refer to themselves, so that they are freed at once."""
        for part in (*self._atoms.values(), *self._letters, self):
            vars(part).clear()

    def sign(self, poly: Poly) -> Sign:
        return self.knowledge.sign(poly)

    def may_divide_by(self, poly: Poly) -> bool:
        """Whether to bring in a denominator that the term did not have.

        If it may be zero, then only in the explicit form, and only where its zeros are limits of
        other points: an identity then reaches them by continuity.
        """
        if self.sign(poly) in Sign.NONZERO:
            return True
        self.explicit_differs = True
        has_corners = any(part.kind in _CORNERS or part.label is Op.FLOOR for part in poly.parts)
        if not self.explicit or has_corners or self.knowledge.has_equations:
            return False
        self.divides_freely = True
        return True

    def atom(
        self,
        kind: Kind,
        *args: Poly,
        label: Hashable = 0,
        word: Word = (),
        bound: tuple[Atom, ...] = (),
    ) -> Atom:
        key = (kind, label, args, word, bound)
        atom = self._atoms.get(key)
        if atom is None:
            atom = self._atoms[key] = self._filled(Atom(next(self._ages)), *key)
        return atom

    def new_letter(self, label: Hashable, args: tuple[Poly, ...]) -> Letter:
        letter = self._filled(Letter(next(self._ages)), Kind.LETTER, label, args, (), ())
        self._letters.append(letter)
        return letter

    def _filled(
        self,
        atom: AnyAtom,
        kind: Kind,
        label: Hashable,
        args: tuple[Poly, ...],
        word: Word,
        bound: tuple[Atom, ...],
    ) -> AnyAtom:
        self.spend(2)
        atom.kind, atom.label, atom.args, atom.word, atom.bound = kind, label, args, word, bound
        free = frozenset((atom,)) if kind in _VARIABLES else NO_ATOMS
        for part in args + word + bound:
            free = free | part.free if free else part.free
        atom.free = free.difference(bound) if bound else free
        atom.poly = Poly({((atom, 1),): 1})
        atom.poly.atoms, atom.poly.free = (atom,), atom.free
        return atom

    def index(self, low: Poly, high: Poly, name: Hashable = None) -> Atom:
        """The index of that name and range, or a new one."""
        label = next(self._ages) if name is None else name
        index = self.atom(Kind.INDEX, low, high, label=label)
        if low == high:
            index.poly = low
        elif low != ONE or high.offset:
            self.explicit_differs = True
        return index

    def dummies(self, indices: Sequence[Atom], body: Poly) -> tuple[Atom, ...]:
        """Standard names for indices about to be bound, above all that are bound in the body."""
        outer = body.free.difference(indices)
        height = max((atom.height for atom in body.atoms), default=0)
        while True:
            height += 1
            names = tuple(
                self.index(index.args[0], index.args[1], (height, place))
                for place, index in enumerate(indices)
            )
            if outer.isdisjoint(names):
                return names

    def mul(self, left: Poly, right: Poly) -> Poly:
        first, second = left.terms, right.terms
        if first == ONE.terms:
            return right
        if second == ONE.terms or not first:
            return left
        if not second:
            return right
        work = len(first) * len(second)
        if work > _FEW_PRODUCTS:  # each takes longer where the monomials are long
            work *= 1 + (max(map(len, first)) + max(map(len, second))) // 8
        self.spend(work)
        products = [(merged(a, b), x * y) for a, x in first.items() for b, y in second.items()]
        return self.settled(Poly.collected(products))

    def product(self, polys: Iterable[Poly]) -> Poly:
        return reduce(self.mul, polys, ONE)

    def power(self, base: Poly, exponent: Rational) -> Poly:
        return base if exponent == 1 else self.laws.power(self, base, exponent)

    def settled(self, poly: Poly) -> Poly:
        """The polynomial with each monomial in its standard form."""
        kinds = self.laws.settle
        for monomial in poly.terms:
            for atom, _ in monomial:
                if atom.kind in kinds:
                    return Poly.sum([_settled(self, part).scaled(own) for part, own in poly])
        return poly

    def monomial(self, monomial: Monomial, coefficient: Rational = 1) -> Poly:
        return self.settled(Poly.of(coefficient, monomial))

    def map_atoms(self, poly: Poly, value: Callable[[Atom], Poly]) -> Poly:
        self.spend(1 + len(poly.terms) // 2)
        values = {}
        for atom in poly.atoms:
            new = value(atom)
            if new is not atom.poly:
                values[atom] = new
        return self._with_values(poly, values) if values else poly

    def _with_values(self, poly: Poly, values: Mapping[Atom, Poly]) -> Poly:
        terms = []
        for monomial, coefficient in poly.terms.items():
            kept: Monomial = ()
            product = ONE
            for atom, own in monomial:
                if atom in values:
                    product = self.mul(product, self.power(values[atom], own))
                else:
                    kept += ((atom, own),)
            if kept and product is not ONE:
                terms.append(self.mul(Poly({kept: coefficient}), product))
            else:
                terms.append(Poly({kept: coefficient}) if kept else product.scaled(coefficient))
        return Poly.sum(terms)

    def rebuilt(self, atom: Atom, change: Change) -> Poly:
        """The atom over changed parts; the very same polynomial if none changes."""
        if atom.kind not in self.laws.rebuild:
            return atom.poly
        parts = atom.args
        for letter in atom.word:
            parts += letter.args
        if tuple(map(change, parts)) == parts:
            return atom.poly
        return self.laws.rebuild[atom.kind](self, atom, change, atom.bound)

    def substitute(self, poly: Poly, values: Mapping[Atom, Poly]) -> Poly:
        """Replaces indices and scalar symbols at once."""
        free = poly.free
        pairs = [(old, new) for old, new in values.items() if old in free and new != old.poly]
        if not pairs:
            return poly
        self.spend(1 + len(poly.terms) * 3 // 2)
        changed = {}
        for atom in poly.atoms:
            if relevant := tuple([pair for pair in pairs if pair[0] in atom.free]):
                changed[atom] = _substituted(self, atom, relevant)
        return self._with_values(poly, changed)

    def renamed(self, poly: Poly, old: Sequence[Atom], new: Sequence[Atom]) -> Poly:
        return self.substitute(poly, {a: b.poly for a, b in zip(old, new, strict=True)})


@remembered
def _settled(algebra: Algebra, monomial: Monomial) -> Poly:
    for place, (atom, exponent) in enumerate(monomial):
        if settle := algebra.laws.settle.get(atom.kind):
            result = settle(algebra, atom, exponent, monomial[:place] + monomial[place + 1 :])
            if result is not None:
                return result
    return Poly({monomial: 1})


@remembered
def _substituted(algebra: Algebra, atom: Atom, pairs: tuple[tuple[Atom, Poly], ...]) -> Poly:
    values = dict(pairs)
    if atom in values or atom.kind not in algebra.laws.rebuild:
        return values.get(atom, atom.poly)
    indices = []
    for index in atom.bound:
        low, high = (algebra.substitute(end, values) for end in index.args)
        captured = any(index in value.free for _, value in pairs)
        indices.append(algebra.index(low, high) if captured or (low, high) != index.args else index)
        values[index] = indices[-1].poly
    rebuild = algebra.laws.rebuild[atom.kind]
    return rebuild(algebra, atom, lambda part: algebra.substitute(part, values), tuple(indices))
