"""What the givens say about order, in the form that the methods for inequalities use."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from derive.prove.context import Context, Sign
from derive.prove.order.formula import leaves
from derive.prove.order.polynomial import Polynomial
from derive.prove.order.statements import plain_facts
from derive.terms.build import ONE, all_of, entry, size_term, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, instance, subterms


class Fact(NamedTuple):
    """The polynomial is at least 0, or above 0 if strict."""

    polynomial: Polynomial
    strict: bool = False


@dataclass(frozen=True)
class Knowledge:
    """A context, with what has been worked out under its givens."""

    context: Context
    case: tuple[Term, ...] = ()  # the latest assumptions
    _polynomials: dict[Term, Polynomial] = field(default_factory=dict)
    _cases: dict[tuple[Term, ...], Knowledge] = field(default_factory=dict)
    _points: dict[tuple[Term, ...], Symbol] = field(default_factory=dict)

    def assuming(self, *facts: Term) -> Knowledge:
        if facts and facts not in self._cases:
            self._cases[facts] = Knowledge(self.context.assuming(*facts), facts)
        return self._cases[facts] if facts else self

    def polynomial(self, scalar: Term) -> Polynomial:
        if scalar not in self._polynomials:
            self._polynomials[scalar] = Polynomial.of(scalar, self.context)
        return self._polynomials[scalar]

    def point(self, bounds: tuple[Term, ...]) -> Symbol:
        """One fresh variable for all sums over these bounds, so that their terms line up."""
        if bounds not in self._points:
            self._points[bounds] = self.context.fresh("i")
        return self._points[bounds]

    def is_positive(self, term: Term, strict: bool = True) -> bool:
        """Whether that shows at once."""
        return self.context.sign(term) in (Sign.POSITIVE if strict else Sign.NONNEGATIVE)

    def is_random(self, *terms: Term) -> bool:
        return any(map(self.context.givens.randomness, terms))

    def is_integer(self, scalar: Term) -> bool:
        return self.context.holds(apply(Op.INTEGER, scalar))

    def is_index(self, index: Term, low: Term, high: Term) -> bool:
        """Whether a term that indexes something, and so is an integer, lies within the bounds."""
        return all(self.is_positive(gap, False) for gap in (sub(index, low), sub(high, index)))

    @cached_property
    def statements(self) -> tuple[Term, ...]:
        return tuple(plain_facts(*self.context.givens.facts))

    def bearing_on(self, scalar: Term) -> list[Term]:
        """The givens tied to the scalar; those about a whole family, at the indices in it."""
        tied = plain_facts(*self.context.givens.bearing_on(all_of(scalar, *self.case)).facts)
        at = indices(scalar)
        return [found for statement in tied for found in self._instances(statement, at)]

    def _instances(self, statement: Term, at: list[Term]) -> Iterator[Term]:
        match statement:
            case Bind(Op.FOR_ALL, _, _, (low, high)):
                for index in at:
                    if self.is_index(index, low, high):
                        for part in plain_facts(instance(statement, index)):
                            yield from self._instances(part, at)
            case Apply(Op.LT | Op.LE as op, (left, right)) if left.shape != SCALAR:
                rows, columns = (
                    [ONE] if n == UNIT else [i for i in at if self.is_index(i, ONE, size_term(n))]
                    for n in left.shape
                )
                for i, j in ((i, j) for i in rows for j in columns):
                    yield apply(op, entry(left, i, j), entry(right, i, j))
            case _:
                yield statement

    def facts(self, statement: Term) -> list[Fact]:
        """What a comparison of scalars says."""
        match statement:
            case Apply(Op.LT | Op.LE | Op.EQ as op, (left, right)) if left.shape == SCALAR:
                gap = self.polynomial(sub(right, left))
                return [Fact(gap), Fact(-gap)] if op == Op.EQ else [Fact(gap, op == Op.LT)]
            case Apply(Op.NE, (left, right)) if left.shape == SCALAR:
                gaps = (sub(left, right), sub(right, left))
                return [Fact(self.polynomial(g), True) for g in gaps if self.is_positive(g, False)]
        return []


def indices(scalar: Term) -> list[Term]:
    """The terms that pick an entry or a member somewhere in the scalar."""
    found = (
        index
        for leaf in leaves(scalar)
        for part in subterms(leaf)
        if isinstance(part, Apply) and part.op in (Op.ROW, Op.MEMBER)
        for index in part.args[1:]
        if index.free <= leaf.free
    )
    return list(dict.fromkeys(found))
