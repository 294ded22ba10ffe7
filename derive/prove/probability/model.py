"""What the givens say of the random symbols: laws, iid families and independence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from derive.prove.probability.entries import as_rows
from derive.terms.build import ONE, ZERO, row, size_term, transpose
from derive.terms.givens import Givens
from derive.terms.ops import AVERAGES, Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Bind, Symbol, Term, is_statement
from derive.terms.walk import apply, as_size, children, operations, substitute, subterms


@dataclass(frozen=True)
class Draw:
    """The law of a symbol given `parents`, or with an `index`, the law of each of its members."""

    law: Apply
    parents: tuple[Term, ...]
    index: Symbol | None = None

    def at(self, index: Term) -> Draw:
        if self.index is None:
            return self
        law = substitute(self.law, {self.index: index})
        assert isinstance(law, Apply)
        return Draw(law, tuple(substitute(part, {self.index: index}) for part in self.parents))


def member(family: Symbol, index: Term) -> Term:
    """One member of a family. Those of a matrix are its rows, each taken as a column."""
    return apply(Op.MEMBER, family, index) if family.ranges else transpose(row(family, index))


def is_family(term: Term) -> bool:
    """Whether the term is the bare letter of a family, whose shape is only that of one member."""
    return isinstance(term, Symbol) and bool(term.ranges)


def member_range(family: Symbol) -> tuple[Term, Term]:
    low, high = family.ranges[0] if family.ranges else (UNIT, family.shape.rows)
    return size_term(low), size_term(high)


def as_member(term: Term) -> tuple[Symbol, Term] | None:
    """The family and the index, if the term is one member or its transpose."""
    match term:
        case Apply(Op.MEMBER | Op.ROW, (Symbol() as family, index)):
            return family, index
        case Apply(Op.TRANSPOSE, (inner,)):
            return as_member(inner)
    return None


def covers_family(family: Symbol, low: Term, high: Term) -> bool:
    return [*map(as_size, (low, high))] == [*map(as_size, member_range(family))]


def _each_member(binder: Bind, subject: Term) -> Symbol | None:
    """The family whose members the subject runs through, from the first to the last."""
    match as_member(subject):
        case family, index if index == binder.variable and covers_family(family, *binder.args):
            return family
    return None


def _symbols_of(term: Term) -> frozenset[Symbol]:
    """The symbols that can be read off the term's value."""
    match term:
        case Symbol():
            return frozenset({term})
        case Apply(Op.ABOVE | Op.BESIDE | Op.TRANSPOSE, parts):
            return frozenset().union(*map(_symbols_of, parts))
    return frozenset()


def _law_of_coordinates(law: Apply) -> Apply | None:
    """The law of each entry of a vector, where they are plainly independent and alike."""
    match law:
        case Apply(shape=shape) if shape == SCALAR:
            return None
        case Apply(Op.UNIFORM_LAW, ends):
            return apply(Op.UNIFORM_LAW, *ends)
        case Apply(Op.NORMAL_LAW, (means, covariance)):
            mean, variance = _each(means, Op.ONES), _each(covariance, Op.IDENTITY)
            return apply(Op.NORMAL_LAW, mean, variance) if mean and variance else None
    return None


def _each(term: Term, unit: Op) -> Term | None:
    """The scalar by which the term is a multiple of the vector of ones or of the identity."""
    match term:
        case Apply(op) if op in (unit, Op.ZEROS):
            return ONE if op == unit else ZERO
        case Apply(Op.MUL, (scale, Apply(op))) if op == unit and scale.shape == SCALAR:
            return scale
        case Bind(Op.STACK, index, body) if body.shape == SCALAR and index not in body.free:
            return body
        case Apply(Op.DIAGONAL_MATRIX, (entries,)):
            return _each(entries, Op.ONES)
    return None


