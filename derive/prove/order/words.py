"""A matrix as a sum of scaled products of letters. Nothing is multiplied out."""

from dataclasses import dataclass
from typing import TypeAlias

from derive.prove.context import Context
from derive.terms.build import ONE, column, identity, mul, times, transpose
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Size
from derive.terms.term import Apply, Term

Word: TypeAlias = tuple[Term, ...]


@dataclass(frozen=True)
class Addend:
    coefficient: Term
    word: Word  # empty for the identity

    def term(self, size: Size) -> Term:
        return mul(self.coefficient, joined(self.word, size))


def joined(word: Word, size: Size = UNIT) -> Term:
    """The product; `size` is that of the identity which an empty word stands for."""
    return times(*word) if word else identity(size)


def addends(matrix: Term) -> list[Addend]:
    match matrix:
        case Apply(Op.ZEROS):
            return []
        case Apply(Op.IDENTITY):
            return [Addend(ONE, ())]
        case Apply(Op.ADD, args):
            return [addend for operand in args for addend in addends(operand)]
        case Apply(Op.MUL, args) if len(scaled := [a for a in args if a.shape != SCALAR]) == 1:
            scale = mul(*(operand for operand in args if operand.shape == SCALAR))
            return [Addend(mul(scale, a.coefficient), a.word) for a in addends(scaled[0])]
        case Apply(Op.MATMUL, args):
            left, right = map(_as_one_addend, args)
            return [Addend(mul(left.coefficient, right.coefficient), left.word + right.word)]
        case Apply(Op.TRANSPOSE, (inner,)):
            return [Addend(a.coefficient, transposed(a.word)) for a in addends(inner)]
    return [Addend(ONE, (matrix,))]


def _as_one_addend(matrix: Term) -> Addend:
    found = addends(matrix)
    return found[0] if len(found) == 1 else Addend(ONE, (matrix,))


def transposed(word: Word) -> Word:
    return tuple(map(transpose, reversed(word)))


def closed_word(scalar: Term) -> Word:
    """Letters whose product has the scalar as its trace, if it is a form, a trace or an entry."""
    match scalar:
        case Apply(Op.TRACE, (matrix,)):
            found = _as_one_addend(matrix)
            return found.word if found.coefficient == ONE else (matrix,)
        case Apply(Op.MATMUL) if (found := _as_one_addend(scalar)).coefficient == ONE:
            return found.word
        case Apply(Op.ROW, (Apply(Op.TRANSPOSE, (Apply(Op.ROW, (matrix, i)),)), j)):
            left, right = (identity(size) for size in matrix.shape)
            return (transpose(column(left, i)), matrix, column(right, j))
        case Apply(Op.ROW, (vector, i)) if isinstance(vector, Apply) and vector.op != Op.MEMBER:
            selector = transpose(column(identity(vector.shape.rows), i))
            return closed_word(times(selector, vector))
    return ()


def mirrors(left: Term, right: Term, context: Context) -> bool:
    """Whether one is the transpose of the other."""
    if left.shape != right.shape.transposed:
        return False
    return left == transpose(right) or context.equal(left, transpose(right))


def congruences(word: Word, context: Context) -> list[tuple[Word, Word]]:
    """Each (S, B) for which the word is B^T S B, with B growing from the empty word."""
    found: list[tuple[Word, Word]] = [(word, ())]
    for length in range(1, len(word) // 2 + 1):
        if not mirrors(word[length - 1], word[-length], context):
            break
        found.append((word[length:-length], word[-length:]))
    return found
