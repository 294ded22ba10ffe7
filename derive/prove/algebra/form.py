"""The normal form under one set of givens: what they say is loaded into its parts."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

from derive.prove.algebra import matrices
from derive.prove.algebra.bounds import Bounds
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.laws import LAWS
from derive.prove.algebra.matrices import Matrix
from derive.prove.algebra.polynomial import ONE, Atom, Kind, Poly, Undefined
from derive.prove.algebra.quantified import Quantified
from derive.prove.algebra.readback import Reader
from derive.prove.algebra.relations import Relations
from derive.prove.algebra.symbols import Symbols
from derive.prove.algebra.translate import Host, Translator
from derive.prove.context import Sign
from derive.prove.facts import MARGINS, Fact, as_equations, structure, unquantified
from derive.prove.session import Session
from derive.terms import build
from derive.terms.ops import AVERAGES, ENTRYWISE, Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Number, Symbol, Term
from derive.terms.walk import apply, operations

_DEFINITENESS = (Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE)
_BOUNDING = frozenset({*MARGINS, Op.INTEGER, Op.ONE_OF, Op.EQ})
_PLAIN = ENTRYWISE | {*MARGINS, Op.INTEGER, Op.MEMBER, Op.ROW, Op.TRANSPOSE, Op.MATMUL}


class Oracle(Host, Protocol):
    def shows_aside(self, statement: Term, *, search: bool) -> bool:
        """Like `holds`, for a question that the normal form has in passing."""

    def reconsider(self) -> None:
        """Drops what was not shown while the givens were only partly loaded."""


class NormalForm:
    def __init__(self, host: Oracle, session: Session, *, explicit: bool) -> None:
        self._host, self._session = host, session
        self._facts = [fact for given in host.givens.facts for fact in unquantified(given, host)]
        self.has_equations = any(map(_is_equation, self._facts))
        self.algebra = Algebra(LAWS, session.spend, explicit)
        self.algebra.knowledge = self
        self.bounds = Bounds(self.algebra)
        self._waiting = [fact for fact in self._facts if fact.statement.op in _BOUNDING]
        symbols = Symbols(self.algebra, session, structure(self._facts))
        self.reader = Reader(self.algebra, symbols)
        self.translator = Translator(self.algebra, symbols, self.reader)
        self.relations = Relations(self.algebra)
        self._statements: dict[tuple[Op, Atom], Apply] = {}

    def load(self) -> None:
        """Plain bounds wait until a sign is asked for, which most identities never do."""
        if self.has_equations or any(operations(f.statement) - _PLAIN for f in self._waiting):
            self._load_bounds()
        if self.has_equations:
            self._session.attempt(self._load_relations)
            self._host.reconsider()

    def close(self) -> None:
        self.algebra.close()
        del self.relations.rewriter  # which refers back

    def sign(self, poly: Poly) -> Sign:
        if (self._waiting or self.translator.unnoted) and poly.constant is None:
            self._catch_up()
        return self.bounds.sign(poly)

    def is_integer(self, poly: Poly) -> bool:
        if self._waiting and any(atom.kind != Kind.INDEX for atom in poly.atoms):
            self._load_bounds()
        return self.bounds.is_integer(poly)

    def _catch_up(self) -> None:
        if self._waiting:
            self._load_bounds()
        unnoted, self.translator.unnoted = self.translator.unnoted, []
        for term, host in unnoted:
            host.note_sign(term)

    def _load_bounds(self) -> None:
        """The simplest first, since the normal forms of the others depend on signs."""
        facts, self._waiting = self._waiting, []
        for fact in sorted(facts, key=_intricacy):
            self._session.attempt(self._load_bound, fact)
        self.translator.forget()
        self._host.reconsider()

    def _load_bound(self, fact: Fact) -> None:
        match fact.statement:
            case Apply(Op.INTEGER, (value,)):
                self.bounds.add_integer(*self._entry(fact.indices, value))
            case Apply(Op.ONE_OF, (value, *options)):
                numbers = [option.value for option in options if isinstance(option, Number)]
                if numbers and len(numbers) == len(options):
                    self._load_options(
                        *self._entry(fact.indices, value), list(map(Poly.of, numbers))
                    )
            case Apply(Op.NE, (left, right)) if left.shape != SCALAR:
                gap = build.sub(left, right)
                self.note(
                    fact.indices, build.trace(build.times(build.transpose(gap), gap)), Sign.POSITIVE
                )
            case Apply(Op.EQ, (left, right)):
                if left.shape == SCALAR and AVERAGES.isdisjoint(operations(fact.statement)):
                    for low, high in ((left, right), (right, left)):
                        self.note(fact.indices, build.sub(high, low), Sign.NONNEGATIVE)
            case Apply(op, (left, right)):
                self.note(fact.indices, build.sub(right, left), MARGINS[op])

    def _load_options(self, indices: tuple[Atom, ...], value: Poly, options: list[Poly]) -> None:
        options.sort(key=lambda option: option.offset)
        if all(map(self.is_integer, options)):
            self.bounds.add_integer(indices, value)
        if all(options):
            self.bounds.add(indices, value, Sign.NONZERO)
        self.bounds.add(indices, value - options[0], Sign.NONNEGATIVE)
        self.bounds.add(indices, options[-1] - value, Sign.NONNEGATIVE)

    def note(self, indices: tuple[Symbol, ...], term: Term, sign: Sign) -> None:
        self.bounds.add(*self._entry(indices, term), sign)

    def _entry(self, indices: tuple[Symbol, ...], term: Term) -> tuple[tuple[Atom, ...], Poly]:
        """Any entry of the term, and the indices that it is to be taken for."""
        matrix = self.translator.matrix(term, self._host)
        axes = (axis for axis in (matrix.row, matrix.column) if axis.poly != ONE)
        return (*self._atoms(indices, matrix.entries), *axes), matrix.entries

    def _atoms(self, indices: tuple[Symbol, ...], poly: Poly) -> tuple[Atom, ...]:
        """An index that is not used only says that its range is not empty."""
        atoms = [self.translator.index(index, self._host) for index in indices]
        used = poly.free.union(*(end.free for atom in atoms for end in atom.args))
        return tuple(
            atom
            for atom in atoms
            if atom in used or self.sign(atom.args[1] - atom.args[0]) not in Sign.NONNEGATIVE
        )

    def _load_relations(self) -> None:
        self.relations.add_all(list(self._equations()))
        self.relations.rewriter.two_valued = list(self._two_valued())
        self.relations.rewriter.forget()

    def _equations(self) -> Iterator[tuple[tuple[Atom, ...], Matrix]]:
        for fact in self._facts:
            for left, right in as_equations(fact.statement):
                with suppress(Undefined):
                    zero = self.translator.matrix(build.sub(left, right), self._host)
                    yield self._atoms(fact.indices, zero.entries), zero

    def _two_valued(self) -> Iterator[tuple[Quantified, Poly, Poly]]:
        for fact in self._facts:
            match fact.statement:
                case Apply(Op.ONE_OF, (value, Number(first), Number(second))) if first != second:
                    indices, entry = self._entry(fact.indices, value)
                    self.relations.rewriter.cut_sizes.update(index.args[1] for index in indices)
                    yield Quantified(indices, entry), Poly.of(first), Poly.of(second)

    def reduce(self, poly: Poly) -> Poly:
        return self.relations.rewriter.reduce(poly)

    def has_property(self, op: Op, table: Atom) -> bool:
        if (op, table) not in self._statements:
            self._statements[op, table] = apply(op, self.reader.matrix(matrices.of_table(table)))
        statement = self._statements[op, table]
        # Whether a bare symbol is definite comes up at every turn, so only a given settles it.
        is_routine = op in _DEFINITENESS and isinstance(statement.args[0], Symbol)
        return self._host.shows_aside(statement, search=not is_routine)


def _is_equation(fact: Fact) -> bool:
    return fact.statement.op == Op.ONE_OF or bool(as_equations(fact.statement))


def _intricacy(fact: Fact) -> tuple[bool, bool, bool]:
    is_plain = all(isinstance(arg, Number | Symbol) for arg in fact.statement.args)
    return fact.statement.op != Op.INTEGER, not is_plain, bool(fact.indices)
