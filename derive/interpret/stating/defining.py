"""Giving a name a definition."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from derive.interpret.naming import definitions
from derive.interpret.naming.keys import LISTS, call_pattern, numbered, spells_a_word
from derive.interpret.naming.survey import Survey, free_letters, is_atom
from derive.interpret.notation.scripts import index_pieces
from derive.interpret.passes import settle
from derive.interpret.reader import Bounds, Reader, free_in
from derive.interpret.scope import Definition, Meaning, Scope
from derive.interpret.stating.declarations import Subject, adopted, index_bounds, renamed, unranged
from derive.read.alphabet import is_name
from derive.read.errors import MAX_DEFINITION_TERMS, Fault, ReadError
from derive.read.syntax import (
    Node,
    descendants,
    head,
    parts_of,
    scripted,
    text_of,
    written,
)
from derive.terms.size import SCALAR
from derive.terms.term import Symbol, Term
from derive.terms.walk import subterms


def defined(scope: Scope, left: Node, source: Node, counted: Node | None) -> Scope:
    subject = Subject.of(left)
    if subject is None:
        raise ReadError("the left side of a definition must be a name", left)
    scope, bounds = index_bounds(scope, counted)
    spans = {letter: _unless_ragged(span) for letter, span in bounds.items()}
    used = free_letters(source)
    if used.issuperset(letters := unranged(scope, subject, bounds)):
        spans |= dict.fromkeys(letters)
    arrays = {name for name, _ in Survey((source,)).subscripted}  # `s_{xy}` has no indices
    if letters := [
        each for each in _small_letters(subject) if each in used - arrays - spans.keys()
    ]:
        # It is said of the letters as they stand, and also of whatever takes their place.
        if any(map(scope.meaning, letters)) or subject.brackets is None:
            scope = _defined(scope, subject, source, spans)
        if _is_an_array(scope.meaning(head(subject.name))):
            return scope
        spans |= dict.fromkeys(letters)
    return _defined(scope, subject, source, spans)


def _unless_ragged(span: Bounds) -> Bounds | None:
    """A range that depends on another index means nothing outside the given."""
    return None if any(symbol.serial for symbol in free_in(span)) else span


def _small_letters(subject: Subject) -> list[str]:
    lower = subject.name.lower
    pieces = index_pieces(lower) if lower and not spells_a_word(lower) else ()
    return [text for text in map(text_of, pieces) if len(text) == 1 and text.islower()]


def _is_an_array(meaning: Meaning | None) -> bool:
    """Whether a subscript on this name may pick an entry."""
    if isinstance(meaning, Definition):
        return meaning.shape != SCALAR
    return meaning is not None and meaning.symbol.shape != SCALAR


def _defined(
    scope: Scope, subject: Subject, source: Node, spans: Mapping[str, Bounds | None]
) -> Scope:
    form, inside = subject.form(spans), subject.brackets.body if subject.brackets else None
    arguments = parts_of(inside, *LISTS) if inside else ()
    is_general = bool(arguments) and all(_is_parameter(node, source) for node in arguments)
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
    scope, definition = _tried(scope, definition)
    if not definition.uses.isdisjoint(scope.key_for(key) or key for key in keys):
        raise ReadError(f"`{keys[0]}` is defined in terms of itself", subject.name)
    scope = renamed(scope, keys[0], definition)
    return scope.naming(keys[-1], definition)


def _is_parameter(node: Node, source: Node) -> bool:
    r"""A name, or a square such as `\sigma^2` whose letter stands in the source only squared."""
    if is_atom(node) or text_of(scripted(node).upper) != "2":
        return is_atom(node) and is_name(head(node))
    texts = [written(part) for part in descendants(source)]
    return is_name(head(node)) and 0 < texts.count(written(node)) == texts.count(head(node))


def _tried(scope: Scope, definition: Definition) -> tuple[Scope, Definition]:
    """Reads a definition once, to report its faults here, and to keep it if nothing is guessed."""
    symbols: list[Symbol] = []

    def read(reader: Reader) -> list[Term]:
        pairs = zip(
            definitions.declared_parameters(reader, definition), definition.parameters, strict=True
        )
        symbols[:] = [own or reader.fresh(written(node)) for own, node in pairs]
        return [definitions.read_body(reader, "", definition, symbols)]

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
    if next(islice(subterms(body), MAX_DEFINITION_TERMS, None), None):
        message = f"a definition of over {MAX_DEFINITION_TERMS} terms, once it is written out"
        raise ReadError(message, definition.source, Fault.LIMIT)
    definition = replace(definition, uses=frozenset(reader.uses), shape=body.shape)
    is_certain = reader.counts.issuperset(reader.guessed) and not reader.invented
    if not is_certain or reader.doubts or reader.choices:
        return scope, definition
    scope = adopted(reader, provisional=False, doubted=False)
    return scope, replace(definition, settled=(tuple(symbols), body))
