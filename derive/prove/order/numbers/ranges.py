"""The interval that the givens confine one leaf to."""

from dataclasses import dataclass
from fractions import Fraction

from derive.prove.context import Sign
from derive.prove.order.formula import parts
from derive.prove.order.goal import Goal, signed
from derive.terms.build import ZERO, div, neg, sub
from derive.terms.term import Number, Term


@dataclass(frozen=True)
class Bound:
    value: Term  # free of the leaf
    side: int  # 1 if the leaf is above it, -1 if below
    strict: bool

    def gap(self, scalar: Term) -> Term:
        """What is positive if the scalar is on the allowed side."""
        return signed(self.side, sub(scalar, self.value))


@dataclass(frozen=True)
class Interval:
    bounds: tuple[Bound, ...]

    def on_side(self, side: int) -> list[Bound]:
        return [bound for bound in self.bounds if bound.side == side]

    def rational_end(self, side: int) -> Fraction | None:
        """The tightest of the bounds on that side that are numbers."""
        values = [b.value.value for b in self.on_side(side) if isinstance(b.value, Number)]
        return (max if side > 0 else min)(values) if values else None


def interval_of(leaf: Term, goal: Goal) -> Interval:
    """From the leaf's sign, and the facts that are linear in it with a slope of known sign."""
    bounds: dict[tuple[Term, int], bool] = {}
    sign = goal.context.sign(leaf)
    for side, allowed in ((1, Sign.NONNEGATIVE), (-1, Sign.NONPOSITIVE)):
        if sign in allowed:
            bounds[ZERO, side] = sign in Sign.NONZERO
    for polynomial, strict in goal.facts:
        line = polynomial.linear_in(leaf)
        if line is None or any(leaf in parts(part) for part in line):
            continue
        slope, offset = line
        for side in (1, -1):
            if goal.known.is_positive(signed(side, slope)):
                key = (goal.context.simplify(neg(div(offset, slope))), side)
                bounds[key] = strict or bounds.get(key, False)
    return Interval(tuple(Bound(value, side, strict) for (value, side), strict in bounds.items()))
