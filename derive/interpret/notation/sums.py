"""Sums, products and extremes over an index, or over values that are not listed."""

import re

from derive.interpret import fitting, relations, spaces
from derive.interpret.naming import opaque, undeclared
from derive.interpret.naming.survey import subscripts
from derive.interpret.notation import ranges
from derive.interpret.notation.cursor import Cursor
from derive.interpret.notation.operators import check_laws, operand_of, real_variable
from derive.interpret.probability.density_calls import calls_in, key_of
from derive.interpret.probability.model import Measure, Space
from derive.interpret.reader import Reader
from derive.interpret.stating import sets
from derive.interpret.words import FUNCTION_WORDS
from derive.read.alphabet import unbolded
from derive.read.errors import ReadError
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Node,
    Scripted,
    branches,
    descendants,
    head,
    parts_of,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.build import ONE, TRUE, ZERO
from derive.terms.ops import Op
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import apply, bind, children

_INDEXED = {r"\sum": Op.SUM, r"\prod": Op.PRODUCT, "stack": Op.STACK}
_SIGNS = {Op.SUM: r"\sum", Op.PRODUCT: r"\prod", Op.SMALLEST: r"\min", Op.LARGEST: r"\max"}
_CONSTANT = r"(\\pm|[+-])?[\d.]+"
INDEX_LETTERS = frozenset("ijklmnt")


def indexed(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    op, operand = _INDEXED[head(name)], operand_of(reader, name, cursor)
    match name.lower:
        case Chain(signs=(r"\in",), parts=(letter, Group(opening=r"\{", body=inside))):
            items = parts_of(inside, Level.COMMA)
            if op != Op.STACK and all(re.fullmatch(_CONSTANT, written(item)) for item in items):
                terms = []
                for value in dict.fromkeys(sets.values(reader, items)):
                    with reader.binding({unbolded(written(letter)): value}):
                        terms.append(reader.term(operand))
                total = build.add(*terms) if op == Op.SUM else build.times(*terms)
                return Named(f"{written(name)} {written(operand)}", (), total)
    return over_indices(reader, op, name, operand)


def over_indices(reader: Reader, op: Op, name: Scripted, operand: Node) -> Term:
    with ranges.indices(
        reader, name.lower or _only_index(reader, name, operand), name.upper
    ) as found:
        valued = _take_values(reader, name, found, operand)
        body = shown = reader.term(operand)
        tests = [relations.statement(reader, node) for node in found.conditions]
        tests += [_in_unknown_set(reader, index, node) for index, node in found.sets.items()]
    if op != Op.SUM and op != Op.STACK:
        fitting.scalar(reader, body)
    if tests:
        if op not in (Op.SUM, Op.PRODUCT):
            raise ReadError("an extreme over part of a range is not understood", name)
        neutral = ONE if op == Op.PRODUCT else build.zeros(body.shape)
        body = apply(Op.CASES, body, build.all_of(*tests), neutral, TRUE)
    known = [reader.ranges[index] for index in found.names.values() if reader.ranges[index]]
    for index in reversed(found.names.values()):
        if index in valued:
            space, variable = valued[index]
            check_laws(reader, body, variable, name)
            spaces.tie_parts(reader, space.letter, operand, body)
            body = spaces.total(reader, space, variable, body, op)
            continue
        if reader.ranges[index] is None and known and found.conditions:
            reader.ranges[index] = known[0]
        body = bind(op, index, body, *ranges.bounds_of(reader, index))
    if name.upper is None and op in _SIGNS and (valued or tests or _has_open_bounds(reader, body)):
        below = f"_{{{written(name.lower)}}}" if name.lower else ""
        return Named(f"{_SIGNS[op]}{below} #0", (shown,), body)
    return body


def _has_open_bounds(reader: Reader, binder: Term) -> bool:
    """Whether its range has a size that the text does not name."""
    letters = {symbol.name for end in children(binder)[1:] for symbol in end.free}
    return not letters.isdisjoint(reader.scope.invented.union(reader.guesses.holes))


def _only_index(reader: Reader, name: Scripted, operand: Node) -> Node:
    """The letter that a sum with no subscript runs over."""
    letters = {letter for letter in subscripts(operand) & INDEX_LETTERS if not reader.knows(letter)}
    if len(letters) != 1:
        raise ReadError("this sum does not say what it runs over", name)
    return next(part for part in descendants(operand) if text_of(part) in letters)


def _take_values(
    reader: Reader, name: Scripted, found: ranges.Indices, operand: Node
) -> dict[Symbol, tuple[Space, Symbol]]:
    r"""In `\sum_x p(x)` the letter is no index: it takes unknown values."""
    valued = {}
    is_plain_sum = head(name) == r"\sum" and not found.conditions
    for key, index in found.names.items():
        if reader.ranges[index] is not None:
            if is_plain_sum and _counts_classes(name, key):
                space = Space(Measure.NUMBERED, _letter(name, key), name.upper)
                spaces.declare(reader, space, operand)
        elif name.lower is not None and _is_a_value(reader, key, operand):
            space = Space(Measure.COUNTING, _letter(name, key), found.sets.pop(index, None))
            if is_plain_sum:
                spaces.declare(reader, space, operand)
            reader.locals = {other: term for other, term in reader.locals.items() if other != key}
            valued[index] = space, real_variable(reader, space.letter)
            reader.locals = {**reader.locals, key: valued[index][1]}
    return valued


def _letter(name: Scripted, key: str) -> Node:
    assert name.lower is not None
    return next(part for part in descendants(name.lower) if key_of(part) == key)


def _counts_classes(name: Scripted, key: str) -> bool:
    r"""`\sum_{k=1}^K` is over all classes, where `\sum_{k=1}^n` may stop short."""
    is_capital = text_of(name.upper) in ("K", "C") and text_of(name.upper) == key[0].upper()
    return is_capital and name.lower is not None and written(name.lower) == f"{key}=1"


def _is_a_value(reader: Reader, key: str, operand: Node) -> bool:
    if key in _indexing(operand):
        return False
    arguments = (each for call in calls_in(reader, operand) for each in call.arguments)
    return key not in INDEX_LETTERS or any(key_of(each.value) == key for each in arguments)


def _indexing(node: Node) -> set[str]:
    """The letters in subscripts, but for those that name the law of an average."""
    if not isinstance(node, Scripted):
        return set[str]().union(*map(_indexing, branches(node)))
    is_angled = isinstance(node.base, Group) and node.base.opening == r"\langle"
    if is_angled or FUNCTION_WORDS.get(head(node)) == "E":
        return _indexing(node.base)
    return subscripts(node)


def _in_unknown_set(reader: Reader, index: Symbol, node: Node) -> Term:
    label = written(node)
    reader.doubt(f"`{label}` is an unknown set", opaque=True)
    held = [index, *opaque.held_terms(reader, node)]
    mark = undeclared.symbol(reader, f"{label}(in)", rf"\chi({label})", held)
    return Named(rf"#0 \in {label}", (index,), build.lt(ZERO, mark))
