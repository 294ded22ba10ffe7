r"""Lists, sums and products written with `\dots`: the first and last items give the pattern."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from derive.interpret import fitting
from derive.interpret.reader import Reader
from derive.read.errors import ReadError
from derive.read.syntax import (
    Chain,
    Command,
    Level,
    Name,
    Node,
    Numeral,
    Run,
    Sign,
    descendants,
    run_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.size import UNIT, Size
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import as_size, bind

Signed = tuple[str, Node]

COUNTER = r"\iota"  # the name under which the pattern's index is bound


def is_gap(node: Node) -> bool:
    return text_of(node) in (r"\dots", r"\vdots")


def _generalised(first: Any, last: Any, changes: list[tuple[Node, Node]]) -> Any:
    """The last item, with the counter wherever it differs from the first."""
    if isinstance(first, tuple) and isinstance(last, tuple) and len(first) == len(last):
        return tuple(_generalised(a, b, changes) for a, b in zip(first, last, strict=True))
    if not isinstance(first, Node) or not isinstance(last, Node):
        return last
    if written(first) == written(last):
        return last
    if isinstance(first, Numeral | Name) or type(first) is not type(last):
        changes.append((first, last))
        return Name(last.start, last.end, COUNTER)
    parts = {f.name: (getattr(first, f.name), getattr(last, f.name)) for f in fields(last)}
    return replace(last, **{name: _generalised(*pair, changes) for name, pair in parts.items()})


def _at(pattern: Node, value: str) -> str:
    return _plain(pattern).replace(COUNTER, value)


def _plain(node: Node) -> str:
    return written(node).translate(str.maketrans("", "", "{} "))


def _pattern(items: Sequence[Node]) -> tuple[Node, Node, Node]:
    """The general item, and the counter's first and last values. Every item shown must fit."""
    gaps = [position for position, item in enumerate(items) if is_gap(item)]
    changes: list[tuple[Node, Node]] = []
    pattern = _generalised(items[0], items[-1], changes)
    ends = {(written(first), written(last)) for first, last in changes}
    start = written(changes[0][0]) if changes else ""
    if len(ends) != 1 or gaps != [len(items) - 2] or not start.isdigit():
        raise ReadError("the pattern of these dots is not clear", items[gaps[0]])
    for step, item in enumerate(items[:-2]):
        if _at(pattern, str(int(start) + step)) != _plain(item):
            raise ReadError("the pattern of these dots is not clear", item)
    first, last = changes[0]
    is_counting = int(start) <= 1 and (
        text_of(pattern) != COUNTER or (len(items) > 3 and "^" not in written(last))
    )
    if _may_skip(last) and not is_counting:
        raise ReadError("the step of these dots is not clear", items[-1])
    return pattern, first, last


def _may_skip(last: Node) -> bool:
    """An end such as `2n - 1` or `n^2` may be the general item, and no count of the items."""
    return any(
        isinstance(part, Run | Command) or scripted(part).upper for part in descendants(last)
    )


def _is_left_out(item: Node, pattern: Node) -> bool:
    """Whether an item has the pattern, though it is out of step with those that follow."""
    changes: list[tuple[Node, Node]] = []
    same = written(_generalised(item, pattern, changes)) == written(pattern)
    return same and all(isinstance(a, Numeral) and text_of(b) == COUNTER for a, b in changes)


def progression(reader: Reader, items: Sequence[Node]) -> tuple[Symbol, Term, Term, Term]:
    """The index, its bounds and the general item."""
    pattern, *ends = _pattern(items)
    low, high = (fitting.scalar(reader, reader.term(end)) for end in ends)
    reader.count(high)
    if low not in (build.ZERO, build.ONE) and high.free and high.free <= reader.counts:
        # The items before the first that has the pattern are there, so the end is not among them.
        reader.facts.append(build.le(low, build.add(high, build.ONE)))
    index = reader.fresh("i")
    reader.ranges[index] = (low, high)
    with reader.binding({COUNTER: index}):
        return index, low, high, reader.term(pattern)


def series(reader: Reader, items: list[Signed]) -> tuple[list[Term], list[Signed]]:
    """The sums that dots stand for among the terms of a sum, and the terms that are left."""
    gap = next((at for at, (_, node) in enumerate(items) if is_gap(node)), None)
    if gap is None:
        return [], items
    for first in range(max(gap - 4, 0), gap):
        signs, nodes = zip(*items[first : gap + 2], strict=True)
        if len(set(signs)) == 1 and _has_pattern(nodes):
            if first > max(gap - 4, 0) and _is_left_out(items[first - 1][1], _pattern(nodes)[0]):
                break
            total = build.summation(*progression(reader, nodes))
            later, rest = series(reader, items[gap + 2 :])
            return [total if signs[0] == "+" else build.neg(total), *later], [*items[:first], *rest]
    raise ReadError("the pattern of these dots is not clear", items[gap][1])


def _has_pattern(items: Sequence[Node]) -> bool:
    try:
        _pattern(items)
    except ReadError:
        return False
    return True


def long_product(reader: Reader, factors: Sequence[Node]) -> Term:
    items = [factor for factor in factors if text_of(factor) not in (r"\cdot", r"\times")]
    if any(isinstance(item, Sign) for item in items):
        raise ReadError("the pattern of these dots is not clear", run_of(tuple(factors)))
    index, low, high, body = progression(reader, items)
    return bind(Op.PRODUCT, index, fitting.scalar(reader, body), low, high)


def _stacked(reader: Reader, items: Sequence[Node], transposed: bool) -> Term:
    index, low, high, body = progression(reader, items)
    body = build.transpose(body) if transposed else body
    size: Size | None = as_size(high)
    if low != build.ONE or size is None or body.shape.rows != UNIT:
        raise ReadError("these dots do not count rows or columns from 1", items[0])
    match body:
        case Apply(Op.ROW, (array, position)) if position == index and array.shape.rows == size:
            if index not in array.free:
                return array
    return build.stack(index, size, body)


def column_of(reader: Reader, items: Sequence[Node]) -> Term:
    return _stacked(reader, items, transposed=False)


def row_of(reader: Reader, items: Sequence[Node]) -> Term:
    """Items side by side, as in `(a, b)` or `[x_1, \\dots, x_n]`."""
    if any(is_gap(item) for item in items):
        return build.transpose(_stacked(reader, items, transposed=True))
    return fitting.blocks(reader, [[reader.term(item) for item in items]], items[0])


def counting(letter: str, first: Node, last: Node) -> Node:
    r"""The range `i = first, \dots, last`."""
    start, end = first.start, last.end
    opening = Chain(start, end, Level.RELATION, (Name(start, end, letter), first), ("=",))
    return Chain(start, end, Level.COMMA, (opening, Name(start, end, r"\dots"), last), (",", ","))


def as_range(items: Sequence[Node]) -> tuple[Node, Node]:
    """The general item of a list, and the range that it runs over."""
    pattern, first, last = _pattern(items)
    return pattern, counting(COUNTER, first, last)
