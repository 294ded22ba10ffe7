"""What is minimised and where, and the tests that a point is the only minimiser."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from derive.prove.calculus.differential.derivatives import slope
from derive.prove.calculus.products import polynomial
from derive.prove.calculus.quadratics import Quadratic, is_definite
from derive.prove.calculus.smoothness import is_continuous, is_defined, is_smooth
from derive.prove.conditions import (
    declining,
    is_negative,
    is_nonnegative,
    is_nonzero,
    is_positive,
    is_zero,
    need,
)
from derive.prove.context import Context
from derive.prove.domain import domain
from derive.terms.build import HALF, ZERO, div, lt, mul, sub, times, trace, transpose
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Bind, Symbol, Term
from derive.terms.walk import apply, conjuncts, substitute, subterms


@dataclass(frozen=True)
class Programme:
    """Minimise `objective` over the convex `region`, subject also to `constraints`."""

    objective: Term
    variable: Symbol
    region: tuple[Term, ...]
    constraints: tuple[Apply, ...]  # equations, and inequalities that are not affine
    holes: tuple[Term, ...]  # what else the objective needs, to be defined
    context: Context

    @staticmethod
    def of(objective: Term, where: Term, variable: Symbol, context: Context) -> Programme:
        region, constraints = [], []
        for statement in conjuncts(where):
            if declining(_is_convex)(statement, variable, context):
                region.append(statement)
            else:
                need(isinstance(statement, Apply) and statement.op in (Op.EQ, Op.LE))
                assert isinstance(statement, Apply)
                constraints.append(_without_root(statement, context))
        # Simplifying can widen the domain, as from log x to log |x|, so that is read off first.
        holes: list[Term] = []
        for fact in domain(objective):
            if variable in fact.free and not context.assuming(*region).holds(fact):
                is_convex = declining(_is_convex)(fact, variable, context)
                (region if is_convex else holes).append(fact)
        return Programme(
            objective, variable, tuple(region), tuple(constraints), tuple(holes), context
        )

    @cached_property
    def inside(self) -> Context:
        return self.context.assuming(*self.region)

    @cached_property
    def gradient(self) -> Term:
        return slope(self.objective, self.variable, self.inside)

    def at(self, term: Term, point: Term) -> Term:
        return substitute(term, {self.variable: point})

    def meets(self, point: Term, *statements: Term) -> bool:
        return all(self.context.holds(self.at(statement, point)) for statement in statements)

    def is_solved_by(self, point: Term) -> bool:
        if not self.meets(point, *self.region, *self.constraints, *self.holes):
            return False
        tests = (self._is_stationary_and_convex, self._falls_then_rises)
        return any(declining(test)(point) for test in tests)

    def _is_stationary_and_convex(self, point: Term) -> bool:
        """The Lagrangian is stationary at the point and strictly convex on the region."""
        x, context, inside = self.variable, self.context, self.inside
        lagrangian, rest = self.objective, self.at(self.gradient, point)
        need(is_smooth(lagrangian, x, inside))
        if not is_zero(rest, context):
            need(len(self.constraints) == 1)
            lagrangian = sub(lagrangian, self._penalty(self.constraints[0], point))
            need(is_smooth(lagrangian, x, inside))
            need(is_zero(self.at(slope(lagrangian, x, inside), point), context))
        if x.shape.columns != UNIT:
            return Quadratic.of(lagrangian, x, inside).is_strictly_convex(inside)
        gradient = inside.simplify(slope(lagrangian, x, inside))
        return is_definite(inside.simplify(slope(gradient, x, inside)), inside)

    def _penalty(self, constraint: Apply, point: Term) -> Term:
        """λ h(x), for the constraint h(x) = 0 or h(x) ≤ 0 and the only λ that can serve."""
        context, excess = self.context, sub(*constraint.args)
        need(excess.shape == SCALAR and is_zero(self.at(excess, point), context))
        normal = transpose(self.at(slope(excess, self.variable, context), point))
        along = trace(times(normal, self.at(self.gradient, point)))
        multiplier = context.simplify(div(along, trace(times(normal, transpose(normal)))))
        need(is_defined(multiplier, context))
        need(constraint.op == Op.EQ or is_negative(multiplier, context))
        return mul(multiplier, excess)

    def _falls_then_rises(self, point: Term) -> bool:
        """Of a scalar variable; the derivative may be missing at the ends and at kinks |ax + b|."""
        x = self.variable
        need(x.shape == SCALAR and is_continuous(self.objective, x, self.inside))
        kinks = [apply(Op.NE, line, ZERO) for line in self._kinks()]
        ends = [s for s in self.region if isinstance(s, Apply) and s.op == Op.LE and x in s.args]
        interior = [lt(*end.args) for end in ends if end.args[0].free.isdisjoint(end.args[1].free)]
        for less, more, has_sign in ((x, point, is_negative), (point, x, is_positive)):
            side = self.inside.assuming(lt(less, more), *kinks, *interior)
            is_empty = is_nonnegative(sub(less, more), self.inside)
            need(is_empty or (is_smooth(self.objective, x, side) and has_sign(self.gradient, side)))
        return True

    def _kinks(self) -> Iterator[Term]:
        for part in subterms(self.objective):
            if isinstance(part, Apply) and part.op == Op.ABS and self.variable in part.free:
                need(part.shape == SCALAR and part.free <= self.objective.free)
                rate = polynomial(part.args[0], self.variable, 1, self.context)[1]
                need(is_nonzero(rate, self.context))
                yield part.args[0]


def _without_root(constraint: Apply, context: Context) -> Apply:
    """‖w‖ ≤ 1 is not smooth at 0, but ‖w‖² ≤ 1 is."""
    sides = [context.simplify(side) for side in constraint.args]
    has_root = any(isinstance(side, Apply) and side.args[1:] == (HALF,) for side in sides)
    if has_root and all(is_nonnegative(side, context) for side in sides):
        sides = [context.simplify(mul(side, side)) for side in sides]
    return apply(constraint.op, *sides)


def _is_convex(statement: Term, variable: Symbol, context: Context) -> bool:
    """Affine inequalities, and the cone of positive definite matrices."""
    match statement:
        case Bind(Op.FOR_ALL):
            _, body, inside = context.inside(statement)
            return all(_is_convex(part, variable, inside) for part in conjuncts(body))
        case Apply(Op.POSITIVE_DEFINITE, (matrix,)):
            return matrix == variable
        case Apply(Op.LT | Op.LE, (left, right)):
            need(is_smooth(sub(left, right), variable, context))
            return variable not in context.simplify(slope(sub(left, right), variable, context)).free
    return False
