"""Writing out a definition, or an arbitrary function, at its arguments."""

from collections.abc import Sequence

from derive.interpret import fitting
from derive.interpret.guesses import Choice
from derive.interpret.naming.survey import mentions
from derive.interpret.notation.scripts import index
from derive.interpret.randomness import averages_in
from derive.interpret.reader import Bounds, Reader, free_in
from derive.interpret.scope import Definition, Variable
from derive.read.alphabet import unbolded
from derive.read.errors import Fault, ReadError
from derive.read.syntax import Group, Level, Node, parts_of, written
from derive.terms import build, notation
from derive.terms.build import ONE
from derive.terms.ops import AVERAGES, ENTRYWISE, Op
from derive.terms.shapes import result_shape
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term
from derive.terms.walk import (
    apply,
    as_size,
    operations,
    rewrite,
    substitute,
    subterms,
    unfold,
)


def expand(
    reader: Reader, key: str, definition: Definition, nodes: Sequence[Node], primes: int = 0
) -> Term:
    """The definition at these indices and arguments, differentiated once for each prime."""
    if len(nodes) != len(definition.parameters):
        raise ReadError(f"`{definition.template}` takes other arguments", nodes[0])
    used = mentions(definition.source)
    spans = [*definition.ranges, *[None] * len(nodes)]
    values: list[Term | None] = []
    for at, (node, parameter) in enumerate(zip(nodes, definition.parameters, strict=True)):
        name, span = written(parameter), spans[at]
        is_label = not mentions(parameter) <= used and not reader.knows(name)
        if definition.settled:
            is_label = definition.settled[0][at] not in definition.settled[1].free
        if is_label and unbolded(written(node)) == unbolded(name) and not span:
            values.append(None)
        else:
            values.append(index(reader, node, span) if span else reader.term(node))
    place = nodes[0] if nodes else definition.source
    body = _instance(reader, key, definition, values, primes, place)
    shown = [value or Symbol(written(node)) for value, node in zip(values, nodes, strict=True)]
    return Named(_with_primes(definition.template, primes), tuple(shown), body)


def _with_primes(template: str, primes: int) -> str:
    name, bracket, arguments = template.rpartition("(")
    return name + "'" * primes + bracket + arguments


def stacked(reader: Reader, key: str, definition: Definition) -> Term | None:
    """The column of a defined family of scalars over 1..n."""
    match definition.ranges:
        case [(low, high)] if low == ONE and (size := as_size(high)):
            position = reader.fresh(written(definition.parameters[0]))
            entry = _instance(reader, key, definition, [position], 0, definition.source)
            if entry.shape == SCALAR:
                return Named(key.partition("_")[0], (), build.stack(position, size, entry))
    return None


def read_body(reader: Reader, key: str, definition: Definition, symbols: Sequence[Symbol]) -> Term:
    names = dict(zip(map(written, definition.parameters), symbols, strict=True))
    plain = {unbolded(name): symbol for name, symbol in names.items()}
    followed = {letter: term for letter in definition.follows if (term := reader.local(letter))}
    spans = zip(symbols, definition.ranges, strict=False)
    indices: dict[Term, Bounds | None] = {i: span for i, span in spans if i not in reader.ranges}
    reader.ranges.update(indices)
    try:
        with reader.inside(key), reader.binding({**followed, **plain, **names}, alone=True):
            return _as_vector(reader, definition.source, reader.term(definition.source))
    finally:
        for bound in indices:
            del reader.ranges[bound]


def _as_vector(reader: Reader, source: Node, body: Term) -> Term:
    """After `v := (a, b)`, `v` is a column like any other vector."""
    items = (
        parts_of(source.body, Level.COMMA)
        if isinstance(source, Group) and source.opening == "("
        else ()
    )
    is_row = len(items) > 1 and body.shape.rows == UNIT
    return build.transpose(body) if is_row and not reader.choose(Choice.TUPLE) else body


