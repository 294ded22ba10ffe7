"""Determinants: products split, and sums are related by Sylvester's det(I + AB) = det(I + BA)."""

from collections.abc import Hashable, Iterator

from derive.prove.algebra import inverses, matrices, patterns, powers
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.fractions import cancel
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.polynomial import ONE, ZERO, Kind, Letter, Poly, Word
from derive.prove.algebra.products import product
from derive.prove.algebra.words import transposed
from derive.prove.context import Sign
from derive.terms.ops import Op


def determinant(algebra: Algebra, matrix: Matrix) -> Poly:
    if matrix.rows == ONE or not matrix.entries:
        return matrix.entries
    if (values := patterns.diagonal(algebra, matrix)) is not None:
        return product(algebra, matrix.row, values)
    if entries := patterns.grid(algebra, matrix):
        return inverses.written_determinant(algebra, entries)
    if split := patterns.split_low_rank(algebra, matrix):
        plain, updates = split
        if inverses.is_invertible(algebra, plain):
            small = inverses.capacitance(algebra, inverses.inverse(algebra, plain), updates)
            gain = inverses.written_determinant(algebra, small)
            return algebra.mul(determinant(algebra, plain), gain)
        if not plain.entries and algebra.sign(matrix.rows - Poly.of(len(updates))) == Sign.POSITIVE:
            return ZERO
    coefficients, rest = matrices.words(algebra, matrix, weighted=True)
    if rest.entries:
        return _atom(algebra, matrix)
    before, middle, after = inverses.common_ends(algebra, coefficients)
    ends = _of_letters(algebra, (*before, *after))
    if (before or after) and any(middle):
        return algebra.mul(
            ends, determinant(algebra, matrices.combination(algebra, middle, matrix.rows))
        )
    if len(middle) > 1:
        return _of_sum(algebra, middle, matrix.rows)
    ((word, scale),) = middle.items()
    core = _atom(algebra, matrices.of_word(algebra, word)) if word else ONE
    return algebra.product((ends, core, powers.power(algebra, scale, matrix.rows)))


def _atom(algebra: Algebra, matrix: Matrix) -> Poly:
    first = min(matrices.table(algebra, side) for side in (matrix, matrix.transposed))
    return algebra.atom(Kind.DETERMINANT, first.poly).poly


def _of_letters(algebra: Algebra, word: Word) -> Poly:
    return algebra.product(_of_letter(algebra, letter) for letter in word)


def _of_letter(algebra: Algebra, letter: Letter) -> Poly:
    if letter.label is Op.INVERSE:
        return algebra.power(determinant(algebra, inverses.argument(letter)), -1)
    matrix = matrices.of_word(algebra, (letter,))
    return determinant(algebra, matrix) if matrices.is_weight(letter) else _atom(algebra, matrix)


def _of_sum(algebra: Algebra, coefficients: dict[Word, Poly], size: Poly) -> Poly:
    """The first sum met with some det(I + N) in it names that factor for all later ones."""
    forms = [form for pivot in coefficients for form in _monic(algebra, coefficients, pivot, size)]
    for key, outside in forms:
        if key in algebra.precedents:
            return algebra.mul(outside, algebra.precedents[key])
    result = _atom(algebra, matrices.combination(algebra, coefficients, size))
    for key, outside in forms:
        algebra.precedents.setdefault(key, algebra.mul(result, algebra.power(outside, -1)))
    return result


def _monic(
    algebra: Algebra, coefficients: dict[Word, Poly], pivot: Word, size: Poly
) -> Iterator[tuple[Hashable, Poly]]:
    """Each way to write the determinant as det(I + N) times that of the pivot term."""
    scale = coefficients[pivot]
    undo = _inverse_word(algebra, pivot)
    if undo is None or algebra.sign(scale) not in Sign.NONZERO:
        return
    outside = algebra.mul(_of_letters(algebra, pivot), powers.power(algebra, scale, size))
    shrink = algebra.power(scale, -1)
    terms = {
        _cancelled(algebra, undo + word): cancel(algebra, algebra.mul(own, shrink))
        for word, own in coefficients.items()
        if word != pivot
    }
    mirrored = {transposed(word)[1]: own.scaled(transposed(word)[0]) for word, own in terms.items()}
    if len(terms) == len(coefficients) - 1:
        for side in (terms, mirrored):
            for turned in _rotations(algebra, side):
                yield (Kind.DETERMINANT, frozenset(turned.items())), outside


def _rotations(algebra: Algebra, terms: dict[Word, Poly]) -> Iterator[dict[Word, Poly]]:
    """Moves a letter that all the words start with to their ends, again and again."""
    for _ in range(max(map(len, terms))):
        if not all(terms):
            return
        yield terms
        turned = {_cancelled(algebra, word[1:] + word[:1]): own for word, own in terms.items()}
        if len({word[0] for word in terms}) > 1 or len(turned) < len(terms):
            return
        terms = turned


def _inverse_letter(algebra: Algebra, letter: Letter) -> Letter | None:
    matrix = matrices.of_word(algebra, (letter,))
    if not inverses.is_square(letter):
        return None
    if letter.label is not Op.INVERSE and not inverses.is_invertible(algebra, matrix):
        return None
    coefficients, rest = matrices.words(algebra, inverses.inverse(algebra, matrix), weighted=True)
    words = [word for word, own in coefficients.items() if len(word) == 1 and own == ONE]
    return words[0][0] if len(words) == len(coefficients) == 1 and not rest.entries else None


def _inverse_word(algebra: Algebra, word: Word) -> Word | None:
    letters = [found for each in reversed(word) if (found := _inverse_letter(algebra, each))]
    return tuple(letters) if len(letters) == len(word) else None


def _cancelled(algebra: Algebra, word: Word) -> Word:
    kept: list[Letter] = []
    for letter in word:
        if kept and _inverse_letter(algebra, letter) == kept[-1]:
            kept.pop()
        else:
            kept.append(letter)
    return tuple(kept)
