"""Which atom or letter stands for which symbol, in both directions."""

from collections.abc import Callable
from typing import Protocol

from derive.prove.algebra import matrices, words
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.polynomial import ONE, Atom, Kind, Letter, Poly
from derive.prove.algebra.steps import delta
from derive.prove.algebra.words import Symmetry
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Symbol, Term


class Names(Protocol):
    """The fresh symbols of one proof."""

    ranges: dict[Symbol, tuple[Term, Term]]  # of those that are indices

    def fresh(self, name: str, shape: Shape = SCALAR) -> Symbol: ...


def is_folded(family: Symbol) -> bool:
    """Whether the family's indices are sides of one matrix: vectors are its columns."""
    if family.shape == SCALAR:
        return len(family.ranges) in (1, 2)
    return family.shape.columns == UNIT and len(family.ranges) == 1


def family_sides(letter: Letter) -> tuple[bool, bool]:
    """Whether the letter's rows, and its columns, run over the members of a family."""
    family = letter.label
    if not isinstance(family, Symbol) or not is_folded(family):
        return False, False
    sides = (family.shape == SCALAR, family.shape != SCALAR or len(family.ranges) == 2)
    return sides[::-1] if letter.flipped else sides


class Symbols:
    def __init__(self, algebra: Algebra, names: Names, structure: dict[Symbol, set[Op]]) -> None:
        self._algebra = algebra
        self._names = names
        self._structure = structure
        self._indices: dict[Symbol, Atom] = {}
        self._symbols: dict[Atom, Symbol] = {}
        self._sizes: dict[Size, Poly] = {UNIT: ONE}
        self._blanks: dict[Shape, Matrix] = {}

    def size(self, size: Size) -> Poly:
        if size not in self._sizes:
            self._sizes[size] = Poly.sum(
                self._algebra.product(self.plain(Symbol(name)) for name in letters).scaled(own)
                for letters, own in size.parts
            )
        return self._sizes[size]

    def blank(self, shape: Shape) -> Matrix:
        if shape not in self._blanks:
            rows, columns = self.size(shape.rows), self.size(shape.columns)
            self._blanks[shape] = matrices.blank(self._algebra, rows, columns)
        return self._blanks[shape]

    def plain(self, symbol: Symbol) -> Poly:
        return self._algebra.atom(Kind.SYMBOL, label=symbol).poly

    def is_index(self, symbol: Symbol) -> bool:
        return symbol in self._names.ranges

    def index(self, symbol: Symbol, translate: Callable[[Term], Poly]) -> Atom:
        if symbol not in self._indices:
            low, high = map(translate, self._names.ranges[symbol])
            self._indices[symbol] = self._algebra.index(low, high)
            self._symbols[self._indices[symbol]] = symbol
        return self._indices[symbol]

    def symbol(self, index: Atom, read: Callable[[Poly], Term]) -> Symbol:
        if index not in self._symbols:
            symbol = self._symbols[index] = self._names.fresh("i")
            self._indices[symbol] = index
            self._names.ranges[symbol] = (read(index.args[0]), read(index.args[1]))
        return self._symbols[index]

    def matrix(self, symbol: Symbol, indices: tuple[Poly, ...] = ()) -> Matrix:
        """A matrix symbol, or a member of a family."""
        if is_folded(symbol):
            return self._folded_member(symbol, indices)
        frame, structure = self.blank(symbol.shape), self._structure.get(symbol, set())
        symmetry = Symmetry.SKEW if Op.SKEW_SYMMETRIC in structure else Symmetry.NONE
        if structure - {Op.SKEW_SYMMETRIC}:
            symmetry = Symmetry.SYMMETRIC
        word = (words.letter(self._algebra, symbol, indices, frame.rows, frame.columns, symmetry),)
        row, column = frame.row.poly, frame.column.poly
        if Op.DIAGONAL in structure:
            value = words.path(self._algebra, word, row, row)
            return frame.holding(self._algebra.mul(value, delta(self._algebra, row - column)))
        return frame.holding(words.path(self._algebra, word, row, column))

    def _folded_member(self, family: Symbol, indices: tuple[Poly, ...]) -> Matrix:
        frame = self.blank(family.shape)
        sides = [] if family.shape == SCALAR else [(frame.rows, frame.row.poly)]
        for (low, high), index in zip(family.ranges, indices, strict=True):
            sides.append((self.size(high - low + UNIT), index - self.size(low - UNIT)))
        (rows, row), (columns, column), *_ = *sides, (ONE, ONE)
        whole = words.letter(self._algebra, family, (), rows, columns, Symmetry.NONE)
        return frame.holding(words.path(self._algebra, (whole,), row, column))
