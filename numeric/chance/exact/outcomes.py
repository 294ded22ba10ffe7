"""Going through outcomes one by one, in exact arithmetic."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cmp_to_key
from itertools import accumulate

from flint import fmpq

from numeric.chance.exact.moments import (
    SYMMETRIC_LAWS,
    Marginal,
    NotExact,
    Rule,
    binomial_rule,
    polynomial_rule,
    rule_with,
)
from numeric.chance.world import Outcome, Steps, Variable, World, by_driver
from numeric.scalars import ONE, ZERO, Scalar, sign
from numeric.scope import Scope
from numeric.truth import TooMuchWork, Undefined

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

    def tilted(self, held: Outcome, variables: Sequence[Variable], degree: int) -> Weighted:
        """With the terms that a tilt adds to the mean of a polynomial of that degree."""
        outcomes = self.extended(held, variables)
        if (tilt := self.world.tilt_of(variables, held)) is None:
            return outcomes
        corners: Weighted = [(tilt.strength, held)]
        for variable, steps in tilt.steps.items():
            rule = self._stepped(variable, steps, held, degree)
            corners = [(w * share, {**at, variable: x}) for w, at in corners for share, x in rule]
            self._check_room(len(corners))
        for weight, corner in corners:
            outcomes += [(weight * share, at) for share, at in self.extended(corner, variables)]
            self._check_room(len(outcomes))
        return outcomes

    def _stepped(self, variable: Variable, steps: Steps, held: Outcome, degree: int) -> Rule:
        """The law of the draw, weighted by the step function."""
        if variable in held:
            return [(steps.at(held[variable]), held[variable])]
        if self.world.is_finite(self.scope, variable):
            return [(w * steps.at(x), x) for w, x in finite_law(self.world, self.scope, variable)]
        law = variable.marginal(self.scope)

        def moment(order: int) -> Scalar:
            above = (rise * law.upper_moment(order, cut) for cut, rise in steps.rises.items())
            return sum(above, steps.start * law.moment(order))

        return rule_with([ZERO, *map(moment, range(1, degree + 1))])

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
        rules = [finite_law(self.world, scope, v)[:: -1 if v.flipped else 1] for v in group]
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


def finite_law(world: World, scope: Scope, variable: Variable) -> Rule:
    if variable.seed.law:
        count, chance = variable.marginal(scope).parameters
        return binomial_rule(int(count), chance)
    table = world.tables[variable.driver.block]
    return list(zip(table.weights, (row[variable.seed.symbol] for row in table.rows), strict=True))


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
