"""A question restated over seeds, with the expectation as its only average."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations

from numeric.chance.densities import DISCRETE_LAWS, density, requirements, written_out
from numeric.chance.formulas import (
    ALWAYS,
    filled,
    height,
    over,
    product,
    scalar,
    stack,
    transpose,
    width,
)
from numeric.chance.sources import Seed, Source, read_sources
from numeric.graph import Node, Number, Question, Symbol, op_bits, parts, rewrite, substitute
from numeric.ops import Op
from numeric.truth import Undecided

# These are about the whole law of their operands, so their value is not random.
_SUMMARIES = frozenset({Op.MEDIAN, Op.HAS_LAW, Op.INDEPENDENT})
ABOUT_LAWS = _SUMMARIES | {Op.EXPECTATION, Op.COVARIANCE, Op.PROBABILITY}
_ABOUT_LAWS_BITS = op_bits(*ABOUT_LAWS)
_INDEX_BINDERS = frozenset({Op.SUM, Op.PRODUCT, Op.SMALLEST, Op.LARGEST, Op.STACK, Op.FOR_ALL})


def expectation(body: Node, *conditions: Node) -> Node:
    return Node(Op.EXPECTATION, body, *conditions, shape=body.shape)


def chance(event: Node, *conditions: Node) -> Node:
    return expectation(scalar(Op.CASES, 1, event, 0, ALWAYS), *conditions)


def given_event(body: Node, event: Node, *conditions: Node) -> Node:
    nothing = filled(Number(0), body.shape)
    on_event = Node(Op.CASES, body, event, nothing, ALWAYS, shape=body.shape)
    return expectation(on_event, *conditions) / chance(event, *conditions)


def is_event(node: Node) -> bool:
    return Op.EQ <= node.op <= Op.INDEPENDENT or node.op == Op.FOR_ALL


def is_about_laws(node: Node) -> bool:
    return bool(node.op_bits & _ABOUT_LAWS_BITS)


@dataclass(frozen=True)
class Model:
    question: Question
    sources: tuple[Source, ...]  # parents before children
    facts: tuple[Node, ...]  # as given, less those that the sources account for
    _draws: dict[Source, Node] = field(default_factory=dict)
    _reads: dict[Node, tuple[Node, ...]] = field(default_factory=dict)
    # What each pass of `restated` has made of a node, so that claims share their common parts.
    _passes: tuple[dict[Node, Node], dict[Node, Node]] = field(default_factory=lambda: ({}, {}))

    @staticmethod
    def of(question: Question) -> Model:
        sources, facts = read_sources(question.facts)
        for source in sources:
            for requirement in requirements(source.law) if source.law else ():
                for binder in reversed(source.binders):
                    if binder.variable in requirement.free:
                        requirement = over(
                            Op.FOR_ALL, binder.variable, requirement, *binder.args[1:]
                        )
                facts.append(requirement)
        _refuse_moving_laws(question, {source.symbol for source in sources})
        return Model(question, tuple(sources), tuple(map(written_out, facts)))

    def with_random_signs(self) -> Model | None:
        """So that Gaussians which share a seed can be uncorrelated, or not jointly Gaussian."""
        gaussians = [s for s in self.sources if s.law and s.law.op == Op.NORMAL_LAW]
        signs = {
            later: Symbol(f"s_{{{later.symbol.name}}}")
            for position, later in enumerate(gaussians)
            if any(self.may_share(earlier, later) for earlier in gaussians[:position])
        }
        sources = [Source(sign, sign) for sign in signs.values()]
        sources += [replace(source, sign=signs.get(source)) for source in self.sources]
        facts = (*self.facts, *(scalar(Op.ONE_OF, sign, 1, -1) for sign in signs.values()))
        return Model(self.question, tuple(sources), facts) if signs else None

    def may_share(self, first: Source, second: Source) -> bool:
        """Whether the givens let the two be driven by the same chance."""
        pair = (first, second)
        signs = [source.sign for source in self.sources]
        if any(source.symbol in signs or source.is_composite for source in pair):
            return False
        if self.ancestry(first.mentions) != self.ancestry(second.mentions):
            return False
        return not any(
            first.symbol in one and second.symbol in other
            for fact in parts(*self.facts)
            if fact.op == Op.INDEPENDENT
            for one, other in permutations([self.ancestry(arg.free) for arg in fact.args], 2)
        )

    @cached_property
    def random(self) -> dict[Symbol, Source]:
        return {source.symbol: source for source in self.sources}

    @cached_property
    def seeds(self) -> dict[Symbol, Seed]:
        """By symbol, each with the parameters of its law in terms of earlier seeds."""
        return {
            seed.symbol: Seed(seed.symbol, seed.indices, seed.law and self.restated(seed.law))
            for source in self.sources
            for seed in source.seeds
        }

    def source_of(self, seed: Seed) -> Source:
        return next(s for s in self.sources if any(seed.symbol is own.symbol for own in s.seeds))

    @cached_property
    def limit_variables(self) -> frozenset[Node]:
        """Parameters that a limit in the claim gives other values."""
        return frozenset(filter(None, map(_moved, parts(self.question.claim))))

    def ancestry(self, symbols: frozenset[Symbol]) -> frozenset[Symbol]:
        """The random ones among the symbols, and all that their laws depend on."""
        found = set(symbols.intersection(self.random))
        for source in reversed(self.sources):
            if source.symbol in found:
                found |= source.mentions.intersection(self.random)
        return frozenset(found)

    def reads(self, node: Node) -> tuple[Node, ...]:
        """The seeds, or single members, of which a restated node is a function."""
        if node not in self._reads:
            self._reads[node] = self._find_reads(node)
        return self._reads[node]

    def _find_reads(self, node: Node) -> tuple[Node, ...]:
        if node.op in _SUMMARIES or node.free.isdisjoint(self.seeds):
            return ()
        if isinstance(node, Symbol):
            return (node,)
        if node.op == Op.MEMBER and isinstance(family := node.args[0], Symbol):
            is_fixed = not any(map(self.reads, node.args[1:]))
            if is_fixed and family in self.seeds and self.seeds[family].indices:
                return (node,)
        operands = node.args
        if node.op == Op.EXPECTATION:
            operands = tuple(condition for condition in operands[1:] if not is_event(condition))
        found = (read for operand in operands for read in self.reads(operand))
        return tuple(
            dict.fromkeys(
                read.args[0] if node.variable in read.free and read.args else read for read in found
            )
        )

    def restated(self, node: Node) -> Node:
        averages, seeded = self._passes
        averaged = rewrite(written_out(node), self._with_expectations, averages)
        return rewrite(averaged, self._over_seeds, seeded)

    def _with_expectations(self, node: Node) -> Node:
        match node.op, node.args:
            case Op.EXPECTATION, (body, *conditions):
                return self._average(body, conditions)
            case Op.PROBABILITY, (event, *conditions):
                return self._average(chance(event).args[0], conditions)
            case Op.COVARIANCE, (left, right, *conditions):
                deviations = {
                    side: side - self._average(side, conditions) for side in (left, right)
                }
                spread = product(deviations[left], transpose(deviations[right]))
                return self._average(spread, conditions)
            case Op.HAS_LAW, (term, law, *conditions) if law.op in DISCRETE_LAWS:
                value = Symbol("k")
                mass = self._average(chance(scalar(Op.EQ, term, value)).args[0], conditions)
                agrees = over(
                    Op.FOR_ALL, value, scalar(Op.EQ, mass, density(law, value)), term, term
                )
                events = scalar(Op.AND, *filter(is_event, conditions))
                return scalar(Op.IMPLIES, events, scalar(Op.AND, scalar(Op.INTEGER, term), agrees))
        return node

    def _average(self, body: Node, conditions: list[Node]) -> Node:
        if all(node.free.isdisjoint(self.random) for node in (body, *conditions)):
            return body
        events = [condition for condition in conditions if is_event(condition)]
        terms = [condition for condition in conditions if not is_event(condition)]
        whole = frozenset(term for term in terms if isinstance(term, Symbol))
        terms = [revealed for term in terms for revealed in self._revealed(term, whole)]
        if events and all(map(self._is_observation, events)):
            return expectation(body, *events, *terms)
        if events:
            return given_event(body, scalar(Op.AND, *events), *terms)
        return expectation(body, *terms)

    def _is_observation(self, event: Node) -> bool:
        """Whether it gives a fixed value to something that may have a density."""
        if event.op != Op.EQ or not any(side.free.isdisjoint(self.random) for side in event.args):
            return False
        laws = (self.random[symbol].law for symbol in event.free.intersection(self.random))
        return any(law and law.op not in DISCRETE_LAWS for law in laws)

    def _revealed(self, condition: Node, known: frozenset[Symbol]) -> list[Node]:
        """To know a draw and all that its law depends on is to know its seeds."""
        source = self.random.get(condition) if isinstance(condition, Symbol) else None
        if source and not source.sign and self.ancestry(source.mentions) <= known:
            return [seed.symbol for seed in source.seeds]
        return [condition]

    def _over_seeds(self, node: Node) -> Node:
        first = node.args[0] if node.args else node
        source = self.random.get(first) if isinstance(first, Symbol) else None
        if source and node is first:
            return node if source.symbol.ranges else self._member(source, ())
        if source and node.op == Op.MEMBER:
            return self._member(source, node.args[1:])
        if node.op == Op.TRANSPOSE and first.op == Op.TRANSPOSE:
            return first.args[0]
        if node.op == Op.ROW and first.op == Op.STACK and self._is_over_members(first):
            assert first.variable
            return substitute(first.args[0], {first.variable: node.args[1]})
        if node.op in (Op.EXPECTATION, Op.HAS_LAW, Op.INDEPENDENT):
            return Node(node.op, *map(self._whole, node.args), shape=node.shape)
        return node

    def _member(self, source: Source, indices: tuple[Node, ...]) -> Node:
        if not source.binders and indices:
            return Node(Op.MEMBER, source.seeds[0].symbol, *indices, shape=source.symbol.shape)
        variables, value = source.assembled(self._draw(source))
        return substitute(value, dict(zip(variables, indices, strict=True)))  # type: ignore[arg-type]

    def _draw(self, source: Source) -> Node:
        if source not in self._draws:
            self._draws[source] = self.restated(source.draw)
        return self._draws[source]

    def _is_over_members(self, stacked: Node) -> bool:
        """Then an index out of range stays undefined when the row is taken out of the stack."""
        members = (part for part in parts(stacked.args[0]) if part.op == Op.MEMBER)
        return any(stacked.variable in member.args[1:] for member in members)

    def _whole(self, node: Node) -> Node:
        """A bare family as a matrix of all its members."""
        if not isinstance(node, Symbol) or not node.ranges or node not in self.random:
            return node
        indices = [Symbol("i") for _ in node.ranges]
        members = tuple(
            index + low - 1 for index, (low, _) in zip(indices, node.ranges, strict=True)
        )
        whole = self._member(self.random[node], members)
        for index, (low, high) in zip(indices, node.ranges, strict=True):
            flat = Node(Op.VEC, whole, shape=(height(whole) * width(whole), Number(1)))
            whole = stack(index, transpose(flat), high - low + 1)
        return whole


def _refuse_moving_laws(question: Question, random: set[Symbol]) -> None:
    """A law is laid out at one point, so it cannot follow a derivative or a limit."""
    about_laws = [fact for fact in question.facts if not fact.free.isdisjoint(random)]
    names = {symbol.name for fact in about_laws for symbol in fact.free - random}
    for part in parts(question.claim):
        variable = _moved(part)
        if variable and repr(variable) in names and is_about_laws(part):
            raise Undecided(f"the numeric side cannot let a law change with {variable!r}")


def _moved(node: Node) -> Node | None:
    """The variable of a derivative, an integral, a limit or the like."""
    if node.op == Op.ASYMPTOTIC:
        return node.args[2]
    return None if node.op in _INDEX_BINDERS else node.variable
