"""Why a proved step holds: a chain of proved lines, or else what the prover used."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from derive.explain.rewrite import Known, Rewrite
from derive.explain.search import chains
from derive.explain.view import is_a
from derive.judge.answer import NoClosedForm, answer
from derive.judge.judge import judge, relevant
from derive.judge.verdict import Verdict
from derive.prove.context import TimedOut
from derive.prove.proof import Proof, prove
from derive.prove.session import BUDGET
from derive.terms import build
from derive.terms.givens import Givens, Problem
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Named, Symbol, Term
from derive.terms.walk import apply, operations, subterms

_CHAINS_TRIED = 3
_SHORT_PROOF = 3_000  # in the prover's units of work, for each given that is left out on trial
_ORDER = frozenset({Op.LT, Op.LE, Op.NE})
_BY_SIGN = "the sign of the difference"  # in an equation, it only settles a side condition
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
    conditions: tuple[str, ...] = ()  # under which its lines are defined


@dataclass(frozen=True)
class Outline:
    """What a proof used. The rule that it used last comes first."""

    rules: tuple[str, ...]
    givens: tuple[str, ...]  # enough for the proof, beside shapes, kinds of number and definitions


def chain_for(problem: Problem) -> Chain | None:
    known = Known(problem)
    for preface, left, right in _equations(problem.statement, problem.givens):
        for chain in chains(left, right, known)[:_CHAINS_TRIED]:
            is_the_step = len(chain) == 1 and not preface
            conditions = () if is_the_step else _conditions(left, chain, problem)
            if conditions is not None:
                lines = (Line(to_latex(e.term), e.reason, _printed(e.givens)) for e in chain)
                return Chain(to_latex(left), tuple(lines), preface, conditions)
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


def _conditions(start: Term, chain: list[Rewrite], problem: Problem) -> tuple[str, ...] | None:
    """What the proofs of the lines rest on; None if one of them is not proved.

    The rules are not the prover's, so a false line would take a fault in both.
    """
    conditions: list[str] = []
    for last, line in pairwise([Rewrite(start, ""), *chain]):
        cited = tuple(fact for fact in line.givens if fact in problem.lemmas)
        link = Problem(build.eq(last.term, line.term), problem.givens, cited)
        proof = _proof(_narrowed(link), _SHORT_PROOF)
        if proof is None or proof.conditions:
            proof = _proof(link, BUDGET)
        if proof is None or (proof.needs_confirming and judge(link).verdict != Verdict.PROVED):
            return None
        conditions += proof.conditions
    return tuple(dict.fromkeys(conditions))


def outline_for(problem: Problem) -> Outline | None:
    """From the least that gives a proof: the nearest givens, all givens, or earlier steps too."""
    alone = replace(problem, givens=problem.givens.bearing_on(problem.statement), lemmas=())
    for used in (_narrowed(alone), alone, replace(alone, lemmas=problem.lemmas)):
        if proof := _proof(used, BUDGET):
            proof, givens = _with_fewer_givens(used, proof)
            is_about_order = not _ORDER.isdisjoint(operations(problem.statement))
            names = (name for name in reversed(proof.rules) if is_about_order or name != _BY_SIGN)
            rules = [_IN_PLAIN_WORDS.get(name, name) for name in names]
            return Outline((*rules, *["steps shown above"] * bool(used.lemmas)), _printed(givens))
    return None


def _narrowed(problem: Problem) -> Problem:
    """With only the givens about its own symbols, and about the laws of those that are random."""
    own, facts = problem.statement.free, problem.givens.facts
    random = own & problem.givens.random_symbols
    near = own.union(*(fact.free for fact in facts if fact.free & random))
    return replace(problem, givens=Givens(tuple(fact for fact in facts if fact.free <= near)))


def _with_fewer_givens(problem: Problem, proof: Proof) -> tuple[Proof, list[Term]]:
    """Leaves out one given after another, as long as a short proof is found without it."""
    facts, kept = problem.givens.facts, []
    for fact in (each for each in facts if not _goes_without_saying(each, facts)):
        others = tuple(each for each in problem.givens.facts if each != fact)
        shorter = _proof(fewer := replace(problem, givens=Givens(others)), _SHORT_PROOF)
        if shorter and set(shorter.conditions) <= set(proof.conditions):
            problem, proof = fewer, shorter
        else:
            kept.append(fact)
    return proof, kept


def _proof(problem: Problem, budget: int) -> Proof | None:
    with suppress(TimedOut):
        return prove(relevant(problem), budget)
    return None


def _goes_without_saying(fact: Term, facts: tuple[Term, ...]) -> bool:
    """That a symbol is random, or a whole number, or one that counts from 1."""
    match fact:
        case Apply(Op.LE, (least, Symbol() as count)) if least == build.ONE:
            return apply(Op.INTEGER, count) in facts
    return is_a(fact, Op.RANDOM) or is_a(fact, Op.INTEGER)


def _printed(facts: Iterable[Term]) -> tuple[str, ...]:
    return tuple(map(to_latex, facts))
