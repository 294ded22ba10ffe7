"""The candidate readings of one step."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from derive.interpret.claims import claim
from derive.interpret.guesses import LAST_RESORTS, Choice, core_letter
from derive.interpret.lexicon import prepared
from derive.interpret.passes import guessed_doubts, settle
from derive.interpret.reader import Reader, free_in
from derive.interpret.scope import Doubt, Scope
from derive.interpret.sentences import Sentence, listed_family, sentence
from derive.interpret.stating.sizes import with_equal_sizes
from derive.read.errors import Fault, ReadError
from derive.read.tokens import Token
from derive.terms.givens import Problem
from derive.terms.latex import to_latex
from derive.terms.size import SCALAR
from derive.terms.term import Term
from derive.terms.walk import size_letters

MAX_READINGS = 6

_SIZE_LETTERS = frozenset("nNdDpmMkK")


class Layout(StrEnum):
    DENOMINATOR = "denominator"
    NUMERATOR = "numerator"


@dataclass(frozen=True)
class Reading:
    problem: Problem
    guesses: tuple[str, ...] = ()  # with any of these, a refutation is only a suspicion
    layout: Layout | None = None  # of its derivatives, where that matters
    opaque: bool = False  # it holds an unknown piece, so a refutation is no evidence


def readings(scope: Scope, tokens: Sequence[Token], is_lenient: bool = True) -> tuple[Reading, ...]:
    """One or more, the likeliest first. Raises `ReadError` if there is none.

    If `is_lenient`, a factor that cannot be read is left as an opaque piece.
    """
    said = sentence(scope, prepared(tokens))
    with suppress(ReadError):  # dots with no clear pattern are left as an opaque piece
        said = listed_family(said)
    try:
        return _readings(scope, said, is_lenient)
    except ReadError as error:
        if error.reason != Fault.SHAPE or (merged := with_equal_sizes(scope)) is None:
            raise
        return _readings(merged, said, is_lenient)


def _readings(scope: Scope, said: Sentence, is_lenient: bool) -> tuple[Reading, ...]:
    """Only the first reading may leave pieces unread; the others are for notation that is clear."""
    found: list[Reading] = []
    errors: list[ReadError] = []
    candidates = [frozenset[Choice]()]
    for alternatives in candidates:
        choices: set[Choice] = set()
        try:
            read, lenient = partial(_statement, said), is_lenient and not alternatives
            reader, terms = settle(scope, said.nodes, read, alternatives, lenient, choices)
            found.append(_reading(reader, terms[0]))
        except ReadError as error:
            errors.append(error.with_traceback(None))  # which would keep the whole pass alive
        if found and found[0].opaque and Choice.NUMERATOR_LAYOUT not in choices:
            choices &= {Choice.SQUARE}
        if choices:
            open_choices = choices - LAST_RESORTS if found else choices
            others = (alternatives | {choice} for choice in sorted(open_choices))
            candidates += [other for other in others if other not in candidates]
            del candidates[MAX_READINGS:]
    if not found:
        raise errors.pop(0)
    return tuple(dict.fromkeys(found) if len(found) > 1 else found)


def _statement(said: Sentence, reader: Reader) -> list[Term]:
    return [claim(reader, said)]


def _may_name_an_open_size(reader: Reader, statement: Term) -> bool:
    """A letter of the author's may well be such a size, and then a counterexample shows nothing."""
    invented = reader.scope.invented.union(reader.invented)
    if not invented or invented.isdisjoint(symbol.name for symbol in statement.free):
        return False
    sizes = size_letters(statement)
    return any(
        symbol.shape == SCALAR and core_letter(symbol.name) in _SIZE_LETTERS
        for symbol in statement.free - reader.counts
        if symbol.name not in sizes and symbol.name not in invented
    )


def _reading(reader: Reader, statement: Term) -> Reading:
    givens = reader.givens.bearing_on(statement)
    doubts = list(reader.doubts)
    if of_symbols := {**reader.scope.doubts, **guessed_doubts(reader)}:
        symbols = free_in((statement, *givens.facts))
        doubts += (doubt for symbol, doubt in of_symbols.items() if symbol in symbols)
    if _may_name_an_open_size(reader, statement):
        doubts.append(Doubt("no letter in it is one of the sizes that are not given", opaque=True))
    if unusual := sorted(reader.alternatives - {Choice.NUMERATOR_LAYOUT}):
        doubts.append(Doubt(f"{' and '.join(unusual)}, so that it says `{to_latex(statement)}`"))
    layout = None
    if Choice.NUMERATOR_LAYOUT in reader.choices:
        is_numerator = Choice.NUMERATOR_LAYOUT in reader.alternatives
        layout = Layout.NUMERATOR if is_numerator else Layout.DENOMINATOR
    guesses = tuple(dict.fromkeys(doubt.text for doubt in doubts))
    return Reading(Problem(statement, givens), guesses, layout, any(d.opaque for d in doubts))
