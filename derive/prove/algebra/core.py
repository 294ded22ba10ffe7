"""The table of atoms for one set of givens, with multiplication and substitution."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce, wraps
from itertools import count
from typing import Any, Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar, cast

from derive.prove.algebra.polynomial import (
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
P = ParamSpec("P")
T = TypeVar("T")
AnyAtom = TypeVar("AnyAtom", bound=Atom)

_CORNERS = (Kind.DELTA, Kind.SIGN, Kind.ABS)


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


def remembered(
    function: Callable[Concatenate[Algebra, P], T],
) -> Callable[Concatenate[Algebra, P], T]:
    """Keeps the results of a function in the algebra that it is called with."""

    @wraps(function)
    def recall(algebra: Algebra, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (function, args)
        if key not in algebra.results:
            algebra.results[key] = function(algebra, *args, **kwargs)
        return cast(T, algebra.results[key])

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
        self._ages = count(1)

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
        if key not in self._atoms:
            self._atoms[key] = self._filled(Atom(next(self._ages)), *key)
        return self._atoms[key]

    def new_letter(self, label: Hashable, args: tuple[Poly, ...]) -> Letter:
        return self._filled(Letter(next(self._ages)), Kind.LETTER, label, args, (), ())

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
        atom.poly = Poly({((atom, 1),): 1})
        own = (atom,) if kind in (Kind.SYMBOL, Kind.INDEX) else ()
        inner: tuple[Poly | Atom, ...] = (*args, *word, *bound)
        atom.free = frozenset[Atom](own).union(*(part.free for part in inner)).difference(bound)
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
        if left.terms == ONE.terms or right.terms == ONE.terms:
            return right if left.terms == ONE.terms else left
        self.spend(len(left) * len(right))
        products = Poly.collected((merged(a, b), x * y) for a, x in left for b, y in right)
        return self.settled(products)

    def product(self, polys: Iterable[Poly]) -> Poly:
        return reduce(self.mul, polys, ONE)

    def power(self, base: Poly, exponent: Rational) -> Poly:
        return base if exponent == 1 else self.laws.power(self, base, exponent)

    def settled(self, poly: Poly) -> Poly:
        """The polynomial with each monomial in its standard form."""
        kinds = self.laws.settle
        if not any(atom.kind in kinds for monomial in poly.terms for atom, _ in monomial):
            return poly
        return Poly.sum(_settled(self, monomial).scaled(factor) for monomial, factor in poly)

    def monomial(self, monomial: Monomial, coefficient: Rational = 1) -> Poly:
        return self.settled(Poly.of(coefficient, monomial))

    def map_atoms(self, poly: Poly, value: Callable[[Atom], Poly]) -> Poly:
        self.spend(1 + len(poly) // 2)
        values = {atom: new for atom in poly.atoms if (new := value(atom)) is not atom.poly}
        if not values:
            return poly
        terms = []
        for monomial, coefficient in poly:
            kept = Poly({tuple(f for f in monomial if f[0] not in values): coefficient})
            changed = (self.power(values[atom], own) for atom, own in monomial if atom in values)
            terms.append(reduce(self.mul, changed, kept))
        return terms[0] if len(terms) == 1 else Poly.sum(terms)

    def rebuilt(self, atom: Atom, change: Change) -> Poly:
        """The atom over changed parts; the very same polynomial if none changes."""
        if atom.kind not in self.laws.rebuild:
            return atom.poly
        parts = (*atom.args, *(arg for letter in atom.word for arg in letter.args))
        if all(change(part) == part for part in parts):
            return atom.poly
        return self.laws.rebuild[atom.kind](self, atom, change, atom.bound)

    def substitute(self, poly: Poly, values: Mapping[Atom, Poly]) -> Poly:
        """Replaces indices and scalar symbols at once."""
        pairs = tuple((old, new) for old, new in values.items() if new != old.poly)
        if poly.free.isdisjoint(old for old, _ in pairs):
            return poly
        self.spend(len(poly))

        def value(atom: Atom) -> Poly:
            relevant = tuple(pair for pair in pairs if pair[0] in atom.free)
            return _substituted(self, atom, relevant) if relevant else atom.poly

        return self.map_atoms(poly, value)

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
