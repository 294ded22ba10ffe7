"""What a rule may ask of the prover, and the two kinds of rule."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from fractions import Fraction
from typing import Any, Protocol

from derive.terms.givens import Givens
from derive.terms.ops import Op
from derive.terms.size import SCALAR, Shape
from derive.terms.term import Bind, Symbol, Term


class Sign(Flag):
    """The signs that a value may have, so `sign in Sign.NONNEGATIVE` proves it is not negative."""

    NEGATIVE = auto()
    ZERO = auto()
    POSITIVE = auto()
    NONNEGATIVE = ZERO | POSITIVE
    NONPOSITIVE = ZERO | NEGATIVE
    NONZERO = NEGATIVE | POSITIVE
    ANY = NEGATIVE | ZERO | POSITIVE

    __hash__ = object.__hash__  # Enum hashes the name in Python, and signs key hot tables

    # Flag works these out anew each time, which takes five times as long.
    def __and__(self, other: Sign) -> Sign:
        return _SIGNS[self._value_ & other._value_]

    def __or__(self, other: Sign) -> Sign:
        return _SIGNS[self._value_ | other._value_]


_SIGNS = tuple(map(Sign, range(8)))


@dataclass(frozen=True)
class Summand:
    """`coefficient` times the product of `factors`, summed over `indices`."""

    coefficient: Fraction
    indices: tuple[tuple[Symbol, Term, Term], ...]  # (index, low, high), each range on its own
    factors: tuple[tuple[Term, Fraction], ...]  # (scalar, exponent)


class Context(Protocol):
    """The prover under one set of givens. Terms here hold no `Named`.

    Each answer is "shown" or "not shown": False never means that a statement is false.
    """

    @property
    def givens(self) -> Givens: ...

    @property
    def depth(self) -> int:
        """How many other attempts are open: 0 for the claim itself, more for a side condition."""

    def assuming(self, *facts: Term) -> Context:
        """Facts about random symbols count as almost sure, so an event is no fact to assume."""

    def fresh(self, name: str, shape: Shape = SCALAR) -> Symbol:
        """A symbol that is in no term so far."""

    def inside(self, binder: Bind) -> tuple[Symbol, Term, Context]:
        """A fresh variable, the body in it, and a context that knows an index's range."""

    def holds(self, statement: Term) -> bool:
        """Tries every strategy for the statement. A goal that is already open is not shown."""

    def equal(self, left: Term, right: Term) -> bool:
        """Whether the normal forms agree, given the equations among the givens."""

    def is_whole(self, term: Term) -> bool:
        """Whether the normal form is made of integers alone."""

    def sign(self, term: Term) -> Sign:
        """What the normal form and the given bounds show at once, for every entry."""

    def simplify(self, term: Term) -> Term:
        """The normal form, as a term. Every `Rule` has been applied in it."""

    def summands(self, scalar: Term, exposing: frozenset[Symbol] = frozenset()) -> list[Summand]:
        """The normal form as a sum of products.

        Sums and matrix products that hold a symbol of `exposing` are opened, so that its entries
        are factors of their own, except where they stand inside a function or an inverse.
        """

    def factors(self, scalar: Term) -> list[tuple[Term, Fraction]]:
        """The scalar over one denominator, as irreducible factors with exponents."""

    def require(self, condition: str) -> None:
        """Records a side condition in words. The proof then counts only if numbers confirm it."""

    def spend(self, work: int = 1) -> None:
        """Counts work; past the budget it raises `OutOfBudget`, which no rule catches."""


class OutOfBudget(Exception):
    """The proof has used all the work that one step is allowed."""


class TimedOut(Exception):
    """A call whose work cannot be counted was stopped by the clock."""


@dataclass(frozen=True)
class Rule:
    """Rewrites a term whose head is one of `ops` to an equal one, or declines with None.

    The result is normalised in its turn, so it must be nearer to primitives than the term.
    It must be defined, and equal to the term, wherever the term is defined.
    """

    name: str
    ops: tuple[Op, ...]
    rewrite: Callable[[Any, Context], Term | None]


@dataclass(frozen=True)
class Strategy:
    """Shows a statement whose head is one of `ops`, or returns False."""

    name: str
    ops: tuple[Op, ...]
    shows: Callable[[Any, Context], bool]


def rule(name: str, *ops: Op) -> Callable[[Callable[[Any, Context], Term | None]], Rule]:
    return lambda rewrite: Rule(name, ops, rewrite)


def strategy(name: str, *ops: Op) -> Callable[[Callable[[Any, Context], bool]], Strategy]:
    return lambda shows: Strategy(name, ops, shows)
