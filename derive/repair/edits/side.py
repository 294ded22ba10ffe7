"""One side of a step as the places where a slip can sit: its sums, products and symbols."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from string import ascii_lowercase
from typing import TypeGuard

from derive.interpret.scope import Definition, Variable
from derive.interpret.sentences import parsed
from derive.interpret.words import FUNCTION_WORDS, LAW_WORDS
from derive.read.alphabet import TRANSPOSES, is_name, unbolded
from derive.read.signs import BIG_OPERATORS, DIFFERENTIALS
from derive.read.syntax import (
    Chain,
    Command,
    Group,
    Integral,
    Level,
    Name,
    Node,
    Numeral,
    Run,
    Scripted,
    Sign,
    branches,
    descendants,
    factors_of,
    head,
    joined,
    run_of,
    text_of,
    written,
)
from derive.read.tokens import Token, tokenize
from derive.repair.draft import Draft, Edit, Span, extent
from derive.terms.size import SCALAR
from derive.terms.term import Symbol

_INDEX_LETTERS = frozenset(ascii_lowercase)
_AVERAGES = ("E", "P", "Var", "Cov")
_CONSTANTS = ("e", r"\pi")


class Kind(Enum):
    SCALAR = auto()
    ARRAY = auto()
    INDEX = auto()


@dataclass(frozen=True)
class Summand:
    sign: Span | None  # where its `+` or `-` stands
    is_negative: bool
    body: Node

    @property
    def factors(self) -> list[Node]:
        return [each for each in factors_of(self.body) if not isinstance(each, Sign)]


class Side:
    """Raises `ReadError` if the tokens have no tree."""

    def __init__(self, draft: Draft, tokens: Sequence[Token], symbols: Iterable[Symbol]) -> None:
        """`symbols` are those of the step's reading, which may have guessed their shapes."""
        self.draft, self.tokens = draft, tokens
        self._shapes = {unbolded(symbol.name): symbol.shape for symbol in symbols}
        self.root = parsed(draft.scope, tokens, tokens[0])
        self.nodes: list[Node] = []
        self.sums: list[list[Summand]] = []  # a lone term is a sum of one
        self.symbols: dict[Node, Kind] = {}
        self.labels: set[Node] = set()  # all that stands in a subscript
        self._arguments: set[Node] = set()  # of a script or a command
        self._visit_sum(self.root)

    @cached_property
    def summands(self) -> list[Summand]:
        """But for those in subscripts, which take no factor, power or function."""
        return [each for summands in self.sums for each in summands if each.body not in self.labels]

    def span(self, first: Node, last: Node | None = None) -> Span:
        return extent(self.draft.text, first.start, (last or first).end)

    def typed(self, first: Node, last: Node | None = None) -> str:
        return self.draft.typed(self.span(first, last))

    def between(self, first: Node, second: Node) -> str:
        return self.draft.text[self.span(first).end : self.span(second).start]

    def put(self, node: Node, text: str, size: float, last: Node | None = None) -> Edit:
        """An argument that stood without braces gets them if it needs them."""
        span = self.span(node, last)
        is_bare = self.draft.text[max(span.start - 8, 0) : span.start].rstrip()[-1:] != "{"
        needs_braces = node in self._arguments and is_bare and len(tokenize(text)) > 1
        return Edit(span, f"{{{text}}}" if needs_braces else text, size)

    def put_all(self, changes: dict[Node, str], size: float) -> Edit:
        """One edit that spans several, which must not overlap."""
        edits = sorted((self.put(*each, size) for each in changes.items()), key=_start)
        pieces, position = [], edits[0].span.start
        for edit in edits:
            pieces += [self.draft.text[position : edit.span.start], edit.text]
            position = edit.span.end
        return Edit(Span(edits[0].span.start, position), joined(pieces), size)

    def has_array(self, node: Node) -> bool:
        return any(
            kind == Kind.ARRAY and node.start <= symbol.start < node.end
            for symbol, kind in self.symbols.items()
        )

    def is_operator(self, node: Node) -> bool:
        name = head(node)
        is_function = name in FUNCTION_WORDS or name in LAW_WORDS or name in DIFFERENTIALS
        return bool(name) and (
            name in BIG_OPERATORS
            or name in (r"\nabla", r"\partial")
            or (is_function and not self._is_known(name))
        )

    def is_average(self, node: Node) -> bool:
        name = unbolded(head(node))
        return FUNCTION_WORDS.get(name, name) in _AVERAGES

    @property
    def conditions(self) -> list[str]:
        """Each as it is typed, from its bar on."""
        chains = (node for node in self.nodes if is_conditional(node))
        ends = ((self.span(each.parts[0]).end, self.span(each).end) for each in chains)
        return [self.draft.text[start:end] for start, end in ends]

    def kind_of(self, name: str) -> Kind:
        match self.draft.scope.meaning(name):
            case Variable(symbol=Symbol(shape=shape)):
                pass
            case Definition(settled=(_, body)):
                shape = body.shape
            case _ if name in self._indices:
                return Kind.INDEX
            case _:
                is_array = unbolded(name) in ("I", "1") or f"{name}_#" in self.draft.scope.meanings
                return Kind.ARRAY if is_array else _kind(self._shapes.get(unbolded(name), SCALAR))
        return _kind(shape)

    @cached_property
    def _indices(self) -> set[str]:
        lowers = (n.lower for n in descendants(self.root) if isinstance(n, Scripted) and n.lower)
        names = {text_of(part) for lower in lowers for part in descendants(lower)}
        return {name for name in names if name in _INDEX_LETTERS and name not in self._shapes}

    def _is_known(self, name: str) -> bool:
        return self.draft.scope.meaning(name) is not None or unbolded(name) in self._shapes

    def _visit_sum(self, node: Node) -> None:
        if isinstance(node, Chain) and node.level != Level.SUM:
            self.nodes.append(node)
            for part in node.parts:
                self._visit_sum(part)
            return
        summands = list(self._summands(node))
        self.sums.append(summands)
        for summand in summands:
            for factor in summand.factors:
                self._visit(factor)

    def _summands(self, node: Node) -> Iterator[Summand]:
        first, *rest = node.parts if isinstance(node, Chain) else (node,)
        if isinstance(first, Command) and first.name in "+-":
            sign = Span(first.start, first.start + 1)
            yield Summand(sign, first.name == "-", self._with_names(first.args[0]))
        else:
            yield Summand(None, False, self._with_names(first))
        for part in rest:
            token = max(
                (t for t in self.tokens if t.end <= part.start and t.text in "+-"), key=_end
            )
            yield Summand(Span(token.start, token.end), token.text == "-", self._with_names(part))

    def _with_names(self, node: Node) -> Node:
        """Declared notation, such as `f(x;D)` or `y_0`, is one name with nothing to edit in it."""
        factors: list[Node] = []
        for factor in factors_of(node):
            base = factor.base if isinstance(factor, Scripted) else factor
            name = written(factors[-1]) + written(base) if factors else ""
            if isinstance(base, Group) and self._is_known(name):
                whole = Name(factors.pop().start, base.end, name)
                is_scripted = isinstance(factor, Scripted)
                factor = _on(whole, factor) if is_scripted else whole
            factors.append(factor)
        return run_of(tuple(factors))

    def _visit(self, node: Node) -> None:
        self.nodes.append(node)
        match node:
            case Name(text=name):
                is_letter = is_name(name) and name not in _CONSTANTS
                if (is_letter or self._is_known(name)) and not self.is_operator(node):
                    self.symbols[node] = self.kind_of(name)
            case Scripted():
                self._visit_scripted(node)
            case Command():
                self._arguments.update(node.args)
                for argument in node.args:
                    self._visit_sum(argument)
            case Integral():
                self._visit(node.sign)
                self._visit_sum(node.body)
            case Run() | Chain():
                self._visit_sum(node)
            case _:
                for part in branches(node):
                    self._visit_sum(part)

    def _visit_scripted(self, node: Scripted) -> None:
        name = written(Scripted(node.start, node.end, node.base, node.lower))
        scripts = [node.lower, node.upper]
        self.labels.update(descendants(node.lower) if node.lower else ())
        if self._is_known(written(node)):
            self.symbols[node], scripts = self.kind_of(written(node)), []
        elif node.lower and self._is_known(name):
            self.symbols[Name(node.start, node.lower.end, name)] = self.kind_of(name)
            scripts = [node.upper]
        else:
            self._visit(node.base)
        for script in filter(None, scripts):
            self._arguments.add(script)
            is_mark = script is node.upper and text_of(script) in (*TRANSPOSES, r"\dagger")
            if not is_mark and not isinstance(script, Sign):
                self._visit_sum(script)


def is_number(node: Node) -> bool:
    parts = node.args if isinstance(node, Command) else (node,)
    return all(isinstance(part, Numeral) for part in parts)


def is_conditional(node: Node) -> TypeGuard[Chain]:
    return isinstance(node, Chain) and node.level == Level.CONDITION


def _on(base: Node, scripted: Node) -> Scripted:
    assert isinstance(scripted, Scripted)
    return Scripted(base.start, scripted.end, base, scripted.lower, scripted.upper, scripted.primes)


def _kind(shape: object) -> Kind:
    return Kind.SCALAR if shape == SCALAR else Kind.ARRAY


def _start(edit: Edit) -> int:
    return edit.span.start


def _end(token: Token) -> int:
    return token.end
