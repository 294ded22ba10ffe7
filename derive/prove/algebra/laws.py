"""The two tables that tie the kinds of atom to the code that makes and simplifies them."""

from collections.abc import Callable

from derive.prove.algebra import (
    determinants,
    fractions,
    inverses,
    matrices,
    powers,
    products,
    special,
    steps,
    sums,
    words,
)
from derive.prove.algebra.core import Algebra, Change, Laws, Rebuild
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.opaque import Operation, opaque
from derive.prove.algebra.polynomial import Atom, Kind, Letter, Poly
from derive.prove.algebra.words import Symmetry
from derive.terms.ops import Op

Indices = tuple[Atom, ...]


def _from_args(make: Callable[..., Poly]) -> Rebuild:
    return lambda algebra, atom, change, _: make(algebra, *map(change, atom.args))


def _letter(algebra: Algebra, letter: Letter, change: Change) -> Matrix:
    args = tuple(map(change, letter.args))
    if args == letter.args:
        return matrices.of_word(algebra, (letter,))
    if letter.flipped:
        return _letter(algebra, letter.transpose, change).transposed
    if isinstance(letter.label, Operation):
        return opaque(algebra, letter.label, args, letter.rows, letter.columns)
    if letter.label in (Op.INVERSE, Op.PSEUDO_INVERSE):
        invert = inverses.inverse if letter.label is Op.INVERSE else inverses.pseudo_inverse
        return invert(algebra, matrices.of_table(args[0].atom))
    is_own = letter.transpose is letter
    symmetry = Symmetry.SKEW if letter.skew else Symmetry.SYMMETRIC if is_own else Symmetry.NONE
    member = words.letter(algebra, letter.label, args, letter.rows, letter.columns, symmetry)
    return matrices.of_word(algebra, (member,))


def _word(algebra: Algebra, atom: Atom, change: Change, _: Indices) -> Poly:
    ends = [change(end) for end in atom.args]
    if all(change(arg) == arg for letter in atom.word for arg in letter.args):
        return words.path(algebra, atom.word, *ends) if ends else atom.poly
    matrix = matrices.chain(algebra, [_letter(algebra, letter, change) for letter in atom.word])
    return matrices.at(algebra, matrix, *ends) if ends else matrices.trace(algebra, matrix)


def _function(algebra: Algebra, atom: Atom, change: Change, _: Indices) -> Poly:
    assert isinstance(atom.label, Op)
    return special.FUNCTIONS[atom.label](algebra, *map(change, atom.args))


def _over(algebra: Algebra, atom: Atom, change: Change, indices: Indices) -> Poly:
    assert isinstance(atom.label, Op)
    return products.over(algebra, atom.label, indices[0], change(atom.args[0]))


def _table(algebra: Algebra, atom: Atom, change: Change, indices: Indices) -> Poly:
    return matrices.table(algebra, Matrix(change(atom.args[0]), *indices)).poly


def _opaque(algebra: Algebra, atom: Atom, change: Change, _: Indices) -> Poly:
    return algebra.atom(Kind.OPAQUE, *map(change, atom.args), label=atom.label).poly


def _determinant(algebra: Algebra, table: Poly) -> Poly:
    return determinants.determinant(algebra, matrices.of_table(table.atom))


LAWS = Laws(
    rebuild={
        Kind.GROUP: _from_args(lambda _, inner: inner),
        Kind.NEGATED: _from_args(lambda algebra, inner: -algebra.settled(inner)),
        Kind.ABS: _from_args(
            lambda algebra, inner: powers.absolute(algebra, algebra.settled(inner))
        ),
        Kind.EXP: _from_args(powers.exp),
        Kind.LOG: _from_args(products.log),
        Kind.POWER: _from_args(powers.rebuilt_power),
        Kind.SIGN: _from_args(steps.signum),
        Kind.DELTA: _from_args(steps.delta),
        Kind.FUNCTION: _function,
        Kind.PATH: _word,
        Kind.TRACE: _word,
        Kind.TABLE: _table,
        Kind.DETERMINANT: _from_args(_determinant),
        Kind.SUM: lambda algebra, atom, change, indices: sums.totals(
            algebra, indices, change(atom.args[0])
        ),
        Kind.OVER: _over,
        Kind.OPAQUE: _opaque,
    },
    settle={
        Kind.PRIME: powers.settle_root,
        Kind.NEGATED: powers.settle_root,
        Kind.ABS: powers.settle_root,
        Kind.GROUP: fractions.settle_group,
        Kind.POWER: powers.settle_power,
        Kind.DELTA: steps.settle_delta,
        Kind.SIGN: steps.settle_sign,
        Kind.FUNCTION: special.settle_function,
    },
    power=powers.rational_power,
)
