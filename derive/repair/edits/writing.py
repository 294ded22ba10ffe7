"""The author's symbols, and exponents written in the author's way."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from derive.read.spelling import canonical
from derive.read.syntax import (
    Command,
    Node,
    Scripted,
    text_of,
    written,
)
from derive.read.tokens import tokenize
from derive.repair.edits.side import Kind, Side

_TRANSPOSE = re.compile(r"\^\{?(\\top|\\intercal|\\math(?:rm|sf)\{T\}|T)")


@dataclass(frozen=True)
class Vocabulary:
    """What the author has written in the step, and may have meant at another place of it."""

    symbols: Mapping[str, Kind]
    transpose: str
    conditions: tuple[str, ...]

    @staticmethod
    def of(symbols: Mapping[str, Kind], conditions: Iterable[str], step: str) -> "Vocabulary":
        found = _TRANSPOSE.search(step)
        return Vocabulary(symbols, found[1] if found else "T", tuple(dict.fromkeys(conditions)))

    def of_kind(self, kind: Kind) -> list[str]:
        return [text for text, own in self.symbols.items() if own == kind]


def exponent_of(node: Node) -> str:
    upper = node.upper if isinstance(node, Scripted) else None
    return "" if upper is None else text_of(upper) or written(upper)


def superscript(exponent: str) -> str:
    if not exponent:
        return ""
    is_one_sign = len(canonical(tokenize(exponent))) == 1
    return f"^{exponent}" if is_one_sign else f"^{{{exponent}}}"


def raised(side: Side, factor: Node, exponent: str) -> str:
    """The factor with this exponent in place of its own."""
    if not isinstance(factor, Scripted) or factor.upper is None:
        is_fraction = isinstance(factor, Command) and factor.name == r"\frac"
        text = rf"\left({side.typed(factor)}\right)" if is_fraction else side.typed(factor)
        return text + superscript(exponent)
    lower = f"_{{{side.typed(factor.lower)}}}" if factor.lower else ""
    is_short = len(tokenize(lower)) == 4
    lower = f"_{lower[2:-1]}" if is_short else lower
    return side.typed(factor.base) + "'" * factor.primes + lower + superscript(exponent)
