"""One pass over one statement: the names in force, and what the pass has had to assume."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.interpret.guesses import Choice, Guesses
from derive.interpret.naming.survey import Survey
from derive.interpret.notation.cursor import Cursor
from derive.interpret.scope import Doubt, Meaning, Scope, Variable
from derive.read.alphabet import unbolded
from derive.read.errors import Fault, ReadError, Spanned
from derive.read.syntax import Node
from derive.terms import build
from derive.terms.givens import Givens
from derive.terms.ops import Op
from derive.terms.shapes import ShapeError
from derive.terms.size import SCALAR, Shape, Size
from derive.terms.term import Symbol, Term
from derive.terms.walk import apply

Bounds = tuple[Term, Term]

MAX_WORK = 20_000  # nodes read in all passes, definitions included


def free_in(terms: Iterable[Term]) -> frozenset[Symbol]:
    return frozenset[Symbol]().union(*(term.free for term in terms))


def by_name(symbols: Iterable[Symbol]) -> list[Term]:
    """In an order that is the same on every run."""
    ordered = sorted(symbols, key=lambda symbol: (symbol.name, str(symbol.shape)))
    return [*ordered]


class Grammar(NamedTuple):
    """The parts of the grammar call each other through these, so that none imports the whole."""

    term: Callable[[Reader, Node], Term]
    factor: Callable[[Reader, Cursor], Term]


@dataclass(slots=True)
class Reader:
    scope: Scope
    guesses: Guesses
    survey: Survey
    grammar: Grammar
    alternatives: frozenset[Choice] = frozenset()
    is_lenient: bool = False  # a factor that cannot be read becomes an opaque symbol
    locals: Mapping[str, Term] = field(default_factory=dict)
    ranges: dict[Term, Bounds | None] = field(default_factory=dict)  # of the bound indices
    free_indices: dict[Term, Bounds] = field(default_factory=dict)
    guessed: dict[Symbol, str] = field(default_factory=dict)  # each undeclared symbol's key
    counts: set[Symbol] = field(default_factory=set)  # letters that stand for positive integers
    presumed_bound: set[str] = field(default_factory=set)  # the j of a sum over `i \ne j`
    dummies: set[Symbol] = field(default_factory=set)  # undeclared, but bound by an operator
    passed_over: set[str] = field(default_factory=set)  # families read as plain names so far
    shown: dict[Size, int] = field(default_factory=dict)  # the highest number that indexes each
    facts: list[Term] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    choices: set[Choice] = field(default_factory=set)
    uses: set[str] = field(default_factory=set)
    expanded: dict[object, tuple[Sequence[Symbol], Term]] = field(default_factory=dict)
    expanding: tuple[str, ...] = ()  # the definitions that are being read, outermost first
    invented: Sequence[str] = ()  # the letters of the sizes that are open when the pass ends
    _visits: dict[str, int] = field(default_factory=dict)
    _serial: int = 0
    _givens: Givens | None = None  # those of the scope, and the first few of `facts`
    _facts_given: int = 0

    def term(self, node: Node) -> Term:
        self.guesses.work += 1
        if self.guesses.work > MAX_WORK:
            raise ReadError("too long, once its definitions are written out", node, Fault.LIMIT)
        try:
            return self.grammar.term(self, node)
        except ShapeError as error:
            raise self.clash(error, node) from None

    def factor(self, cursor: Cursor) -> Term:
        return self.grammar.factor(self, cursor)

    def clash(self, error: ShapeError, place: Spanned) -> ReadError:
        reason = Fault.GUESSED_SHAPE if self.is_guessing or self.doubts else Fault.SHAPE
        if any(doubt.opaque for doubt in self.doubts):
            reason = Fault.UNREADABLE
        message = str(error)
        letters = sorted(self.scope.invented.union(self.guesses.holes))
        if shown := [f"`{letter}`" for letter in letters if letter in message]:
            message += f" (the text gives no size for {', '.join(shown)})"
            reason = Fault.GUESSED_SHAPE if reason == Fault.SHAPE else reason
        return ReadError(message, place, reason)

    @property
    def is_guessing(self) -> bool:
        """Whether some undeclared name is more than a size, an index or a bound variable."""
        settled = self.counts | self.dummies | self.free_indices.keys()
        return not settled.issuperset(self.guessed)

    def open_in(self, symbols: frozenset[Symbol]) -> dict[Symbol, str]:
        """Those that are undeclared, and neither sizes nor indices, with their keys."""
        quantities = symbols - self.counts - self.free_indices.keys()
        return {symbol: key for symbol, key in self.guessed.items() if symbol in quantities}

    def meaning(self, written: str) -> Meaning | None:
        key = self.scope.key_for(written)
        if key is None or key in self.expanding:
            return None
        return self.scope.meanings[key]

    def use(self, written: str) -> None:
        key = self.scope.key_for(written) or written
        self.uses.add(key)
        meaning = self.scope.meanings.get(key) if self.scope.doubts else None
        if isinstance(meaning, Variable) and (doubt := self.scope.doubts.get(meaning.symbol)):
            self.doubts.append(doubt)

    def local(self, written: str) -> Term | None:
        return self.locals.get(written) or self.locals.get(unbolded(written))

    def knows(self, written: str) -> bool:
        return self.local(written) is not None or self.meaning(written) is not None

    def choose(self, choice: Choice) -> bool:
        """Whether this reading takes the second way at a point where the notation has two."""
        self.choices.add(choice)
        return choice in self.alternatives

    def doubt(self, text: str, opaque: bool = False) -> None:
        self.doubts.append(Doubt(text, opaque))

    def fresh(self, name: str, shape: Shape = SCALAR) -> Symbol:
        """A symbol to bind or to substitute for. It differs from all that are free."""
        self._serial += 1
        return Symbol(name, shape, serial=self._serial)

    def place(self, node: Node) -> str:
        """A label for this reading of this node that is the same in every pass."""
        label = f"{'/'.join(self.expanding)}@{node.start}"
        self._visits[label] = self._visits.get(label, 0) + 1
        return f"{label}.{self._visits[label]}"

    @contextmanager
    def binding(self, names: Mapping[str, Term], alone: bool = False) -> Iterator[None]:
        outer = self.locals
        self.locals = names if alone else {**outer, **names}
        try:
            yield
        finally:
            self.locals = outer

    @contextmanager
    def inside(self, written: str) -> Iterator[None]:
        """A name has no meaning within its own definition."""
        outer = self.expanding
        self.expanding = (*outer, self.scope.key_for(written) or written)
        try:
            yield
        finally:
            self.expanding = outer

    def count(self, term: Term, only_undeclared: bool = False) -> None:
        """Records that the letters of a size or a range are positive integers."""
        for symbol in sorted(term.free - self.counts, key=lambda symbol: symbol.name):
            is_meant = symbol in self.guessed or not only_undeclared
            if is_meant and symbol == Symbol(symbol.name) and symbol not in self.free_indices:
                self.counts.add(symbol)
                self.facts += [apply(Op.INTEGER, symbol), build.le(build.ONE, symbol)]

    @property
    def givens(self) -> Givens:
        givens = self._givens or self.scope.givens
        if new := self.facts[self._facts_given :]:
            self._givens = givens = givens.plus(*new)
            self._facts_given = len(self.facts)
        return givens
