"""What all the contexts of one proof share: the budget, fresh names and the record."""

from collections.abc import Callable
from itertools import count
from typing import TypeVar, TypeVarTuple

from derive.prove.algebra.polynomial import Undefined
from derive.prove.context import OutOfBudget
from derive.terms.givens import Givens
from derive.terms.size import SCALAR, Shape
from derive.terms.term import Symbol, Term

BUDGET = 110_000  # a unit for each monomial, term or sign that is worked out
_ASIDE_BUDGET = 2_200
_FIRST_FRESH_SERIAL = 1_000_000
_SERIAL_GAP = 1_000  # binding takes the next serial up, which must not be a fresh symbol's
T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Session:
    def __init__(self, budget: int = BUDGET) -> None:
        self.ranges: dict[Symbol, tuple[Term, Term]] = {}
        self.conditions: list[str] = []
        self.rules: list[str] = []
        self.rewriting: dict[Term, list[Givens]] = {}  # under which a rule is at work on it
        self.open_attempts = 0
        self.open_asides = 0
        self._left = budget
        self._search_ends_at = -1
        self._serials = count(_FIRST_FRESH_SERIAL, _SERIAL_GAP)

    def fresh(self, name: str, shape: Shape = SCALAR) -> Symbol:
        return Symbol(name, shape, serial=next(self._serials))

    def spend(self, work: int = 1) -> None:
        self._left -= work
        if self._left < 0:
            raise OutOfBudget

    def attempt(self, action: Callable[[*Arguments], T], *arguments: *Arguments) -> T | None:
        """The result of the action, run one level deeper; None if it meets an undefined term."""
        self.open_attempts += 1
        try:
            return action(*arguments)
        except Undefined:
            return None
        finally:
            self.open_attempts -= 1

    def aside(self, question: Callable[[Term], bool], statement: Term, *, search: bool) -> bool:
        """A question in passing. With all those asked inside it, it gets a little work or none."""
        outer = self._search_ends_at
        own = self._left - _ASIDE_BUDGET if search and self.open_asides < 2 else self._left
        self._search_ends_at = max(outer, own)
        self.open_asides += 1
        try:
            return bool(self.attempt(question, statement))
        finally:
            self.open_asides -= 1
            self._search_ends_at = outer

    @property
    def may_search(self) -> bool:
        return self._left > self._search_ends_at

    @property
    def restrictions(self) -> int:
        """How little a failure now says of what a freer attempt could show."""
        return self.open_asides + 2 * (not self.may_search)
