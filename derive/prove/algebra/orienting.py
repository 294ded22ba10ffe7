"""Turning an equation into a rule: which side is to be replaced by which."""

from collections.abc import Iterator

from derive.prove.algebra import matrices
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.fractions import cancel, content, has_denominator, numerator
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.opaque import Operation, is_average
from derive.prove.algebra.polynomial import (
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    Word,
    degree,
    partition,
    raised,
)
from derive.prove.algebra.words import is_ones, transposed
from derive.prove.context import Sign


def occurrences(pattern: Word, word: Word) -> Iterator[int]:
    for start in range(len(word) - len(pattern) + 1):
        if word[start : start + len(pattern)] == pattern:
            yield start


def occurs(pattern: Word, word: Word) -> bool:
    return next(occurrences(pattern, word), None) is not None


def word_rule(algebra: Algebra, zero: Matrix) -> tuple[Word, Matrix] | None:
    """The word to replace and its replacement, if the zero matrix has a suitable one."""
    coefficients, rest = matrices.words(algebra, zero, weighted=True)
    scalars = rest.entries.parts.union(*(own.parts for own in coefficients.values()))
    inner = scalars.union(*(letter.parts for word in coefficients for letter in word))
    nested = [part.word for part in inner if part.word]

    def is_solved_for(word: Word) -> bool:
        """A letter that stands nowhere else disappears altogether."""
        others = (letter for other in (*coefficients, *nested) if other != word for letter in other)
        return len(word) == 1 and {word[0], word[0].transpose}.isdisjoint(others)

    def rank(word: Word) -> tuple[object, ...]:
        unknown = sum(isinstance(letter.label, Operation) for letter in word)
        length = sum(not matrices.is_weight(letter) and not is_ones(letter) for letter in word)
        return is_solved_for(word), unknown * is_solved_for(word), length, len(word), word

    for word in sorted(filter(_can_lead, coefficients), key=rank, reverse=True):
        patterns = (word, transposed(word)[1])
        longer = [other for other in coefficients if other != word and len(other) > len(word)]
        if any(occurs(pattern, other) for pattern in patterns for other in (*nested, *longer)):
            continue
        if algebra.sign(coefficients[word]) in Sign.NONZERO:
            return word, _solved(algebra, zero, word, coefficients[word])
    return None


def _can_lead(word: Word) -> bool:
    """A weight is only found between two paths."""
    letters = [letter for letter in word if not is_ones(letter)]
    weights = [matrices.is_weight(letter) for letter in letters]
    return bool(letters) and not weights[0] and not weights[-1] and sum(weights) <= 1


def _solved(algebra: Algebra, zero: Matrix, word: Word, coefficient: Poly) -> Matrix:
    lead = algebra.mul(coefficient, matrices.on(algebra, matrices.of_word(algebra, word), zero))
    entries = algebra.mul(lead - zero.entries, algebra.power(coefficient, -1))
    return zero.holding(in_lowest_terms(algebra, zero.holding(entries)))


def in_lowest_terms(algebra: Algebra, matrix: Matrix) -> Poly:
    """The entries, with the coefficient of each word cancelled."""
    if not has_denominator(matrix.entries):
        return matrix.entries
    groups: dict[Monomial, dict[Monomial, Rational]] = {}
    for monomial, coefficient in matrix.entries:
        fixed, varying = partition(monomial, matrix.row, matrix.column)
        groups.setdefault(varying, {})[fixed] = coefficient
    return Poly.sum(
        algebra.mul(Poly.of(1, varying), cancel(algebra, Poly(terms)))
        for varying, terms in groups.items()
    )


def scalar_rule(algebra: Algebra, zero: Poly) -> tuple[Monomial, Poly] | None:
    """Solves for an atom if it can; otherwise the leading monomial goes."""
    zero = numerator(algebra, zero)[0]
    if not zero:
        return None
    nonzero = tuple(f for f in content(zero) if algebra.sign(f[0].poly) in Sign.NONZERO)
    zero = algebra.mul(zero, Poly.of(1, raised(nonzero, -1)))
    if zero.constant is not None:
        return None
    for atom in sorted(zero.atoms, key=lambda atom: _eagerness(algebra, atom), reverse=True):
        line = zero.linear_in(atom) if atom.kind not in (Kind.INDEX, Kind.PRIME) else None
        if line and not _is_constant(atom) and algebra.sign(line[0]) in Sign.NONZERO:
            return ((atom, 1),), algebra.mul(-line[1], algebra.power(line[0], -1))
    lead = max(zero.terms, key=lambda monomial: (degree(monomial), monomial[::-1]))
    is_nested = any(atom in other.parts - {other} for atom, _ in lead for other in zero.atoms)
    if is_nested or all(_is_constant(atom) or atom.kind == Kind.INDEX for atom, _ in lead):
        return None
    return lead, Poly.of(1, lead) - algebra.mul(zero, algebra.power(Poly.of(zero.terms[lead]), -1))


def _is_constant(atom: Atom) -> bool:
    return not any(part.kind in (Kind.SYMBOL, Kind.LETTER, Kind.OPAQUE) for part in atom.parts)


def _eagerness(algebra: Algebra, atom: Atom) -> tuple[object, ...]:
    """Unknown moments go first and whole numbers last, since sizes cannot be replaced in shapes."""
    is_moment = any(map(is_average, atom.parts))
    is_symbol = atom.kind == Kind.SYMBOL
    is_size = is_symbol and algebra.knowledge.is_integer(atom.poly)
    return is_moment, not is_size, is_symbol, len(atom.parts), atom
