"""Why a proved step holds: a chain of proved lines, or else what the prover used."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from derive.explain.rewrite import Known, Rewrite
from derive.explain.search import chains
from derive.explain.view import is_a
from derive.judge.answer import NoClosedForm, answer
from derive.judge.judge import judge
from derive.judge.verdict import Verdict
from derive.prove.context import TimedOut
from derive.prove.proof import Proof, prove
from derive.prove.session import BUDGET
from derive.terms import build
from derive.terms.givens import Givens, Problem
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Named, Term
from derive.terms.walk import apply, children, size_letters, subterms, unfold

_CHAINS_TRIED = 3
_SHORT_PROOF = 3_000  # in the prover's units of work, for each given that is left out on trial
_IN_PLAIN_WORDS = {"both sides have one normal form": "both sides multiply out to the same terms"}


@dataclass(frozen=True)
class Line:
    """`= latex`, proved equal to the line before."""

    latex: str
    reason: str  # words, with LaTeX between dollars
    givens: tuple[str, ...] = ()


@dataclass(frozen=True)
class Chain:
    start: str
    lines: tuple[Line, ...]
    preface: str = ""  # what the chain shows, where that is not the step itself


@dataclass(frozen=True)
class Outline:
    """What a proof used, for the step and for its side conditions. The last rule comes first."""

    rules: tuple[str, ...]
    givens: tuple[str, ...]  # enough for the proof, beside shapes and definitions


def chain_for(problem: Problem) -> Chain | None:
    known = Known(problem)
    for preface, left, right in _equations(problem.statement, problem.givens):
        for chain in chains(left, right, known)[:_CHAINS_TRIED]:
            is_the_step = len(chain) == 1 and not preface
            if is_the_step or _is_proved(left, chain, problem):
                lines = (Line(to_latex(e.term), e.reason, _printed(e.givens)) for e in chain)
                return Chain(to_latex(left), tuple(lines), preface)
    return None


def _equations(statement: Term, givens: Givens) -> Iterator[tuple[str, Term, Term]]:
    """The equations that would explain the statement, each with a sentence that says why."""
    match statement:
        case Apply(Op.EQ, (Apply(Op.MEDIAN, (random,)), value)):
            name, spelt = _lettered(value, statement)
            preface = f"The median is where the distribution function is a half. Let ${spelt}$."
            yield preface, apply(Op.PROBABILITY, build.le(random, name)), build.HALF
        case Apply(Op.EQ, (Bind(Op.ARGMIN, variable, Apply(_, (cost, domain))), value)):
            with suppress(NoClosedForm):
                if domain == build.TRUE:
                    slope, place = build.derivative(cost, variable), build.eq(variable, value)
                    preface = (
                        f"The derivative below is zero at ${to_latex(place)}$. That no other point "
                        "does as well is proved too, but not shown here."
                    )
                    yield preface, slope, answer(slope, givens)[0]
        case Apply(Op.EQ, (left, right)):
            yield "", left, right


def _lettered(value: Term, statement: Term) -> tuple[Term, str]:
    taken = {symbol.name for symbol in statement.free}
    taken |= {part.template for part in subterms(statement) if isinstance(part, Named)}
    letter = next((each for each in "mtsuvc" if each not in taken), r"m_\star")
    return Named(letter, (), value), f"{letter} = {to_latex(value)}"


def _is_proved(start: Term, chain: list[Rewrite], problem: Problem) -> bool:
    terms = [start, *(rewrite.term for rewrite in chain)]
    links = (replace(problem, statement=build.eq(a, b)) for a, b in pairwise(terms))
    return all(judge(link).verdict == Verdict.PROVED for link in links)


def outline_for(problem: Problem) -> Outline | None:
    """Leaves out one given after another, as long as a proof is found without it."""
    facts = problem.givens.bearing_on(problem.statement).facts
    with suppress(TimedOut):
        if (proof := _proof(problem, facts)) is None:
            return None
        sizes = frozenset[str]().union(*map(size_letters, (problem.statement, *facts)))
        stated = [fact for fact in facts if not _goes_without_saying(fact, sizes)]
        for fact in stated:
            fewer = tuple(each for each in facts if each != fact)
            shorter = _proof(problem, fewer, _SHORT_PROOF)
            if shorter and set(shorter.conditions) <= set(proof.conditions):
                facts, proof = fewer, shorter
        rules = tuple(_IN_PLAIN_WORDS.get(name, name) for name in reversed(proof.rules))
        return Outline(rules, _printed(tuple(fact for fact in stated if fact in facts)))
    return None


def _proof(problem: Problem, facts: tuple[Term, ...], budget: int = BUDGET) -> Proof | None:
    return prove(replace(problem, givens=Givens(facts)).unfolded(), budget)


def _goes_without_saying(fact: Term, sizes: frozenset[str]) -> bool:
    """That a symbol is random, or that a size is a positive whole number."""
    is_bound = is_a(fact, Op.LE) and children(unfold(fact))[0] == build.ONE
    is_of_a_size = all(symbol.name in sizes for symbol in fact.free)
    return is_a(fact, Op.RANDOM) or (is_of_a_size and (is_bound or is_a(fact, Op.INTEGER)))


def _printed(facts: tuple[Term, ...]) -> tuple[str, ...]:
    return tuple(map(to_latex, facts))
