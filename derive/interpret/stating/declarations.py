"""Giving a name a shape, a signature or a definition."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from derive.interpret.naming.keys import Form, forms, listed, spells_a_word
from derive.interpret.naming.survey import mentions
from derive.interpret.notation import dots, ranges
from derive.interpret.notation.scripts import index_pieces
from derive.interpret.passes import guessed_doubts, settle
from derive.interpret.reader import Bounds, Reader
from derive.interpret.scope import SLOT, Definition, Doubt, Meaning, Scope, Variable
from derive.interpret.stating import sets
from derive.read.alphabet import ACCENTS, is_name
from derive.read.errors import ReadError
from derive.read.syntax import (
    Command,
    Group,
    Level,
    Name,
    Node,
    Numeral,
    Scripted,
    Sign,
    bare,
    factors_of,
    parts_of,
    scripted,
    text_of,
    written,
)
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Symbol, Term
from derive.terms.walk import as_size

_INDEX_LETTERS = frozenset("ijkn")
_INDICES = re.compile(r"_#|_\{#(,#)*\}|\^\{\(#\)\}")


@dataclass(frozen=True)
class Subject:
    """A name as it stands on the left of a given."""

    name: Scripted
    brackets: Group | None

    @staticmethod
    def of(node: Node) -> "Subject | None":
        first, *rest = factors_of(node)
        name = scripted(first)
        is_accented = isinstance(name.base, Command) and name.base.name in ACCENTS
        if not is_name(text_of(name.base)) and not is_accented:
            return None
        if text_of(name.upper) in ("T", r"\top", r"\dagger") and not rest:
            return None
        if len(rest) == 1 and isinstance(rest[0], Group) and rest[0].opening in ("(", "["):
            return Subject(name, rest[0])
        return None if rest else Subject(name, None)

    def form(self, letters: Mapping[str, object]) -> Form:
        """The key in which each of these letters is an index."""
        for form in forms(self.name):
            is_whole = bare(form.rest) is form.rest.base
            indices = {text_of(node) for node in form.indices}
            scripts = filter(None, (self.name.lower, self.name.upper))
            wanted = set().union(*map(mentions, scripts)) & letters.keys()
            if is_whole and indices == wanted:
                return form
        return forms(self.name)[0]

    def key(self, form: Form) -> str:
        return form.key + (f"({written(self.brackets.body)})" if self.brackets else "")


def adopted(reader: Reader, provisional: bool, doubted: bool) -> Scope:
    """The undeclared names of a given become symbols. A scalar is `doubted` only on request."""
    scope = reader.scope
    if not reader.guessed and not reader.facts:
        return scope
    meanings, doubts = dict(scope.meanings), dict(scope.doubts)
    for symbol, key in reader.guessed.items():
        if not symbol.parameters and symbol not in reader.free_indices and key not in meanings:
            meanings[key] = Variable(symbol, provisional and symbol not in reader.counts)
    for symbol, doubt in guessed_doubts(reader).items():
        is_plain = symbol.shape == SCALAR or SLOT in reader.guessed.get(symbol, "")
        if doubted or doubt.opaque or not is_plain or symbol.ranges:
            doubts[symbol] = doubt
    invented = scope.invented.union(reader.invented)
    return replace(scope, meanings=meanings, doubts=doubts, invented=invented, givens=reader.givens)


def index_bounds(scope: Scope, counted: Node | None) -> tuple[Scope, dict[str, Bounds]]:
    """The range of each index letter."""
    bounds: dict[str, Bounds] = {}

    def read(reader: Reader) -> list[Term]:
        with ranges.indices(reader, counted) as found:
            bounds.update({k: span for k, i in found.names.items() if (span := reader.ranges[i])})
        return []

    if counted is not None:
        reader, _ = settle(scope, [counted], read)
        scope = adopted(reader, provisional=False, doubted=False)
    return scope, bounds


def unranged(scope: Scope, subject: Subject, bounds: Mapping[str, Bounds]) -> list[str]:
    """The letters such as the `i` of `x_i` that look like indices, and have no range."""
    upper = subject.name.upper
    if spells_a_word(subject.name.lower):
        return []
    scripts = filter(None, (subject.name.lower, upper.body if isinstance(upper, Group) else None))
    nodes = (piece for script in scripts for piece in index_pieces(script))
    pieces = [text_of(node) for node in nodes if not isinstance(node, Sign) or node.text == ":"]
    if not set(pieces) <= _INDEX_LETTERS | bounds.keys():
        return []
    return [piece for piece in pieces if piece not in bounds and not scope.meaning(piece)]


def renamed(scope: Scope, key: str, meaning: Meaning) -> Scope:
    """Gives a key a new meaning. A vector and a family of scalars under one letter are one."""
    if scope.meanings.get(key) == meaning:
        return scope
    if isinstance(meaning, Definition):
        is_array = meaning.settled is not None and meaning.settled[1].shape != SCALAR
        scope = scope if meaning.parameters else scope.forgetting(scope.key_for(key) or key)
    else:
        is_array = meaning.symbol.shape != SCALAR
    family = scope.meanings.get(f"{key}_{SLOT}")
    if is_array and isinstance(family, Variable) and not family.symbol.ranges:
        scope = scope.forgetting(f"{key}_{SLOT}")
    return scope.forgetting(key).naming(key, meaning)


def declared(
    scope: Scope, subject: Subject, shape: Shape, bounds: Mapping[str, Bounds], provisional: bool
) -> Scope:
    """A new symbol, or a new family over the ranges of its indices."""
    form = subject.form(bounds)
    spans = [
        (as_size(low), as_size(high)) for low, high in (bounds[text_of(n)] for n in form.indices)
    ]
    limits = tuple((low, high) for low, high in spans if low is not None and high is not None)
    if len(limits) < len(spans):
        raise ReadError("a family needs a finite range of sizes", subject.name)
    key = subject.key(form)
    name = (key if subject.brackets else _INDICES.sub("", key)).replace(SLOT, r"\cdot")
    is_counted = all(low == UNIT != high for low, high in limits)
    if shape == SCALAR and len(limits) in (1, 2) and is_counted:
        symbol = Symbol(name, Shape(limits[0][1], limits[1][1] if len(limits) > 1 else UNIT))
    else:
        symbol = Symbol(name, shape, limits)
    return renamed(scope, key, Variable(symbol, provisional))


def function(scope: Scope, name: Node, source: Node, target: Node) -> Scope:
    r"""`f: \mathbb{R}^d \to \mathbb{R}`."""
    domains: list[sets.Domain] = []

    def read(reader: Reader) -> list[Term]:
        domains[:] = [sets.domain(reader, node) for node in (*sets.dimensions(source), target)]
        return []

    reader, _ = settle(scope, [source, target], read)
    scope = adopted(reader, provisional=False, doubted=False)
    *parameters, value = domains
    for node in parts_of(name, Level.COMMA):
        label = written(node)
        symbol = Symbol(label, value.shape, parameters=tuple(p.shape for p in parameters))
        entries = parameters[0].shape.rows.constant if len(parameters) == 1 else None
        scope = scope.forgetting(label)
        for count in {len(parameters), min(entries or len(parameters), 9)}:
            key = f"{label}({','.join(SLOT * count)})"
            scope = renamed(scope, key, Variable(symbol))
        if value.constraint(Symbol(label, value.shape)):
            doubt = Doubt(f"the values of `{label}` are not restricted", opaque=True)
            scope = replace(scope, doubts={**scope.doubts, symbol: doubt})
    return scope


def with_open_range(
    scope: Scope, node: Node, letters: list[str], counted: Node | None
) -> tuple[Scope, Node]:
    """Adds a range up to a size of its own for each of these letters."""
    ends = {letter: Symbol(rf"\mathrm{{last}}_{letter}") for letter in letters}
    items = [] if counted is None else [counted]
    for letter, end in ends.items():
        doubt = Doubt(f"`{letter}` runs from 1 to an unknown size")
        scope = replace(
            scope.naming(end.name, Variable(end)),
            doubts={**scope.doubts, end: doubt},
            invented=scope.invented | {end.name},
        )
        first, last = Numeral(node.start, node.end, "1"), Name(node.start, node.end, end.name)
        items.append(dots.counting(letter, first, last))
    return scope, listed(items) or node


def matrix_of_rows(
    subject: Subject, shape: Shape | None, bounds: Mapping[str, Bounds]
) -> tuple[Subject, Shape] | None:
    """The matrix that `X_{i,:}` is a row of, or `X_{:,j}` a column of."""
    pieces = index_pieces(subject.name.lower) if subject.name.lower else ()
    marks = [isinstance(piece, Sign) for piece in pieces]
    if len(pieces) != 2 or marks.count(True) != 1:
        return None
    span = bounds.get(text_of(pieces[marks.index(False)]))
    count = as_size(span[1]) if span else None
    if shape is None or count is None or UNIT not in shape:
        raise ReadError("give the shape of the matrix first", subject.name)
    whole = Shape(count, shape.rows * shape.columns)
    return Subject(replace(subject.name, lower=None), None), whole.transposed if marks[0] else whole
