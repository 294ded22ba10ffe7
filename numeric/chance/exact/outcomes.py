"""Going through outcomes one by one, in exact arithmetic."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cmp_to_key
from itertools import accumulate
from math import inf
from operator import sub

from flint import fmpq

from numeric.chance.exact.moments import (
    SYMMETRIC_LAWS,
    Marginal,
    NotExact,
    Rule,
    binomial_rule,
    polynomial_rule,
)
from numeric.chance.world import Outcome, Variable, World, by_driver
from numeric.matrices import entries_of
from numeric.ops import Op
from numeric.scalars import ONE, ZERO, Scalar, sign
from numeric.scope import Scope
from numeric.truth import Divergent, TooMuchWork, Undefined
from numeric.values import Value

Weighted = list[tuple[Scalar, Outcome]]
# Weighted values for the first variable of each of some independent groups.
EndlessRule = Callable[[list[Variable], list[Marginal]], list[tuple[Scalar, list[Scalar]]]]


@dataclass(frozen=True)
class Enumeration:
    """Finite laws are listed in full; `endless` stands in for the others."""

    world: World
    scope: Scope
    endless: EndlessRule
    most: int

    def extended(self, held: Outcome, variables: Sequence[Variable]) -> Weighted:
        """The outcomes of the variables, parents first, beside those that are held."""
        groups = by_driver(variable for variable in variables if variable not in held)
        late = [group for group in groups if self.waits(group, held)]
        outcomes = self._joined([(ONE, held)], self.scope, [g for g in groups if g not in late])
        for group in late:
            outcomes = [
                longer
                for row in outcomes
                for longer in self._joined([row], self._scope_at(row[1]), [group])
            ]
            self._check_room(len(outcomes))
        return outcomes

    def waits(self, group: Sequence[Variable], held: Outcome) -> bool:
        parents = (p for variable in group for p in self.world.parents(self.scope, variable))
        return any(parent not in held for parent in parents)

    def _scope_at(self, outcome: Outcome) -> Scope:
        return self.scope.bind(self.world.seed_values(outcome))

    def _joined(self, outcomes: Weighted, scope: Scope, groups: list[list[Variable]]) -> Weighted:
        finite = [all(self.world.is_finite(scope, v) for v in group) for group in groups]
        factors = [
            self._finite(scope, g) for g, is_finite in zip(groups, finite, strict=True) if is_finite
        ]
        if others := [g for g, is_finite in zip(groups, finite, strict=True) if not is_finite]:
            factors.append(self._endless(scope, others))
        count = len(outcomes)
        for factor in factors:
            count *= len(factor)
            self._check_room(count)
        for factor in factors:
            outcomes = [
                (weight * share, {**outcome, **more})
                for weight, outcome in outcomes
                for share, more in factor
                if type(share) is not fmpq or share
            ]
        return outcomes

    def _check_room(self, count: int) -> None:
        if count > self.most:
            raise TooMuchWork("there are too many outcomes to go through")

    def _endless(self, scope: Scope, groups: list[list[Variable]]) -> Weighted:
        followers = [(v, k, echo(scope, g[0], v)) for k, g in enumerate(groups) for v in g]
        leaders = [group[0] for group in groups]
        points = self.endless(leaders, [leader.marginal(scope) for leader in leaders])
        return [
            (weight, {variable: point[k] * factor for variable, k, factor in followers})
            for weight, point in points
        ]

    def _finite(self, scope: Scope, group: Sequence[Variable]) -> Weighted:
        """Cuts the unit interval wherever one of the laws steps to its next value."""
        rules = [self._law(scope, variable)[:: -1 if variable.flipped else 1] for variable in group]
        weights = [[weight for weight, _ in rule] for rule in rules]
        if all(own == weights[0] for own in weights[1:]):
            rows = zip(*([value for _, value in rule] for rule in rules), strict=True)
            return list(
                zip(weights[0], (dict(zip(group, row, strict=True)) for row in rows), strict=True)
            )
        is_rational = all(type(weight) is fmpq for own in weights for weight in own)
        if not is_rational or any(self.world.parents(scope, variable) for variable in group):
            raise NotExact("two different laws depend on each other")
        ends = [list(accumulate(own)) for own in weights]
        outcomes: Weighted = []
        start = ZERO
        for cut in sorted({end for own in ends for end in own}):
            values = (rule[bisect_left(own, cut)][1] for rule, own in zip(rules, ends, strict=True))
            outcomes.append((cut - start, dict(zip(group, values, strict=True))))
            start = cut
        return outcomes

    def _law(self, scope: Scope, variable: Variable) -> Rule:
        if variable.seed.law:
            count, chance = variable.marginal(scope).parameters
            return binomial_rule(int(count), chance)
        table = self.world.tables[variable.driver.block]
        return list(
            zip(table.weights, (row[variable.seed.symbol] for row in table.rows), strict=True)
        )


def echo(scope: Scope, leader: Variable, follower: Variable) -> int:
    """The follower's value over the leader's, where the two have one driver and one law."""
    if follower is leader:
        return 1
    if leader.seed.law and follower.seed.law:
        marginal = leader.marginal(scope)
        if marginal.is_like(follower.marginal(scope)):
            if leader.flipped == follower.flipped:
                return 1
            if marginal.op in SYMMETRIC_LAWS:
                return -1
    raise NotExact("two different laws depend on each other")


def for_polynomials(degree: int, most: int) -> EndlessRule:
    return lambda _, marginals: polynomial_rule(marginals, degree, most)


def at_points(number: Callable[[Variable], fmpq]) -> EndlessRule:
    """One point of each support, made from any number."""
    return lambda variables, marginals: [
        (ONE, [_point(m, number(v)) for v, m in zip(variables, marginals, strict=True)])
    ]


def at_generic_points(
    variables: list[Variable], marginals: list[Marginal]
) -> list[tuple[Scalar, list[Scalar]]]:
    return at_points(lambda v: fmpq(137 + 29 * variables.index(v) ** 2, 509))(variables, marginals)


def _point(marginal: Marginal, number: fmpq) -> Scalar:
    size = abs(number) or ONE
    match marginal.op, marginal.parameters:
        case Op.GAMMA_LAW, _:
            return size
        case Op.BETA_LAW | Op.UNIFORM_LAW, _:
            return size / (1 + size)
        case Op.POISSON_LAW, (rate,):
            return fmpq(min(abs(number).floor(), 20)) * sign(rate)
        case Op.GEOMETRIC_LAW, (chance,):
            return 1 + fmpq(min(abs(number).floor(), 20)) * sign(1 - chance)
        case Op.BINOMIAL_LAW, (count, chance):
            is_sure = sign(chance * (1 - chance)) == 0
            return count * chance if is_sure else min(fmpq(abs(number).floor()), count)
    return number


def finite_median(law: Rule) -> Scalar:
    below = ZERO
    by_size = cmp_to_key(lambda a, b: sign(a - b))  # type: ignore[operator]
    ordered = sorted(law, key=lambda pair: by_size(pair[1]))
    for position, (weight, value) in enumerate(ordered):
        below += weight
        side = sign(2 * below - 1)
        if side == 0 and sign(ordered[position + 1][1] - value):
            raise Undefined("the median is not unique")
        if side >= 0:
            break
    return value


def check_convergence(
    enumeration: Enumeration,
    held: Outcome,
    loose: Sequence[Variable],
    degree: float,
    body: Callable[[Outcome], Value],
) -> None:
    """Raises `Divergent` for a polynomial that the tails of a Student draw cannot carry.

    It is enough that it has no mean along that draw, at a generic point of the others.
    """
    if not 0 < degree < inf:
        return
    for variable, *followers in by_driver(loose):
        if followers or not variable.seed.law or variable.seed.law.op != Op.STUDENT_LAW:
            continue
        if enumeration.waits(loose, held):
            return
        freedom = variable.marginal(enumeration.scope).parameters[0]
        if not degree >= freedom:
            continue
        others = [other for other in loose if other is not variable]
        _, rest = enumeration.extended(held, others)[0]
        line = (entries_of(body({**rest, variable: fmpq(x)})) for x in range(int(degree) + 1))
        for order, leading in map(_leading_term, zip(*line, strict=True)):
            # At other points an even power may have the other sign.
            if order >= freedom and (order % 2 or not others):
                raise Divergent(0 if order % 2 else leading)


def _leading_term(values: Sequence[Scalar]) -> tuple[int, int]:
    """The degree and the leading sign of the polynomial with these values at 0, 1, 2 and so on."""
    order, leading, differences = 0, 0, list(values)
    for step in range(1, len(values)):
        differences = list(map(sub, differences[1:], differences))
        if side := sign(differences[0]):
            order, leading = step, side
    return order, leading
