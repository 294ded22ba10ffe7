"""Partial derivatives of arbitrary functions, which stay in the normal form as atoms."""

from __future__ import annotations

from dataclasses import dataclass

from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, bind


@dataclass(frozen=True)
class Partial:
    """`function` at `arguments`, differentiated in each of `slots`, the last one first."""

    function: Term
    arguments: tuple[Term, ...]
    slots: tuple[int, ...] = ()

    @staticmethod
    def of(term: Term) -> Partial | None:
        match term:
            case Apply(Op.CALL, (function, *arguments)):
                return Partial(function, tuple(arguments))
            case Bind(Op.DERIVATIVE, variable, body, (point,)) if inner := Partial.of(body):
                slots = [k for k, part in enumerate(inner.arguments) if variable in part.free]
                if len(slots) == 1 and inner.arguments[slots[0]] == variable:
                    at_point = _with(inner.arguments, slots[0], point)
                    return Partial(inner.function, at_point, (slots[0], *inner.slots))
        return None

    def derived(self, slot: int) -> Partial:
        return Partial(self.function, self.arguments, (slot, *self.slots)).ordered()

    def ordered(self) -> Partial:
        """Partials commute; swapping two in vectors would also transpose the result."""
        scalars = sorted(k for k in self.slots if self.arguments[k].shape == SCALAR)
        others = [k for k in self.slots if self.arguments[k].shape != SCALAR]
        return Partial(self.function, self.arguments, (*scalars, *others))

    def term(self) -> Term:
        if not self.slots:
            return apply(Op.CALL, self.function, *self.arguments)
        slot, point = self.slots[0], self.arguments[self.slots[0]]
        serial = 1 + max(argument.highest_serial for argument in self.arguments)
        variable = Symbol("u", point.shape, serial=serial)
        inner = Partial(self.function, _with(self.arguments, slot, variable), self.slots[1:])
        return bind(Op.DERIVATIVE, variable, inner.term(), point)


def _with(arguments: tuple[Term, ...], slot: int, value: Term) -> tuple[Term, ...]:
    return (*arguments[:slot], value, *arguments[slot + 1 :])
