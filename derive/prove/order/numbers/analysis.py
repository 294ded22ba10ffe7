"""One-variable calculus: a function is least where it stops falling and starts to rise."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from derive.prove.calculus.smoothness import is_continuous, is_defined, is_smooth
from derive.prove.order.formula import has_head, is_algebraic, leaves, parts, replaced
from derive.prove.order.goal import Goal, signed
from derive.prove.order.numbers.ranges import Bound, Interval, interval_of
from derive.prove.order.numbers.solving import solutions
from derive.prove.order.statements import nonzero, positive
from derive.terms.build import INFINITY, ONE, ZERO, derivative, div, neg, sub
from derive.terms.ops import Op
from derive.terms.term import Apply, Number, Symbol, Term
from derive.terms.walk import bind, operations

_MOST_VARIABLES = 3
_MOST_LEAVES = 4
_DEEPEST = 9
_PRIMITIVES = (Op.LOG, Op.NORMAL_CDF, Op.ARCTAN, Op.ARCSIN)  # their slopes are simpler than they


@dataclass(frozen=True)
class Curve:
    """A scalar as a function of one of its leaves, with all others held fixed."""

    body: Term
    variable: Symbol
    goal: Goal

    @staticmethod
    def along(leaf: Term, scalar: Term, goal: Goal) -> Curve:
        variable = goal.context.fresh("t")
        return Curve(replaced(scalar, {leaf: variable}), variable, goal)

    @cached_property
    def slope(self) -> Curve:
        body = self.goal.context.simplify(derivative(self.body, self.variable))
        return Curve(body, self.variable, self.goal)

    def at(self, point: Term) -> Term:
        return replaced(self.body, {self.variable: point})

    def is_continuous_at(self, point: Term) -> bool:
        return is_continuous(self.body, self.variable, self.goal.context, at=point)

    def within(self, bounds: list[Bound]) -> Goal | None:
        """The goal with the variable strictly inside the bounds, if the curve is smooth there."""
        case = self.goal.assuming(*(positive(bound.gap(self.variable)) for bound in bounds))
        return case if is_smooth(self.body, self.variable, case.context) else None

    def bends(self, direction: int, interval: Interval) -> bool:
        """Whether it is convex (1) or concave (-1) on the interval."""
        case = self.within(list(interval.bounds))
        return case is not None and case.shows(signed(direction, self.slope.slope.body))


def by_calculus(goal: Goal) -> bool:
    """Follows the goal's slope in one leaf from a point where its sign is known."""
    scalar = goal.polynomial.term
    candidates = sorted(leaves(scalar), key=lambda leaf: _awkwardness(leaf, goal))
    if len(goal.above) > _DEEPEST or len(candidates) > _MOST_LEAVES:
        return False
    for leaf in candidates[:_MOST_VARIABLES]:
        if is_algebraic(scalar) and _is_linear_in(leaf, goal):
            continue
        curve = Curve.along(leaf, _with_bare_primitives(leaf, goal), goal)
        if _along(curve, leaf, interval_of(leaf, goal)):
            return True
    return False


def _is_linear_in(leaf: Term, goal: Goal) -> bool:
    """With a constant slope, which leaves nothing that a linear combination has not tried."""
    line = goal.polynomial.linear_in(leaf)
    return line is not None and not line[0].free and leaf not in parts(line[1])


def _with_bare_primitives(leaf: Term, goal: Goal) -> Term:
    """The goal over the coefficient of its logarithms, so that its slope has none."""
    polynomial = goal.polynomial
    primitives = [a for a in polynomial.atoms if has_head(a, *_PRIMITIVES) and leaf in parts(a)]
    for line in filter(None, map(polynomial.linear_in, primitives[:1])):
        for scale in (line[0], neg(line[0])):
            if goal.known.is_positive(scale):
                return goal.context.simplify(div(polynomial.term, scale))
    return polynomial.term


def _awkwardness(leaf: Term, goal: Goal) -> tuple[bool, bool, int]:
    """The variable of the calculus above comes first, and integers last."""
    nested = sum(leaf in parts(atom) for atom in goal.polynomial.atoms if atom != leaf)
    followed = any(leaf in above.term.free for above in goal.above[:1])
    return (followed, goal.known.is_integer(leaf), not nested)


def _along(curve: Curve, leaf: Term, interval: Interval) -> bool:
    anchors = list(dict.fromkeys(_anchors(curve, interval)))
    exact = [a for a in anchors if curve.is_continuous_at(a) and _vanishes(curve.at(a), curve.goal)]
    if any(_rises_from(anchor, curve, leaf, interval, curve.goal.strict) for anchor in exact):
        return True
    turns = _turning_points(curve, interval)
    for anchor in [*(bound.value for bound in interval.bounds), *turns]:
        if (
            anchor not in exact
            and curve.is_continuous_at(anchor)
            and curve.goal.follows_from(curve.at(anchor))
            and _rises_from(anchor, curve, leaf, interval, strictly=False)
        ):
            return True
    if _between_ends(curve, interval) or _from_a_limit(curve, interval):
        return True
    return len(turns) == 1 and _on_both_sides(turns[0], leaf, curve.goal)


