"""The keys under which a name with scripts or brackets may have been declared."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, product

from derive.interpret.naming.survey import mentions
from derive.interpret.notation.scripts import index_pieces
from derive.interpret.scope import SLOT
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Node,
    Numeral,
    Run,
    Scripted,
    Sign,
    bare,
    factors_of,
    remembered,
    written,
)

LISTS = (Level.CONDITION, Level.SEMICOLON, Level.COMMA)
_INDICES = re.compile("[ijklmnt]{2,3}|[ijk][a-z]|[a-z][ijk]")
_SHORT_WORDS = ("in", "min", "lin", "int", "id")
_Split = tuple[Node | None, tuple[Node, ...], Node | None]  # in the key, indices, left over


@dataclass(frozen=True)
class Form:
    """One way to part a name with scripts into a key, its indices, and scripts that act on it."""

    key: str
    indices: tuple[Node, ...]
    rest: Scripted
    letters: frozenset[str] = frozenset()  # those in the key that may be indices


def listed(nodes: Sequence[Node]) -> Node | None:
    if len(nodes) < 2:
        return nodes[0] if nodes else None
    signs = (",",) * (len(nodes) - 1)
    return Chain(nodes[0].start, nodes[-1].end, Level.COMMA, tuple(nodes), signs)


def _slot(node: Node) -> Node:
    return Sign(node.start, node.end, SLOT)


def _lower_splits(lower: Node | None) -> Iterator[_Split]:
    yield lower, (), None
    if lower is None:
        return
    pieces = index_pieces(lower)
    if 2 <= len(pieces) <= 3:
        for mask in list(product((False, True), repeat=len(pieces)))[1:]:
            marked = list(zip(pieces, mask, strict=True))
            key = listed([_slot(piece) if is_index else piece for piece, is_index in marked])
            yield key, tuple(piece for piece, is_index in marked if is_index), None
    is_product = isinstance(factors_of(lower)[0], Numeral)
    if len(pieces) > 1 and not is_product:
        yield _slot(lower), pieces[:1], listed(pieces[1:])
    elif not isinstance(lower, Group):
        yield _slot(lower), (lower,), None
    yield None, (), lower


def _upper_splits(upper: Node | None) -> Iterator[_Split]:
    yield upper, (), None
    if isinstance(upper, Group):
        yield replace(upper, body=_slot(upper)), (upper.body,), None
    if upper is not None:
        yield None, (), upper


def spells_a_word(lower: Node | None) -> bool:
    """The letters of `x_{ijk}` are indices; those of `E_{in}` and `w_{init}` are not."""
    if not isinstance(lower, Run) or not written(lower).isalpha():
        return False
    return not _INDICES.fullmatch(written(lower)) or written(lower) in _SHORT_WORDS


def index_letters(lower: Node | None, upper: Node | None) -> frozenset[str]:
    """The letters in a subscript, or in brackets above a name, but not those of a label."""
    scripts = (None if spells_a_word(lower) else lower, upper if isinstance(upper, Group) else None)
    return frozenset[str]().union(*map(mentions, filter(None, scripts)))


@remembered
def forms(name: Scripted) -> list[Form]:
    """The most literal first: `s_p^2`, then `s_p`, `s_#^2`, `s_#`, `s^2`, `s`."""
    if bare(name) is name.base:
        return [Form(written(name.base), (), name)]
    return [
        Form(
            written(name.with_scripts(lower, upper, primes)),
            (*high_indices, *low_indices),
            name.with_scripts(low_rest, high_rest, name.primes - primes),
            index_letters(lower, upper),
        )
        for lower, low_indices, low_rest in _lower_splits(name.lower)
        for upper, high_indices, high_rest in _upper_splits(name.upper)
        for primes in dict.fromkeys((name.primes, 0))
    ]


@remembered
def call_pattern(inside: Node) -> str:
    """`(#;#)` for the brackets of `f(x; D)`."""

    def pattern(node: Node) -> str:
        if not isinstance(node, Chain) or node.level not in LISTS:
            return SLOT
        pieces = zip(("", *node.signs), map(pattern, node.parts), strict=True)
        return "".join(text for piece in pieces for text in piece)

    return f"({pattern(inside)})"


@lru_cache(maxsize=256)
def numbered(pattern: str) -> str:
    """A key as a template: `f(#0;#1)` for `f(#;#)`."""
    positions = count()
    return re.sub(SLOT, lambda _: f"#{next(positions)}", pattern)
