"""The slips that people make, each as the edits that would undo it on one side of a step."""

from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

from derive.read.alphabet import TRANSPOSES
from derive.read.signs import BIG_OPERATORS
from derive.read.syntax import (
    Chain,
    Command,
    Level,
    Name,
    Node,
    Numeral,
    Scripted,
    descendants,
    head,
    joined,
    scripted,
    text_of,
)
from derive.read.tokens import Token
from derive.repair.draft import Edit, Span
from derive.repair.edits.grouping import moved_brackets, powers_across_brackets
from derive.repair.edits.omissions import conditions, lost_factors, lost_summands, stray_parts
from derive.repair.edits.side import Kind, Side, is_number
from derive.repair.edits.writing import Vocabulary, exponent_of, raised

_RELATIONS = {
    "<": (r"\le", ">", r"\ge"),
    ">": (r"\ge", "<", r"\le"),
    r"\le": (r"\ge", "<"),
    r"\ge": (r"\le", ">"),
    r"\succ": (r"\succeq", r"\prec", r"\preceq"),
    r"\prec": (r"\preceq", r"\succ", r"\succeq"),
    r"\succeq": (r"\preceq",),
    r"\preceq": (r"\succeq",),
    r"\iff": (r"\Rightarrow", r"\Leftarrow"),
    r"\Rightarrow": (r"\Leftarrow",),
    r"\Leftarrow": (r"\Rightarrow",),
}
_PAIRS = (
    *((r"\sum", r"\prod"), ("min", "max"), ("inf", "sup"), ("argmin", "argmax")),
    *(("sin", "cos"), ("sinh", "cosh"), ("exp", "log"), ("det", "tr")),
)
_HALVES = {"2": "", "-2": "-1"}
_CONFUSED = {**dict(_PAIRS), **{second: first for first, second in _PAIRS}}


Slip = Callable[[Side, Vocabulary], Iterator[Edit]]


def other_relations(sign: Token) -> Iterator[Edit]:
    """Its direction or strictness."""
    return (Edit(Span(sign.start, sign.end), other, 1) for other in _RELATIONS.get(sign.text, ()))


def _indices(side: Side, _: Vocabulary) -> Iterator[Edit]:
    """`A_{ji}` for `A_{ij}`."""
    for node in side.nodes:
        if isinstance(node, Scripted) and node.lower:
            indices = [each for each in descendants(node.lower) if each in side.symbols]
            yield from [_swapped(side, indices[0], indices[1], 1)] if len(indices) == 2 else []


def _signs(side: Side, _: Vocabulary) -> Iterator[Edit]:
    # A minus that is lost before a fraction is looked for there, and only later within it.
    inner = {part for node in side.nodes if isinstance(node, Command) for part in node.args}
    limits = {n.upper for n in side.nodes if isinstance(n, Scripted) and head(n) in BIG_OPERATORS}
    for first, *rest in side.sums:
        if first.sign and first.is_negative:
            yield Edit(Span(first.sign.start, side.span(first.body).start), "", 1)
        elif first.body not in side.labels and first.body not in limits:
            yield side.put(first.body, "-" + side.typed(first.body), 1 + (first.body in inner))
        for summand in rest:
            assert summand.sign
            yield Edit(summand.sign, "+" if summand.is_negative else "-", 1)
        if len(rest) == 1 and rest[0].is_negative != first.is_negative:
            yield _swapped(side, first.body, rest[0].body, 1.5)


