"""Candidate rows for a table that is to meet new moments, the simplest first."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from operator import add

from flint import fmpq

from numeric.chance.setting.tables import Row, flattened, refilled
from numeric.chance.world import Table
from numeric.matrices import dot
from numeric.scalars import ONE, ZERO
from numeric.truth import TooMuchWork

Point = Sequence[fmpq]

_MOST_COORDINATES = 10


def extremes(table: Table, length: fmpq, *, one_sided: bool) -> list[Row]:
    """Rare outcomes far from the mean: on both sides, or balanced by common ones near it."""
    mean = _mean(table)
    steps = (length, -1 / length, -length / 64, -length / 4) if one_sided else (length, -length)
    moved = (
        [x + step * (k == axis) for k, x in enumerate(mean)]
        for step in (ZERO, *steps)
        for axis in range(len(mean))
    )
    return [refilled(table.rows[0], point) for point in moved]


def _mean(table: Table) -> Point:
    coordinates = list(zip(*map(flattened, table.rows), strict=True))
    if len(coordinates) > _MOST_COORDINATES:
        raise TooMuchWork("too many random numbers must meet given moments together")
    return [dot(table.weights, coordinate) for coordinate in coordinates]


def pools(
    table: Table, reach: fmpq, spare: Iterable[Row], is_conditional: bool, *, alike: bool
) -> Iterator[list[Row]]:
    """Steps from the mean along each axis and along pairs of axes, ever longer.

    A conditional equation needs steps from each present row too. With `alike`, rows whose
    entries are all equal come first: they make the members of a family as dependent as can be.
    """
    points, mean = list(map(flattened, table.rows)), _mean(table)
    size = len(mean)
    centres = [mean, *points] if is_conditional else [mean]
    axes = [[ZERO + side * (k == j) for k in range(size)] for j in range(size) for side in (1, -1)]
    pairs = [list(map(add, *pair)) for pair in combinations(axes, 2)]
    stay = [ZERO] * size

    def around(centres: Sequence[Point], steps: Sequence[Point], length: fmpq) -> list[Row]:
        return [
            refilled(table.rows[0], [x + length * d for x, d in zip(centre, step, strict=True)])
            for centre, step in product(centres, steps)
        ]

    if alike:
        diagonal = [stay, [ONE] * size, [-ONE] * size]
        yield [
            row for length in (ONE, reach) for row in around([[mean[0]] * size], diagonal, length)
        ]
    rounded = [fmpq(entry.round()) for entry in mean]
    yield [
        *around(centres, [*axes, stay], ONE),
        *table.rows,
        *around([rounded], [stay, *axes], ONE),
    ]
    yield around(centres, axes, fmpq(2)) + (around([mean], pairs, ONE) if size == 2 else [])
    yield around(centres, axes, reach * size)
    yield [*around([mean], pairs, reach * size), *spare]
