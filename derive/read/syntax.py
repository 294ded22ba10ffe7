"""The syntax tree: what stands where. What it means is for `derive.interpret` to say."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import wraps
from string import ascii_letters
from typing import TypeAlias, TypeVar

from derive.read.tokens import Token, texts_of


class Level(IntEnum):
    """How tightly an infix sign binds, the loosest first."""

    OVER = auto()
    IMPLICATION = auto()
    CONDITION = auto()
    SEMICOLON = auto()
    COMMA = auto()
    EITHER = auto()
    BOTH = auto()
    RELATION = auto()
    SUM = auto()


@dataclass(unsafe_hash=True)
class _Node:
    """Nothing changes a node. It is not frozen only because that triples the cost of making one."""

    start: int
    end: int


@dataclass(unsafe_hash=True)
class Numeral(_Node):
    text: str


@dataclass(unsafe_hash=True)
class Name(_Node):
    r"""A letter with its font and accents, a word, or a command such as `\sum` or `\infty`."""

    text: str


@dataclass(unsafe_hash=True)
class Sign(_Node):
    r"""A sign between factors, such as `\cdot`, or one that stands alone, as in `A^+`."""

    text: str


@dataclass(unsafe_hash=True)
class Scripted(_Node):
    base: Node
    lower: Node | None = None
    upper: Node | None = None
    primes: int = 0

    def with_scripts(self, lower: Node | None, upper: Node | None, primes: int = 0) -> Scripted:
        return Scripted(self.start, self.end, self.base, lower, upper, primes)


@dataclass(unsafe_hash=True)
class Group(_Node):
    opening: str
    body: Node
    closing: str


@dataclass(unsafe_hash=True)
class Command(_Node):
    r"""`\frac`, `\sqrt`, `\binom`, an accent, a leading `-` or a trailing `!`."""

    name: str
    args: tuple[Node, ...]


@dataclass(unsafe_hash=True)
class Run(_Node):
    r"""Factors side by side. Functions and operators such as `\sum` are factors too."""

    factors: tuple[Node, ...]


@dataclass(unsafe_hash=True)
class Chain(_Node):
    level: Level
    parts: tuple[Node, ...]
    signs: tuple[str, ...]


@dataclass(unsafe_hash=True)
class Grid(_Node):
    environment: str
    rows: tuple[tuple[Node, ...], ...]


@dataclass(unsafe_hash=True)
class Integral(_Node):
    sign: Node  # with its bounds as scripts
    body: Node
    variable: Node


@dataclass(unsafe_hash=True)
class Unparsed(_Node):
    """What stands in a pair of brackets and has no tree, so that the rest can still be read."""

    leaves: tuple[Node, ...]
    cause: str


Node: TypeAlias = (
    Numeral | Name | Sign | Scripted | Group | Command | Run | Chain | Grid | Integral | Unparsed
)
_LEAVES = (Name, Numeral, Sign)


_N = TypeVar("_N", bound=Node)
_T = TypeVar("_T")


def remembered(compute: Callable[[_N], _T]) -> Callable[[_N], _T]:
    """Keeps the result on the node, which is read in many passes and under many scopes."""
    key = f"{compute.__module__}.{compute.__name__}"

    @wraps(compute)
    def recall(node: _N) -> _T:
        kept: dict[str, _T] = node.__dict__
        if key not in kept:
            kept[key] = compute(node)
        return kept[key]

    return recall


def scripted(node: Node) -> Scripted:
    """Any node, seen as a base with scripts that may be absent."""
    return node if isinstance(node, Scripted) else _without_scripts(node)


@remembered
def _without_scripts(node: Node) -> Scripted:
    return Scripted(node.start, node.end, node)


def bare(node: Scripted) -> Node:
    """The node, or its base if no script is left on it."""
    return node if node.lower or node.upper or node.primes else node.base


def text_of(node: Node | None) -> str:
    """The text of a leaf; of anything else, the empty string."""
    return node.text if isinstance(node, _LEAVES) else ""


def head(node: Node) -> str:
    """The text of a leaf under any scripts."""
    base = node.base if isinstance(node, Scripted) else node
    return base.text if isinstance(base, _LEAVES) else ""


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Run) else (node,)


def run_of(factors: tuple[Node, ...]) -> Node:
    return factors[0] if len(factors) == 1 else Run(factors[0].start, factors[-1].end, factors)


def parts_of(node: Node, *levels: Level) -> tuple[Node, ...]:
    """The items of a list whose signs are of these levels; anything else is a list of one."""
    if isinstance(node, Chain) and node.level in levels:
        return tuple([item for part in node.parts for item in parts_of(part, *levels)])
    return (node,)


def branches(node: Node) -> Iterable[Node]:
    match node:
        case Scripted():
            return filter(None, (node.base, node.lower, node.upper))
        case Group():
            return (node.body,)
        case Command(args=parts) | Run(factors=parts) | Chain(parts=parts) | Unparsed(leaves=parts):
            return parts
        case Grid():
            return (cell for row in node.rows for cell in row)
        case Integral():
            return (node.sign, node.body, node.variable)
    return ()


def descendants(node: Node) -> tuple[Node, ...]:
    """The node and all that is in it, in the order of writing."""
    return (node,) if isinstance(node, _LEAVES) else (node, *_inner_nodes(node))


@remembered
def _inner_nodes(node: Node) -> list[Node]:
    """Without the node itself, so that it does not keep itself alive."""
    found, waiting = [], [*branches(node)][::-1]
    while waiting:
        found.append(part := waiting.pop())
        if not isinstance(part, _LEAVES):
            waiting += reversed(tuple(branches(part)))
    return found


def written(node: Node) -> str:
    """LaTeX in one fixed spelling, so that equal notation gives equal text."""
    return node.text if isinstance(node, _LEAVES) else _written(node)


@remembered
def _written(node: Node) -> str:
    match node:
        case Name() | Numeral() | Sign():
            return node.text
        case Scripted(base=base, lower=lower, upper=upper):
            inner = f"{{{written(base)}}}" if isinstance(base, Scripted) else written(base)
            return inner + "'" * node.primes + _script("_", lower) + _script("^", upper)
        case Group():
            return joined((node.opening, written(node.body), node.closing))
        case Command(name="-" | "+" | r"\pm" as sign, args=(operand,)):
            return joined((sign, written(operand)))
        case Command(name="!" | "!!" as mark, args=(operand,)):
            return written(operand) + mark
        case Command():
            return node.name + "".join(f"{{{written(arg)}}}" for arg in node.args)
        case Run() | Unparsed():
            return joined(map(written, branches(node)))
        case Chain():
            pairs = zip(("", *node.signs), map(written, node.parts), strict=True)
            return joined(text for pair in pairs for text in pair)
        case Grid():
            rows = r" \\ ".join(" & ".join(map(written, row)) for row in node.rows)
            return f"\\begin{{{node.environment}}} {rows} \\end{{{node.environment}}}"
    return joined((written(node.sign), written(node.body), r"\,d", written(node.variable)))


def _script(mark: str, script: Node | None) -> str:
    if script is None:
        return ""
    text = written(script)
    return mark + (text if len(text) == 1 else f"{{{text}}}")


def typed(tokens: Iterable[Token]) -> str:
    return joined(texts_of(tokens))


def joined(texts: Iterable[str]) -> str:
    whole = ""
    for text in texts:
        is_run_on = (
            "\\" in whole and text[:1].isalpha() and whole.rstrip(ascii_letters).endswith("\\")
        )
        whole += " " + text if is_run_on and whole[-1] != "\\" else text
    return whole
