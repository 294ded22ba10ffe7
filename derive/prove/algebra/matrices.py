"""A matrix as its entry at a row index and a column index."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from functools import reduce
from typing import NamedTuple

from derive.prove.algebra.core import Algebra, remembered
from derive.prove.algebra.polynomial import (
    NO_ATOMS,
    ONE,
    ZERO,
    Atom,
    Kind,
    Letter,
    Monomial,
    Poly,
    Rational,
    Word,
    merged,
    partition,
)
from derive.prove.algebra.steps import delta
from derive.prove.algebra.sums import opened, total
from derive.prove.algebra.words import Symmetry, arm, letter, ones, path, transposed
from derive.terms.ops import Op


class Matrix(NamedTuple):
    """Along a side of length 1 the index is the constant 1, and is not in `entries`."""

    entries: Poly
    row: Atom
    column: Atom

    @property
    def rows(self) -> Poly:
        return self.row.args[1]

    @property
    def columns(self) -> Poly:
        return self.column.args[1]

    @property
    def transposed(self) -> Matrix:
        return Matrix(self.entries, self.column, self.row)

    @property
    def outer(self) -> frozenset[Atom]:
        """The indices and symbols that the whole matrix depends on."""
        return self.entries.free - {self.row, self.column}

    def holding(self, entries: Poly) -> Matrix:
        return Matrix(entries, self.row, self.column)


class Words(NamedTuple):
    """A matrix as multiples of words, and whatever is no word."""

    coefficients: dict[Word, Poly]
    rest: Matrix


def blank(algebra: Algebra, rows: Poly, columns: Poly, *avoided: frozenset[Atom]) -> Matrix:
    """The zero matrix, on the first standard pair of indices that is not in use."""
    level, taken = 0, NO_ATOMS.union(*avoided)
    while True:
        frame = _blank(algebra, rows, columns, level)
        if frame.row not in taken and frame.column not in taken:
            return frame
        level += 1


@remembered
def _blank(algebra: Algebra, rows: Poly, columns: Poly, level: int) -> Matrix:
    """The row is made first, so that paths from it keep their words the right way round."""
    row = algebra.index(ONE, rows, (-1, level, columns))
    column = algebra.index(ONE, columns, (-2, level, rows))
    return Matrix(ZERO, row, column)


def at(algebra: Algebra, matrix: Matrix, row: Poly, column: Poly) -> Poly:
    return algebra.substitute(matrix.entries, {matrix.row: row, matrix.column: column})


def on(algebra: Algebra, matrix: Matrix, frame: Matrix) -> Poly:
    """The entries at another matrix's indices."""
    if matrix.row == frame.row and matrix.column == frame.column:
        return matrix.entries
    return at(algebra, matrix, frame.row.poly, frame.column.poly)


def added(algebra: Algebra, *matrices: Matrix) -> Matrix:
    frame = blank(algebra, matrices[0].rows, matrices[0].columns, *(m.outer for m in matrices))
    return frame.holding(Poly.sum(on(algebra, matrix, frame) for matrix in matrices))


def scaled(algebra: Algebra, matrix: Matrix, scalar: Poly) -> Matrix:
    frame = blank(algebra, matrix.rows, matrix.columns, matrix.outer, scalar.free)
    return frame.holding(algebra.mul(on(algebra, matrix, frame), scalar))


def identity(algebra: Algebra, size: Poly) -> Matrix:
    frame = blank(algebra, size, size)
    return frame.holding(delta(algebra, frame.row.poly - frame.column.poly))


def is_weight(candidate: Letter) -> bool:
    """Whether it is a diagonal matrix, which is a letter only while rules are matched."""
    return candidate.label is Op.DIAGONAL_MATRIX


def weight(algebra: Algebra, index: Atom, value: Poly) -> Letter:
    size = index.args[1]
    column = Matrix(value, index, algebra.index(ONE, ONE))
    args = (table(algebra, column).poly,)
    return letter(algebra, Op.DIAGONAL_MATRIX, args, size, size, Symmetry.SYMMETRIC)


