"""Facts that hold for every value of some indices, and their instances."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from derive.prove.algebra.core import Algebra
from derive.prove.algebra.polynomial import Atom, Letter, Poly, Undefined
from derive.prove.algebra.ranges import is_nonnegative
from derive.terms.lazy import lazy


def unknowns(parts: frozenset[Atom]) -> frozenset[object]:
    """The names of the matrices and families among the parts."""
    return frozenset([part.label for part in parts if type(part) is Letter])


@dataclass
class Quantified:
    indices: tuple[Atom, ...]
    poly: Poly
    _is_busy: bool = False  # making an instance asks for signs, and those for instances

    @lazy
    def _unknowns(self) -> frozenset[object]:
        return unknowns(self.poly.parts)

    def instances(self, algebra: Algebra, atom: Atom) -> list[Poly]:
        """The polynomial at the subscripts that the atom has, where these are in range."""
        if self._is_busy or self._unknowns.isdisjoint(unknowns(atom.parts)):
            return []
        self._is_busy = True
        try:
            return list(self._instances(algebra, atom))
        finally:
            self._is_busy = False

    def _instances(self, algebra: Algebra, atom: Atom) -> Iterator[Poly]:
        offsets = {at.offset for part in self.poly.atoms for at in part.positions if at.free} or {0}
        choices = [at - Poly.of(offset) for at in atom.positions for offset in sorted(offsets)]
        for choice in product(choices, repeat=len(self.indices)):
            algebra.spend(1 + len(choice))
            values = dict(zip(self.indices, choice, strict=True))
            if all(_is_in_range(algebra, index, values) for index in self.indices):
                try:
                    yield algebra.substitute(self.poly, values)
                except Undefined:
                    continue


def _is_in_range(algebra: Algebra, index: Atom, values: dict[Atom, Poly]) -> bool:
    low, high = (algebra.substitute(end, values) for end in index.args)
    return is_nonnegative(algebra, values[index] - low, high - values[index])
