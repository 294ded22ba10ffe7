"""Positive definite and semidefinite matrices, by their structure."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derive.prove.context import Context, Sign
from derive.prove.order.formula import has_head
from derive.prove.order.statements import any_index, plain_facts, positive
from derive.prove.order.words import Addend, Word, addends, congruences, joined, mirrors, transposed
from derive.terms.build import (
    ONE,
    add,
    div,
    entry,
    identity,
    inverse,
    le,
    mul,
    neg,
    number,
    sub,
    times,
    transpose,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR, Size
from derive.terms.term import Apply, Bind, Number, Term
from derive.terms.walk import apply, operations, subterms

_MOST_MOVES = 3
_DEFINITE = (Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE)


def definite(matrix: Term, strict: bool) -> Term:
    return apply(Op.POSITIVE_DEFINITE if strict else Op.POSITIVE_SEMIDEFINITE, matrix)


def definite_givens(context: Context) -> list[tuple[Term, bool]]:
    """The matrices that are given to be semidefinite, each with whether it is definite."""
    return [
        (fact.args[0], fact.op == Op.POSITIVE_DEFINITE)
        for fact in plain_facts(*context.givens.facts)
        if isinstance(fact, Apply) and fact.op in _DEFINITE
    ]


def residual_projections(term: Term) -> list[tuple[Term, bool]]:
    """I - X (X^T X)^-1 X^T for each such inverse in the term. It is semidefinite, not definite."""
    found = []
    for part in subterms(term):
        match part:
            case Apply(Op.INVERSE, (Apply(Op.MATMUL, (left, design)),)) if part.free <= term.free:
                if left == transpose(design):
                    hat = times(design, part, left)
                    found.append((sub(identity(design.shape.rows), hat), False))
    return found


def is_definite(matrix: Term, strict: bool, context: Context) -> bool:
    return _Question(strict, context).of(matrix)


@dataclass(frozen=True)
class _Question:
    """Is a matrix symmetric and semidefinite, or definite if strict?"""

    strict: bool
    context: Context
    moves: int = _MOST_MOVES  # how often the question may yet be traded for one of another matrix

    @property
    def weak(self) -> _Question:
        return replace(self, strict=False)

    @property
    def strong(self) -> _Question:
        return replace(self, strict=True)

    @property
    def moved(self) -> _Question:
        return replace(self, moves=self.moves - 1)

    def of(self, matrix: Term) -> bool:
        self.context.spend()
        if matrix.shape == SCALAR:
            return self.context.holds(positive(matrix, self.strict))
        if self._by_parts(matrix):
            return True
        normal = self.context.simplify(matrix)
        if normal != matrix and self._by_parts(normal):
            return True
        if self.moves <= 0 or not self.context.equal(normal, transpose(normal)):
            return False
        methods = (self._as_a_projection, self._inside_a_congruence, self._beyond_a_given)
        return (
            any(method(normal) for method in methods)
            or any(map(self._by_schur_complement, dict.fromkeys((matrix, normal))))
            or self._complete_the_square(normal)
            or self._clear_an_inverse(matrix)
        )

    def _by_parts(self, matrix: Term) -> bool:
        """A sum of semidefinite terms, one of them definite if need be."""
        if self._is_given(matrix):
            return True
        if self.strict and self._is_given_invertible(matrix):
            return self.weak._by_parts(matrix)
        terms, size = addends(matrix), matrix.shape.rows
        if len(terms) == 1:
            return self._addend(terms[0], size)
        if not all(self.weak._addend(term, size) for term in terms):
            return False
        if not self.strict or any(self._addend(term, size) for term in terms):
            return True
        return self._has_a_positive_share(terms, size)

    def _has_a_positive_share(self, terms: list[Addend], size: Size) -> bool:
        """Nonnegative weights on definite matrices are not all 0, as in a convex combination."""
        shares = [t.coefficient for t in terms if self._word(t.word, size)]
        return len(shares) > 1 and self.context.holds(positive(add(*shares)))

    def _is_given(self, matrix: Term) -> bool:
        for given, strict in definite_givens(self.context):
            same = given.shape == matrix.shape and self.context.equal(given, matrix)
            if same and (strict or not self.strict or self._is_given_invertible(matrix)):
                return True
        return False

    def _is_given_invertible(self, matrix: Term) -> bool:
        return any(
            isinstance(fact, Apply)
            and fact.op == Op.INVERTIBLE
            and mirrors(fact.args[0], matrix, self.context)
            for fact in plain_facts(*self.context.givens.facts)
        )

    def _addend(self, term: Addend, size: Size) -> bool:
        sign = self.context.sign(term.coefficient)
        if sign in Sign.NEGATIVE or not self._word(term.word, size):
            return False
        if Op.MATMUL in operations(term.coefficient):  # too dear to search at every turn
            return sign in (Sign.POSITIVE if self.strict else Sign.NONNEGATIVE)
        return self.context.holds(positive(term.coefficient, self.strict))

    def _word(self, word: Word, size: Size) -> bool:
        if len(word) < 2:
            return not word or self._letter(word[0])
        for middle, outer in reversed(congruences(word, self.context)[1:]):
            inner = replace(self, moves=min(self.moves, 1))
            if middle and not inner.of(joined(middle)):
                continue
            return not self.strict or self.context.holds(apply(Op.FULL_COLUMN_RANK, joined(outer)))
        return self._is_given(joined(word)) or self._commuting_product(word, size)

    def _commuting_product(self, word: Word, size: Size) -> bool:
        """A symmetric product of two semidefinite matrices is semidefinite."""
        halves = (
            (word[:cut], word[cut:]) for cut in range(1, len(word)) if word[cut].shape.rows == size
        )
        return mirrors(joined(word), joined(word), self.context) and any(
            all(self._word(half, size) for half in pair) for pair in halves
        )

    def _letter(self, letter: Term) -> bool:
        match letter:
            case Apply(Op.INVERSE | Op.TRANSPOSE as op, (inner,)):
                # What has an inverse is definite as soon as it is semidefinite.
                return (self.weak if op == Op.INVERSE else self).of(inner)
            case Apply(Op.PSEUDO_INVERSE, (inner,)):
                return self.of(inner)
            case Apply(Op.MATRIX_POWER, (inner, Number(exponent))) if exponent % 2 == 0:
                is_symmetric = mirrors(inner, inner, self.context)
                return is_symmetric and self.of(times(transpose(inner), inner))
            case Apply(Op.MATRIX_POWER, (inner, _)):
                return self.of(inner)
            case Apply(Op.ADD):
                return self.of(letter)
            case Apply(Op.MUL | Op.KRONECKER, factors):
                return all(factor.shape.is_square and self.of(factor) for factor in factors)
            case Apply(Op.DIAGONAL_MATRIX, (diagonal,)):
                return self.context.holds(positive(diagonal, self.strict))
            case Apply(Op.ONES):
                return not self.strict
            case Apply(Op.COVARIANCE, (left, right, *_)) if not self.strict:
                return left.shape == right.shape and self.context.equal(left, right)
            case Apply(Op.EXPECTATION, (body, *_)):
                return self._is_given(letter) or self.of(body)
            case Bind(Op.SUM, _, _, (low, high)) if not self._is_given(letter):
                _, body, within = self.context.inside(letter)
                if not replace(self.weak, context=within).of(body):
                    return False
                occupied = self.context.holds(le(low, high))
                return not self.strict or (occupied and replace(self, context=within).of(body))
        if has_head(letter, Op.MEMBER) and self.context.holds(definite(letter, self.strict)):
            return True
        return self._is_given(letter) or self._is_diagonal_and_positive(letter)

    def _is_diagonal_and_positive(self, letter: Term) -> bool:
        if apply(Op.DIAGONAL, letter) not in self.context.givens.facts:
            return False
        index, within = any_index(letter.shape.rows, self.context)
        return within.holds(positive(entry(letter, index, index), self.strict))

    def _as_a_projection(self, matrix: Term) -> bool:
        """A symmetric M with M M = c M, for some c > 0, is M^T M / c."""
        if self.strict:
            return False
        square = self.context.simplify(times(matrix, matrix))
        scales: list[Term] = [ONE]
        for term in addends(square)[:1]:
            scales += [div(term.coefficient, t.coefficient) for t in _like(term, addends(matrix))]
        return any(
            self.context.sign(scale) in Sign.POSITIVE
            and self.context.equal(square, mul(scale, matrix))
            for scale in scales
        )

    def _inside_a_congruence(self, matrix: Term) -> bool:
        """B^T M B, with the B that all terms share multiplied in."""
        terms = addends(matrix)
        if len(terms) < 2 or any(len(term.word) < 2 for term in terms):
            return False
        outer = terms[0].word[-1]
        if not all(t.word[-1] == outer and mirrors(t.word[0], outer, self.context) for t in terms):
            return False
        middle = add(*(Addend(t.coefficient, t.word[1:-1]).term(outer.shape.rows) for t in terms))
        injective = not self.strict or self.context.holds(apply(Op.FULL_COLUMN_RANK, outer))
        return injective and self.of(middle)

    def _beyond_a_given(self, matrix: Term) -> bool:
        """Takes off the multiple c B^T G B of a given G that cancels a term."""
        for given, strict in [*definite_givens(self.context), *residual_projections(matrix)]:
            for outer, scale in self._matches(addends(self.context.simplify(given)), matrix):
                fits = given.shape.rows == (outer[0] if outer else matrix).shape.rows
                if not fits or self.context.sign(scale) not in Sign.POSITIVE:
                    continue
                taken = mul(scale, joined((*transposed(outer), given, *outer)))
                question = self.weak if strict and not outer else self
                if question.moved.of(sub(matrix, taken)):
                    return True
        return False

    def _matches(self, given: list[Addend], matrix: Term) -> Iterator[tuple[Word, Term]]:
        if len(given) < 2:
            return
        for term in addends(matrix):
            for middle, outer in congruences(term.word, self.context):
                for like in _like(Addend(ONE, middle), given):
                    if self.context.sign(like.coefficient) in Sign.NONZERO:
                        yield outer, div(term.coefficient, like.coefficient)

    def _complete_the_square(self, matrix: Term) -> bool:
        """P + N is at least -N P^-1 N / 4, for a definite P and a symmetric N."""
        terms, size = addends(matrix), matrix.shape.rows
        pivots = [term for term in terms if self.strong._addend(term, size)]
        cross = [term.term(size) for term in terms if not self.weak._addend(term, size)]
        if len(terms) < 3 or not pivots or not cross or self.moves < _MOST_MOVES:
            return False
        pivot, mixed = pivots[0].term(size), add(*cross)
        least = mul(number(-1, 4), times(mixed, inverse(pivot), mixed))
        return self.moved.of(add(sub(sub(matrix, pivot), mixed), least))

    def _clear_an_inverse(self, matrix: Term) -> bool:
        """Multiplies on both sides by a matrix whose inverse ends a term."""
        ends = (term.word[-1] for term in addends(matrix) if len(term.word) > 1)
        inverted = [end.args[0] for end in ends if isinstance(end, Apply) and end.op == Op.INVERSE]
        return any(self.moved.of(times(transpose(t), matrix, t)) for t in inverted[:1])

    def _by_schur_complement(self, matrix: Term) -> bool:
        """For definite C and S, C - B^T S B and S^-1 - B C^-1 B^T are both so or neither is."""
        terms, size = addends(matrix), matrix.shape.rows
        for term in terms:
            scale = neg(term.coefficient)
            if self.context.sign(scale) not in Sign.POSITIVE:
                continue
            rest = add(*(other.term(size) for other in terms if other is not term))
            middle, outer = congruences(term.word, self.context)[-1]
            core = joined(middle, outer[0].shape.rows if outer else size)
            last = replace(self.strong, moves=int(self.moves == _MOST_MOVES))
            if len(terms) < 2 or not (last.of(core) and last.of(rest)):
                continue
            flipped = joined((*outer, inverse(rest), *transposed(outer)))
            if self.moved.of(sub(inverse(core), mul(scale, flipped))):
                return True
        return False


def _like(term: Addend, others: list[Addend]) -> list[Addend]:
    return [other for other in others if other.word == term.word]
