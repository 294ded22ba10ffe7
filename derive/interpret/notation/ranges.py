r"""Which letters an operator or a trailing range binds, and to what: `1 \le i < j \le n`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from derive.interpret import relations
from derive.interpret.naming import names
from derive.interpret.naming.keys import LISTS
from derive.interpret.naming.survey import is_atom
from derive.interpret.notation.dots import COUNTER, is_gap
from derive.interpret.reader import Bounds, Reader
from derive.interpret.stating import sets
from derive.read.alphabet import is_name, unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Chain,
    Level,
    Node,
    factors_of,
    head,
    parts_of,
    run_of,
    text_of,
    written,
)
from derive.terms import build, notation
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Symbol, Term
from derive.terms.walk import apply, as_size, operations

_PAIRED_LETTERS = frozenset("ijkl")


@dataclass
class Indices:
    """Bound letters, outermost first, and conditions on them that their bounds do not express."""

    names: dict[str, Symbol] = field(default_factory=dict)
    conditions: list[Node] = field(default_factory=list)
    sets: dict[Symbol, Node] = field(default_factory=dict)  # for a letter in an unknown set

    def add(self, reader: Reader, node: Node, bounds: Bounds | None) -> Symbol:
        if not is_name(head(node)) or not is_atom(node):
            raise ReadError(f"`{written(node)}` cannot be an index", node)
        key = unbolded(written(node))
        symbol = self.names.setdefault(key, reader.fresh("i" if key == COUNTER else key))
        reader.ranges[symbol] = bounds or reader.ranges.get(symbol)
        reader.locals = {**reader.locals, key: symbol}
        return symbol


def bound(reader: Reader, node: Node, shift: int = 0) -> Term:
    term = sets.extent(reader, node)
    if as_size(term) is not None:
        reader.count(term, only_undeclared=True)
    else:
        _count_members(reader, term)
    return build.add(term, build.number(shift)) if shift else term


def _count_members(reader: Reader, end: Term) -> None:
    r"""An `n_i` that ends a range is a positive integer, unless a given says which it is."""
    family = names.array_of(end)
    if family is None or family.ranges or family.shape == SCALAR:
        return
    said = (fact for fact in reader.givens.facts if family in fact.free)
    if not any(Op.INTEGER in operations(fact) for fact in said):
        for fact in (partial(apply, Op.INTEGER), partial(build.le, build.ONE)):
            reader.facts.append(notation.over_entries(Op.FOR_ALL, family, fact))


@contextmanager
def indices(reader: Reader, lower: Node | None, upper: Node | None = None) -> Iterator[Indices]:
    """Binds the letters for as long as the body is read."""
    with reader.binding({}):
        found, waiting = Indices(), list[Node]()
        items = list(parts_of(lower, *LISTS, Level.BOTH)) if lower else []
        while items:
            item = items.pop(0)
            if not isinstance(item, Chain) or item.level != Level.RELATION:
                waiting += factors_of(item)
                continue
            is_condition = bool(waiting) and not text_of(item.parts[0])
            bounds = None if is_condition else _bounds(reader, found, item, items, upper)
            if bounds is not None:
                for name in (*waiting, item.parts[0]):
                    found.add(reader, name, bounds)
            else:
                for name in waiting:
                    found.add(reader, name, _up_to(reader, upper))
                _restrict(reader, found, item, upper)
            waiting = []
        for name in waiting:
            found.add(reader, name, _up_to(reader, upper))
        yield found


def _up_to(reader: Reader, upper: Node | None) -> Bounds | None:
    return None if upper is None else (build.ONE, bound(reader, upper))


def _bounds(
    reader: Reader, found: Indices, item: Chain, later: list[Node], upper: Node | None
) -> Bounds | None:
    r"""Of `i = 1, \dots, n`, `i = 1` below `n`, or `i \in \{1, \dots, n\}`."""
    if len(item.parts) != 2 or unbolded(written(item.parts[0])) in found.names:
        return None
    first = item.parts[1]
    if item.signs == (r"\in",):
        return sets.integer_range(reader, first)
    if item.signs != ("=",) or (found.names and not upper and not any(map(is_gap, later))):
        return None
    if upper is not None:
        return bound(reader, first), bound(reader, upper)
    listed = _spread(first)
    while later and not relations.is_event(later[0]) and not _ends_count(listed):
        listed += _spread(later.pop(0))
    if len(listed) == 2 and not is_gap(listed[1]) and not later:
        return bound(reader, listed[0]), bound(reader, listed[1])
    bounds = sets.counted(reader, tuple(listed))
    if bounds is None:
        raise ReadError("this range has no upper end", item)
    return bounds


def _ends_count(listed: Sequence[Node]) -> bool:
    return len(listed) > 2 and is_gap(listed[-2])


def _spread(node: Node) -> list[Node]:
    r"""`1 \dots n`, written without commas, as three items."""
    factors = factors_of(node)
    gap = next((position for position, factor in enumerate(factors) if is_gap(factor)), None)
    if gap is None or len(factors) == 1:
        return [node]
    pieces = (factors[:gap], factors[gap : gap + 1], factors[gap + 1 :])
    return [run_of(piece) for piece in pieces if piece]


def _restrict(reader: Reader, found: Indices, item: Chain, upper: Node | None) -> None:
    parts, signs = item.parts, item.signs
    if len(parts) > 2 and set(signs) <= {"<", r"\le"}:
        for at in range(1, len(parts) - 1):
            low = bound(reader, parts[at - 1], signs[at - 1] == "<")
            found.add(reader, parts[at], (low, bound(reader, parts[-1], -(signs[-1] == "<"))))
        return
    key = unbolded(written(parts[0]))
    if found.names and (key in found.names or not is_atom(parts[0]) or signs == ("=",)):
        found.conditions.append(item)
    elif signs == (r"\in",):
        found.sets[found.add(reader, parts[0], None)] = parts[1]
    elif signs in ((r"\ge",), (">",)) and (text_of(parts[1]).isdigit() or upper):
        high = build.INFINITY if upper is None else bound(reader, upper)
        found.add(reader, parts[0], (bound(reader, parts[1], signs == (">",)), high))
    else:
        _compare(reader, found, parts[0], parts[1], _up_to(reader, upper))
        found.conditions.append(item)


def _compare(
    reader: Reader, found: Indices, left: Node, right: Node, bounds: Bounds | None
) -> None:
    r"""Below a sum, `i \ne j` binds both letters, unless one of them is in use outside it."""
    if reader.local(written(left)) and not reader.local(written(right)):
        left, right = right, left
    found.add(reader, left, bounds)
    other = written(right)
    is_used = other in reader.guesses.free_letters or Symbol(other) in reader.guessed
    if other in _PAIRED_LETTERS and not is_used and not reader.knows(other):
        reader.presumed_bound.add(other)
        found.add(reader, right, bounds)


def bounds_of(reader: Reader, index: Symbol) -> Bounds:
    """The range as written, or else that of what the letter indexes, or else some range."""
    bounds = reader.ranges.get(index)
    if bounds is None:
        reader.doubt(f"`{index.name}` runs over an unknown range", opaque=True)
        return build.ONE, build.size_term(reader.guesses.size(f"{index.name} size"))
    return bounds
