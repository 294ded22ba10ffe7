"""Whether a false step is one sign or one factor away from an identity.

An unknown piece, or a property that only the prose states, could make any step true. But a step
that is plain algebra once a term changes its sign is true only if that term is zero.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

from derive.document.judges import Judge
from derive.judge.verdict import Verdict
from derive.repair.sieve import Sieve
from derive.terms import build
from derive.terms.givens import Problem
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Named, Number, Term
from derive.terms.walk import children, map_children, operations, rewrite
from numeric.search.finding import Effort, Outcome

_MOST_VARIANTS = 60
_MOST_SEARCHES = 4  # for a point at which a variant fails
_MOST_WORK = 20_000  # in evaluated nodes
_FAILING = (Outcome.FAILS, Outcome.SEEMS_TO_FAIL)
_COSTLY = frozenset({Op.MINIMISE, Op.ARGMIN, Op.LIMIT, Op.SEQUENCE_LIMIT})
_FACTORS = (Fraction(-1), Fraction(2), Fraction(1, 2))
_MAY_BE_EVEN = frozenset({Op.CALL, Op.PROBABILITY, Op.DENSITY})  # by a symmetry in the prose


def slip_in(problem: Problem, prove: Judge, is_refuted: bool) -> str | None:
    """The change to the right side of an equation that would make it hold, in words."""
    sieve = Sieve(None)
    found = _conclusion(problem.statement)
    if (
        found is None
        or _is_multiple(*found[:2])
        or _COSTLY & operations(*problem.givens.facts, problem.statement)
    ):
        return None
    outcome = sieve.outcome(_summed(problem), Effort.GLANCE)
    if outcome == Outcome.HOLDS:  # as much does at the smallest size
        outcome = sieve.outcome(_summed(problem), Effort.PROBE if is_refuted else Effort.SCREEN)
    if outcome not in _FAILING:
        return None
    for variant, part, factor in islice(_variants(found[1]), _MOST_VARIANTS):
        changed = replace(problem, statement=found[2](variant))
        holds = sieve.outcome(_summed(changed), Effort.GLANCE) == Outcome.HOLDS
        if holds and prove(changed).verdict == Verdict.PROVED:
            change = "the other sign" if factor == -1 else f"a factor {factor}"
            return f"{change} on `{to_latex(part)}`"
        if sieve.searches > _MOST_SEARCHES or sieve.work > _MOST_WORK:
            break
    return None


def _summed(problem: Problem) -> Problem:
    """What holds of integrals by linearity holds of sums too, which are far quicker to try."""

    def summed(term: Term) -> Term:
        if isinstance(term, Bind) and term.op == Op.INTEGRAL:
            return replace(term, op=Op.SUM, args=(build.ONE, build.number(2)))
        return term

    return replace(problem, statement=rewrite(problem.statement, summed))


def _conclusion(statement: Term) -> tuple[Term, Term, Callable[[Term], Term]] | None:
    """The sides of the equation that is concluded, and how to put in another right side."""
    match statement:
        case Apply(Op.EQ, (left, right)):
            return left, right, lambda other: replace(statement, args=(left, other))
        case Apply(Op.IMPLIES, (premise, conclusion)) if inner := _conclusion(conclusion):
            return *inner[:2], lambda other: replace(statement, args=(premise, inner[2](other)))
        case Bind(Op.FOR_ALL) if inner := _conclusion(statement.body):
            return *inner[:2], lambda other: replace(statement, body=inner[2](other))
    return None


def _is_multiple(other: Term, term: Term) -> bool:
    """`a = -a` is written on purpose, to show that `a` is zero."""
    return isinstance(term, Apply) and term.op == Op.MUL and other in term.args


def _variants(side: Term) -> Iterator[tuple[Term, Term, Fraction]]:
    """A sum that stands twice, as in a quadratic form, is changed in both places."""
    for factor in _FACTORS:
        yield build.mul(Number(factor), side), side, factor
        for whole in dict.fromkeys(_sums_and_powers(side)):
            for part in dict.fromkeys(whole.args[:1] if whole.op == Op.POWER else whole.args):
                scaled = map_children(whole, partial(_swap, part, build.mul(Number(factor), part)))
                yield rewrite(side, partial(_swap, whole, scaled)), part, factor


def _swap(old: Term, new: Term, term: Term) -> Term:
    return new if term == old else term


def _sums_and_powers(term: Term) -> Iterator[Apply]:
    match term:
        case Named(body=Apply(op)) if op in _MAY_BE_EVEN:
            return
        case Apply(op) if op in _MAY_BE_EVEN:
            return
    if isinstance(term, Apply) and term.op in (Op.ADD, Op.EXP, Op.POWER):
        yield term
    for child in term.args if isinstance(term, Named) else children(term):
        yield from _sums_and_powers(child)
