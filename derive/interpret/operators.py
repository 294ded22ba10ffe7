"""Operators that bind a letter: sums, products, extremes, limits, integrals, evaluation."""

import re
from collections.abc import Set
from dataclasses import replace

from derive.interpret import (
    definitions,
    fitting,
    opaque,
    ranges,
    relations,
    sets,
    spaces,
    undeclared,
)
from derive.interpret.cursor import Cursor
from derive.interpret.density_calls import calls_in, key_of
from derive.interpret.guesses import Choice
from derive.interpret.model import Measure, Space
from derive.interpret.reader import Reader
from derive.interpret.survey import first_name, is_atom, mentions, subscripts
from derive.interpret.words import FUNCTION_WORDS
from derive.read.alphabet import is_name, spaced, unbolded
from derive.read.errors import ReadError
from derive.read.signs import BIG_OPERATORS
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Node,
    Numeral,
    Scripted,
    Sign,
    bare,
    branches,
    descendants,
    head,
    parts_of,
    run_of,
    scripted,
    text_of,
    written,
)
from derive.terms import build
from derive.terms.build import INFINITY, ONE, TRUE, ZERO
from derive.terms.ops import Op
from derive.terms.size import SCALAR, Shape
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import apply, bind, children, substitute

_INDEXED = {r"\sum": Op.SUM, r"\prod": Op.PRODUCT, "stack": Op.STACK}
_SIGNS = {Op.SUM: r"\sum", Op.PRODUCT: r"\prod", Op.SMALLEST: r"\min", Op.LARGEST: r"\max"}
_RUNNING = spaced(r"x t u y z r \theta")
_CONSTANT = r"(\\pm|[+-])?[\d.]+"
INDEX_LETTERS = frozenset("ijklmnt")
_APPROACHES = {
    r"\to": Op.LIMIT,
    r"\downarrow": Op.LIMIT_FROM_ABOVE,
    r"\uparrow": Op.LIMIT_FROM_BELOW,
}
_SIDES = {"+": Op.LIMIT_FROM_ABOVE, "-": Op.LIMIT_FROM_BELOW}


def operand_of(reader: Reader, name: Scripted, cursor: Cursor) -> Node:
    """The rest of the run. A later operator on the same letter starts a factor of its own."""
    taken = [cursor.take()]
    own = mentions(first_name(name.lower)) if name.lower else set()
    while (following := cursor.peek()) is not None:
        after = cursor.peek(1) if isinstance(following, Sign) else following
        lower = scripted(after).lower if after and head(after) in BIG_OPERATORS else None
        if lower is not None and head(taken[-1]) not in BIG_OPERATORS:
            if name.lower and written(first_name(lower)) == written(first_name(name.lower)):
                break
            is_apart = own.isdisjoint(mentions(run_of(cursor.rest)))
            if is_apart and head(name) != r"\sum" and reader.choose(Choice.OPERATOR):
                break
        if (
            head(name) == r"\prod"
            and _may_close(taken, own, cursor)
            and reader.choose(Choice.OPERATOR)
        ):
            break
        taken.append(cursor.take())
    if isinstance(taken[0], Sign):
        raise ReadError("this operator has nothing to act on", name)
    return run_of(tuple(taken))


def _may_close(taken: list[Node], own: Set[str], cursor: Cursor) -> bool:
    r"""In `\prod_i (x_i) \cdot c` the brackets may hold all that the product acts on."""
    is_bracketed = len(taken) == 1 and isinstance(taken[0], Group) and taken[0].opening != "{"
    is_parted = is_bracketed and isinstance(cursor.peek(), Sign)
    return is_parted and bool(own) and own.isdisjoint(mentions(run_of(cursor.rest)))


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
                return build.add(*terms) if op == Op.SUM else build.times(*terms)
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
        elif _is_a_value(reader, key, operand):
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


def real_variable(reader: Reader, node: Node, shape: Shape | None = None) -> Symbol:
    """Binds a name. A declared letter stays itself, so that definitions vary with it."""
    if not is_name(head(node)) or not is_atom(node):
        raise ReadError(f"`{written(node)}` cannot be a variable here", node)
    key = written(node)
    is_constant = key in ("e", r"\pi", "I") and not reader.knows(key)
    own = None if is_constant else reader.term(node)
    if own is not None and shape is not None and not reader.knows(key):
        fitting.expect_shape(reader, own, shape)
    if isinstance(own, Symbol) and shape in (None, own.shape):
        reader.dummies.add(own)
        return own
    variable = reader.fresh(key, shape or (own.shape if own else SCALAR))
    reader.locals = {**reader.locals, key: variable, unbolded(key): variable}
    return variable


