"""Each random symbol as a formula in seeds: draws from standard laws, or from a table.

`x ~ N(m, S)` becomes `m + S^(1/2) z`, so that all later work meets only scalar standard laws.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

from numeric.chance.formulas import (
    HALF,
    ONE,
    filled,
    height,
    product,
    root,
    shaped,
    squared_length,
    stack,
    transpose,
)
from numeric.graph import Node, Question, Shape, Symbol, parts, substitute
from numeric.ops import Op
from numeric.truth import Undecided


@dataclass(frozen=True, eq=False)
class Seed:
    symbol: Symbol  # a family if `indices` has any; each member has independent entries
    indices: tuple[Symbol, ...]
    law: Node | None  # of one entry, in terms of the indices; None for any law


@dataclass(frozen=True, eq=False)
class Source:
    """What the givens say of how one random symbol is drawn."""

    symbol: Symbol
    piece: Node  # the part that one draw fills: the symbol itself, a member, a row or an entry
    binders: tuple[Node, ...] = ()  # those that the piece's indices run under
    law: Node | None = None
    conditions: tuple[Node, ...] = ()
    iid: bool = False  # the pieces are independent; without a named law they are also alike
    sign: Symbol | None = None  # a random sign on the seed, which leaves a symmetric law as it is

    @cached_property
    def indices(self) -> tuple[Symbol, ...]:
        return tuple(binder.variable for binder in self.binders if binder.variable)

    @cached_property
    def _recipe(self) -> tuple[tuple[Seed, ...], Node]:
        seeds: list[Seed] = []
        ranges = tuple((binder.args[1], binder.args[2]) for binder in self.binders)

        def seed(law: Node | None, shape: Shape) -> Node:
            own_ranges = ranges or self.symbol.ranges
            seeds.append(Seed(Symbol(self.symbol.name, shape, own_ranges), self.indices, law))
            symbol = seeds[-1].symbol
            member = Node(Op.MEMBER, symbol, *self.indices, shape=shape) if ranges else symbol
            return self.sign * member if self.sign else member

        draw = _draw(self.law, seed) if self.law else seed(None, self.piece.shape)
        return tuple(seeds), draw

    @property
    def seeds(self) -> tuple[Seed, ...]:
        return self._recipe[0]

    @property
    def draw(self) -> Node:
        """The piece, in terms of the seeds and the indices."""
        return self._recipe[1]

    @property
    def is_composite(self) -> bool:
        """Whether the draw hides part of its seeds."""
        return self.law is not None and self.law.op in (Op.BALL_LAW, Op.WISHART_LAW)

    @cached_property
    def mentions(self) -> frozenset[Symbol]:
        """The symbols that the law depends on."""
        given = (*self.conditions, *filter(None, [self.law]))
        return frozenset[Symbol]().union(*(node.free for node in given))

    def assembled(self, draw: Node) -> tuple[tuple[Node, ...], Node]:
        """The member's indices, if the symbol is a family, and its value when pieces are `draw`."""
        piece = self.piece
        counts = {binder.variable: binder.args[2] for binder in self.binders}
        while piece.op in (Op.TRANSPOSE, Op.ROW):
            if piece.op == Op.TRANSPOSE:
                draw = transpose(draw)
            else:
                index = piece.args[1]
                assert isinstance(index, Symbol)
                own = index.twin(index.name)
                draw = stack(own, substitute(draw, {index: own}), counts[index])
            piece = piece.args[0]
        return piece.args[1:], draw


def standard_form(law: Node) -> tuple[Node, Node | None, Node | None]:
    """The standard law of an entry, with the location and the scale that take it to `law`."""
    match law.op, law.args:
        case Op.NORMAL_LAW, (mean, covariance):
            return Node(law.op), mean, root(covariance)
        case Op.UNIFORM_LAW, (low, high):
            return Node(law.op), filled(low, law.shape), high - low
        case Op.LAPLACE_LAW, (centre, scale):
            return Node(law.op), centre, scale
        case Op.GAMMA_LAW, (shape, rate):
            return Node(law.op, shape), None, 1 / rate
        case Op.BERNOULLI_LAW, (chance,):
            return Node(Op.BINOMIAL_LAW, ONE, chance), None, None
    return law, None, None


def _draw(law: Node, seed: Callable[[Node, Shape], Node]) -> Node:
    if law.op == Op.BALL_LAW:
        # A point of a sphere, less two coordinates. The clipping shows that it is bounded.
        kept = seed(Node(Op.NORMAL_LAW), law.shape)
        dropped = 2 * seed(Node(Op.GAMMA_LAW, ONE), None)
        point = kept * (squared_length(kept) + dropped) ** -HALF
        return Node(
            Op.MAXIMUM, Node(Op.MINIMUM, point, ONE, shape=law.shape), -ONE, shape=law.shape
        )
    if law.op == Op.WISHART_LAW:
        rows = product(
            seed(Node(Op.NORMAL_LAW), shaped(law.args[1], height(law))), root(law.args[0])
        )
        return product(transpose(rows), rows)
    standard, location, scale = standard_form(law)
    draw = seed(standard, law.shape)
    scaled = product(scale, draw) if scale else draw
    return location + scaled if location else scaled


