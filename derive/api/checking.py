"""`check`, and the other ways in which the Python interface asks something of a session."""

import threading
from functools import lru_cache

from derive.api.formula import Formula
from derive.api.inputs import Given, Maths, as_latex, declared_in, statements
from derive.api.report import Report
from derive.document.session import Session
from derive.document.step import Step
from derive.interpret.readings import readings
from derive.judge.verdict import Verdict
from derive.read.errors import ReadError
from derive.read.tokens import Token, tokenize
from derive.report.excerpt import escaped
from derive.report.tally import fails
from derive.report.text import finding
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.term import Apply

# Ball arithmetic keeps its precision in one place for the whole process, so threads take turns.
ENGINE = threading.RLock()


def check(formula: Maths, given: Given = ()) -> Report:
    """Judges each link of the formula. Only `given` is assumed: every relation in it is a claim."""
    with ENGINE:
        session, faults = session_for(given)
        return Report((*faults, *checked(formula, session)))


def session_for(given: Given) -> tuple[Session, tuple[Step, ...]]:
    """A session that holds the givens, and the findings about those that it could not take."""
    session, faults = _prepared(statements(given))
    return session.fork(), faults


def sound_session(given: Given) -> Session:
    """Raises `ValueError` if a given cannot be taken."""
    session, faults = session_for(given)
    if faults:
        raise ValueError("\n\n".join(map(finding, faults)))
    return session


def expression_readings(expression: Maths, session: Session) -> list[Formula]:
    """The likeliest first. Raises `ValueError` if the expression cannot be read."""
    latex, scope = as_latex(expression, session), session.scope
    tokens = scope.rewritten(tokenize(latex))
    try:  # The interpreter reads relations, so the expression is set equal to itself.
        found = readings(scope, [*tokens, Token("=", 0, 0), *tokens])
    except ReadError as error:
        raise ValueError(f"`{escaped(latex)}`, column {error.start + 1}: {error.message}") from None
    formulas = []
    for reading in found:
        match reading.problem:
            case Problem(Apply(Op.EQ, (term, _)), needed) if not reading.opaque:
                givens = scope.givens.plus(*needed.facts)
                formulas.append(Formula(term, givens, reading.guesses, declared_in(session)))
    if not formulas:
        cause = "; ".join(found[0].guesses) if found[0].opaque else "it is not one expression"
        raise ValueError(f"`{escaped(latex)}` cannot be used: {cause}")
    return formulas


def checked(formula: Maths, session: Session) -> list[Step]:
    try:
        latex = as_latex(formula, session)
    except ValueError as error:
        return [unchecked(formula, "unreadable", str(error))]
    return session.check(latex)


def assumed(statement: Maths, session: Session) -> list[Step]:
    """Adds a given. Returns what is wrong with it, if anything."""
    try:
        latex = as_latex(statement, session)
    except ValueError as error:
        return [unchecked(statement, "unreadable", str(error))]
    return [step for step in session.give(latex) if fails(step, strict=True)]


def unchecked(formula: Maths, reason: str, message: str) -> Step:
    return Step("<formula>", 1, 1, Verdict.UNCHECKED, reason, message, str(formula))


@lru_cache(maxsize=64)
def _prepared(givens: tuple[Maths, ...]) -> tuple[Session, tuple[Step, ...]]:
    session = Session(strict=True, sealed=True)
    return session, tuple(fault for statement in givens for fault in assumed(statement, session))
