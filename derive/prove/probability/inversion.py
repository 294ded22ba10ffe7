"""Solving a comparison for one real variable, by undoing monotone functions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from derive.prove.calculus.smoothness import is_smooth
from derive.prove.conditions import shown_sign
from derive.prove.context import Context
from derive.prove.probability.products import polynomial_coefficients
from derive.terms.build import (
    FALSE,
    HALF,
    MINUS_ONE,
    ONE,
    PI,
    TRUE,
    TWO,
    ZERO,
    add,
    all_of,
    derivative,
    div,
    eq,
    exp,
    le,
    log,
    lt,
    mul,
    neg,
    number,
    power,
    sub,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Number, Symbol, Term
from derive.terms.walk import apply


@dataclass(frozen=True)
class Layer:
    """A continuous, strictly monotone function of `inner`, with values between two ends."""

    inner: Term
    increasing: bool
    inverse: Callable[[Term], Term]
    low: Term | None = None
    high: Term | None = None


_INVERTIBLE: dict[Op, tuple[Callable[[Term], Term], Term | None, Term | None]] = {
    Op.EXP: (log, ZERO, None),
    Op.LOG: (exp, None, None),
    Op.NORMAL_CDF: (partial(apply, Op.NORMAL_QUANTILE), ZERO, ONE),
    Op.NORMAL_QUANTILE: (partial(apply, Op.NORMAL_CDF), None, None),
    Op.ARCTAN: (
        lambda angle: div(apply(Op.SIN, angle), apply(Op.COS, angle)),
        mul(number(-1, 2), PI),
        mul(HALF, PI),
    ),
}


@dataclass(frozen=True)
class Solver:
    """`context` knows the range of the variable."""

    variable: Symbol
    context: Context

    def direction(self, term: Term) -> int | None:
        """1 or -1 if the term is continuous and strictly monotone in the variable."""
        if found := self.direction_as_written(term):
            return found
        if term.shape != SCALAR or not is_smooth(term, self.variable, self.context):
            return None
        return shown_sign(derivative(term, self.variable), self.context)

    def direction_as_written(self, term: Term) -> int | None:
        """The same for a chain of monotone functions, which needs no derivative."""
        if term == self.variable:
            return 1
        layer = self._outermost(term)
        inner = self.direction_as_written(layer.inner) if layer else None
        return -inner if layer and inner and not layer.increasing else inner

    def root(self, term: Term, value: Term) -> Term | None:
        """Where a monotone term takes the value, if it takes it at all."""
        if term == self.variable:
            return value
        layer = self._outermost(term)
        return self.root(layer.inner, layer.inverse(value)) if layer else None

    def solved(self, statement: Term) -> Term | None:
        """An equivalent statement that has the variable only in `v < c` and `v <= c`."""
        if self.variable not in statement.free:
            return statement
        match statement:
            case Apply(Op.LT | Op.LE as op, (left, right)) if left.shape == SCALAR:
                return self._below(sub(left, right), ZERO, op)
            case Apply(Op.EQ, (left, right)):
                return self.solved(all_of(le(left, right), _not(lt(left, right))))
            case Apply(Op.NE, sides):
                return self.solved(_not(eq(*sides)))
            case Apply(Op.AND | Op.OR | Op.NOT as op, parts):
                return _joined(op, [self.solved(part) for part in parts])
        return None

    def _above(self, term: Term, bound: Term, op: Op) -> Term | None:
        return _joined(Op.NOT, [self._below(term, bound, Op.LE if op == Op.LT else Op.LT)])

    def _below(self, term: Term, bound: Term, op: Op) -> Term | None:
        if term == self.variable or self.variable not in term.free:
            return apply(op, term, bound)
        if layer := self._outermost(term):
            return self._through(layer, bound, op)
        match term:
            case Apply(Op.ABS, (inner,)):
                sides = [self._below(inner, bound, op), self._above(inner, neg(bound), op)]
                return _joined(Op.AND, sides)
            case Apply(Op.POWER, (base, Number(exponent))) if exponent > 0 and exponent % 2 == 0:
                return self._below(power(apply(Op.ABS, base), Number(exponent)), bound, op)
            case Apply(Op.FLOOR, (inner,)):
                above = add(apply(Op.FLOOR, bound), ONE)
                ceiling = neg(apply(Op.FLOOR, neg(bound)))
                return self._below(inner, above if op == Op.LE else ceiling, Op.LT)
            case Apply(Op.MAXIMUM | Op.MINIMUM, parts):
                joint = Op.AND if term.op == Op.MAXIMUM else Op.OR
                return _joined(joint, [self._below(part, bound, op) for part in parts])
        rearranged = self._with_one_occurrence(sub(term, bound))
        return None if rearranged is None else self._below(rearranged, ZERO, op)

    def _through(self, layer: Layer, bound: Term, op: Op) -> Term | None:
        """The inverse is taken only where it is shown to be defined."""
        inverse = layer.inverse(bound)
        closed = isinstance(inverse, Apply) and inverse.op == Op.POWER and layer.increasing
        if layer.low is not None and not self.context.holds(
            (le if closed else lt)(layer.low, bound)
        ):
            return FALSE if self.context.holds((lt if closed else le)(bound, layer.low)) else None
        if layer.high is not None and not self.context.holds(lt(bound, layer.high)):
            return TRUE if self.context.holds(le(layer.high, bound)) else None
        return (self._below if layer.increasing else self._above)(layer.inner, inverse, op)

    def _outermost(self, term: Term) -> Layer | None:
        if not isinstance(term, Apply) or term.shape != SCALAR:
            return None
        varying = [part for part in term.args if self.variable in part.free]
        fixed = [part for part in term.args if self.variable not in part.free]
        if len(varying) != 1:
            return None
        inner = varying[0]
        match term.op:
            case Op.ADD:
                return Layer(inner, True, lambda value: sub(value, add(*fixed)))
            case Op.MUL if sign := shown_sign(mul(*fixed), self.context):
                return Layer(inner, sign == 1, lambda value: div(value, mul(*fixed)))
            case Op.POWER:
                return self._power(*term.args)
            case op if op in _INVERTIBLE:
                return Layer(inner, True, *_INVERTIBLE[op])
        return None

    def _power(self, base: Term, exponent: Term) -> Layer | None:
        if self.variable in exponent.free:
            positive = shown_sign(base, self.context) == 1
            return Layer(mul(exponent, log(base)), True, log, ZERO) if positive else None
        sign = shown_sign(exponent, self.context)
        if sign is None or not self.context.holds(le(ZERO, base)):
            return None
        root = div(ONE, exponent)
        return Layer(base, sign == 1, lambda value: apply(Op.POWER, value, root), ZERO)

    def _with_one_occurrence(self, difference: Term) -> Term | None:
        """A term of the same sign, without the factors whose sign is known.

        What is left must be of first or second degree; the square is then completed.
        """
        kept = []
        for base, exponent in self.context.factors(difference):
            sign = shown_sign(base, self.context)
            if sign is None and exponent < 0:
                return None
            if sign is None:
                kept.append(power(base, Number(exponent)))
            elif sign == -1:
                kept.append(power(MINUS_ONE, Number(exponent)))
        match polynomial_coefficients(mul(*kept), self.variable, self.context):
            case [constant, slope] if shown_sign(slope, self.context):
                return add(constant, mul(slope, self.variable))
            case [constant, slope, leading] if shown_sign(leading, self.context):
                shift = self.context.simplify(div(slope, mul(TWO, leading)))
                square = mul(leading, power(add(self.variable, shift), TWO))
                return add(square, sub(constant, mul(leading, power(shift, TWO))))
        return None


def _not(statement: Term) -> Term:
    return apply(Op.NOT, statement)


def _joined(op: Op, parts: Sequence[Term | None]) -> Term | None:
    statements = [part for part in parts if part is not None]
    return apply(op, *statements) if len(statements) == len(parts) else None
