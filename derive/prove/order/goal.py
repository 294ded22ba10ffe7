"""An inequality to be shown, and the bounded search that its methods share."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

from derive.prove.context import Context
from derive.prove.order.formula import leaves
from derive.prove.order.knowledge import Fact, Knowledge
from derive.prove.order.polynomial import Polynomial
from derive.terms.build import neg
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term


@dataclass
class Search:
    decide: Callable[[Goal], bool]
    claim: Term  # as written: its sums and norms suggest lemmas that its normal form hides
    effort: int  # how many more goals may be opened
    answers: dict[Hashable, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Goal:
    """`term` is at least 0, or above 0 if strict. It is defined wherever the givens hold."""

    term: Term
    strict: bool
    known: Knowledge
    search: Search
    reserve: int = 0  # the effort that is kept for the other methods of the goals above
    above: tuple[Goal, ...] = ()
    closed: frozenset[Symbol] = frozenset()  # a leaf in these alone is taken as a mere number
    moves: int | None = None  # how many more times a leaf may be looked into; None at the start

    @property
    def context(self) -> Context:
        return self.known.context

    @property
    def polynomial(self) -> Polynomial:
        return self.known.polynomial(self.term)

    @property
    def has_effort(self) -> bool:
        return self.search.effort > self.reserve

    @cached_property
    def statements(self) -> list[Term]:
        return self.known.bearing_on(self.polynomial.term)

    @cached_property
    def facts(self) -> list[Fact]:
        found = (fact for statement in self.statements for fact in self.known.facts(statement))
        return [fact for fact in dict.fromkeys(found) if fact.polynomial or fact.strict]

    @cached_property
    def mentioned(self) -> list[Term]:
        """The leaves of the goal, and those of the claim and the givens as they were written."""
        sides = [
            side
            for statement in self.statements
            if isinstance(statement, Apply) and statement.op in (Op.EQ, Op.LE, Op.LT)
            for side in statement.args
            if side.shape == SCALAR
        ]
        return leaves(self.search.claim, *sides, self.polynomial.term)

    def assuming(self, *facts: Term) -> Goal:
        """The same goal in one case. What varies with the outcome is left out, since as a given
        it would hold almost surely, and so change expectations."""
        fixed = [fact for fact in facts if not self.known.is_random(fact)]
        return replace(self, known=self.known.assuming(*fixed))

    def closing(self) -> Goal:
        """The same goal, whose subgoals will not look into the leaves that it has."""
        return replace(self, closed=self.closed | self.term.free | self.polynomial.term.free)

    def once(self, method: Callable[[Goal], bool]) -> bool:
        """Applies a method whose answer does not depend on the moves that are left."""
        key = (method, id(self.known), self.polynomial, self.strict)
        if key not in self.search.answers:
            self.search.answers[key] = method(self)
        return self.search.answers[key]

    def follows_from(self, term: Term) -> bool:
        """Shows the inequality of the same strictness for `term`."""
        return self.shows(term, self.strict)

    def shows(self, term: Term, strict: bool = False) -> bool:
        """Shows another inequality, with a share of the effort that is left."""
        if self.known.is_positive(term, strict):
            return True
        if self.known.is_positive(neg(term), not strict) and not self.known.case:
            return False  # a case may be impossible, and then even this follows
        reserve = self.reserve + (self.search.effort - self.reserve) // 5
        goal = replace(self, term=term, strict=strict, reserve=reserve, above=(*self.above, self))
        if not self.has_effort or any(map(goal._repeats, self.above)):
            return False
        self.search.effort -= 1
        self.context.spend()
        return self.search.decide(goal)

    def sign_of(self, term: Term, strict: bool = False) -> int | None:
        """1 or -1, if the term is shown to keep to that side of 0."""
        for test in (self.known.is_positive, self.shows):
            for sign, signed in ((1, term), (-1, neg(term))):
                if test(signed, strict):
                    return sign
        return None

    def _repeats(self, other: Goal) -> bool:
        same_case = other.known is self.known and other.strict == self.strict
        return same_case and other.polynomial == self.polynomial


def signed(sign: int, term: Term) -> Term:
    return term if sign > 0 else neg(term)
