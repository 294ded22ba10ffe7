"""Whether a given such as `x \\in S` or `x \\sim L` starts a new symbol, and of what shape."""

from collections.abc import Mapping
from dataclasses import replace

from derive.interpret.naming import names
from derive.interpret.notation import ranges
from derive.interpret.notation.cursor import Cursor
from derive.interpret.passes import settle
from derive.interpret.probability import laws
from derive.interpret.reader import Bounds, Reader
from derive.interpret.scope import Scope, Variable
from derive.interpret.sentences import Link, subjects_of
from derive.interpret.stating import chance, declarations, sets
from derive.interpret.stating.declarations import Subject
from derive.read.errors import ReadError
from derive.read.syntax import (
    Node,
    factors_of,
    head,
    scripted,
    written,
)
from derive.terms.size import SCALAR, Shape
from derive.terms.term import Term

LAW_SIGNS = (r"\sim", r"\iid")


def known_term(scope: Scope, node: Node, counted: Node | None) -> Term | None:
    """What a name stands for already, if anything."""

    def read(reader: Reader) -> list[Term]:
        cursor = Cursor(factors_of(node))
        with ranges.indices(reader, counted):
            term = names.known(reader, scripted(cursor.take()), cursor)
        return [term] if term is not None and cursor.peek() is None else []

    subject = Subject.of(node)
    if subject is None or not scope.has_stem(written(subject.name.base)):
        return None
    try:
        return next(iter(settle(scope, [node], read)[1]), None)
    except ReadError:
        return None


def shaped(
    scope: Scope, link: Link, counted: Node | None, visible: bool
) -> tuple[Scope, Node | None]:
    """Declares each name on the left, unless it has the shape already."""
    shapes: dict[tuple[Shape | None, int], Shape | None] = {}  # the names of a list share a set
    for node in subjects_of(link):
        subject = Subject.of(node)
        if subject is None:
            continue
        scope, bounds = declarations.index_bounds(scope, counted)
        known = known_term(scope, node, counted)
        if known is None and (letters := declarations.unranged(scope, subject, bounds)):
            scope, counted = declarations.with_open_range(scope, node, letters, counted)
            scope, bounds = declarations.index_bounds(scope, counted)
        if (case := (known.shape if known else None, len(bounds))) not in shapes:
            scope, shapes[case] = _shape(scope, link, known, counted, visible)
        shape = shapes[case]
        if known is not None and _stays(scope, link, known, shape, bounds):
            scope = _confirmed(scope, known) if shape is not None else scope
        elif (rows := declarations.matrix_of_rows(subject, shape, bounds)) is not None:
            scope = declarations.declared(scope, *rows, {}, provisional=False)
        else:
            scope = declarations.declared(scope, subject, shape or SCALAR, bounds, shape is None)
    return scope, counted


def _shape(
    scope: Scope, link: Link, known: Term | None, counted: Node | None, visible: bool
) -> tuple[Scope, Shape | None]:
    if link.adjectives:
        return scope, None
    right, shapes = link.sides[1], list[Shape]()

    def read(reader: Reader) -> list[Term]:
        with ranges.indices(reader, counted):
            if link.signs[0] == r"\in":
                shapes.append(sets.domain(reader, right).shape)
                return []
            law = laws.law(reader, right, chance.as_drawn(known).shape if known else None)
            shapes.append(law.shape)
            return [law]

    reader, _ = settle(scope, [right], read)
    return declarations.adopted(reader, provisional=True, doubted=visible), shapes[-1]


def _stays(
    scope: Scope, link: Link, known: Term, shape: Shape | None, bounds: Mapping[str, Bounds]
) -> bool:
    """Whether a given adds to what a name is, and does not start a new symbol."""
    is_law = not link.signs or link.signs[0] in LAW_SIGNS
    array = names.array_of(known)
    if array is None:
        if is_law and not scope.givens.randomness(known):
            return False
    elif (
        array != known
        and not is_law
        and head(link.sides[1]) == r"\mathbb{R}"
        and not scripted(link.sides[1]).lower
    ):
        own = names.family_bounds(array)
        if len(own) == len(bounds) and set(own) != set(bounds.values()):
            return False
    return shape in (None, known.shape) or (is_law and shape == chance.as_drawn(known).shape)


def _confirmed(scope: Scope, known: Term) -> Scope:
    for key, meaning in scope.meanings.items():
        if isinstance(meaning, Variable) and meaning.provisional and meaning.symbol == known:
            early = tuple(entry for entry in scope.early if entry[0] != {known})
            doubts = {symbol: doubt for symbol, doubt in scope.doubts.items() if symbol != known}
            return replace(scope.naming(key, Variable(meaning.symbol)), early=early, doubts=doubts)
    return scope
