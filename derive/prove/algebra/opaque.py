"""Operations that no rule reduces: known only by the normal forms of their operands."""

from dataclasses import dataclass

from derive.prove.algebra import matrices
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.polynomial import ONE, Atom, Kind, Poly
from derive.prove.algebra.words import Symmetry, letter
from derive.terms.ops import AVERAGES, LAWS, STATEMENTS, Op
from derive.terms.term import Symbol, Term

_NO_NUMBERS = LAWS | STATEMENTS | {Op.WHERE}
_COMMUTE_WITH_TRANSPOSE = (Op.EXPECTATION, Op.MATRIX_POWER)


@dataclass(frozen=True)
class Operation:
    """The label of an opaque atom or letter."""

    op: Op
    variable: Symbol | None = None  # the real variable bound in the first operand
    verbatim: Term | None = None  # a function symbol, or a whole term that cannot be opened

    def __hash__(self) -> int:
        return hash(self.op)


def is_average(atom: Atom) -> bool:
    return isinstance(atom.label, Operation) and atom.label.op in (*AVERAGES, Op.MEDIAN)


def is_number(atom: Atom) -> bool:
    """Tables, laws and statements are atoms too, but only ever stand alone as operands."""
    op = atom.label.op if isinstance(atom.label, Operation) else atom.label
    is_named = atom.kind in (Kind.OPAQUE, Kind.OVER)
    return atom.kind != Kind.TABLE and not (is_named and op in _NO_NUMBERS)


def packed(algebra: Algebra, matrix: Matrix) -> Poly:
    """A scalar as itself, and any other matrix as a table."""
    is_scalar = matrix.rows == matrix.columns == ONE
    return matrix.entries if is_scalar else matrices.table(algebra, matrix).poly


def unpacked(algebra: Algebra, operand: Poly) -> Matrix:
    if operand.is_atom(Kind.TABLE):
        return matrices.of_table(operand.atom)
    return matrices.blank(algebra, ONE, ONE).holding(operand)


def opaque(
    algebra: Algebra, operation: Operation, args: tuple[Poly, ...], rows: Poly, columns: Poly
) -> Matrix:
    if rows == columns == ONE:
        return unpacked(algebra, algebra.atom(Kind.OPAQUE, *args, label=operation).poly)
    if operation.op in _COMMUTE_WITH_TRANSPOSE:
        return matrices.compound(algebra, operation, unpacked(algebra, args[0]), *args[1:])
    named = letter(algebra, operation, args, rows, columns, Symmetry.NONE)
    return matrices.of_word(algebra, (named,))
