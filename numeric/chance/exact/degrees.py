"""An upper bound on the degree of a term as a polynomial in some seeds."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from math import inf

from flint import fmpq

from numeric.chance.formulas import height, transpose
from numeric.chance.world import Variable, World
from numeric.degrees import under_square
from numeric.graph import Node, Symbol, substitute
from numeric.ops import Op
from numeric.scope import Scope
from numeric.truth import NoValue

_LINEAR = frozenset(
    {
        *(Op.ADD, Op.TRANSPOSE, Op.TRACE, Op.VEC, Op.DIAGONAL_MATRIX),
        *(Op.BESIDE, Op.ABOVE),
    }
)
_LINEAR_IN_THE_FIRST = frozenset({Op.ROW, Op.MEMBER, Op.SUM, Op.STACK})
_PRODUCTS = frozenset({Op.MUL, Op.MATMUL, Op.KRONECKER})
_POLYNOMIAL_MOMENTS = frozenset({Op.BINOMIAL_LAW, Op.POISSON_LAW, Op.GAMMA_LAW})


def _is_squared_length(node: Node) -> bool:
    """Then its root is defined also at the points of a rule that lie outside the support."""
    product = node.args[0] if node.op == Op.TRACE else node
    return product.op == Op.MATMUL and any(
        transpose(one) is other for one, other in permutations(product.args)
    )


class Degrees:
    """Infinite for whatever is not seen to be a polynomial in the `moving` seeds."""

    def __init__(self, world: World, scope: Scope, moving: frozenset[Symbol]) -> None:
        self.world, self.scope, self.moving = world, scope, moving
        self._known: dict[Node, float] = {}

    def of(self, node: Node) -> float:
        if self.moving.isdisjoint(node.free) or not self.world.model.reads(node):
            return 0
        if node not in self._known:
            self._known[node] = self._found(node)
        return self._known[node]

    def averaged(self, body: Node, variables: Sequence[Variable]) -> float:
        """Of the body once the variables are averaged out, whose laws may move with the seeds."""
        degree = self.of(body)
        for variable in reversed(variables):
            law = variable.seed.law
            if law and (shift := sum(map(self.of, law.args))):
                if law.op not in _POLYNOMIAL_MOMENTS:
                    return inf
                is_finite = self.world.is_finite(self.scope, variable)
                count = variable.inside(self.scope).integer(law.args[0]) if is_finite else degree
                degree += shift * count if count else 0
        return degree

    def _found(self, node: Node) -> float:
        if isinstance(node, Symbol):
            return 1
        if node.op == Op.EXPECTATION:
            return self._conditional(node)
        if node.op == Op.DERIVATIVE and node.variable:
            return self.of(substitute(node.args[0], {node.variable: node.args[1]}))
        if node.op == Op.POWER and (square := under_square(node)) and _is_squared_length(square):
            return self.of(square)
        degrees = [self.of(arg) for arg in node.args]
        if node.op in _LINEAR or not any(degrees):
            return max(degrees)
        if node.op in _PRODUCTS:
            return sum(degrees)
        if node.op == Op.CASES and not any(degrees[1::2]):
            return max(degrees)
        if node.op == Op.CALL:
            return max(degrees) * len(self.scope.value(node.args[0]).monomials[-1])
        if any(degrees[1:]):
            return inf
        count = self._repeats(node)
        return degrees[0] * count if count else 0

    def _repeats(self, node: Node) -> float:
        """How many times the first operand is a factor."""
        if node.op in (Op.POWER, Op.MATRIX_POWER):
            return self._natural(node.args[1])
        if node.op == Op.DETERMINANT:
            return self._natural(height(node.args[0]))
        if node.op == Op.PRODUCT:
            return self._natural(node.args[2] - node.args[1] + 1)
        return 1 if node.op in _LINEAR_IN_THE_FIRST else inf

    def _natural(self, node: Node) -> float:
        if not node.free.isdisjoint(self.world.layouts):
            return inf
        try:
            value = self.scope.value(node)
        except NoValue:  # as when it holds an index that is bound further in
            return inf
        return int(value) if type(value) is fmpq and value.q == 1 and value >= 0 else inf

    def _conditional(self, node: Node) -> float:
        """What is known passes into the body, directly or through draws that depend on it."""
        world, scope = self.world, self.scope
        body, *conditions = node.args
        shifts = [self.of(condition) for condition in conditions]
        if not any(shifts):
            return 0
        if world.tilt:
            return inf
        seeds = [symbol for symbol in world.layouts if symbol in node.free]
        variables = world.with_ancestors(scope, world.variables(scope, *seeds))
        known = world.variables(scope, *(s for s in seeds if any(s in c.free for c in conditions)))
        if max(shifts) > 1 or any(world.parents(scope, variable) for variable in known):
            return inf
        # Sums of counts are conditioned on as events, which the points of a rule need not meet.
        is_bare = all(isinstance(condition, Symbol) for condition in conditions)
        if not is_bare and any(v.is_discrete and not world.is_finite(scope, v) for v in known):
            return inf
        endless = frozenset(v.seed.symbol for v in variables if not world.is_finite(scope, v))
        return Degrees(world, scope, endless).averaged(body, variables)
