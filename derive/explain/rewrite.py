"""What a textbook rule is, and what it may ask about the givens."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from derive.explain.likeness import look
from derive.explain.view import is_a, tidy
from derive.prove.prover import Prover
from derive.terms.givens import Givens, Problem
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Term
from derive.terms.walk import children, unfold

_LATEST_LEMMAS = 6  # a reader remembers no more


@dataclass(frozen=True)
class Rewrite:
    term: Term
    reason: str  # words, with LaTeX between dollars
    givens: tuple[Term, ...] = ()


class Known:
    """The givens of a step, and the steps that were proved before it."""

    def __init__(self, problem: Problem) -> None:
        self.givens = problem.givens.bearing_on(problem.statement)
        bearing = [lemma for lemma in problem.lemmas if lemma.free <= problem.statement.free]
        self._lemmas = tuple(bearing[-_LATEST_LEMMAS:])

    @cached_property
    def prover(self) -> Prover:
        return Prover(Givens(tuple(map(unfold, self.givens.facts))))

    @cached_property
    def equations(self) -> list[tuple[Term, Rewrite]]:
        """Each as the side to look for, and what takes its place."""
        found = []
        for facts, reason in ((self.givens.facts, "given"), (self._lemmas, "shown above")):
            for fact in facts:
                if is_a(fact, Op.EQ):
                    left, right = map(tidy, children(fact))
                    found.append((left, Rewrite(right, reason, (fact,))))
        return found

    def stating(self, op: Op, subject: Term) -> tuple[Term, ...]:
        """The givens that say of the subject that it is, for instance, `SYMMETRIC`."""
        facts = (fact for fact in self.givens.facts if is_a(fact, op))
        return tuple(fact for fact in facts if look(tidy(children(fact)[0])) == look(subject))

    def about(self, term: Term, *ops: Op) -> tuple[Term, ...]:
        """The givens of these kinds, also over a range, about the random symbols in the term."""
        random = self.givens.randomness(unfold(term))
        return tuple(
            fact
            for fact in self.givens.facts
            if any(is_a(fact, op) or is_a(_in_range(fact), op) for op in ops) and fact.free & random
        )

    def is_random(self, term: Term) -> bool:
        return bool(self.givens.randomness(term))


def _in_range(fact: Term) -> Term:
    return fact.body if isinstance(fact, Bind) and fact.op == Op.FOR_ALL else fact


Rewrites = Iterator[Rewrite]
Head = Op | None  # None for numbers, letters, notation and defined names


@dataclass(frozen=True)
class Rule:
    """Offers equal terms for a tidy term. None is shown before it is proved equal."""

    heads: tuple[Head, ...]
    rewrites: Callable[[Term, Known], Rewrites]


def rule(*heads: Head) -> Callable[[Callable[[Term, Known], Rewrites]], Rule]:
    return lambda rewrites: Rule(heads, rewrites)


def head(term: Term) -> Head:
    return term.op if isinstance(term, Apply | Bind) else None