def declared_parameters(reader: Reader, definition: Definition) -> list[Symbol | None]:
    """The declared symbol that each parameter names. An index with a range is its own."""
    meanings = [reader.meaning(written(node)) for node in definition.parameters]
    spans = [*definition.ranges, *[None] * len(meanings)]
    return [
        meaning.symbol if isinstance(meaning, Variable) and span is None else None
        for meaning, span in zip(meanings, spans, strict=False)
    ]


def _instance(
    reader: Reader,
    key: str,
    definition: Definition,
    values: list[Term | None],
    primes: int,
    place: Node,
) -> Term:
    shapes = [SCALAR if value is None else value.shape for value in values]
    instance = (key, *shapes, *map(reader.local, definition.follows))
    if instance not in reader.expanded:
        reader.expanded[instance] = _body(reader, key, definition, shapes, place)
    symbols, body = reader.expanded[instance]
    for _ in range(primes):
        if len(symbols) != len(definition.ranges) + 1:
            raise ReadError("a prime needs a function of one argument", place)
        body = build.derivative(body, symbols[-1])
    pairs = zip(symbols, values, definition.parameters, strict=True)
    changed = {s: (value, node) for s, value, node in pairs if value is not None and value != s}
    for symbol, (value, node) in changed.items():
        _check_substitution(reader, definition, body, symbol, value, node, place)
    return _substituted(reader, body, {symbol: value for symbol, (value, _) in changed.items()})


def _body(
    reader: Reader, key: str, definition: Definition, shapes: list[Shape], place: Node
) -> tuple[Sequence[Symbol], Term]:
    """A parameter that is a declared symbol is that symbol, in the definitions it rests on too."""
    reader.uses |= definition.uses
    if definition.settled and [symbol.shape for symbol in definition.settled[0]] == shapes:
        return definition.settled
    declared = declared_parameters(reader, definition)

    def attempt(shapes: list[Shape]) -> tuple[Sequence[Symbol], Term]:
        symbols = [
            own if own and own.shape == shape else reader.fresh(written(node), shape)
            for own, node, shape in zip(declared, definition.parameters, shapes, strict=True)
        ]
        return symbols, read_body(reader, key, definition, symbols)

    scalars = [SCALAR] * len(shapes)
    if shapes != scalars and all(own is not None and own.shape == SCALAR for own in declared):
        return attempt(scalars)
    for own, shape in zip(declared, shapes, strict=True):
        if own is not None and own.shape not in (shape, SCALAR):
            reader.guesses.solve(own.shape.rows, shape.rows)
    try:
        return attempt(shapes)
    except ReadError as error:
        was_scalar = definition.settled and all(s.shape == SCALAR for s in definition.settled[0])
        if was_scalar and error.reason != Fault.LIMIT:
            return attempt(scalars)
        raise ReadError(error.message, place, error.reason) from None


def _check_substitution(
    reader: Reader,
    definition: Definition,
    body: Term,
    symbol: Symbol,
    value: Term,
    parameter: Node,
    place: Node,
) -> None:
    name = written(parameter)
    if symbol not in body.free:
        is_plain = name.islower() and len(name) == 1 and name not in mentions(definition.source)
        if not is_plain and not (isinstance(value, Symbol) and value.name == symbol.name):
            raise ReadError(f"the definition does not say how it depends on `{name}`", place)
    elif not symbol.serial and _is_a_size_in(body, symbol):
        raise ReadError(f"the size `{name}` cannot be given another value here", place)
    elif shapes_a_law(reader, body, symbol):
        raise ReadError(f"`{name}` is in a law, and cannot be given another value here", place)
    elif reader.givens.randomness(value):
        for part in subterms(_conditioned(body, symbol, value)):
            is_average = isinstance(part, Apply) and part.op in AVERAGES and symbol in part.free
            if is_average and part.free & reader.givens.random_symbols - {symbol}:
                raise ReadError("a random argument would be averaged over here", place)


def _is_a_size_in(body: Term, symbol: Symbol) -> bool:
    if symbol.shape != SCALAR:
        return False
    shapes = {part.shape for part in subterms(body) if not isinstance(part, Symbol)}
    return any(symbol.name in shape.letters for shape in shapes)


