"""From canonical tokens to a syntax tree. The parser knows nothing of what is declared."""

from collections.abc import Sequence

from derive.read.bars import resolve_bars
from derive.read.errors import Fault, ReadError
from derive.read.expressions import Parser, unparsed
from derive.read.integrals import integral
from derive.read.signs import outer_positions, split
from derive.read.syntax import Grid, Name, Node
from derive.read.tokens import Token

_CASE_WORDS = frozenset({"if", "for", "when", "&"})


def parse(tokens: Sequence[Token], depth: int = 0) -> Node:
    """The tree of one or more tokens whose brackets balance."""
    return Parser(resolve_bars(tokens), depth, _CONSTRUCTS).whole()


def _grid(parser: Parser) -> Node:
    begin = parser.take()
    inside, end = parser.up_to_closing(), parser.take().end
    name = begin.text.removeprefix("\\begin{").removesuffix("}")
    lines = split(inside, outer_positions(inside, {"\\\\"}))
    rows = tuple(row for line in lines if (row := _cells(line, parser.depth)))
    if not rows:
        raise ReadError("an empty environment", begin)
    return Grid(begin.start, end, name, rows)


def _cells(row: Sequence[Token], depth: int) -> tuple[Node, ...]:
    found: list[Node] = []
    for cell in split(row, outer_positions(row, _CASE_WORDS)):
        while cell and cell[-1].text in (",", ".", ";"):
            cell = cell[:-1]
        while cell and cell[0].text in (",", ":"):
            cell = cell[1:]
        if len(cell) == 1 and cell[0].text in ("otherwise", "else"):
            found.append(Name(cell[0].start, cell[0].end, "otherwise"))
        elif cell:
            found.append(_cell(cell, depth))
    return tuple(found)


def _cell(tokens: Sequence[Token], depth: int) -> Node:
    try:
        return parse(tokens, depth)
    except ReadError as error:
        if error.reason != Fault.UNREADABLE:
            raise
        return unparsed(tokens, error)


_CONSTRUCTS = {r"\int": integral, r"\begin": _grid}
