"""What is assumed, and the problem that a step poses to both engines."""

from __future__ import annotations

from dataclasses import dataclass

from derive.terms.lazy import lazy
from derive.terms.ops import AVERAGES, Op
from derive.terms.term import Apply, Bind, Symbol, Term, is_statement
from derive.terms.walk import children, unfold


@dataclass(frozen=True)
class Givens:
    """Statements that hold. Nothing is implicit: a size `n` has `INTEGER(n)` and `1 <= n` here."""

    facts: tuple[Term, ...] = ()

    def plus(self, *facts: Term) -> Givens:
        return Givens(tuple(dict.fromkeys((*self.facts, *facts))))

    def bearing_on(self, statement: Term) -> Givens:
        """Only the facts that some chain of shared symbols ties to the statement."""
        symbols, count = set(statement.free), -1
        while count != len(symbols):
            count = len(symbols)
            for fact in self.facts:
                if not symbols.isdisjoint(fact.free):
                    symbols |= fact.free
        return Givens(tuple(fact for fact in self.facts if fact.free <= symbols))

    @lazy
    def random_symbols(self) -> frozenset[Symbol]:
        declared = (f for f in self.facts if isinstance(f, Apply) and f.op == Op.RANDOM)
        return frozenset(arg for f in declared for arg in f.args if isinstance(arg, Symbol))

    def randomness(self, term: Term) -> frozenset[Symbol]:
        """The random symbols that the term is a function of: those not averaged out."""
        present = term.free & self.random_symbols
        if not present or isinstance(term, Symbol):
            return present
        parts = children(term)
        if isinstance(term, Apply) and term.op in AVERAGES:
            conditions = term.args[2 if term.op == Op.COVARIANCE else 1 :]
            parts = tuple(part for part in conditions if not is_statement(part))
        elif isinstance(term, Apply) and term.op == Op.MEDIAN:
            parts = ()
        found = frozenset[Symbol]().union(*map(self.randomness, parts))
        return found - {term.variable} if isinstance(term, Bind) else found


@dataclass(frozen=True)
class Problem:
    """Does `statement` hold wherever the givens do and its sides are defined?"""

    statement: Term
    givens: Givens = Givens()
    lemmas: tuple[Term, ...] = ()  # earlier steps, proved exactly; only the prover uses them

    def unfolded(self) -> Problem:
        givens = Givens(tuple(map(unfold, self.givens.facts)))
        return Problem(unfold(self.statement), givens, tuple(map(unfold, self.lemmas)))
