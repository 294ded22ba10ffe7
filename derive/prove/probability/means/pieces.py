"""Cutting the real line where a function of one variable changes its formula."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from derive.prove.context import Context
from derive.prove.probability.inversion import Solver
from derive.prove.probability.products import replaced
from derive.terms.build import FALSE, TRUE, ZERO, add, indicator, le, lt, neg, sub
from derive.terms.ops import Op
from derive.terms.term import Apply, Symbol, Term, is_statement
from derive.terms.walk import apply, children, map_children, subterms


class Cut(NamedTuple):
    """The values below a point, and unless `strict` the point itself."""

    point: Term
    strict: bool = False

    def holding(self, value: Term) -> Term:
        return lt(value, self.point) if self.strict else le(value, self.point)

    def within(self, other: Cut) -> Term:
        """The statement that makes these values part of the other's."""
        return (
            lt(self.point, other.point)
            if other.strict > self.strict
            else le(self.point, other.point)
        )


class Interval(NamedTuple):
    """The values of `high` that are not of `low`; None is no end."""

    low: Cut | None = None
    high: Cut | None = None


def without_kinks(term: Term, solver: Solver) -> Term | None:
    """The term with its corners and jumps in the variable written as cases of solved events."""
    if solver.variable not in term.free:
        return term
    if is_statement(term):
        return solver.solved(term)
    match term:
        case Apply(Op.ABS, (inner,)):
            term = apply(Op.CASES, neg(inner), le(inner, ZERO), inner, TRUE)
        case Apply(Op.SIGN, (inner,)):
            term = sub(indicator(lt(ZERO, inner)), indicator(lt(inner, ZERO)))
        case Apply(Op.MAXIMUM | Op.MINIMUM as op, (first, *others)):
            rest = others[0] if len(others) == 1 else apply(op, *others)
            wins = le(rest, first) if op == Op.MAXIMUM else le(first, rest)
            term = apply(Op.CASES, first, wins, rest, TRUE)
    parts = {part: without_kinks(part, solver) for part in children(term)}
    done = {part: value for part, value in parts.items() if value is not None}
    return map_children(term, done.__getitem__) if len(done) == len(parts) else None


@dataclass(frozen=True)
class Splitter:
    """Adds up `measure(function, interval)` over the pieces on which a function has one formula."""

    variable: Symbol
    measure: Callable[[Term, Interval], Term | None]
    context: Context
    adjust: Callable[[Cut], Cut] = lambda cut: cut  # to a cut that parts the mass in the same way

    def total(self, function: Term, interval: Interval) -> Term | None:
        self.context.spend()
        event = next(filter(self._is_cut, subterms(function)), None)
        if not isinstance(event, Apply):
            return self.measure(function, interval)
        if not event.free <= function.free:
            return None
        cut = self.adjust(Cut(self.context.simplify(event.args[1]), event.op == Op.LT))
        lower, upper = (replaced(function, {event: truth}) for truth in (TRUE, FALSE))
        low, high = interval
        outside = []
        if low and not self.context.holds(low.within(cut)):
            outside.append((upper, cut.within(low)))
        if high and not self.context.holds(cut.within(high)):
            outside.append((lower, high.within(cut)))
        for branch, condition in outside:
            if self.context.holds(condition):
                return self.total(branch, interval)
        values = [
            self.total(lower, Interval(low, cut)),
            self.total(upper, Interval(cut, high)),
            *(self.total(branch, interval) for branch, _ in outside),
        ]
        found = [value for value in values if value is not None]
        if len(found) < len(values):
            return None
        inside = add(*found[:2])
        cases = [
            part
            for value, (_, when) in zip(found[2:], outside, strict=True)
            for part in (value, when)
        ]
        return apply(Op.CASES, *cases, inside, TRUE) if cases else inside

    def _is_cut(self, term: Term) -> bool:
        return (
            isinstance(term, Apply) and term.op in (Op.LT, Op.LE) and term.args[0] == self.variable
        )
