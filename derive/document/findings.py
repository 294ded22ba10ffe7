"""The entries of a report, made from what was found at a place."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from derive.document.step import Step
from derive.document.weighing import Outcome
from derive.judge.verdict import Judgement, Verdict
from derive.read.chains import Link, between_parameters
from derive.read.errors import ReadError
from derive.read.macros import Unexpandable
from derive.read.parser import parse
from derive.read.pieces import Comment, Piece, Unclosed
from derive.read.signs import nesting
from derive.read.source import Source
from derive.read.syntax import written
from derive.read.tokens import Token
from derive.terms.latex import to_latex
from derive.terms.term import Term

_PARTNERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", r"\langle": r"\rangle"}
_ACCUSING = (Verdict.REFUTED, Verdict.SUSPECT)


def step(source: Source, offset: int, judgement: Judgement) -> Step:
    line = source.line_of(offset)
    return Step(
        source.path,
        line,
        source.column_of(offset),
        judgement.verdict,
        judgement.reason,
        judgement.message,
        source.lines[line - 1],
        conditions=judgement.conditions,
        counterexample=judgement.counterexample,
        cell=source.cell,
    )


def of_link(source: Source, link: Link, outcome: Outcome) -> Step:
    found = step(source, link.place.start, outcome.judgement)
    if outcome.reading and found.verdict != Verdict.GIVEN:
        problem = outcome.reading.problem
        return replace(found, read_as=_read_as(link, outcome, problem.statement), problem=problem)
    is_understood = found.verdict == Verdict.GIVEN or found.reason in ("shape", "guessed-shape")
    return as_written(found, link) if is_understood else found


def as_written(found: Step, link: Link) -> Step:
    try:
        return replace(found, read_as=written(parse(link.relation)))
    except ReadError as error:
        return replace(
            found, verdict=Verdict.UNCHECKED, reason=error.reason.value, message=error.message
        )


def _read_as(link: Link, outcome: Outcome, statement: Term) -> str:
    """A step that holds once earlier results are written into it is shown without them."""
    weighed = outcome.link or link
    if outcome.holds and weighed.tokens != between_parameters(link).tokens:
        with suppress(ReadError):
            return written(parse(link.relation))
    return to_latex(statement)


def lacks_a_side(link: Link) -> Outcome:
    message = f"nothing stands {'after' if link.left else 'before'} `{link.sign.text}`"
    return Outcome(Judgement(Verdict.UNCHECKED, "unreadable", message))


def unclosed(piece: Unclosed) -> Step:
    message = f"this `{piece.text}` is never closed, so the rest of its paragraph is not read"
    return step(piece.source, piece.start, Judgement(Verdict.SUSPECT, "unbalanced", message))


def stray_bracket(source: Source, bracket: Token) -> Step:
    judgement = Judgement(Verdict.SUSPECT, "unbalanced", _about_stray(source, bracket))
    return step(source, bracket.start, judgement)


def spoilt(source: Source, link: Link, is_first: bool) -> Step:
    """A stray bracket is held against the first link that it spoils, so that it counts once."""
    assert link.stray is not None
    verdict = Verdict.SUSPECT if is_first else Verdict.UNCHECKED
    message = _about_stray(source, link.stray) if is_first else "its row has a stray bracket"
    return step(source, link.place.start, Judgement(verdict, "unbalanced", message))


def _about_stray(source: Source, bracket: Token) -> str:
    place = f"{source.place_name(bracket.start)}, column {source.column_of(bracket.start)}"
    if nesting(bracket.text) < 0:
        return f"the `{bracket.text}` at {place} closes nothing: drop it, or add its partner"
    partner = f"`{_PARTNERS[bracket.text]}`" if bracket.text in _PARTNERS else "its partner"
    return f"the `{bracket.text}` at {place} is never closed: add {partner}, or drop it"


def unexpandable(piece: Piece, error: Unexpandable) -> Step:
    return step(
        piece.source, piece.start, Judgement(Verdict.UNCHECKED, error.reason, error.message)
    )


def misused(comment: Comment, message: str) -> Step:
    return step(comment.source, comment.start, Judgement(Verdict.UNCHECKED, "unreadable", message))


def internal(source: Source, offset: int, error: Exception) -> Step:
    message = f"a fault in derive itself ({type(error).__name__}: {error})"
    return step(source, offset, Judgement(Verdict.UNCHECKED, "internal", message))


def revised(steps: Sequence[Step], revisions: Sequence[Step]) -> list[Step]:
    """A revision takes the place of a step that was left undecided."""
    by_place = {(each.cell, each.line, each.column): each for each in revisions}
    return [
        by_place.get((each.cell, each.line, each.column), each)
        if each.verdict in (Verdict.GIVEN, Verdict.UNCHECKED)
        else each
        for each in steps
    ]


def expected_false(steps: Sequence[Step]) -> list[Step]:
    """A formula that is wrong on purpose is a finding only if all of it holds."""
    claims = [each for each in steps if each.verdict != Verdict.GIVEN]
    if claims and all(each.verdict in (Verdict.PROVED, Verdict.TESTED) for each in claims):
        message = "it is marked `expect false`, but it holds"
        holds = replace(
            claims[-1], verdict=Verdict.SUSPECT, reason="expected-false", message=message
        )
        return [holds if each is claims[-1] else each for each in steps]
    return [_excused(each) if each.verdict in _ACCUSING else each for each in steps]


def _excused(accused: Step) -> Step:
    message = f"false, as expected: {accused.message}"
    return replace(accused, verdict=Verdict.GIVEN, reason="expected-false", message=message)
