"""Pieces of LaTeX that know how tightly they hold together, and templates with slots for them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum, auto
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

_SLOT = re.compile(r"(?<!\\)#(\d+)")
_OPERATOR = re.compile(
    r"\\(sum|prod|int|lim|min_|max_|arg|nabla(\^2)?_|frac\{(\\partial|d)|operatorname\{stack)"
)
_SCRIPT = r"(\{[^{}]*(\{[^{}]*\}[^{}]*)*\}|\\[A-Za-z]+|[^{}\\])"
_ENDS_RAISED = re.compile(rf"(\^{_SCRIPT}(_{_SCRIPT})?|[!'])$")
_ENDS_LOWERED = re.compile(rf"_{_SCRIPT}$")
_WORD = re.compile(r"^[A-Za-z]{2,}")
_TALL = re.compile(r"\\(frac|sum|prod|int|begin)")


class Level(IntEnum):
    """How tightly printed text holds together, the loosest first."""

    LOGIC = auto()
    RELATION = auto()
    SUM = auto()
    HADAMARD = auto()
    OPERATOR = auto()  # would take in a factor written after it
    PRODUCT = auto()
    POWER = auto()
    INDEXED = auto()
    ATOM = auto()


class Text(NamedTuple):
    latex: str
    level: Level

    def at(self, level: Level) -> str:
        """In brackets, if it holds together less tightly than that."""
        return self.latex if self.level >= level else bracketed(self.latex)


class _Slot(NamedTuple):
    position: int
    level: Level
    is_beside_bar: bool
    after: str  # the template from here to the next slot


@dataclass(frozen=True)
class Template:
    """LaTeX in which #0, #1, ... stand for operands."""

    start: str
    slots: tuple[_Slot, ...]
    level: Level

    def filled(self, operand: Callable[[int], Text]) -> str:
        latex = self.start
        for position, level, is_beside_bar, after in self.slots:
            inner = operand(position).at(level)
            latex += (f" {inner} " if is_beside_bar and "|" in inner else inner) + after
        return latex


@lru_cache(maxsize=1024)
def parsed(source: str) -> Template:
    start, *rest = _SLOT.split(_upright(source))
    slots, before, level = [], start, _level(source)
    for position, after in zip(rest[::2], rest[1::2], strict=True):
        inner = Level.LOGIC
        if after.startswith(("^", "_", "!", "'")):
            inner = Level.ATOM if after[0] == "_" else Level.INDEXED
        elif level == Level.OPERATOR and before.count("{") == before.count("}"):
            inner = Level.OPERATOR
        slots.append(_Slot(int(position), inner, "|" in (before[-1:], after[:1]), after))
        before += f"#{position}{after}"
    return Template(start, tuple(slots), level)


@lru_cache(maxsize=1024)
def named(source: str) -> Text:
    return Text(_upright(source), _level(source))


def _upright(source: str) -> str:
    return _WORD.sub(r"\\mathrm{\g<0>}", source)


def _level(source: str) -> Level:
    if _OPERATOR.match(source):
        return Level.OPERATOR
    if _ENDS_RAISED.search(source):
        return Level.POWER
    return Level.INDEXED if _ENDS_LOWERED.search(source) else Level.ATOM


def bracketed(latex: str, opening: str = "(", closing: str = ")") -> str:
    is_tall = _TALL.search(latex)
    return rf"\left{opening}{latex}\right{closing}" if is_tall else opening + latex + closing


def _digits(whole: int) -> str:
    """`str` refuses more than 4300 digits."""
    return str(Decimal(whole))


def with_places(value: Fraction, places: int) -> str:
    digits = _digits(abs(value * 10**places).numerator).rjust(places + 1, "0")
    return "-" * (value < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def numeral(value: Fraction) -> Text:
    if value.numerator < 0:
        return Text("-" + numeral(-value).latex, Level.SUM)
    if value.denominator == 1:
        return Text(_digits(value.numerator), Level.ATOM)
    return Text(
        rf"\frac{{{_digits(value.numerator)}}}{{{_digits(value.denominator)}}}", Level.PRODUCT
    )
