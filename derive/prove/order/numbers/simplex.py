"""Exact linear programming: is some nonnegative combination of sparse columns zero?"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

from flint import fmpq

from derive.prove.algebra.polynomial import Rational

Key = TypeVar("Key", bound=Hashable)
_Row = dict[int, fmpq]  # by column
_VALUE = -1  # the column of the right-hand sides
_UPDATES_PER_UNIT = 50  # of the prover's work


def cancels(
    columns: Sequence[Mapping[Key, Rational]], marked: Sequence[bool], spend: Callable[[int], None]
) -> bool:
    """Whether the columns add to zero under weights >= 0, not all zero on the marked ones."""
    usable = _usable(columns)
    objective = {column: fmpq(1) for column in usable if marked[column]}
    rows: dict[Key, _Row] = {}
    for column in usable:
        for key, entry in columns[column].items():
            rows.setdefault(key, {})[column] = fmpq(entry.numerator, entry.denominator)
    return bool(objective) and _feasible([*rows.values(), objective | {_VALUE: fmpq(1)}], spend)


def _usable(columns: Sequence[Mapping[Key, Rational]]) -> list[int]:
    """Drops, until none is left, each column with an entry that no other column can cancel."""
    usable, count = list(range(len(columns))), -1
    signs = [{(key, entry > 0) for key, entry in column.items()} for column in columns]
    while count != len(usable):
        count = len(usable)
        cancellable = {(key, not sign) for column in usable for key, sign in signs[column]}
        usable = [column for column in usable if signs[column] <= cancellable]
    return usable


def _feasible(rows: list[_Row], spend: Callable[[int], None]) -> bool:
    """The first phase of the simplex method, with Bland's rule so that it ends."""
    basis = [-2 - position for position in range(len(rows))]  # artificial variables
    shortfall: _Row = {}
    for row in rows:
        _subtract(shortfall, row, fmpq(-1))
    while _VALUE in shortfall:
        entering = min((c for c, gain in shortfall.items() if c >= 0 and gain > 0), default=None)
        if entering is None:
            return False
        *_, leaving = min(
            (row.get(_VALUE, 0) / row[entering], basis[position], position)
            for position, row in enumerate(rows)
            if row.get(entering, 0) > 0
        )
        scale = rows[leaving][entering]
        pivot = rows[leaving] = {column: entry / scale for column, entry in rows[leaving].items()}
        basis[leaving] = entering
        changing = [row for row in (*rows, shortfall) if row is not pivot and entering in row]
        spend(1 + len(changing) * len(pivot) // _UPDATES_PER_UNIT)
        for row in changing:
            _subtract(row, pivot, row[entering])
    return True


def _subtract(row: _Row, other: _Row, multiple: fmpq) -> None:
    for column, entry in other.items():
        if value := row.get(column, 0) - multiple * entry:
            row[column] = value
        else:
            del row[column]
