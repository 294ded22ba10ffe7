"""Turns a matrix of arbitrary numbers into one with given properties, exactly."""

from collections.abc import Callable, Hashable, Set
from enum import Enum
from operator import add, sub

from numeric import linear
from numeric.matrices import Matrix, dot, entrywise
from numeric.ops import Op
from numeric.sampling.tape import Tape
from numeric.scalars import ONE, ZERO, Scalar

_DEFINITE = frozenset({Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE})
SYMMETRIES = _DEFINITE | {Op.SYMMETRIC}
RIGID = frozenset({Op.ORTHOGONAL, Op.IDEMPOTENT, Op.RANK})  # lost by any linear correction


class Pattern(Enum):
    """Special matrices, which random ones almost never are."""

    NONE = 0
    CONSTANT = 1
    RANK_ONE = 2
    SINGULAR = 3
    TRIANGULAR = 4
    ONE_ENTRY = 5  # in the upper right corner, so that a square matrix is nilpotent


def patterned(raw: Matrix, pattern: Pattern) -> Matrix:
    match pattern:
        case Pattern.RANK_ONE if min(raw.height, raw.width) > 1:
            return _of_rank(raw, 1)
        case Pattern.SINGULAR:
            return _of_rank(raw, min(raw.height, raw.width) - 1)
        case Pattern.TRIANGULAR:
            return Matrix.of_rows(
                [([ZERO] * i + row[i:])[: raw.width] for i, row in enumerate(raw.rows())]
            )
        case Pattern.ONE_ENTRY:
            kept = [x if index == raw.width - 1 else ZERO for index, x in enumerate(raw.entries)]
            return Matrix(raw.height, raw.width, kept)
    return raw


def structured(
    raw: Matrix, properties: Set[Op], rank: int | None, tape: Tape, key: Hashable
) -> Matrix:
    """`ORTHOGONAL` of a tall matrix means orthonormal columns."""
    size = raw.height
    if Op.SKEW_SYMMETRIC in properties:
        return _skew(raw)
    if not properties & {*SYMMETRIES, Op.DIAGONAL, Op.IDEMPOTENT}:
        if Op.ORTHOGONAL in properties:
            return _orthonormal(raw, tape, key)
        return raw if rank is None else _of_rank(raw, rank)
    if properties == {Op.SYMMETRIC} and not tape.special((key, "spectrum")):
        return _square(raw, lambda i, j: raw.entries[max(i, j) * size + min(i, j)])
    middle = Matrix.diagonal(_spectrum(raw, properties, rank, tape, key))
    if Op.DIAGONAL in properties:
        return middle
    if not properties & SYMMETRIES:
        basis = _unit_lower(raw) @ _unit_lower(raw.transposed).transposed
        return basis @ middle @ linear.inverse(basis)
    rotated = properties & {Op.ORTHOGONAL, Op.IDEMPOTENT} or tape.special((key, "rotated"))
    basis = _rotation(raw) if rotated else _unit_lower(raw)
    return basis @ middle @ basis.transposed


def _spectrum(
    raw: Matrix, properties: Set[Op], rank: int | None, tape: Tape, key: Hashable
) -> list[Scalar]:
    entries = raw.entries[:: raw.width + 1]
    if Op.ORTHOGONAL in properties:
        entries = _signs(raw.height, tape, key)
    if properties & _DEFINITE:
        entries = list(map(abs, entries))
    if Op.IDEMPOTENT in properties:
        entries = [ONE] * raw.height
    if properties & {Op.POSITIVE_DEFINITE, Op.ORTHOGONAL}:
        return [entry or ONE for entry in entries]
    if rank is not None:
        return [(entry or ONE) if index < rank else ZERO for index, entry in enumerate(entries)]
    vanishes = tape.choice if Op.IDEMPOTENT in properties else tape.special
    options = 2 if Op.IDEMPOTENT in properties else 1
    return [ZERO if vanishes((key, "null", i), options) else x for i, x in enumerate(entries)]


def _signs(count: int, tape: Tape, key: Hashable) -> list[Scalar]:
    return [-ONE if tape.choice((key, "sign", index), 2) else ONE for index in range(count)]


def _square(raw: Matrix, entry: Callable[[int, int], Scalar]) -> Matrix:
    span = range(raw.height)
    return Matrix(raw.height, raw.height, [entry(i, j) for i in span for j in span])


def _below(raw: Matrix, i: int, j: int) -> Scalar:
    return raw.entries[i * raw.width + j] if j < min(i, raw.width) else ZERO


def _unit_lower(raw: Matrix) -> Matrix:
    return _square(raw, lambda i, j: ONE if i == j else _below(raw, i, j))


def _skew(raw: Matrix) -> Matrix:
    return _square(raw, lambda i, j: _below(raw, i, j) - _below(raw, j, i))


def _rotation(raw: Matrix) -> Matrix:
    """Cayley's transform, which is rational."""
    skew, identity = _skew(raw), Matrix.identity(raw.height)
    difference: Matrix = entrywise(sub, identity, skew)
    return difference @ linear.inverse(entrywise(add, identity, skew))


def _orthonormal(raw: Matrix, tape: Tape, key: Hashable) -> Matrix:
    if raw.width > raw.height:
        return raw
    signs = _signs(raw.width, tape, key)
    if raw.width == 1:
        return Matrix(raw.height, 1, [signs[0] * entry for entry in on_sphere(raw.entries)])
    rows = [row[: raw.width] for row in _rotation(raw).rows()]
    return Matrix.of_rows(rows) @ Matrix.diagonal(signs)


def on_sphere(entries: list[Scalar]) -> list[Scalar]:
    """A rational unit vector, by stereographic projection of all entries but the first."""
    square = dot(entries[1:], entries[1:])
    return [entry / (1 + square) for entry in (1 - square, *(2 * x for x in entries[1:]))]


def _of_rank(raw: Matrix, rank: int) -> Matrix:
    """Of that rank at most, and of exactly that rank if the numbers are generic."""
    if not 0 < rank <= min(raw.height, raw.width):
        return Matrix(raw.height, raw.width, [ZERO] * len(raw.entries))
    return Matrix.of_rows([row[:rank] for row in raw.rows()]) @ Matrix.of_rows(raw.rows()[:rank])
