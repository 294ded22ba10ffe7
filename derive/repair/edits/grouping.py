"""Edits that change what a bracket holds."""

from collections.abc import Iterator
from itertools import combinations

from derive.read.syntax import (
    Chain,
    Group,
    Name,
    Node,
    Scripted,
)
from derive.repair.draft import Edit
from derive.repair.edits.side import Side
from derive.repair.edits.writing import Vocabulary, raised, superscript


def moved_brackets(side: Side, _: Vocabulary) -> Iterator[Edit]:
    for summands in side.sums:
        for first, last in combinations(summands, 2):
            starts = first.factors[0 if first.is_negative else 1 :]
            yield from (_bracketed(side, start, last.body) for start in starts)
            yield from (_bracketed(side, first.body, end) for end in last.factors[:-1])
    yield from _under_one_exponent(side)
    for node in side.nodes:
        if isinstance(node, Group) and node.opening == "(" and isinstance(node.body, Chain):
            yield side.put(node, side.typed(node.body), 2)


def _under_one_exponent(side: Side) -> Iterator[Edit]:
    """`X^T X^{-1}` for `(X^T X)^{-1}`."""
    for summand in side.summands:
        for first, last in combinations(summand.factors, 2):
            if isinstance(last, Scripted) and last.upper:
                inside = side.typed(first, last).removesuffix(side.typed(last))
                whole = f"({inside}{raised(side, last, '')})" + superscript(side.typed(last.upper))
                yield side.put(first, whole, 2, last)


def powers_across_brackets(side: Side, _: Vocabulary) -> Iterator[Edit]:
    """`E[X]^2` for `E[X^2]`, and the reverse."""
    for node in side.nodes:
        match node:
            case Scripted(base=Group(body=Name() as inner) as group, upper=upper) if upper:
                edit = side.put(inner, side.typed(inner) + superscript(side.typed(upper)), 0)
                yield side.put(node, edit.applied(side.draft.text, side.span(group)), 2)
            case Group(body=Scripted(upper=upper) as inner) if upper:
                edit = side.put(inner, raised(side, inner, ""), 0)
                plain = edit.applied(side.draft.text, side.span(node))
                yield side.put(node, plain + superscript(side.typed(upper)), 2)


def _bracketed(side: Side, first: Node, last: Node) -> Edit:
    return side.put(first, f"({side.typed(first, last)})", 2, last)
