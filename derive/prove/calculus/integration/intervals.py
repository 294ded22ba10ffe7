"""A range of integration, and the pieces into which an integrand's kinks and jumps cut it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, cmp_to_key, reduce
from itertools import pairwise
from math import ceil, floor

from derive.prove.balls import enclosure
from derive.prove.calculus.dependence import pointwise_parts, replaced, rewrite_pointwise
from derive.prove.calculus.products import polynomial, products
from derive.prove.calculus.roots import roots
from derive.prove.calculus.smoothness import is_continuous, is_defined
from derive.prove.conditions import (
    Declined,
    declining,
    direction_to_infinity,
    is_negative,
    is_nonnegative,
    is_positive,
    need,
    shown_sign,
    strict_sign,
)
from derive.prove.context import Context
from derive.terms.build import HALF, ONE, PI, TRUE, ZERO, add, div, lt, mul, neg, number, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, substitute


@dataclass(frozen=True)
class Interval:
    """`variable` runs from `low` to `high`, which is shown not to be less if `ordered`."""

    variable: Symbol
    low: Term
    high: Term
    context: Context
    ordered: bool = True

    @cached_property
    def is_finite(self) -> bool:
        return not (direction_to_infinity(self.low) or direction_to_infinity(self.high))

    @cached_property
    def has_length(self) -> bool:
        return not self.is_finite or is_positive(sub(self.high, self.low), self.context)

    @cached_property
    def inside(self) -> Context:
        """Knows that the variable is strictly between the ends."""
        x, ends = self.variable, (self.low, self.high)
        if self.ordered:
            bounds = zip(ends, (lt(self.low, x), lt(x, self.high)), strict=True)
            facts = [bound for end, bound in bounds if not direction_to_infinity(end)]
        else:
            positive = all(is_nonnegative(end, self.context) for end in ends)
            facts = [lt(ZERO, x)] if positive else []
        return self.context.assuming(*facts)

    def is_before(self, left: Term, right: Term) -> bool:
        """Whether left ≤ right is shown."""
        ends = direction_to_infinity(left), direction_to_infinity(right)
        return ends[0] < ends[1] if any(ends) else is_nonnegative(sub(right, left), self.context)

    def clamped(self, point: Term) -> Term:
        if self.is_before(point, self.low):
            return self.low
        if self.is_before(self.high, point):
            return self.high
        above = point if self.is_before(self.low, point) else apply(Op.MAXIMUM, self.low, point)
        return above if self.is_before(point, self.high) else apply(Op.MINIMUM, above, self.high)


def with_signs(body: Term, variable: Symbol, context: Context) -> Term:
    """The body with each kink and jump written with SIGN: equal but where such a sign is zero."""

    def rewritten(part: Term) -> Term:
        if variable not in part.free or part.shape != SCALAR:
            return part
        match part:
            case Apply(Op.ABS, (inner,)):
                return mul(inner, apply(Op.SIGN, inner))
            case Apply(Op.MAXIMUM, parts):
                return reduce(lambda a, b: _choice(_exceeds(a, b), a, b), parts)
            case Apply(Op.MINIMUM, parts):
                return reduce(lambda a, b: _choice(_exceeds(b, a), a, b), parts)
            case Apply(Op.CASES, (*earlier, total, last)):
                need(last == TRUE or context.holds(apply(Op.OR, *earlier[1::2], last)))
                for value, condition in reversed([*zip(earlier[::2], earlier[1::2], strict=True)]):
                    total = _choice(_indicator(condition, variable), value, total)
                return total
        return part

    return rewrite_pointwise(body, rewritten)


def _choice(indicator: Term, first: Term, second: Term) -> Term:
    return add(mul(indicator, first), mul(sub(ONE, indicator), second))


def _exceeds(left: Term, right: Term) -> Term:
    return mul(HALF, add(ONE, apply(Op.SIGN, sub(left, right))))


def _indicator(condition: Term, variable: Symbol) -> Term:
    match condition:
        case _ if variable not in condition.free:
            return apply(Op.CASES, ONE, condition, ZERO, TRUE)
        case Apply(Op.LT | Op.LE, (left, right)) if left.shape == SCALAR:
            return _exceeds(right, left)
        case Apply(Op.AND, parts):
            return mul(*(_indicator(part, variable) for part in parts))
        case Apply(Op.OR, parts):
            return sub(ONE, mul(*(sub(ONE, _indicator(part, variable)) for part in parts)))
        case Apply(Op.NOT, (part,)):
            return sub(ONE, _indicator(part, variable))
    raise Declined


def pieces(body: Term, interval: Interval) -> Iterator[tuple[Term, Interval]]:
    """Cuts the interval until each SIGN of `with_signs` is 1 or −1 throughout a piece."""
    signs = [part for part in pointwise_parts(body) if _is_moving_sign(part, interval.variable)]
    innermost = [s for s in signs if not any(t != s and t in signs for t in pointwise_parts(s))]
    if not innermost:
        yield body, interval
        return
    node = innermost[0]
    assert isinstance(node, Apply)
    for sign, piece in _by_sign(node.args[0], interval):
        interval.context.spend()
        yield from pieces(replaced(body, node, number(sign)), piece)


def _is_moving_sign(term: Term, variable: Symbol) -> bool:
    return isinstance(term, Apply) and term.op == Op.SIGN and variable in term.free


def _by_sign(switch: Term, interval: Interval) -> list[tuple[int, Interval]]:
    x, context = interval.variable, interval.context
    if interval.ordered and (line := declining(polynomial)(switch, x, 1, context)):
        offset, rate = line
        if rate == ZERO:
            return [(strict_sign(offset, context), interval)]
        sign = strict_sign(rate, context)
        cut = interval.clamped(context.simplify(neg(div(offset, rate))))
        halves = [(-sign, replace(interval, high=cut)), (sign, replace(interval, low=cut))]
        return [(sign, half) for sign, half in halves if half.low != half.high]
    if sign_inside := shown_sign(switch, interval.inside):
        return [(sign_inside, interval)]
    need(interval.ordered and is_continuous(switch, x, interval.inside))
    cuts = [interval.low, *_zeros_inside(switch, interval), interval.high]
    parts = [replace(interval, low=low, high=high) for low, high in pairwise(cuts)]
    return [(strict_sign(substitute(switch, {x: _middle(p)}), context), p) for p in parts]


def _middle(interval: Interval) -> Term:
    low, high = interval.low, interval.high
    need(interval.has_length)
    match direction_to_infinity(low), direction_to_infinity(high):
        case 0, 0:
            return mul(HALF, add(low, high))
        case 0, _:
            return add(low, ONE)
        case _, 0:
            return sub(high, ONE)
    return ZERO


def _zeros_inside(switch: Term, interval: Interval) -> list[Term]:
    context, found = interval.context, []
    # As written, since the normal form turns cos 3t into a polynomial in sin t and cos t.
    parts = products(switch, interval.variable, context)
    bases = [base for base, _ in parts[0].powers] if len(parts) == 1 else [switch]
    for factor in bases:
        if isinstance(factor, Apply) and factor.op in (Op.SIN, Op.COS):
            found += _periodic_zeros(factor, interval)
        else:
            found += roots(factor, interval.variable, interval.inside)
    need(all(is_defined(root, context) for root in found))
    cuts = {context.simplify(root): interval.clamped(root) for root in found}
    inner = [root for root, cut in cuts.items() if cut not in (interval.low, interval.high)]

    def order(left: Term, right: Term) -> int:
        return strict_sign(sub(left, right), context)

    return sorted(inner, key=cmp_to_key(order))


def _periodic_zeros(wave: Apply, interval: Interval) -> list[Term]:
    """Every zero of sin or cos of a line between numerical ends, and perhaps a few beyond."""
    x, context = interval.variable, interval.context
    phase = sub(div(wave.args[0], PI), HALF if wave.op == Op.COS else ZERO)
    offset, rate = polynomial(phase, x, 1, context)
    need(interval.is_finite and (is_positive(rate, context) or is_negative(rate, context)))
    ends = (context.simplify(substitute(phase, {x: end})) for end in (interval.low, interval.high))
    turns = [enclosure(end, {}) for end in ends]
    need(all(turn.is_finite() and abs(turn) < 1000 for turn in turns))
    first, last = floor(min(map(float, turns))), ceil(max(map(float, turns)))
    context.spend(last - first)
    return [div(sub(number(k), offset), rate) for k in range(first, last + 1)]
