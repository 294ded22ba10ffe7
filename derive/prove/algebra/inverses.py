"""Inverses and pseudo-inverses: taken apart where they can be, otherwise new letters."""

from derive.prove.algebra import matrices, patterns
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.fractions import primitive
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.polynomial import ONE, ZERO, Letter, Poly, Undefined, Word
from derive.prove.algebra.steps import delta
from derive.prove.algebra.words import is_ones
from derive.terms.ops import Op


def is_invertible(algebra: Algebra, matrix: Matrix) -> bool:
    if not matrix.entries:
        return False
    return algebra.knowledge.has_property(Op.INVERTIBLE, matrices.table(algebra, matrix))


def is_square(letter: Letter) -> bool:
    return letter.rows == letter.columns and not is_ones(letter)


def argument(letter: Letter) -> Matrix:
    """The matrix of which the letter is the inverse or the pseudo-inverse."""
    matrix = matrices.operand(letter)
    return matrix.transposed if letter.flipped else matrix


def common_ends(
    algebra: Algebra, coefficients: dict[Word, Poly]
) -> tuple[Word, dict[Word, Poly], Word]:
    """The square letters that all the words start and end with, and what stands between."""
    before: Word = ()
    after: Word = ()
    while all(coefficients := _padded(algebra, coefficients)):
        first, last = ({word[place] for word in coefficients} for place in (0, -1))
        if len(first) == 1 and is_square(min(first)):
            before = (*before, *first)
            coefficients = {word[1:]: own for word, own in coefficients.items()}
        elif len(last) == 1 and is_square(min(last)):
            after = (*last, *after)
            coefficients = {word[:-1]: own for word, own in coefficients.items()}
        else:
            break
    return before, coefficients, after


def _padded(algebra: Algebra, coefficients: dict[Word, Poly]) -> dict[Word, Poly]:
    """Beside P A Q, the identity is written P Q, if that is what it is."""
    others = [word for word in coefficients if word]
    ends = {(word[0], word[-1]) for word in others}
    if () not in coefficients or len(ends) != 1 or min(map(len, others)) < 3:
        return coefficients
    pair = ends.pop()
    product = matrices.of_word(algebra, pair) if all(map(is_square, pair)) else None
    if product is None:
        return coefficients
    unit = matrices.on(algebra, matrices.identity(algebra, product.rows), product)
    if algebra.knowledge.reduce(product.entries - unit):
        return coefficients
    return {word or pair: own for word, own in coefficients.items()}


def inverse(algebra: Algebra, matrix: Matrix) -> Matrix:
    if not matrix.entries:
        raise Undefined
    if matrix.rows == ONE:
        return matrix.holding(algebra.power(matrix.entries, -1))
    if (values := patterns.diagonal(algebra, matrix)) is not None:
        mask = delta(algebra, matrix.row.poly - matrix.column.poly)
        return matrix.holding(algebra.mul(mask, algebra.power(values, -1)))
    if entries := patterns.grid(algebra, matrix):
        return _by_cofactors(algebra, matrix, entries)
    update = patterns.split_low_rank(algebra, matrix)
    if update and is_invertible(algebra, update[0]):
        return _by_woodbury(algebra, inverse(algebra, update[0]), update[1])
    coefficients, rest = matrices.words(algebra, matrix, weighted=True)
    if rest.entries:
        return _as_letter(algebra, matrix)
    before, middle, after = common_ends(algebra, coefficients)
    scale = ONE
    if len(middle) == 1:
        ((word, scale),) = middle.items()
        middle = {word: ONE}
    factors = [_of_letter(algebra, letter) for letter in (*reversed(after), *reversed(before))]
    if any(middle):
        core = matrices.combination(algebra, middle, matrix.rows)
        factors.insert(len(after), (inverse if factors else _as_letter)(algebra, core))
    return matrices.scaled(algebra, matrices.chain(algebra, factors), algebra.power(scale, -1))


def _of_letter(algebra: Algebra, letter: Letter) -> Matrix:
    if letter.label is Op.INVERSE:
        return argument(letter)
    matrix = matrices.of_word(algebra, (letter,))
    return (inverse if matrices.is_weight(letter) else _as_letter)(algebra, matrix)


