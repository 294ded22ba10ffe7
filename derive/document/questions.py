"""`= ?` asks for the closed form of what stands before it."""

from dataclasses import replace

from derive.document import findings
from derive.document.step import Step
from derive.document.weighing import unread
from derive.interpret.readings import readings
from derive.interpret.scope import Scope
from derive.judge.answer import NoClosedForm, answer
from derive.judge.verdict import Judgement, Verdict
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.source import Source
from derive.terms import build
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.term import Apply


def asks(link: Link) -> bool:
    return bool(link.left) and [token.text for token in (link.sign, *link.right)] == ["=", "?"]


def answered(source: Source, link: Link, scope: Scope) -> Step:
    place = link.sign.start
    try:
        reading = readings(scope, (*link.left, link.sign, *link.left))[0]
        statement = reading.problem.statement
        if reading.opaque or not isinstance(statement, Apply) or statement.op != Op.EQ:
            raise NoClosedForm("it holds a free index, or notation that no given explains")
        found, judgement = answer(statement.args[0], reading.problem.givens)
    except ReadError as error:
        return findings.step(source, place, unread(error).judgement)
    except NoClosedForm as error:
        return findings.step(
            source, place, Judgement(Verdict.UNCHECKED, "no-closed-form", str(error))
        )
    question = source.text[link.left[0].start : link.left[-1].end]
    return replace(
        findings.step(source, place, judgement),
        read_as=to_latex(build.eq(statement.args[0], found)),
        conditions=(*judgement.conditions, *reading.guesses),
        repair=f"{question} = {to_latex(found)}",
    )
