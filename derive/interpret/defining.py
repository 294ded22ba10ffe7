"""Giving a name a definition."""

from collections.abc import Mapping
from dataclasses import replace

from derive.interpret import definitions
from derive.interpret.declarations import Subject, adopted, index_bounds, renamed, unranged
from derive.interpret.keys import LISTS, call_pattern, numbered
from derive.interpret.passes import settle
from derive.interpret.reader import Bounds, Reader
from derive.interpret.scope import Definition, Scope
from derive.interpret.survey import free_letters, is_atom
from derive.read.alphabet import is_name
from derive.read.errors import Fault, ReadError
from derive.read.syntax import (
    Node,
    head,
    parts_of,
    text_of,
    written,
)
from derive.terms.term import Symbol, Term


def defined(scope: Scope, left: Node, source: Node, counted: Node | None) -> Scope:
    subject = Subject.of(left)
    if subject is None:
        raise ReadError("the left side of a definition must be a name", left)
    scope, bounds = index_bounds(scope, counted)
    spans: dict[str, Bounds | None] = dict(bounds)
    used = free_letters(source)
    if used.issuperset(letters := unranged(scope, subject, bounds)):
        spans |= dict.fromkeys(letters)
    letter = text_of(subject.name.lower)
    if letter in used - spans.keys() and len(letter) == 1 and letter.islower():
        if scope.meaning(letter) or subject.brackets is None:
            scope = _defined(scope, subject, source, spans)
        if scope.meaning(head(subject.name)) is not None:
            return scope
        spans[letter] = None
    return _defined(scope, subject, source, spans)


def _defined(
    scope: Scope, subject: Subject, source: Node, spans: Mapping[str, Bounds | None]
) -> Scope:
    form, inside = subject.form(spans), subject.brackets.body if subject.brackets else None
    arguments = parts_of(inside, *LISTS) if inside else ()
    is_general = bool(arguments) and all(is_atom(n) and is_name(head(n)) for n in arguments)
    is_general &= len(set(map(written, arguments))) == len(arguments)
    keys = [subject.key(form)]
    if inside is not None and is_general:
        keys.append(form.key + call_pattern(inside))
    definition = Definition(
        template=numbered(keys[-1].replace("_#", "_{#}")),
        parameters=(*form.indices, *(arguments if is_general else ())),
        ranges=tuple(spans[text_of(node)] for node in form.indices),
        arguments=inside,
        source=source,
        uses=frozenset(),
        settled=None,
    )
    old = scope.meaning(keys[0])
    if isinstance(old, Definition) and written(old.source) == written(source):
        return scope
    scope, definition = _tried(scope, keys[-1], definition)
    if not definition.uses.isdisjoint(scope.key_for(key) or key for key in keys):
        raise ReadError(f"`{keys[0]}` is defined in terms of itself", subject.name)
    scope = renamed(scope, keys[0], definition)
    return scope.naming(keys[-1], definition)


def _tried(scope: Scope, key: str, definition: Definition) -> tuple[Scope, Definition]:
    """Reads a definition once, to report its faults here, and to keep it if nothing is guessed."""
    symbols: list[Symbol] = []

    def read(reader: Reader) -> list[Term]:
        pairs = zip(
            definitions.declared_parameters(reader, definition), definition.parameters, strict=True
        )
        symbols[:] = [own or reader.fresh(written(node)) for own, node in pairs]
        reader.ranges.update(zip(symbols, definition.ranges, strict=False))
        return [
            definitions.read_body(reader, "", definition.parameters, definition.source, symbols)
        ]

    try:
        reader, (body,) = settle(scope, [definition.source], read)
    except ReadError as error:
        is_open = any(not scope.meaning(written(node)) for node in definition.parameters)
        if error.reason == Fault.LIMIT or (error.reason == Fault.SHAPE and not is_open):
            raise
        reader, _ = settle(
            scope, [definition.source], lambda r: [r.term(definition.source)], is_lenient=True
        )
        return scope, replace(definition, uses=frozenset(reader.uses))
    is_certain = reader.counts.issuperset(reader.guessed) and not reader.invented
    if not is_certain or reader.doubts or reader.choices:
        return scope, replace(definition, uses=frozenset(reader.uses))
    scope = adopted(reader, provisional=False, doubted=False)
    return scope, replace(definition, uses=frozenset(reader.uses), settled=(tuple(symbols), body))