def _as_letter(algebra: Algebra, matrix: Matrix) -> Matrix:
    standard = matrices.of_table(matrices.table(algebra, matrix))
    scale, entries = primitive(standard.entries)
    result = matrices.compound(algebra, Op.INVERSE, standard.holding(entries))
    return matrices.scaled(algebra, result, algebra.power(Poly.of(scale), -1))


def capacitance(
    algebra: Algebra, undone: Matrix, updates: list[tuple[Matrix, Matrix]]
) -> list[list[Poly]]:
    """I + V' M⁻¹ U, entry by entry, for M + U V' and this inverse of M."""
    return [
        [
            Poly.of(int(i == j)) + matrices.chain(algebra, [row, undone, column]).entries
            for j, (column, _) in enumerate(updates)
        ]
        for i, (_, row) in enumerate(updates)
    ]


def _by_woodbury(algebra: Algebra, undone: Matrix, updates: list[tuple[Matrix, Matrix]]) -> Matrix:
    small = capacitance(algebra, undone, updates)
    scale = -algebra.power(written_determinant(algebra, small), -1)
    changes = (
        matrices.scaled(
            algebra,
            matrices.chain(algebra, [undone, column, matrices.product(algebra, row, undone)]),
            algebra.mul(scale, _cofactor(algebra, small, j, i)),
        )
        for i, (column, _) in enumerate(updates)
        for j, (_, row) in enumerate(updates)
    )
    return matrices.added(algebra, undone, *changes)


def written_determinant(algebra: Algebra, entries: list[list[Poly]]) -> Poly:
    terms = (
        algebra.mul(entries[0][k], _cofactor(algebra, entries, 0, k)) for k in range(len(entries))
    )
    return Poly.sum(terms) if entries else ONE


def _cofactor(algebra: Algebra, entries: list[list[Poly]], row: int, column: int) -> Poly:
    minor = [line[:column] + line[column + 1 :] for line in entries[:row] + entries[row + 1 :]]
    return written_determinant(algebra, minor).scaled((-1) ** (row + column))


def _by_cofactors(algebra: Algebra, matrix: Matrix, entries: list[list[Poly]]) -> Matrix:
    adjugate = ZERO
    for row in range(len(entries)):
        for column in range(len(entries)):
            places = (matrix.row.poly - Poly.of(row + 1), matrix.column.poly - Poly.of(column + 1))
            masks = (delta(algebra, place) for place in places)
            adjugate += algebra.product((*masks, _cofactor(algebra, entries, column, row)))
    scale = algebra.power(written_determinant(algebra, entries), -1)
    return matrix.holding(algebra.mul(adjugate, scale))


def pseudo_inverse(algebra: Algebra, matrix: Matrix) -> Matrix:
    if not matrix.entries:
        return matrix.transposed
    if matrix.rows == matrix.columns and is_invertible(algebra, matrix):
        return inverse(algebra, matrix)
    for side in (matrix, matrix.transposed):
        gram = matrices.product(algebra, side.transposed, side)
        is_full = algebra.knowledge.has_property(Op.FULL_COLUMN_RANK, matrices.table(algebra, side))
        if is_full or is_invertible(algebra, gram):
            left_inverse = matrices.product(algebra, inverse(algebra, gram), side.transposed)
            return left_inverse if side is matrix else left_inverse.transposed
    coefficients, rest = matrices.words(algebra, matrix)
    for word, scale in coefficients.items():
        is_alone = len(coefficients) == len(word) == 1 and not rest.entries and scale == ONE
        if is_alone and word[0].label is Op.PSEUDO_INVERSE:
            return argument(word[0])
    return matrices.compound(algebra, Op.PSEUDO_INVERSE, matrix)


def defining_equations(algebra: Algebra, letter: Letter) -> list[tuple[Matrix, Matrix]]:
    """What makes the letter an inverse, or a pseudo-inverse by Penrose's conditions."""
    if letter.label not in (Op.INVERSE, Op.PSEUDO_INVERSE):
        return []
    own, matrix = matrices.of_word(algebra, (letter,)), argument(letter)
    left, right = matrices.product(algebra, own, matrix), matrices.product(algebra, matrix, own)
    if letter.label is Op.INVERSE:
        return [(side, matrices.identity(algebra, matrix.rows)) for side in (left, right)]
    return [
        (matrices.product(algebra, right, matrix), matrix),
        (matrices.product(algebra, left, own), own),
        *((side, side.transposed) for side in (left, right)),
    ]
