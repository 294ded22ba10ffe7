"""Symbolic sizes and the shapes made of them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple


class Size(NamedTuple):
    """An integer polynomial in size letters, kept canonical so that `==` compares sizes."""

    parts: tuple[tuple[tuple[str, ...], int], ...]  # (letters multiplied, coefficient), sorted

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(value: int | str) -> Size:
        if isinstance(value, str):
            return Size((((value,), 1),))
        return Size((((), value),) if value else ())

    @property
    def letters(self) -> frozenset[str]:
        return frozenset([letter for letters, _ in self.parts for letter in letters])

    @property
    def constant(self) -> int | None:
        """The value, if no letter is in it."""
        if any(letters for letters, _ in self.parts):
            return None
        return sum(coefficient for _, coefficient in self.parts)

    def __add__(self, other: Size) -> Size:  # type: ignore[override]
        return _collected([*self.parts, *other.parts])

    def __sub__(self, other: Size) -> Size:
        return _collected([*self.parts, *[(letters, -own) for letters, own in other.parts]])

    def __mul__(self, other: Size) -> Size:  # type: ignore[override]
        return _collected(
            [(tuple(sorted(a + b)), x * y) for a, x in self.parts for b, y in other.parts]
        )

    def replaced(self, values: Mapping[str, Size]) -> Size:
        if self.letters.isdisjoint(values):
            return self
        parts: list[tuple[tuple[str, ...], int]] = []
        for letters, coefficient in self.parts:
            part = Size.of(coefficient)
            for letter in letters:
                part *= values.get(letter, Size.of(letter))
            parts += part.parts
        return _collected(parts)

    def __str__(self) -> str:
        pieces = []
        for letters, coefficient in sorted(self.parts, key=lambda part: (part[1] < 0, not part[0])):
            factor = [] if letters and abs(coefficient) == 1 else [str(abs(coefficient))]
            pieces.append(("- " if coefficient < 0 else "+ ") + " ".join([*factor, *letters]))
        return " ".join(pieces).removeprefix("+ ") or "0"


def _collected(parts: list[tuple[tuple[str, ...], int]]) -> Size:
    totals: dict[tuple[str, ...], int] = {}
    for letters, coefficient in parts:
        totals[letters] = totals.get(letters, 0) + coefficient
    return Size(tuple(sorted(part for part in totals.items() if part[1])))


UNIT = Size.of(1)


class Shape(NamedTuple):
    """Every term is a matrix: a scalar is 1×1 and a vector is a column."""

    rows: Size
    columns: Size

    @property
    def transposed(self) -> Shape:
        return Shape(self.columns, self.rows)

    @property
    def is_square(self) -> bool:
        return self.rows == self.columns

    @property
    def letters(self) -> frozenset[str]:
        return self.rows.letters | self.columns.letters

    def replaced(self, values: Mapping[str, Size]) -> Shape:
        return Shape(self.rows.replaced(values), self.columns.replaced(values))

    def __str__(self) -> str:
        if self == SCALAR:
            return "a scalar"
        if self.columns == UNIT:
            return f"a vector of length {self.rows}"
        rows, columns = (f"({size})" if len(size.parts) > 1 else str(size) for size in self)
        return f"a {rows}×{columns} matrix"


SCALAR = Shape(UNIT, UNIT)
