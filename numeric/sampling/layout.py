"""An unknown of any kind as one flat list of entries."""

from dataclasses import dataclass
from math import prod

from numeric.graph import Symbol
from numeric.matrices import Matrix
from numeric.scalars import Scalar
from numeric.scope import Scope
from numeric.truth import TooMuchWork, Unmet
from numeric.values import Family, Polynomial, Value, monomials

_MOST_PARAMETERS = 60


@dataclass(slots=True)
class Layout:
    height: int = 1
    width: int = 1
    blocks: int = 1  # members of a family, or coefficients of a function
    ranges: tuple[range, ...] = ()
    terms: list[tuple[int, ...]] | None = None

    @staticmethod
    def of(unknown: Symbol, scope: Scope) -> "Layout":
        if unknown.is_scalar:
            return _SCALAR
        layout = Layout(*scope.dimensions(unknown.shape))
        if unknown.parameters:
            variables = sum(prod(scope.dimensions(shape)) for shape in unknown.parameters)
            if variables > _MOST_PARAMETERS:
                raise TooMuchWork("a function has too many parameters")
            layout.terms = monomials(variables)
            layout.blocks = len(layout.terms)
        elif unknown.ranges:
            ends = [tuple(map(scope.integer, pair)) for pair in unknown.ranges]
            if any(last < first for first, last in ends):
                raise Unmet
            layout.ranges = tuple(range(first, last + 1) for first, last in ends)
            layout.blocks = prod(last + 1 - first for first, last in ends)
        scope.run.spend(2 * layout.count)
        return layout

    @property
    def count(self) -> int:
        return self.blocks * self.height * self.width

    def places(self) -> list[tuple[int, int, int]]:
        """Names for the entries that stay the same when a size changes."""
        rows, columns = range(self.height), range(self.width)
        return [(block, i, j) for block in range(self.blocks) for i in rows for j in columns]

    def split(self, entries: list[Scalar]) -> list[Matrix]:
        size = self.height * self.width
        starts = range(0, len(entries), size)
        return [Matrix(self.height, self.width, entries[start : start + size]) for start in starts]

    def value(self, entries: list[Scalar]) -> Value:
        is_scalar = self.height == self.width == 1
        blocks = entries.copy() if is_scalar else self.split(entries)
        if self.terms:
            return Polynomial(self.terms, blocks)
        return Family(self.ranges, blocks) if self.ranges else blocks[0]


_SCALAR = Layout()