def diagonal_matrix(algebra: Algebra, column: Matrix) -> Matrix:
    frame = blank(algebra, column.rows, column.rows, column.outer)
    values = at(algebra, column, frame.row.poly, ONE)
    return frame.holding(algebra.mul(values, delta(algebra, frame.row.poly - frame.column.poly)))


@remembered
def of_word(algebra: Algebra, word: Word) -> Matrix:
    if any(map(is_weight, word)):
        return chain(algebra, [_of_letter(algebra, each) for each in word])
    frame = blank(algebra, word[0].rows, word[-1].columns, *(each.free for each in word))
    return frame.holding(path(algebra, word, frame.row.poly, frame.column.poly))


def _of_letter(algebra: Algebra, each: Letter) -> Matrix:
    if is_weight(each):
        return diagonal_matrix(algebra, operand(each))
    return of_word(algebra, (each,))


def table(algebra: Algebra, matrix: Matrix) -> Atom:
    """The matrix as one atom, the same for any names of its indices."""
    indices = (matrix.row, matrix.column)
    names = algebra.dummies(indices, matrix.entries)
    return algebra.atom(Kind.TABLE, algebra.renamed(matrix.entries, indices, names), bound=names)


def of_table(atom: Atom) -> Matrix:
    return Matrix(atom.args[0], *atom.bound)


def operand(atom: Atom) -> Matrix:
    """The matrix that is the first argument of the atom."""
    return of_table(atom.args[0].atom)


def compound(algebra: Algebra, label: Hashable, matrix: Matrix, *args: Poly) -> Matrix:
    """f(matrix) as a letter, for an f that commutes with transposition."""
    own, other = table(algebra, matrix), table(algebra, matrix.transposed)
    symmetry = Symmetry.SYMMETRIC if own == other else Symmetry.NONE
    first = min(own, other)
    shape = (of_table(first).rows, of_table(first).columns)
    rows, columns = shape[::-1] if label is Op.PSEUDO_INVERSE else shape
    result = of_word(
        algebra, (letter(algebra, label, (first.poly, *args), rows, columns, symmetry),)
    )
    return result if first == own else result.transposed


def words(algebra: Algebra, matrix: Matrix, *, weighted: bool = False) -> Words:
    """If `weighted`, sums such as Σ_k A_ik w_k B_kj count as words with a diagonal letter."""
    found: dict[Word, Poly] = {}
    rest = {}
    for monomial, coefficient in matrix.entries.terms.items():
        reading = _as_word(algebra, monomial, matrix.row, matrix.column, weighted)
        if reading is None:
            rest[monomial] = coefficient
            continue
        own, word = reading[0].scaled(coefficient), reading[1]
        found[word] = found[word] + own if word in found else own
    if ZERO in found.values():
        found = {word: own for word, own in found.items() if own}
    return Words(found, matrix.holding(Poly(rest)))


@remembered
def _as_word(
    algebra: Algebra, monomial: Monomial, row: Atom, column: Atom, weighted: bool
) -> tuple[Poly, Word] | None:
    if row.poly == ONE != column.poly:
        reading = _as_word(algebra, monomial, column, row, weighted)
        sign, word = transposed(reading[1]) if reading else (1, ())
        return reading and (reading[0].scaled(sign), word)
    fixed, varying = partition(monomial, row, column)
    if len(varying) == 1 and varying[0][1] == 1:
        atom = varying[0][0]
        is_diagonal = not atom.word and row.args == column.args
        if is_diagonal and atom.poly == delta(algebra, row.poly - column.poly):
            return Poly.of(1, fixed), ()
        way = arm(atom, row)
        if way and way.far == column.poly and _fits(way.word, row, column):
            return Poly.of(way.sign, fixed), way.word
    walked = _walked(algebra, varying, row, column) if weighted and varying else None
    return walked and (Poly.of(walked[0], fixed), walked[1])


def _fits(word: Word, row: Atom, column: Atom) -> bool:
    is_whole = word[0].rows == row.args[1] and word[-1].columns == column.args[1]
    return is_whole and all(column not in each.free for each in word)


