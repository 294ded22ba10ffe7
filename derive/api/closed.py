"""`closed_form`: an expression worked out."""

from dataclasses import replace

from derive.api.checking import ENGINE, expression_readings, sound_session
from derive.api.formula import Formula
from derive.api.inputs import Given, Maths, sympy_symbols
from derive.document.session import Session
from derive.judge.answer import answer


def closed_form(expression: Maths, given: Given = ()) -> Formula:
    """The expression without its derivative, expectation, sum or the like, proved equal to it.

    Raises `NoClosedForm`, or `ValueError` if the expression or a given cannot be read.
    """
    with ENGINE:
        return solved(expression, sound_session(given))


def solved(expression: Maths, session: Session) -> Formula:
    asked = expression_readings(expression, session)[0]
    term, judgement = answer(asked.term, asked.givens)
    conditions = (*asked.conditions, *judgement.conditions)
    originals = tuple(sympy_symbols(expression).values())
    return replace(asked, term=term, conditions=conditions, originals=originals)
