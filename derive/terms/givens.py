"""What is assumed, and the problem that a step poses to both engines."""

from __future__ import annotations

from dataclasses import dataclass

from derive.terms.lazy import lazy
from derive.terms.ops import AVERAGES, Op
from derive.terms.term import Apply, Bind, Symbol, Term, is_statement, op_bits
from derive.terms.walk import children, unfold

_AVERAGING = op_bits(*AVERAGES, Op.MEDIAN)


@dataclass(frozen=True)
class Givens:
    """Statements that hold. Nothing is implicit: a size `n` has `INTEGER(n)` and `1 <= n` here."""

    facts: tuple[Term, ...] = ()

    @lazy
    def _known(self) -> frozenset[Term]:
        return frozenset(self.facts)

    def __contains__(self, fact: Term) -> bool:
        return fact in self._known

    def plus(self, *facts: Term) -> Givens:
        """The very same object, if none of the facts is new."""
        new = [fact for fact in dict.fromkeys(facts) if fact not in self._known]
        if not new:
            return self
        more = Givens((*self.facts, *new))
        object.__setattr__(more, "_known", self._known.union(new))  # with no fact hashed again
        return more

    def bearing_on(self, statement: Term) -> Givens:
        """Only the facts that some chain of shared symbols ties to the statement."""
        symbols, count = statement.free, -1
        while count != len(symbols):
            count = len(symbols)
            tied = [
                fact for fact in self.facts if not symbols.isdisjoint(fact.free) or not fact.free
            ]
            symbols = symbols.union(*[fact.free for fact in tied])
        return self if len(tied) == len(self.facts) else Givens(tuple(tied))

    @lazy
    def unfolded(self) -> Givens:
        return Givens(tuple(map(unfold, self.facts)))

    @lazy
    def random_symbols(self) -> frozenset[Symbol]:
        declared = (f for f in self.facts if isinstance(f, Apply) and f.op == Op.RANDOM)
        return frozenset(arg for f in declared for arg in f.args if isinstance(arg, Symbol))

    @lazy
    def _randomness(self) -> dict[Term, frozenset[Symbol]]:
        return {}

    def randomness(self, term: Term) -> frozenset[Symbol]:
        """The random symbols that the term is a function of: those not averaged out."""
        present = term.free & self.random_symbols
        if not present or not term.op_bits & _AVERAGING:
            return present
        if term not in self._randomness:
            self._randomness[term] = self._not_averaged(term)
        return self._randomness[term]

    def _not_averaged(self, term: Term) -> frozenset[Symbol]:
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
        return Problem(
            unfold(self.statement), self.givens.unfolded, tuple(map(unfold, self.lemmas))
        )
