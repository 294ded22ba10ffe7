"""The candidate readings of one step."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from derive.interpret.claims import Sentence, claim, sentence
from derive.interpret.guesses import LAST_RESORTS, Choice
from derive.interpret.lexicon import prepared
from derive.interpret.passes import guessed_doubts, settle
from derive.interpret.reader import Reader, free_in
from derive.interpret.scope import Doubt, Scope
from derive.interpret.sizes import with_equal_sizes
from derive.read.errors import Fault, ReadError
from derive.read.tokens import Token
from derive.terms.givens import Problem
from derive.terms.latex import to_latex
from derive.terms.term import Term

MAX_READINGS = 6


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
            errors.append(error)
        if found and found[0].opaque and Choice.NUMERATOR_LAYOUT not in choices:
            choices &= {Choice.SQUARE}
        if choices:
            open_choices = choices - LAST_RESORTS if found else choices
            others = (alternatives | {choice} for choice in sorted(open_choices))
            candidates += [other for other in others if other not in candidates]
            del candidates[MAX_READINGS:]
    if not found:
        raise errors[0]
    return tuple(dict.fromkeys(found) if len(found) > 1 else found)


def _statement(said: Sentence, reader: Reader) -> list[Term]:
    return [claim(reader, said)]


def _reading(reader: Reader, statement: Term) -> Reading:
    givens = reader.givens.bearing_on(statement)
    doubts = list(reader.doubts)
    if of_symbols := {**reader.scope.doubts, **guessed_doubts(reader)}:
        symbols = free_in((statement, *givens.facts))
        doubts += (doubt for symbol, doubt in of_symbols.items() if symbol in symbols)
    if unusual := sorted(reader.alternatives - {Choice.NUMERATOR_LAYOUT}):
        doubts.append(Doubt(f"{' and '.join(unusual)}, so that it says `{to_latex(statement)}`"))
    layout = None
    if Choice.NUMERATOR_LAYOUT in reader.choices:
        is_numerator = Choice.NUMERATOR_LAYOUT in reader.alternatives
        layout = Layout.NUMERATOR if is_numerator else Layout.DENOMINATOR
    guesses = tuple(dict.fromkeys(doubt.text for doubt in doubts))
    return Reading(Problem(statement, givens), guesses, layout, any(d.opaque for d in doubts))
