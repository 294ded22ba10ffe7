"""Letters, and the entries and traces of their products."""

from collections.abc import Hashable, Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from derive.prove.algebra.core import Algebra, remembered
from derive.prove.algebra.polynomial import ONE, ZERO, Atom, Kind, Letter, Poly, Word
from derive.prove.algebra.steps import delta
from derive.terms.ops import Op


class Symmetry(IntEnum):
    NONE = 0
    SYMMETRIC = 1
    SKEW = 2


@remembered
def letter(
    algebra: Algebra,
    label: Hashable,
    args: tuple[Poly, ...],
    rows: Poly,
    columns: Poly,
    symmetry: Symmetry,
) -> Letter:
    """The matrix named by a Symbol (args: a member's indices) or by an operation on the args."""
    key = (Kind.LETTER, label, args, rows, columns)
    if key in algebra.precedents:
        known: Letter = algebra.precedents[key]
        return known
    is_own_transpose = symmetry != Symmetry.NONE or rows == columns == ONE
    own = algebra.precedents[key] = algebra.new_letter(label, args)
    other = own if is_own_transpose else algebra.new_letter(label, args)
    for side, opposite, shape in ((other, own, (columns, rows)), (own, other, (rows, columns))):
        side.rows, side.columns = shape
        side.transpose, side.flipped = opposite, side is not own
        side.skew, side.is_member = symmetry == Symmetry.SKEW, hasattr(label, "ranges")
    algebra.explicit_differs |= any(size != ONE and size.offset != 0 for size in (rows, columns))
    return own


def ones(algebra: Algebra, size: Poly) -> Letter:
    """The column that stands for a sum over one end of a word."""
    return letter(algebra, Op.ONES, (), size, ONE, Symmetry.NONE)


def is_ones(letter: Letter) -> bool:
    return letter.label is Op.ONES


def transposed(word: Word) -> tuple[int, Word]:
    """The sign and the word of the transpose."""
    sign, letters = 1, []
    for each in reversed(word):
        letters.append(each.transpose)
        if each.skew:
            sign = -sign
    return sign, tuple(letters)


@remembered
def path(algebra: Algebra, word: Word, row: Poly, column: Poly) -> Poly:
    """An entry of the product, in one orientation: a vector as a row, else by the indices."""
    if not word:
        return delta(algebra, row - column)
    if all(map(is_ones, word)):
        return ONE if len(word) == 1 else word[0].columns
    sign, reverse = transposed(word)
    if row == column and reverse == word and sign < 0:
        return ZERO
    starts, ends = word[0].rows == ONE, word[-1].columns == ONE
    if ends if starts != ends else (column.key, reverse) < (row.key, word):
        return algebra.atom(Kind.PATH, column, row, word=reverse).poly.scaled(sign)
    return algebra.atom(Kind.PATH, row, column, word=word).poly


def rotations(word: Word) -> Iterator[tuple[int, Word]]:
    """Every word with the same trace, but for the sign."""
    for sign, way in ((1, word), transposed(word)):
        for start in range(len(way)):
            yield sign, way[start:] + way[:start]


@remembered
def trace(algebra: Algebra, word: Word) -> Poly:
    forms = list(rotations(word))
    least = min(way for _, way in forms)
    signs = {sign for sign, way in forms if way == least}
    return algebra.atom(Kind.TRACE, word=least).poly.scaled(sum(signs))


class Arm(NamedTuple):
    """A path as seen from one of its ends: `sign` times entry (that end, `far`) of `word`."""

    sign: int
    word: Word
    far: Poly


def arm(atom: Atom, index: Atom) -> Arm | None:
    """The atom as a path that leaves from the index, if the index is nowhere else in it."""
    if atom.kind != Kind.PATH or any(index in letter.free for letter in atom.word):
        return None
    row, column = atom.args
    if row == index.poly and index not in column.free:
        return Arm(1, atom.word, column)
    if column == index.poly and index not in row.free:
        return Arm(*transposed(atom.word), row)
    return None


def is_loop(atom: Atom, index: Atom) -> bool:
    """Whether the atom is the diagonal entry of a word at an index that runs over all of them."""
    if atom.kind != Kind.PATH or atom.args != (index.poly, index.poly):
        return False
    is_whole = index.args == (ONE, atom.word[0].rows) == (ONE, atom.word[-1].columns)
    return is_whole and all(index not in letter.free for letter in atom.word)


def joined(left: Arm, right: Arm, *between: Letter) -> tuple[int, Word]:
    """The sign and the word from the far end of one arm to that of the other."""
    sign, first = transposed(left.word)
    return sign * left.sign * right.sign, (*first, *between, *right.word)


def cut(algebra: Algebra, atom: Atom, places: list[int]) -> tuple[list[Atom], list[Poly]]:
    """A path or a trace as a sum of products: an index before each of these letters."""
    word = atom.word
    indices = [algebra.index(ONE, word[place].rows) for place in places]
    stops = [(place, index.poly) for place, index in zip(places, indices, strict=True)]
    if atom.kind == Kind.TRACE:
        word, stops = word + word, [*stops, (places[0] + len(word), stops[0][1])]
    else:
        stops = [(0, atom.args[0]), *stops, (len(word), atom.args[1])]
    pieces = pairwise(stops)
    return indices, [path(algebra, word[a:b], row, column) for (a, row), (b, column) in pieces]


def joints(atom: Atom) -> range:
    """The places at which a path or a trace can be cut."""
    return range(0 if atom.kind == Kind.TRACE else 1, len(atom.word))