def limit(reader: Reader, name: Scripted, cursor: Cursor) -> Term:
    approach = name.lower
    if (
        not isinstance(approach, Chain)
        or len(approach.signs) > 1
        or approach.signs[0] not in _APPROACHES
    ):
        raise ReadError(r"a limit needs a subscript such as `x \to 0`", name)
    operand, op = operand_of(reader, name, cursor), _APPROACHES[approach.signs[0]]
    letter, target = approach.parts[0], scripted(approach.parts[1])
    if text_of(target.upper) in _SIDES:
        op, target = _SIDES[text_of(target.upper)], replace(target, upper=None)
    point = fitting.scalar(reader, reader.term(bare(target)))
    with reader.binding({}):
        variable = real_variable(reader, letter, SCALAR)
        body = reader.term(operand)
        opaque.depend(reader, body, variable, letter)
    check_laws(reader, body, variable, name)
    is_integer = apply(Op.INTEGER, variable) in reader.givens.facts
    if point == INFINITY and (is_integer or (variable in reader.guessed and variable.name in "nN")):
        return bind(Op.SEQUENCE_LIMIT, variable, body)
    return bind(Op.LIMIT if point in (INFINITY, sets.MINUS_INFINITY) else op, variable, body, point)


def check_laws(reader: Reader, body: Term, variable: Symbol, place: Node) -> None:
    """A bound variable is cut off from the givens, so it must not act through them."""
    if definitions.shapes_a_law(reader, body, variable):
        raise ReadError(f"the law averaged over depends on `{variable.name}`", place)


def is_evaluation(parts: Scripted) -> bool:
    r"""`f \big|_{x = 0}` or `[F(x)]_a^b`."""
    if not isinstance(parts.base, Group) or parts.lower is None:
        return False
    opening, upper = parts.base.opening, text_of(parts.upper)
    is_power = upper in ("2", "T", r"\top") and not isinstance(parts.lower, Numeral)
    has_ends = parts.upper is not None and not is_power
    return opening == r"\left." or (
        opening == "[" and (has_ends or relations.is_event(parts.lower))
    )


def evaluated(reader: Reader, parts: Scripted) -> Term:
    assert isinstance(parts.base, Group) and parts.lower is not None
    inside = parts.base.body
    assignments = [_assignment(reader, node, inside) for node in parts_of(parts.lower, Level.COMMA)]
    points = [reader.term(value) for _, value in assignments]
    top = parts.upper and reader.term(_assignment(reader, parts.upper, inside)[1])
    with reader.binding({}):
        variables = [real_variable(reader, name) for name, _ in assignments]
        body = reader.term(inside)
        for variable, (name, _) in zip(variables, assignments, strict=True):
            opaque.depend(reader, body, variable, name)
            check_laws(reader, body, variable, parts)
    below = _at(reader, body, variables, points)
    return build.sub(_at(reader, body, variables, [top, *points[1:]]), below) if top else below


def _at(reader: Reader, body: Term, variables: list[Symbol], points: list[Term]) -> Term:
    if points[0] in (INFINITY, sets.MINUS_INFINITY) and len(points) == 1:
        return bind(Op.LIMIT, variables[0], body, points[0])
    pairs = zip(variables, points, strict=True)
    return substitute(
        body, {symbol: fitting.shaped(reader, at, symbol.shape) for symbol, at in pairs}
    )


def _assignment(reader: Reader, node: Node, body: Node) -> tuple[Node, Node]:
    """`x = a`; of a bare `a`, the variable is the body's only undeclared letter, or else `x`."""
    if isinstance(node, Chain) and node.signs == ("=",):
        return node.parts[0], node.parts[1]
    lowered = {id(p.base) for p in descendants(body) if isinstance(p, Scripted) and p.lower}
    letters = {text_of(part) for part in descendants(body) if id(part) not in lowered} & _RUNNING
    chosen = letters - {text for text in letters if reader.knows(text)} or letters
    if len(chosen) != 1:
        raise ReadError("name the variable here, as in `x = 0`", node)
    return next(part for part in descendants(body) if text_of(part) in chosen), node