def shapes_a_law(reader: Reader, body: Term, symbol: Symbol) -> bool:
    """Whether an average in the body depends on the symbol through the givens, out of sight."""
    random = reader.givens.random_symbols
    if random.isdisjoint(body.free) or symbol in random:
        return False
    reached = set(free_in(averages_in([body])) & random)
    facts = [fact for fact in reader.givens.facts if fact.free & random]
    for _ in facts:
        laws = (f for f in facts if f.free & reached and Op.INDEPENDENT not in operations(f))
        reached = reached.union(*(fact.free & random for fact in laws))
    return any(symbol in _outside_shapes(fact) for fact in facts if fact.free & reached)


def _outside_shapes(fact: Term) -> set[Term]:
    """What a fact mentions, but for the sizes of its symbols and the bounds of its range."""
    while isinstance(fact, Bind):
        fact = fact.body
    return set(subterms(fact))


def _conditioned(body: Term, symbol: Symbol, value: Term) -> Term:
    r"""`E[Y \mid X = x]` at `x = X` is `E[Y \mid X]`."""
    if symbol.shape != value.shape:
        return body
    event = build.eq(value, symbol)

    def condition(part: Term) -> Term:
        if isinstance(part, Apply) and part.op in AVERAGES and event in part.args[1:]:
            args = (part.args[0], *(value if arg == event else arg for arg in part.args[1:]))
            return Apply(part.op, args, part.shape)
        return part

    return rewrite(body, condition)


def _substituted(reader: Reader, body: Term, values: dict[Symbol, Term]) -> Term:
    """Where a scalar parameter gets a vector or a matrix, the function acts entry by entry."""
    arrays = [value for symbol, value in values.items() if value.shape != symbol.shape]
    if not arrays:
        for symbol, value in values.items():
            body = _conditioned(body, symbol, value) if reader.givens.randomness(value) else body
        return substitute(body, values) if values else body
    shape = fitting.alike(reader, arrays)[0].shape
    result_shape(Op.EQ, [body.shape, SCALAR])
    result_shape(Op.ADD, [array.shape for array in arrays])
    spread = _spread(unfold(body), values, shape)
    if spread is not None and spread.shape == shape:
        return spread

    def entry(row: Term, column: Term) -> Term:
        return substitute(body, {s: build.entry(v, row, column) for s, v in values.items()})

    return notation.from_entries(shape, entry, body, *values.values())


def _spread(term: Term, values: dict[Symbol, Term], shape: Shape) -> Term | None:
    if isinstance(term, Symbol | Number) or term.free.isdisjoint(values):
        return substitute(term, values)
    if not isinstance(term, Apply) or term.op not in ENTRYWISE:
        return None
    args = [arg for arg in (_spread(arg, values, shape) for arg in term.args) if arg is not None]
    if len(args) < len(term.args):
        return None
    if term.op == Op.ADD and any(arg.shape == shape for arg in args):
        args = [arg if arg.shape == shape else build.mul(arg, build.ones(shape)) for arg in args]
    return apply(term.op, *args)


def call(reader: Reader, function: Symbol, arguments: list[Term], primes: int, place: Node) -> Term:
    """An arbitrary function, or one of its derivatives, at these arguments."""
    if len(arguments) != len(function.parameters) or (primes and len(arguments) > 1):
        raise ReadError(f"`{function.name}` takes {len(function.parameters)} arguments", place)
    arguments = [
        argument if shape == SCALAR else fitting.shaped(reader, argument, shape)
        for argument, shape in zip(arguments, function.parameters, strict=True)
    ]
    symbols = [reader.fresh("u", shape) for shape in function.parameters]
    body: Term = apply(Op.CALL, function, *symbols)
    for _ in range(primes):
        body = build.derivative(body, symbols[0])
    body = _substituted(reader, body, dict(zip(symbols, arguments, strict=True)))
    template = function.name + "'" * primes + "(#0)"
    return Named(template, tuple(arguments), body) if primes else body
