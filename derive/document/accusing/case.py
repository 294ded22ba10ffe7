"""A relation that is false as read, and what its symbols may leave to the prose."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from derive.document.claims import Claim
from derive.document.evidence.constants import with_a_fixed_gap
from derive.judge.verdict import Verdict
from derive.read.chains import Link
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import operations, unfold


@dataclass(frozen=True)
class Case:
    claim: Claim
    problem: Problem

    @property
    def link(self) -> Link:
        return self.claim.link

    @cached_property
    def relation(self) -> Apply:
        """The statement without its ranges and premises."""
        term = unfold(self.problem.statement)
        while not isinstance(term, Apply) or term.op == Op.IMPLIES:
            assert isinstance(term, Apply | Bind)
            term = term.args[1] if isinstance(term, Apply) else term.body
        return term

    @cached_property
    def sides(self) -> tuple[Term, Term]:
        args = self.relation.args
        return args[0], args[min(1, len(args) - 1)]

    def unknowns(self, term: Term) -> frozenset[Symbol]:
        """What the term depends on that an equation could constrain: no count, and no known law."""
        facts = self.problem.givens.bearing_on(term).facts
        laws = [fact for fact in facts if Op.HAS_LAW in operations(fact)]
        drawn = frozenset[Symbol]().union(*(law.free for law in laws))
        fixed = (drawn & self.problem.givens.random_symbols) - self.problem.givens.randomness(term)
        reached = term.free | (drawn if fixed & term.free else frozenset())
        counts = {
            fact.args[0] for fact in facts if isinstance(fact, Apply) and fact.op == Op.INTEGER
        }
        return frozenset(s for s in reached - fixed if s not in counts and not s.serial)

    @cached_property
    def undeclared(self) -> list[Symbol]:
        return sorted(
            self.unknowns(unfold(self.problem.statement)) - self.claim.knowledge.declared, key=repr
        )

    @property
    def unexplained(self) -> frozenset[Symbol]:
        """The symbols of which the prose may say more than derive has been told."""
        everything = self.unknowns(unfold(self.problem.statement))
        return everything - self.claim.knowledge.declared if self.claim.is_prepared else everything

    @cached_property
    def constrains_nothing(self) -> bool:
        """Whether the gap between the sides is the same for all values, as in no condition."""
        unknowns = self.unknowns(self.relation) - self.problem.givens.random_symbols
        if not self.unknowns(self.relation):
            return True
        if self.relation.op != Op.EQ or unknowns != self.unknowns(self.relation):
            return False
        problem = with_a_fixed_gap(self.problem, *self.sides, unknowns)
        return self.claim.scales.judges.full(problem).verdict in (Verdict.PROVED, Verdict.TESTED)