def _numbers(side: Side, words: Vocabulary) -> Iterator[Edit]:
    for node in side.nodes:
        if isinstance(node, Numeral) and node.text.isdecimal():
            value = int(node.text)
            others = {value + 1, abs(value - 1), value * 2, value // (2 - value % 2)} - {value}
            yield from (side.put(node, str(other), 1) for other in sorted(others))
            letters = (name for name in words.of_kind(Kind.SCALAR) if "(" not in name)
            yield from (side.put(node, name, 2) for name in letters)


def _exponents(side: Side, words: Vocabulary) -> Iterator[Edit]:
    """A square, a transpose or an inverse that is lost, stray, or another one."""
    transpose = words.transpose
    for factor in _quantities(side):
        is_array = side.has_array(factor)
        square = 1 if isinstance(factor, Name | Scripted) else 1.5
        sizes = {transpose: 1, "-1": 1, "2": 2} if is_array else {"2": square, "-1": 3}
        for exponent, size in sizes.items():
            yield side.put(factor, raised(side, factor, exponent), size)
        if isinstance(factor, Scripted) and factor.upper:
            yield side.put(factor, raised(side, factor, ""), 1)
            if is_array:
                yield side.put(factor, raised(side, factor, joined(("-", transpose))), 1.5)


def _moved_transposes(side: Side, words: Vocabulary) -> Iterator[Edit]:
    for summand in side.summands:
        plain = [f for f in summand.factors if side.has_array(f) and not side.is_operator(f)]
        toggled = {
            factor: raised(side, factor, "" if exponent_of(factor) else words.transpose)
            for factor in plain
            if exponent_of(factor) in ("", *TRANSPOSES)
        }
        for pair in combinations(toggled.items(), 2):
            yield side.put_all(dict(pair), 2)


def _order(side: Side, _: Vocabulary) -> Iterator[Edit]:
    for summand in side.summands:
        arrays = [factor for factor in summand.factors if side.has_array(factor)]
        for first, second in combinations(arrays, 2):
            yield _swapped(side, first, second, 1.5)
            yield _swapped(side, scripted(first).base, scripted(second).base, 1.75)
        if len(arrays) > 1:
            yield from _rotations(side, summand.factors)
    for node in side.nodes:
        match node:
            case Command(name=r"\frac" | r"\binom", args=(above, below)):
                yield _swapped(side, above, below, 2)
            case Chain(level=Level.COMMA | Level.CONDITION):
                yield from (_swapped(side, *pair, 1.5) for pair in pairwise(node.parts))


def _rotations(side: Side, factors: list[Node]) -> Iterator[Edit]:
    for cut in range(1, len(factors)):
        front, back = (
            side.typed(factors[0], factors[cut - 1]),
            side.typed(factors[cut], factors[-1]),
        )
        yield side.put(factors[0], f"{back} {front}", 2.5, factors[-1])


def _merged_powers(side: Side, _: Vocabulary) -> Iterator[Edit]:
    """`A^{-2} B` for `A^{-1} B A^{-1}`, as if they were numbers."""
    for summand in side.summands:
        for first, second in pairwise(summand.factors):
            for square, middle in ((first, second), (second, first)):
                if side.has_array(square) and exponent_of(square) in _HALVES:
                    half = raised(side, square, _HALVES[exponent_of(square)])
                    yield side.put(first, f"{half} {side.typed(middle)} {half}", 1.75, second)


def _symbols(side: Side, words: Vocabulary) -> Iterator[Edit]:
    """One symbol or index for another: at one place, at all, or two for each other."""
    places: dict[str, list[Node]] = {}
    for node in side.symbols:
        places.setdefault(side.typed(node), []).append(node)
    for own, nodes in places.items():
        kind = side.symbols[nodes[0]]
        for other in (each for each in words.of_kind(kind) if each != own):
            yield from (side.put(node, other, 1.5) for node in nodes)
            everywhere = dict.fromkeys(nodes, other)
            yield side.put_all(everywhere, 2.5)
            yield side.put_all(everywhere | dict.fromkeys(places.get(other, ()), own), 2.5)
        if kind == Kind.ARRAY:
            yield from (edit for node in nodes for edit in _for_array(side, node, words))
        if kind == Kind.SCALAR:
            yield from (side.put(node, number, 2.5) for node in nodes for number in "12")


def _for_array(side: Side, node: Node, words: Vocabulary) -> Iterator[Edit]:
    """A scalar, most of all in a fraction; or a unit, where the array is a whole summand."""
    in_fraction = any(isinstance(part, Command) and node in part.args for part in side.nodes)
    yield from (side.put(node, name, 3 - 1.5 * in_fraction) for name in words.of_kind(Kind.SCALAR))
    if any(node is each.body for summands in side.sums if summands[1:] for each in summands):
        yield from (side.put(node, unit, 1.5) for unit in ("I", r"\mathbf{1}"))


def _off_by_one(side: Side, _: Vocabulary) -> Iterator[Edit]:
    """In a bound, an index, an exponent or a count."""
    for summands in side.sums:
        last = summands[-1].body
        is_inner_sum = len(summands) > 1 and summands is not side.sums[0]
        is_count = last in side.symbols or (is_inner_sum and not isinstance(last, Numeral))
        if is_count and not side.has_array(last):
            yield from (side.put(last, side.typed(last) + step, 1.5) for step in ("-1", "+1"))
    for node, kind in side.symbols.items():
        if kind == Kind.SCALAR:
            name = side.typed(node)
            for text in (f"({name}-1)", f"({name}+1)", f"(1-{name})"):
                yield side.put(node, text, 3)


def _quotients(side: Side, _: Vocabulary) -> Iterator[Edit]:
    """A quotient where a product was meant."""
    for token in side.tokens:
        yield from [Edit(Span(token.start, token.end), " ", 1.5)] if token.text == "/" else []
    for node in side.nodes:
        if isinstance(node, Command) and node.name == r"\frac":
            above, below = node.args
            if not isinstance(above, Chain) and not isinstance(below, Chain | Numeral):
                kept = [side.typed(part) for part in node.args if text_of(part) != "1"]
                yield side.put(node, " ".join(kept), 2)


def _functions(side: Side, _: Vocabulary) -> Iterator[Edit]:
    """One for its twin, or a root, an absolute value or a trace that is lost."""
    for node in side.nodes:
        if isinstance(node, Name) and (twin := _CONFUSED.get(node.text)):
            name = r"\operatorname{tr}" if twin == "tr" else "\\" + twin.lstrip("\\")
            yield side.put(node, name.replace("arg", "arg\\"), 1.5)
    for summand in side.summands:
        forms = [r"\operatorname{tr}(#)"] if side.has_array(summand.body) else []
        size = 1.75 if summand in side.sums[0] else 2.5
        for form in (r"\sqrt{#}", "|#|", *forms):
            yield side.put(summand.body, form.replace("#", side.typed(summand.body)), size)


def _inner_relations(side: Side, _: Vocabulary) -> Iterator[Edit]:
    """As in the event of a probability."""
    for token in side.tokens:
        yield from other_relations(token)


def _quantities(side: Side) -> Iterator[Node]:
    for summand in side.summands:
        for factor in summand.factors:
            if not is_number(factor) and not side.is_operator(factor):
                yield factor


def _swapped(side: Side, first: Node, second: Node, size: float) -> Edit:
    return side.put_all({first: side.typed(second), second: side.typed(first)}, size)


# Among edits of one size, the earlier is offered.
SLIPS: tuple[Slip, ...] = (
    _indices,
    _exponents,
    _signs,
    stray_parts,
    _numbers,
    _inner_relations,
    _order,
    _moved_transposes,
    _symbols,
    moved_brackets,
    powers_across_brackets,
    _off_by_one,
    _quotients,
    conditions,
    lost_factors,
    lost_summands,
    _functions,
    _merged_powers,
)
