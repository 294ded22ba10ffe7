"""The givens that were guessed for a document or are lacking, as an author would write them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from derive.document.advice import Adviser
from derive.document.judges import Memo
from derive.document.options import Options
from derive.document.review import Entry, review
from derive.document.step import Step
from derive.interpret.givens import state
from derive.interpret.reader import by_name
from derive.judge.verdict import Verdict
from derive.read.errors import ReadError
from derive.read.project import Document
from derive.read.tokens import tokenize
from derive.terms.givens import Problem
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Size
from derive.terms.term import Symbol
from derive.terms.walk import apply, size_letters

_ASSUMED = re.compile(r"`([^`]+)` is assumed")
_WOULD_HOLD = re.compile(r"holds with the givens (.*)")
_QUOTED = re.compile(r"`([^`]+)`")


def suggestions(document: Document, options: Options) -> Iterator[tuple[Step, list[str]]]:
    """Each given comes once, with the first step that needs it."""
    judges = Memo({}).judges()
    adviser, said = Adviser(judges.full), set[str]()
    for entry in review(document, options, judges):
        if entry.step.verdict == Verdict.GIVEN:
            continue
        wanted = [*_guessed(entry), *_lacking(entry, adviser)]
        if new := [given for given in _readable(entry, wanted) if given not in said]:
            said.update(new)
            yield entry.step, new


def _readable(entry: Entry, givens: list[str]) -> Iterator[str]:
    scope = entry.occasion.knowledge.stated
    for given in dict.fromkeys(givens):
        with suppress(ReadError):
            scope = state(scope, tokenize(given))
            yield given


def _guessed(entry: Entry) -> Iterator[str]:
    reading = entry.occasion.outcome.reading
    if reading is None or reading.opaque or not reading.guesses:
        return
    problem = reading.problem
    sizes = set(map(Symbol, size_letters(problem.statement)))
    for symbol in by_name(problem.statement.free - entry.occasion.knowledge.declared - sizes):
        assert isinstance(symbol, Symbol)
        yield _declaration(symbol, problem)
        if symbol in problem.givens.random_symbols:
            yield f"{to_latex(symbol)} is random"


def _lacking(entry: Entry, adviser: Adviser) -> Iterator[str]:
    for condition in entry.step.conditions:
        yield from _ASSUMED.findall(condition)
    for givens in _WOULD_HOLD.findall(entry.step.message):
        yield from _QUOTED.findall(givens)
    if entry.occasion.outcome.fails and (given := adviser.lacking(entry.occasion)):
        yield given


def _declaration(symbol: Symbol, problem: Problem) -> str:
    rows, columns = symbol.shape
    if symbol.shape == SCALAR:
        is_count = apply(Op.INTEGER, symbol) in problem.givens.facts
        space = r"\mathbb{N}" if is_count else r"\mathbb{R}"
    else:
        sizes = str(rows) if columns == UNIT else rf"{_factor(rows)} \times {_factor(columns)}"
        space = rf"\mathbb{{R}}^{{{sizes}}}"
    indices = dict(zip("ijkl", symbol.ranges, strict=False))
    name = to_latex(symbol) + (f"_{{{''.join(indices)}}}" if indices else "")
    ranges = (rf", {index} = {first}, \dots, {last}" for index, (first, last) in indices.items())
    return rf"{name} \in {space}{''.join(ranges)}"


def _factor(size: Size) -> str:
    return f"({size})" if len(size.parts) > 1 else str(size)
