r"""What may follow `\in`: spaces, intervals and finite sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from derive.interpret import fitting
from derive.interpret.notation.dots import is_gap
from derive.interpret.reader import Bounds, Reader
from derive.read.alphabet import BOLD
from derive.read.errors import MAX_SIZE_NODES, Fault, ReadError
from derive.read.syntax import (
    Command,
    Group,
    Level,
    Node,
    descendants,
    factors_of,
    parts_of,
    run_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build, notation
from derive.terms.build import INFINITY, ONE, ZERO
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Term
from derive.terms.walk import apply, as_size

Constraint = Callable[[Term], list[Term]]

_REALS = (r"\mathbb{R}", BOLD + "R", "R", r"\mathcal{R}")
_SYMMETRIC = (r"\mathbb{S}", BOLD + "S")
SPACES = frozenset({*_REALS, *_SYMMETRIC, r"\mathbb{N}", r"\mathbb{Z}"})
_STRICT = {"++": True, ">0": True, "+": False, r"\ge0": False, "0": False}
_MATRIX_CONES = {"": Op.SYMMETRIC, "+": Op.POSITIVE_SEMIDEFINITE, "++": Op.POSITIVE_DEFINITE}
MINUS_INFINITY = build.neg(INFINITY)


@dataclass(frozen=True)
class Domain:
    shape: Shape
    constraint: Constraint


def dimensions(node: Node) -> list[Node]:
    r"""The parts of `N \times (d + 1)`."""
    parts: list[list[Node]] = [[]]
    for factor in factors_of(node):
        if text_of(factor) in (r"\times", "*"):
            parts.append([])
        else:
            parts[-1].append(factor)
    return [run_of(tuple(part)) for part in parts]


def extent(reader: Reader, node: Node) -> Term:
    """A size or a bound. Sizes are multiplied out, so a long one is refused."""
    if len(descendants(node)) > MAX_SIZE_NODES:
        raise ReadError("this size or bound is too long", node, Fault.LIMIT)
    return fitting.scalar(reader, reader.term(node))


def size(reader: Reader, node: Node) -> Size:
    term = extent(reader, node)
    found = as_size(term)
    if found is None or not any(coefficient > 0 for _, coefficient in found.parts):
        raise ReadError(f"`{written(node)}` is not a size", node)
    reader.count(term)
    if any(coefficient < 0 for _, coefficient in found.parts):
        reader.facts.append(build.le(ONE, term))
    return found


def shape_of(reader: Reader, exponent: Node | None) -> Shape:
    if exponent is None:
        return SCALAR
    sizes = [size(reader, part) for part in dimensions(exponent)]
    if len(sizes) > 2:
        raise ReadError("arrays of more than two dimensions are not supported", exponent)
    return Shape(sizes[0], sizes[1] if len(sizes) == 2 else UNIT)


def counted(reader: Reader, items: tuple[Node, ...]) -> Bounds | None:
    r"""The bounds of `1, 2, \dots, n`, if the items count up like that."""
    gaps = [position for position, item in enumerate(items) if is_gap(item)]
    if len(gaps) != 1 or gaps[0] == 0:
        return None
    low, *steps = (extent(reader, item) for item in items[: gaps[0]])
    first = as_size(low)
    for offset, step in enumerate(steps, 1):
        if first is None or as_size(step) != first + Size.of(offset):
            raise ReadError("only a range in steps of 1 is understood", items[offset])
    high = INFINITY if gaps[0] == len(items) - 1 else extent(reader, items[-1])
    for bound in (low, high):
        if as_size(bound) is not None:
            reader.count(bound)
    return low, high


def integer_range(reader: Reader, node: Node) -> Bounds | None:
    r"""The bounds of `\{1, \dots, n\}` or of `[n]`."""
    if not isinstance(node, Group):
        return None
    items = parts_of(node.body, Level.COMMA)
    if node.opening == "[" and len(items) == 1:
        return ONE, build.size_term(size(reader, node.body))
    return counted(reader, items) if node.opening in (r"\{", "[") else None


def values(reader: Reader, items: Sequence[Node]) -> list[Term]:
    r"""The scalars in a list, in which `\pm 1` is two."""
    found: list[Term] = []
    for item in items:
        if isinstance(item, Command) and item.name == r"\pm":
            value = reader.term(item.args[0])
            found += [value, build.neg(value)]
        else:
            found.append(reader.term(item))
    return [fitting.scalar(reader, value) for value in found]


def _between(low: Term, high: Term, open_below: bool, open_above: bool) -> Constraint:
    below, above = (build.lt if is_open else build.le for is_open in (open_below, open_above))
    return lambda x: [
        *([] if low == MINUS_INFINITY else [below(low, x)]),
        *([] if high == INFINITY else [above(x, high)]),
    ]


def _integers(low: Term, high: Term) -> Constraint:
    return lambda x: [apply(Op.INTEGER, x), *_between(low, high, False, False)(x)]


def _entries(shape: Shape, constraint: Constraint) -> Constraint:
    def of_every_entry(x: Term) -> list[Term]:
        count = len(constraint(ZERO))
        picks = (lambda entry, at=at: constraint(entry)[at] for at in range(count))
        return [notation.over_entries(Op.FOR_ALL, x, pick) for pick in picks]

    return constraint if shape == SCALAR else of_every_entry


def _scalars(reader: Reader, node: Node, mark: str) -> Constraint:
    name = text_of(node)
    low = ZERO if mark in _STRICT else MINUS_INFINITY
    if name in _REALS and (mark in _STRICT or not mark):
        if mark == "+":
            reader.doubt(r"`\mathbb{R}_+` includes 0")
        return _between(low, INFINITY, _STRICT.get(mark, False), True)
    if name == r"\mathbb{Z}" and (mark in _STRICT or not mark):
        return _integers(ONE if mark in ("+", "++", ">0") else low, INFINITY)
    if name == r"\mathbb{N}":
        return _integers(ZERO if mark in ("0", r"\ge0") else ONE, INFINITY)
    if bounds := integer_range(reader, node):
        return _integers(*bounds)
    if isinstance(node, Group) and not mark:
        listed = values(reader, parts_of(node.body, Level.COMMA))
        if node.opening == r"\{":
            return lambda x: [apply(Op.ONE_OF, x, *listed)]
        if len(listed) == 2 and node.opening in "([":
            return _between(listed[0], listed[1], node.opening == "(", node.closing == ")")
    raise ReadError(f"the set `{written(node)}` is not understood", node)


def domain(reader: Reader, node: Node) -> Domain:
    parts = scripted(node)
    mark, exponent = written(parts.lower) if parts.lower else "", parts.upper
    if exponent is not None and written(exponent) in ("+", "++"):
        mark, exponent = "++", None
    shape = shape_of(reader, exponent)
    if text_of(parts.base) in _SYMMETRIC and mark in _MATRIX_CONES and exponent is not None:
        return Domain(Shape(shape.rows, shape.rows), lambda x: [apply(_MATRIX_CONES[mark], x)])
    return Domain(shape, _entries(shape, _scalars(reader, parts.base, mark)))


def membership(reader: Reader, term: Term, node: Node) -> Term:
    found = domain(reader, node)
    if found.shape == SCALAR and text_of(scripted(node).base) not in _REALS:
        return build.all_of(*_entries(term.shape, found.constraint)(term))
    return build.all_of(*found.constraint(fitting.shaped(reader, term, found.shape)))