def _on_both_sides(turn: Term, leaf: Term, goal: Goal) -> bool:
    """On each side of its only turning point the curve is monotone."""
    gaps = (sub(turn, leaf), sub(leaf, turn))
    if any(goal.known.is_positive(gap, strict=False) for gap in gaps):
        return False
    cases = (goal.assuming(positive(gap, strict=False)) for gap in gaps)
    return all(case.follows_from(goal.polynomial.term) for case in cases)


def _vanishes(scalar: Term, goal: Goal) -> bool:
    return not goal.known.polynomial(scalar)


def _anchors(curve: Curve, interval: Interval) -> Iterator[Term]:
    """Where textbook inequalities tend to be tight."""
    others = [leaf for leaf in leaves(curve.body) if leaf != curve.variable]
    yield from others
    yield from (bound.value for bound in interval.bounds)
    yield from (ZERO, ONE)
    yield from map(neg, others)


def _turning_points(curve: Curve, interval: Interval) -> list[Term]:
    """Guesses only, but each is defined."""
    if (case := curve.within(list(interval.bounds))) is None:
        return []
    guesses = solutions(curve.slope.body, curve.variable, case.context) or []
    return [guess for guess in guesses if _is_real(guess, curve.goal)]


def _is_real(scalar: Term, goal: Goal) -> bool:
    """Beyond its domain as written, a power with a symbolic exponent needs a positive base."""
    for part in parts(scalar):
        match part:
            case Apply(Op.POWER, (base, exponent)) if not isinstance(exponent, Number):
                if not goal.known.is_positive(base):
                    return False
            case Apply(Op.NORMAL_QUANTILE):
                return False
    return is_defined(scalar, goal.context)


def _rises_from(anchor: Term, curve: Curve, leaf: Term, interval: Interval, strictly: bool) -> bool:
    """Whether the curve rises on the way from the anchor to the leaf, whichever side that is on."""
    goal = curve.goal
    if strictly and not goal.context.holds(nonzero(sub(leaf, anchor))):
        return False
    for side in (1, -1):
        if goal.known.is_positive(signed(side, sub(anchor, leaf)), strict=False):
            continue
        behind = [b for b in interval.on_side(side) if goal.known.is_positive(b.gap(anchor), False)]
        bounds = [Bound(anchor, side, True), *behind, *interval.on_side(-side)]
        if (case := curve.within(bounds)) is None:
            return False
        routes = [signed(side, curve.slope.body)]
        if _is_flat_at(anchor, curve) and curve.slope.within(bounds) is not None:
            routes.append(curve.slope.slope.body)
        routes.sort(key=partial(_longest_factor, goal=case))
        if not any(case.shows(route, strictly) for route in routes):
            return False
    return True


def _longest_factor(scalar: Term, goal: Goal) -> int:
    factors = goal.context.factors(scalar)
    return max((len(goal.known.polynomial(f)) for f, own in factors if own > 0), default=0)


def _is_flat_at(point: Term, curve: Curve) -> bool:
    return curve.slope.is_continuous_at(point) and _vanishes(curve.slope.at(point), curve.goal)


def _between_ends(curve: Curve, interval: Interval) -> bool:
    """A concave function is least at an end."""
    sides = (interval.on_side(1), interval.on_side(-1))
    if not all(sides):
        return False
    ends = (sides[0][-1], sides[1][-1])
    return (
        all(curve.is_continuous_at(end.value) for end in ends)
        and all(curve.goal.follows_from(curve.at(end.value)) for end in ends)
        and curve.bends(-1, Interval(ends))
    )


def _from_a_limit(curve: Curve, interval: Interval) -> bool:
    """A function that falls towards an open end stays above its limit there."""
    goal = curve.goal
    case = curve.within(list(interval.bounds))
    if case is None or not (side := case.sign_of(curve.slope.body, goal.strict)):
        return False
    ends = interval.on_side(side)
    if not ends:
        limit = bind(Op.LIMIT, curve.variable, curve.body, signed(-side, INFINITY))
    elif len(ends) == 1 and ends[0].strict and not curve.is_continuous_at(ends[0].value):
        op = Op.LIMIT_FROM_ABOVE if side > 0 else Op.LIMIT_FROM_BELOW
        limit = bind(op, curve.variable, curve.body, ends[0].value)
    else:
        return False
    value = goal.context.simplify(limit)
    return operations(value).isdisjoint({limit.op, Op.INFINITY}) and goal.shows(value)
