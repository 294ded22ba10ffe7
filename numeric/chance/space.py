"""The rules that give averages and statements about laws their values, in one world."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq

from numeric.chance.exact.conditioning import CannotCondition, Knowledge, knowledge
from numeric.chance.exact.degrees import Degrees
from numeric.chance.exact.existence import Existence
from numeric.chance.exact.moments import NotExact
from numeric.chance.exact.outcomes import Enumeration, Weighted, finite_median, for_polynomials
from numeric.chance.formulas import scalar
from numeric.chance.limits import Limits
from numeric.chance.model import given_event, is_event
from numeric.chance.world import Outcome, Variable, World
from numeric.graph import Node, Symbol
from numeric.matrices import Matrix, dot, entrywise
from numeric.ops import Op
from numeric.scope import Scope
from numeric.truth import TooMuchWork, Undecided
from numeric.values import Family, Value

if TYPE_CHECKING:
    from numeric.chance.bounds.batch import Batch
    from numeric.chance.bounds.enclosures import Enclosure
    from numeric.chance.bounds.intervals import Interval
    from numeric.chance.bounds.law_test import Rejection

_STATE = Symbol("state")  # bound beside the seeds, to the space and the outcome
_HIGHEST_DEGREE = 24
_FEW = 12
_OVERHEAD = 25  # the work of setting up one average


class HeavyTails(Undecided):
    def __init__(self) -> None:
        super().__init__("an average has tails too heavy to estimate")


@dataclass(frozen=True)
class Average:
    value: Value | None  # exact, or a ball; None if only one-sided bounds are known
    estimated: bool = False  # the ball's radius is a guess
    bounds: Interval | None = None  # rigorous in any case


@dataclass
class Methods:
    """How the values of one trial were found, where not exactly."""

    enclosed: bool = False
    simulated: bool = False
    rejection: Rejection | None = None


@dataclass
class Space:
    world: World
    limits: Limits
    fixed: frozenset[Symbol]  # the parameters and the seeds
    methods: Methods = field(default_factory=Methods)
    nested: Space | None = None  # takes the averages that stand inside another, if not this one
    trusts_estimates: bool = True
    _averages: dict[Hashable, Average] = field(default_factory=dict)

    def enter(
        self, scope: Scope, outcome: Outcome | None = None, kept: Collection[Symbol] = ()
    ) -> Scope:
        """The `kept` seeds stay as the scope has them, and so does all that it knows of them."""
        outcome = outcome or {}
        scope.run.spend(4 + 2 * len(self.world.layouts) + len(outcome))
        return scope.bind({**self.world.seed_values(outcome, but=kept), _STATE: (self, outcome)})

    def at(self, scope: Scope, outcome: Outcome, kept: Collection[Symbol] = ()) -> Scope:
        """The scope of what is being averaged."""
        if self.nested:
            return self.nested.enter(scope, outcome)
        return self.enter(scope, outcome, kept)

    def average(self, scope: Scope, node: Node) -> Average:
        conditions = [condition for condition in node.args[1:] if not is_event(condition)]
        key = (
            node,
            *(key_of(scope.value(part)) for part in (*node.free - self.fixed, *conditions)),
        )
        if key not in self._averages:
            scope.run.spend(_OVERHEAD)
            before, scope.run.estimated = scope.run.estimated, False
            try:
                found = (self._mean if node.op == Op.EXPECTATION else self._median)(scope, node)
                # Bounds that rest on an estimate further in are no bounds.
                self._averages[key] = Average(found.value, True) if scope.run.estimated else found
            finally:
                scope.run.estimated = before
        return self._averages[key]

    def value(self, scope: Scope, node: Node) -> Value:
        average = self.average(scope, node)
        if average.value is None:
            raise HeavyTails
        scope.run.estimated |= average.estimated
        return average.value

    def enclosed(self, scope: Scope, node: Node) -> Interval:
        from numeric.chance.bounds.intervals import Interval

        average = (self.nested or self).average(scope, node)
        if average.bounds is not None and not (self.trusts_estimates and average.estimated):
            return average.bounds
        return Interval.of((self.nested or self).value(scope, node))

    def needed(self, scope: Scope, *nodes: Node) -> list[Variable]:
        return self.world.with_ancestors(scope, self.world.variables(scope, *nodes))

    def exact_outcomes(
        self, scope: Scope, held: Outcome, variables: Sequence[Variable], degree: float = inf
    ) -> Weighted:
        """Over finite laws in full, and over the others as far as that degree can tell."""
        is_finite = all(v in held or self.world.is_finite(scope, v) for v in variables)
        if not is_finite and degree > _HIGHEST_DEGREE:
            raise NotExact("it is not a polynomial in the draws")
        order, most = 0 if is_finite else int(degree), self.limits.outcomes
        enumeration = Enumeration(self.world, scope, for_polynomials(order, most), most)
        return enumeration.tilted(held, variables, order)

    def _mean(self, scope: Scope, node: Node) -> Average:
        body, *conditions = node.args
        variables = self.needed(scope, body, *conditions)
        known = Knowledge({}, [])
        if conditions:
            try:
                known = knowledge(self.world, scope, scope.value(_STATE)[1], conditions, variables)
            except CannotCondition:
                if not (events := list(filter(is_event, conditions))):
                    raise
                # The value may have a chance of its own, as 0 has for the positive part of a draw.
                rest = [term for term in conditions if term not in events]
                return Average(scope.value(given_event(body, scalar(Op.AND, *events), *rest)))
        if known.discrete:
            present = {Symbol("now", term.shape): scope.value(term) for term in known.discrete}
            pairs = zip(known.discrete, present, strict=True)
            event = scalar(Op.AND, *(scalar(Op.EQ, term, now) for term, now in pairs))
            rest = [term for term in conditions if term not in known.discrete]
            return Average(scope.bind(present).value(given_event(body, event, *rest)))
        if any(map(is_event, conditions)):
            scope = self.enter(scope, known.held)
        if not known.projection:
            variables = self.needed(scope, body)
        try:
            return self._exact_mean(scope, body, variables, known)
        except (NotExact, TooMuchWork):
            # A few tables are better made smaller than sampled.
            is_few = len(variables) <= _FEW and not any(variable.seed.law for variable in variables)
            if known.projection or is_few:
                raise
        self._existence(scope, known.held, variables).check_poles(body)
        from numeric.chance.bounds import enclosures

        with self.batch(scope, known.held) as batch:
            filled = enclosures.sampled(batch, variables, self.limits, body)
            return self._from(enclosures.mean(filled, body))

    def _exact_mean(
        self, scope: Scope, body: Node, variables: list[Variable], known: Knowledge
    ) -> Average:
        loose = [variable for variable in variables if variable not in known.held]
        moving = frozenset(v.seed.symbol for v in loose if not self.world.is_finite(scope, v))
        degree = Degrees(self.world, scope, moving).averaged(body, loose) if moving else 0
        if moving and not known.projection:
            self._existence(scope, known.held, variables).check_tails(body, degree)
        outcomes = self.exact_outcomes(scope, known.held, variables, degree)
        move = known.projection.applied if known.projection else lambda outcome: outcome
        kept = self._unchanged(scope, known.held) if known.held else ()
        values = [self.at(scope, move(outcome), kept).value(body) for _, outcome in outcomes]
        weights = [weight for weight, _ in outcomes]
        return Average(entrywise(lambda *entries: dot(weights, entries), *values))

    def _unchanged(self, scope: Scope, held: Outcome) -> set[Symbol]:
        """The seeds that are held, whole, at the values that they have in the scope."""
        now, layouts = scope.value(_STATE)[1], self.world.layouts
        same = Counter(v.seed.symbol for v, value in held.items() if now.get(v) is value)
        return {seed for seed, count in same.items() if count == layouts[seed].count}

    def _existence(self, scope: Scope, held: Outcome, variables: list[Variable]) -> Existence:
        loose = [variable for variable in variables if variable not in held]
        enter = partial(self.at, scope)
        return Existence(self.world, scope, held, loose, enter, self.limits.outcomes)

    def _median(self, scope: Scope, node: Node) -> Average:
        term = node.args[0]
        variables = self.needed(scope, term)
        if self.world.tilt_of(variables):
            raise Undecided("no median is sought under a tilted law")
        try:
            outcomes = self.exact_outcomes(scope, {}, variables)
        except (NotExact, TooMuchWork):
            from numeric.chance.bounds import enclosures

            with self.batch(scope, {}) as batch:
                filled = enclosures.sampled(batch, variables, self.limits, term)
                return self._from(enclosures.median(filled, term))
        return Average(finite_median([(w, self.at(scope, o).value(term)) for w, o in outcomes]))

    @contextmanager
    def batch(self, scope: Scope, held: Outcome) -> Iterator[Batch]:
        import numpy as np

        from numeric.chance.bounds.batch import Batch
        from numeric.chance.bounds.rules import RULES

        with np.errstate(all="ignore"):
            yield Batch(RULES, self, scope, held)

    def _from(self, enclosure: Enclosure) -> Average:
        self.methods.enclosed = True
        self.methods.simulated |= enclosure.simulated
        if enclosure.bounds.is_finite:
            return Average(enclosure.bounds.as_ball(), False, enclosure.bounds)
        estimate = enclosure.estimate
        return Average(estimate.as_ball() if estimate else None, bool(estimate), enclosure.bounds)


def space_of(scope: Scope) -> Space:
    space: Space = scope.value(_STATE)[0]
    return space


def key_of(value: Any) -> Hashable:
    """Equal for values that are the same."""
    match value:
        case Matrix():
            return tuple(map(key_of, value.entries))
        case Family():
            return tuple(map(key_of, value.members))
        case fmpq():
            return str(value)  # far quicker to hash
        case arb():
            return value.mid().man_exp(), value.rad().man_exp()
    hashable: Hashable = value
    return hashable