def without_defined_symbols(question: Question) -> Question:
    """Replaces each random symbol of no stated law that a given equates with another term."""
    random = {fact.args[0] for fact in question.facts if fact.op == Op.RANDOM}
    drawn = (part.args[0] for part in parts(*question.facts) if part.op in (Op.HAS_LAW, Op.IID))
    free = random.difference(*(piece.free for piece in drawn))
    for fact in question.facts:
        for symbol, value in _definitions(fact):
            if symbol in free and symbol not in value.free and not value.free.isdisjoint(random):
                kept = [
                    f
                    for f in question.facts
                    if f is not fact and (f.op, f.args) != (Op.RANDOM, (symbol,))
                ]
                claim, *facts = substitute(
                    Node(Op.AND, question.claim, *kept), {symbol: value}
                ).args
                return without_defined_symbols(Question(claim, tuple(facts)))
    return question


def _definitions(fact: Node) -> Iterator[tuple[Symbol, Node]]:
    """The ways to read a fact as `y = ...`, or as `y_i = ...` for each entry of a column."""
    equation = fact.args[0] if fact.op == Op.FOR_ALL else fact
    for side, other in permutations(equation.args if equation.op == Op.EQ else (), 2):
        if isinstance(side, Symbol) and equation is fact:
            yield side, other
        elif side.op == Op.ROW and isinstance(column := side.args[0], Symbol) and fact.variable:
            spans = (side.args[1], repr(fact.args[1:]))
            if spans == (fact.variable, repr((ONE, height(column)))):
                yield column, stack(fact.variable, other, height(column))


def read_sources(facts: Sequence[Node]) -> tuple[list[Source], list[Node]]:
    """The sources, parents before children, and the facts that they do not account for."""
    sources: dict[Symbol, Source] = {}
    others = []
    for fact in facts:
        if fact.op == Op.RANDOM and isinstance(symbol := fact.args[0], Symbol):
            sources.setdefault(symbol, Source(symbol, symbol))
        elif source := _described(fact):
            known = sources.get(source.symbol)
            sources[source.symbol] = _merged(known, source) if known else source
        else:
            others.append(fact)
    return _in_order(sources), others


def _described(fact: Node) -> Source | None:
    binders: list[Node] = []
    inner = fact
    while inner.op in (Op.FOR_ALL, Op.IID) or (binders and inner.op == Op.STACK):
        binders.append(inner)
        inner = inner.args[0]
    iid = any(binder.op == Op.IID for binder in binders)
    if inner.op != Op.HAS_LAW and not iid:
        return None
    piece, *drawn_from = inner.args if inner.op == Op.HAS_LAW else (inner,)
    symbol = piece
    spans: dict[Node | None, str] = {}
    while symbol.op in (Op.TRANSPOSE, Op.ROW, Op.MEMBER):
        whole, *indices = symbol.args
        ranges = whole.ranges if isinstance(whole, Symbol) else ()
        extents = ranges or ((ONE, height(whole)),)
        spans.update(zip(indices, map(repr, extents), strict=False))
        symbol = whole
    covered = {binder.variable: repr(binder.args[1:]) for binder in binders}
    if not isinstance(symbol, Symbol) or spans != covered:
        raise Undecided("a law is given for something other than a symbol or all of its members")
    law = drawn_from[0] if drawn_from else None
    return Source(symbol, piece, tuple(binders), law, tuple(drawn_from[1:]), iid)


def _merged(first: Source, second: Source) -> Source:
    if not first.law and not first.iid:
        return second
    if second.binders and _is_diagonal_normal(first.law):
        return replace(second, iid=True)
    if (first.law and second.law) or len(first.binders) != len(second.binders):
        raise Undecided(f"the law of {first.symbol.name} is given in two ways")
    return replace(second if second.law else first, iid=True)


def _is_diagonal_normal(law: Node | None) -> bool:
    """Said beside the laws of the entries, this adds only that they are independent."""
    if law is None or law.op != Op.NORMAL_LAW or law.args[1].op != Op.DIAGONAL_MATRIX:
        return False
    return law.args[0].op == law.args[1].args[0].op == Op.STACK


def _in_order(sources: dict[Symbol, Source]) -> list[Source]:
    ordered: list[Source] = []
    while sources:
        ready = [source for source in sources.values() if source.mentions.isdisjoint(sources)]
        if not ready:
            raise Undecided("the given laws depend on one another in a circle")
        ordered.extend(sources.pop(source.symbol) for source in ready)
    return ordered
