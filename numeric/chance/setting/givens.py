"""Draws the parameters and a joint law that together meet all the givens."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain

from flint import arb, fmpq

from numeric.chance.exact.points import generic_numbers
from numeric.chance.formulas import HALF
from numeric.chance.limits import Limits
from numeric.chance.model import Model, is_about_laws
from numeric.chance.setting.fitting import Equation, Fit, equations
from numeric.chance.setting.pools import extremes, pools
from numeric.chance.setting.tables import Rows
from numeric.chance.setting.tilting import tilt
from numeric.chance.space import Space
from numeric.chance.statements import possible_outcomes
from numeric.chance.world import Table, World, lay_out, lay_out_apart, on_one_table
from numeric.graph import Node, Symbol, parts, substitute
from numeric.ops import Op
from numeric.sampling.sampler import Sampler
from numeric.sampling.tape import Tape
from numeric.scope import Run, Scope
from numeric.truth import Truth, Unmet
from numeric.values import Value

_SCALES = (1, 1, 30, 30, 30, 30)  # of the points at which a given about named laws is tried


@dataclass
class Setting:
    """A world at one value of the parameters."""

    values: dict[Symbol, Value]
    world: World
    run: Run
    limits: Limits
    certain: bool

    def __post_init__(self) -> None:
        self.parameters = Scope(self.run, self.values)
        fixed = frozenset({*self.values, *self.world.layouts}) - self.world.model.limit_variables
        self.space = Space(self.world, self.limits, fixed)
        self.scope = self.space.enter(self.parameters)

    def with_table(self, block: int, table: Table) -> Setting:
        return replace(self, world=replace(self.world, tables={**self.world.tables, block: table}))

    def truth(self, fact: Node, scope: Scope | None = None) -> Truth:
        """Of a given. One about continuous draws is only tried at some points."""
        scope = scope or self.scope
        variables = self.space.needed(scope, fact)
        if not variables:
            return scope.truth(fact)
        is_finite = all(self.world.is_finite(scope, variable) for variable in variables)
        return min(
            self.space.enter(scope, outcome).truth(fact)
            for seed, scale in enumerate(_SCALES[: 1 if is_finite else None])
            for _, outcome in possible_outcomes(scope, fact, generic_numbers(seed, scale))
        )


class Laws(Enum):
    """Which joint laws are drawn."""

    PLAIN = auto()  # short tables, at their extremes if an event has a threshold
    VARIED = auto()
    TILTED = auto()


class Refit(Enum):
    """What kind of table is sought to meet a given moment."""

    THIN = auto()
    KEEPS_LITTLE = auto()  # of the table as it was drawn
    KEEPS_HALF = auto()
    ALIKE = auto()
    TWO_TAILS = auto()
    ONE_TAIL = auto()


_KEEPING = {Refit.KEEPS_LITTLE: 1, Refit.KEEPS_HALF: 2}


class Givens:
    def __init__(self, model: Model, laws: Laws) -> None:
        self.model, self.laws = model, laws
        self.claim = model.restated(model.question.claim)
        random = [fact for fact in model.facts if not fact.free.isdisjoint(model.random)]
        self.plain = [model.restated(fact) for fact in model.facts if fact not in random]
        self.random = list(map(model.restated, random))
        self._sure = [fact for fact in self.random if not is_about_laws(fact)]
        implied = [fact for fact in _implied(random) if fact.free.isdisjoint(model.random)]
        self.sampler = Sampler([*self.plain, *implied], list(self._wanted()))
        self._rows = Rows(model, longest=3 if laws == Laws.PLAIN else 4)
        named = [source.law for source in model.sources if source.law]
        tied = [*named, *(fact for fact in random if not is_about_laws(fact))]
        self._tied = self.sampler.sizes.union(*(node.free for node in tied))
        events = (part for part in parts(*self.claim.args) if part.op in (Op.LT, Op.LE))
        self.edges = [side for event in events for side in event.args if not model.reads(side)]
        self._refits = _refits(laws, has_edges=bool(self.edges))
        are_simple = len(model.sources) > 1 and not any(s.law or s.binders for s in model.sources)
        self._needs_ties = are_simple and any(map(_tells_apart, parts(self.claim, *self.random)))

    def _wanted(self) -> Iterator[Node]:
        """The parameters, and stand-ins that show which of them are sizes."""
        model = self.model
        roots = (model.question.claim, *model.question.facts)
        free = frozenset[Symbol]().union(*(root.free for root in roots))
        for node in parts(*roots, *model.seeds):
            if node in model.seeds and isinstance(node, Symbol):
                yield from (Node(Op.ZEROS, shape=shape) for shape in (node.shape, *node.ranges))
            elif node in free and node not in model.random:
                yield node

    def setting(self, run: Run, tape: Tape, limits: Limits) -> Setting:
        """Raises `Unmet` if this draw misses a given."""
        point = self.sampler.draw_in(Scope(run, {}), tape)
        scope = Scope(run, point.values)
        limits = replace(limits, seed=limits.seed + tape.random.getrandbits(32))
        setting = Setting(
            point.values, self._world(scope, tape, limits), run, limits, point.certain
        )
        if len(self._sure) < len(self.random):
            # A table that breaks what is almost sure is seldom mended by a costly fit.
            if min(map(setting.truth, self._sure), default=Truth.TRUE) < Truth.LIKELY:
                raise Unmet
            setting = self._fitted(setting, tape)
        if self.laws == Laws.TILTED:
            chosen = tilt(setting.world, setting.parameters, tape, self.claim)
            setting = replace(setting, world=replace(setting.world, tilt=chosen))
        least = min(map(setting.truth, self.random), default=Truth.TRUE)
        if least < Truth.LIKELY:
            raise Unmet
        setting.certain &= not run.estimated and run.resolution < 1e-30
        setting.certain &= not any(_orders_draws(setting, fact) for fact in self.random)
        run.estimated, run.resolution = False, 0.0
        return setting

    def _world(self, scope: Scope, tape: Tape, limits: Limits) -> World:
        model, is_varied = self.model, self.laws == Laws.VARIED
        if is_varied and self._needs_ties and tape.choice("ties", 2):
            return on_one_table(model, scope, self._rows.tied_table(scope, tape, model.sources))
        if self.laws == Laws.TILTED:
            world = lay_out_apart(model, scope, limits.variables)
        else:
            world = lay_out(model, scope, tape, limits.variables, mixing=is_varied)
        tables = {
            number: self._rows.table(scope, tape, block, number)
            for number, block in enumerate(world.blocks)
            if not all(source.law for source in block)
        }
        return replace(world, tables=tables)

    def _fitted(self, setting: Setting, tape: Tape) -> Setting:
        """Meets the equations one by one, those without inner averages first."""
        found = (e for fact in self.random for e in equations(self.model, setting.scope, fact, {}))
        wanted = sorted(found, key=lambda equation: bool(equation.inner))
        for count, equation in enumerate(wanted):
            if _holds(setting, equation):
                continue
            solved = self._solved_for_parameter(setting, equation, wanted[:count], tape)
            # Tables are refitted in rationals, so a root must leave nothing more to meet.
            if solved and (_is_rational(solved) or all(_holds(solved, e) for e in wanted[count:])):
                setting = solved
            else:
                setting = self._refitted(setting, wanted[: count + 1], tape)
        return setting

    def _solved_for_parameter(
        self, setting: Setting, equation: Equation, met: list[Equation], tape: Tape
    ) -> Setting | None:
        """Where one side is a parameter or its square, the simplest way is to solve for it."""
        for side, other in (equation.fact.args, equation.fact.args[::-1]):
            is_square = side.op == Op.POWER and repr(side.args[1]) == "2"
            unknown, formula = (side.args[0], other**HALF) if is_square else (side, other)
            if not isinstance(unknown, Symbol) or not self._is_free(unknown, other, met):
                continue
            if not unknown.shape and tape.choice(("solved", unknown.name), 4 if self.edges else 2):
                continue
            value = setting.scope.bind(equation.indices).value(formula)
            changed = replace(setting, values={**setting.values, unknown: value})
            about = (fact for fact in self.plain if unknown in fact.free)
            if all(changed.parameters.truth(fact) == Truth.TRUE for fact in about):
                return changed
        return None

    def _is_free(self, unknown: Symbol, other: Node, met: list[Equation]) -> bool:
        """Whether nothing that has been settled so far depends on the parameter."""
        if unknown not in self.sampler.symbols or unknown in self._tied or self.model.reads(other):
            return False
        return not any(unknown in node.free for node in (other, *(each.fact for each in met)))

    def _refitted(self, setting: Setting, wanted: list[Equation], tape: Tape) -> Setting:
        world = setting.world

        def blocks(node: Node) -> set[int]:
            seeds = (seed for symbol, seed in self.model.seeds.items() if symbol in node.free)
            return {world.block_of(seed) for seed in seeds}

        block = max(blocks(wanted[-1].fact).intersection(world.tables), default=None)
        if block is None:
            raise Unmet
        own = [equation for equation in wanted if block in blocks(equation.fact)]
        sure = [fact for fact in self._sure if blocks(fact) == {block}]
        fit = Fit(setting.space, setting.parameters, block, own, sure, lambda _: fmpq(2, 3))
        spare = self._rows.spare(setting.parameters, tape, world.blocks[block], block)
        is_conditional = any(self.model.reads(equation.residual) for equation in own)
        kind = self._refits[tape.choice(("refitted", block), len(self._refits))]
        candidates = pools(fit.table, fit.reach(), spare, is_conditional, alike=kind == Refit.ALIKE)
        if kind in (Refit.TWO_TAILS, Refit.ONE_TAIL):
            length = self._far_length(setting, tape, block)
            far = extremes(fit.table, length, one_sided=kind == Refit.ONE_TAIL)
            candidates = chain([far], candidates)
        # The thinnest table that meets a conditional equation makes its condition a constant.
        keeping = max(_KEEPING.get(kind, 0), int(is_conditional))
        return setting.with_table(block, fit.solved(candidates, keeping))

    def _far_length(self, setting: Setting, tape: Tape, block: int) -> fmpq:
        """A bound on a tail is tightest for a law with an outcome just at its threshold."""
        edges = [edge for edge in self.edges if setting.values.keys() >= edge.free]
        choice = tape.choice(("edge", block), 3 * len(edges) + 1) // 3
        length = setting.parameters.value(edges[choice]) if choice < len(edges) else None
        if type(length) is fmpq and length:
            return abs(length)
        return 2 + 4 * tape.number(("far", block)) ** 2


def _refits(laws: Laws, *, has_edges: bool) -> list[Refit]:
    if laws != Laws.PLAIN:
        return list(Refit)
    return [Refit.TWO_TAILS, Refit.ONE_TAIL] if has_edges else [Refit.THIN, Refit.KEEPS_LITTLE]


def _tells_apart(node: Node) -> bool:
    """Whether it turns on how much one symbol gives away of another."""
    return node.op == Op.INDEPENDENT or (node.op == Op.EXPECTATION and len(node.args) > 1)


def _holds(setting: Setting, equation: Equation) -> bool:
    return setting.truth(equation.fact, setting.scope.bind(equation.indices)) >= Truth.LIKELY


def _orders_draws(setting: Setting, fact: Node) -> bool:
    """Independent draws can be in order at every point that is tried, and yet not always."""
    while fact.op == Op.FOR_ALL and fact.variable:
        fact = substitute(fact.args[0], {fact.variable: fact.args[1]})
    if not any(part.op in (Op.LT, Op.LE) for part in parts(fact)):
        return False
    endless = {
        variable.driver
        for variable in setting.space.needed(setting.scope, fact)
        if not setting.world.is_finite(setting.scope, variable)
    }
    return len(endless) > 1


def _is_rational(setting: Setting) -> bool:
    return not any(type(value) is arb for value in setting.values.values())


def _implied(facts: list[Node]) -> Iterator[Node]:
    """What givens about random quantities say of the parameters."""
    for fact in facts:
        if fact.op == Op.EQ and fact.args[0].op == Op.COVARIANCE:
            covariance, target = fact.args
            if isinstance(target, Symbol) and covariance.args[0] is covariance.args[1]:
                yield Node(Op.POSITIVE_SEMIDEFINITE, target)
        if fact.op == Op.FULL_COLUMN_RANK and (shape := fact.args[0].shape):
            yield Node(Op.LE, shape[1], shape[0])