class Model:
    def __init__(self, givens: Givens) -> None:
        self.givens = givens
        self.draws: dict[Symbol, list[Draw]] = {}
        self.iid: dict[Symbol, frozenset[Term]] = {}  # each family, and given what it is iid
        self._declared_iid: set[Symbol] = set()
        self.independences: list[tuple[frozenset[Symbol], ...]] = []
        for fact in (*givens.facts, *as_rows(givens.facts)):
            self._read(fact)
        for family in self._declared_iid:
            self._settle_iid(family)

    def _settle_iid(self, family: Symbol) -> None:
        """Members that are iid with a conditional law are so only given its conditions."""
        draws = [draw for draw in self.draws.get(family, ()) if draw.index and draw.parents]
        if len(draws) < 2 and not any(d.index in part.free for d in draws for part in d.parents):
            self.iid[family] = frozenset(draws[0].parents if draws else ())

    def _read(self, fact: Term) -> None:
        match fact:
            case Apply(Op.AND, parts):
                for part in parts:
                    self._read(part)
            case Apply(Op.INDEPENDENT, parts):
                self.independences.append(tuple(map(_symbols_of, parts)))
            case Apply(Op.HAS_LAW, (Symbol() as symbol, Apply() as law, *parents)):
                index, coordinate = (
                    Symbol("i", serial=1 + fact.highest_serial),
                    _law_of_coordinates(law),
                )
                if self._add(symbol, law, parents, None) and coordinate:
                    self._add(symbol, coordinate, parents, index)
                    self._declared_iid.add(symbol)
            case Bind(Op.FOR_ALL, index, Apply(Op.HAS_LAW, (subject, Apply() as law, *parents))):
                if (family := _each_member(fact, subject)) and subject == member(family, index):
                    self._add(family, law, parents, index)
            case Bind(Op.IID, _, subject) if family := _each_member(fact, subject):
                self._declared_iid.add(family)

    def _add(self, symbol: Symbol, law: Apply, given: list[Term], index: Symbol | None) -> bool:
        """Random parameters count as conditions. A law that would close a cycle is left out."""
        parents = (*given, *ordered(self.unknown(law, given)))
        if any(map(is_statement, given)) or symbol in self.ancestry(self.randomness(*parents)):
            return False
        self.draws.setdefault(symbol, []).append(Draw(law, parents, index))
        return True

    @cached_property
    def conditioned_on(self) -> list[tuple[Term, ...]]:
        return condition_sets(*self.givens.facts)

    @cached_property
    def with_laws(self) -> frozenset[Symbol]:
        """The symbols of the givens that name a law."""
        laws = (fact for fact in self.givens.facts if Op.HAS_LAW in operations(fact))
        return frozenset().union(*(fact.free for fact in laws))

    def ancestry(self, symbols: frozenset[Symbol]) -> frozenset[Symbol]:
        """The symbols, and all those that their laws are conditional on."""
        draws = (draw for symbol in symbols for draw in self.draws.get(symbol, ()))
        return symbols.union(*(self.ancestry(self.randomness(*draw.parents)) for draw in draws))

    def randomness(self, *terms: Term) -> frozenset[Symbol]:
        return frozenset().union(*map(self.givens.randomness, terms))

    def involves(self, symbol: Symbol, term: Term) -> bool:
        return symbol in self.givens.randomness(term)

    def unknown(self, term: Term, conditions: Sequence[Term]) -> frozenset[Symbol]:
        """The random symbols that the term depends on other than through the conditions."""
        if term in conditions:
            return frozenset()
        found = self.givens.randomness(term).difference(conditions)
        if not found or all(isinstance(part, Symbol) for part in conditions):
            return found
        parts = conditions_of(term) or children(term)
        return frozenset().union(*(self.unknown(p, conditions) for p in parts)) if parts else found

    def independent(self, left: frozenset[Symbol], right: frozenset[Symbol]) -> bool:
        if not left or not right:
            return True
        return any(
            left | right <= frozenset().union(*blocks)
            and not any(block & left and block & right for block in blocks)
            for blocks in self.independences
        )

    def screens(self, symbol: Symbol, draw: Draw, others: Sequence[Term]) -> bool:
        """Whether the law stays the same when `others` are given besides its parents."""
        outsiders = frozenset[Symbol]().union(
            *(self.unknown(part, draw.parents) for part in others)
        )
        return self.independent(self.randomness(symbol, *draw.parents), outsiders)

    def draws_given(self, symbol: Symbol, others: Sequence[Term]) -> Iterator[Draw]:
        return (draw for draw in self.draws.get(symbol, ()) if self.screens(symbol, draw, others))

    def known_draws(self, symbol: Symbol, conditions: Sequence[Term]) -> Iterator[Draw]:
        """The laws of the symbol given the conditions and nothing more."""
        for draw in self.draws_given(symbol, conditions):
            if not any(self.unknown(parent, conditions) for parent in draw.parents):
                yield draw

    def is_iid(self, family: Symbol, conditions: Sequence[Term]) -> bool:
        """Whether the members are independent, and have one law, given the conditions."""
        if family not in self.iid:
            return False
        if self.iid[family]:
            draws = self.known_draws(family, conditions)
            return any(draw.index and self.is_whole(family, draw) for draw in draws)
        return self.independent(frozenset({family}), self.randomness(*conditions))

    def member_law(self, family: Symbol, conditions: Sequence[Term]) -> Apply | None:
        """The named law that the members are iid with, given the conditions."""
        draws = self.known_draws(family, conditions)
        return next(
            (draw.law for draw in draws if draw.index and self.is_whole(family, draw)), None
        )

    def are_independent(self, symbols: frozenset[Symbol], conditions: Sequence[Term]) -> bool:
        """Whether the symbols are mutually independent given the conditions."""
        if len(symbols) < 2:
            return True
        for symbol in symbols:
            others = (*conditions, *(symbols - {symbol}))
            free = self.independent(frozenset({symbol}), self.randomness(*others))
            known = set(self.known_draws(symbol, conditions))
            if not free and not any(
                self.is_whole(symbol, draw) and draw in known
                for draw in self.draws_given(symbol, others)
            ):
                return False
        return True

    def is_whole(self, symbol: Symbol, draw: Draw) -> bool:
        """Whether the draw fixes the joint law of all of the symbol."""
        if draw.index is None:
            return True
        return self.iid.get(symbol) == frozenset(draw.parents) and draw.index not in draw.law.free


@lru_cache(maxsize=64)
def model_of(givens: Givens) -> Model:
    return Model(givens)


def conditions_of(term: Term) -> tuple[Term, ...]:
    if isinstance(term, Apply) and term.op in AVERAGES:
        return term.args[2 if term.op == Op.COVARIANCE else 1 :]
    return ()


def condition_sets(*terms: Term) -> list[tuple[Term, ...]]:
    """The conditions of each conditional average in the terms, unless one of them is an event."""
    found = (conditions_of(part) for term in terms for part in subterms(term))
    return [part for part in dict.fromkeys(found) if part and not any(map(is_statement, part))]


def ordered(symbols: Iterable[Symbol]) -> list[Symbol]:
    return sorted(symbols, key=lambda symbol: (symbol.name, symbol.serial))


def is_average(term: Term) -> bool:
    return isinstance(term, Apply) and (term.op in AVERAGES or term.op == Op.MEDIAN)