def _walked(
    algebra: Algebra, monomial: Monomial, row: Atom, column: Atom
) -> tuple[int, Word] | None:
    """Follows the paths from the row to the column; what hangs on one index is a weight."""
    inner, body = opened(algebra, monomial, lambda atom: True)
    if len(body) != 1 or any(index.args[0] != ONE for index in inner):
        return None
    ((left, scale),) = body
    ahead = {index.poly: index for index in (*inner, column) if index.poly != ONE}
    here, sign = row, int(scale)
    word: Word = ()
    while True:
        hanging = tuple(
            f for f in left if here in f[0].free and f[0].free.isdisjoint(ahead.values())
        )
        left = tuple(factor for factor in left if factor not in hanging)
        word += (weight(algebra, here, Poly.of(1, hanging)),) if hanging else ()
        if not ahead:
            end = (ones(algebra, here.args[1]),) if column.poly == ONE else ()
            return None if left or abs(scale) != 1 else (sign, word + end)
        links = [factor for factor in left if here in factor[0].free]
        step = _step(algebra, links, here, ahead) if here != column else None
        if step is None:
            return None
        left = merged(left, ((links[0][0], -1),))
        sign, word, here = sign * step[0], word + step[1], ahead.pop(step[2].poly)


def _step(
    algebra: Algebra, links: list[tuple[Atom, Rational]], here: Atom, ahead: Mapping[Poly, Atom]
) -> tuple[int, Word, Atom] | None:
    if len(links) != 1 or links[0][1] != 1:
        return None
    way = arm(links[0][0], here)
    if way and way.far in ahead and _fits(way.word, here, ahead[way.far]):
        others = set(ahead.values())
        is_plain = all(others.isdisjoint(each.free) for each in way.word)
        return (way.sign, way.word, ahead[way.far]) if is_plain else None
    for index in ahead.values():
        if index.args == here.args and links[0][0].poly == delta(algebra, here.poly - index.poly):
            return 1, (), index
    return None


def product(algebra: Algebra, left: Matrix, right: Matrix) -> Matrix:
    frame = blank(algebra, left.rows, right.columns, left.outer, right.outer)
    row, column = frame.row.poly, frame.column.poly
    if algebra.explicit or left.columns == ONE:
        return frame.holding(_summed(algebra, left, right, frame))
    first, second = words(algebra, left), words(algebra, right)
    parts = [
        algebra.mul(algebra.mul(a, b), path(algebra, start + end, row, column))
        for start, a in first.coefficients.items()
        for end, b in second.coefficients.items()
    ]
    algebra.spend(len(parts))
    if first.rest.entries or second.rest.entries:
        only_words = left.holding(left.entries - first.rest.entries)
        parts += [_summed(algebra, first.rest, right, frame)]
        parts += [_summed(algebra, only_words, second.rest, frame)]
    return frame.holding(Poly.sum(parts))


def _summed(algebra: Algebra, left: Matrix, right: Matrix, frame: Matrix) -> Poly:
    if not left.entries or not right.entries:
        return ZERO
    is_shared = left.column == right.row and left.column not in (frame.row, frame.column)
    middle = left.column if is_shared else algebra.index(ONE, left.columns)
    before = at(algebra, left, frame.row.poly, middle.poly)
    after = at(algebra, right, middle.poly, frame.column.poly)
    return total(algebra, middle, algebra.mul(before, after))


def chain(algebra: Algebra, matrices: Iterable[Matrix]) -> Matrix:
    return reduce(lambda left, right: product(algebra, left, right), matrices)


def between(algebra: Algebra, before: Word, matrix: Matrix, after: Word) -> Matrix:
    """The matrix times a word on each side; either may be empty."""
    start, end = ([of_word(algebra, word)] if word else [] for word in (before, after))
    return chain(algebra, [*start, matrix, *end])


def combination(algebra: Algebra, coefficients: Mapping[Word, Poly], size: Poly) -> Matrix:
    """The sum of multiples of words; the empty one is the identity of that size."""
    terms = (
        scaled(algebra, of_word(algebra, word) if word else identity(algebra, size), coefficient)
        for word, coefficient in coefficients.items()
    )
    return added(algebra, *terms)


def trace(algebra: Algebra, matrix: Matrix) -> Poly:
    index = algebra.index(ONE, matrix.rows)
    return total(algebra, index, at(algebra, matrix, index.poly, index.poly))
