r"""What looks like a density: `p(x \mid y)`, `q_\phi(z; x)`, `f_{X,Y}(x, y)`, `P(X = x)`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from string import ascii_uppercase

from derive.interpret.guesses import core_letter
from derive.interpret.naming.keys import LISTS, call_pattern
from derive.interpret.naming.survey import is_atom, mentions
from derive.interpret.reader import Reader
from derive.read.alphabet import GREEK, TRANSPOSES, is_name, is_word, spaced, unbolded
from derive.read.syntax import (
    Chain,
    Group,
    Level,
    Node,
    Numeral,
    Run,
    Scripted,
    descendants,
    factors_of,
    head,
    parts_of,
    remembered,
    scripted,
    text_of,
    written,
)

RANDOM_CAPITALS = frozenset("XYZ")
_PROBABILITIES = spaced(r"P \mathbb{P} Pr Prob")
_LETTERS = _PROBABILITIES | spaced(r"p q Q f g \pi")
_CAPITALS = frozenset(ascii_uppercase)


@dataclass(frozen=True)
class Argument:
    """One item in the brackets: `X = x`, the `x` of `f_X(x)`, or `x`, whose name is its value."""

    name: Node
    value: Node
    is_given: bool = False

    @property
    def text(self) -> str:
        nodes = (self.name,) if self.name is self.value else (self.name, self.value)
        return "=".join(map(key_of, nodes))

    @property
    def variable(self) -> str:
        """`X = x` is about the variable that a bare `x` stands for."""
        key = key_of(self.name)
        return key if self.name is self.value else in_lower_case(key)


@dataclass(frozen=True)
class Call:
    name: Scripted  # with the scripts that tell one density from another
    arguments: tuple[Argument, ...]
    needs_a_sum: bool = False  # it is some other function unless one of its variables is summed out

    @property
    def label(self) -> str:
        label = written(self.name)
        return "P" if label in _PROBABILITIES else label

    @property
    def subjects(self) -> list[Argument]:
        return [argument for argument in self.arguments if not argument.is_given]

    @property
    def is_of_events(self) -> bool:
        return head(self.name) in _PROBABILITIES and self.needs_a_sum

    @property
    def is_the_law(self) -> bool:
        """Whether it is the law that an average with no subscript is taken under."""
        return self.label in ("p", "P", "f")

    @property
    def is_normalised(self) -> bool:
        """A tilde or a star often marks a density that lacks its constant."""
        return not any(mark in self.label for mark in (r"\tilde", "*"))


def key_of(node: Node) -> str:
    return unbolded(written(node))


def in_lower_case(key: str) -> str:
    return key[0].lower() + key[1:] if key[0] in _CAPITALS and not key[1:2].isalpha() else key


def is_variable(node: Node) -> bool:
    return is_atom(node) and is_name(head(node))


def call_of(name: Scripted, group: Group) -> Call | None:
    letter = core_letter(head(name)) if head(name) else ""
    if letter not in _LETTERS or name.primes:
        return None
    arguments = arguments_in(group.body)
    is_power = isinstance(name.upper, Numeral) or text_of(name.upper) in TRANSPOSES
    upper = None if is_power else name.upper
    if name.lower and letter in "pf" and (named := _named_below(name.lower, arguments)):
        return Call(name.with_scripts(None, upper), named, needs_a_sum=True)
    has_condition = isinstance(group.body, Chain) and group.body.level == Level.CONDITION
    stem = name.with_scripts(name.lower, upper)
    if letter in _PROBABILITIES and any(each.name is not each.value for each in arguments):
        return Call(stem, arguments, needs_a_sum=True) if all(map(_is_plain, arguments)) else None
    if letter in _PROBABILITIES or letter in "pq":
        is_clear = name.lower is None or has_condition or _is_parameter(name.lower)
        return Call(stem, arguments, needs_a_sum=not is_clear)
    is_likely = has_condition or (letter == "Q" and len(arguments) == 1)
    return Call(stem, arguments, needs_a_sum=True) if is_likely else None


def arguments_in(inside: Node) -> tuple[Argument, ...]:
    arguments = []
    for position, part in enumerate(parts_of(inside, Level.CONDITION, Level.SEMICOLON)):
        for item in parts_of(part, Level.COMMA, Level.BOTH):
            is_value = isinstance(item, Chain) and item.signs == ("=",)
            name, value = item.parts if isinstance(item, Chain) and is_value else (item, item)
            arguments.append(Argument(name, value, position > 0))
    return tuple(arguments)


def _is_plain(argument: Argument) -> bool:
    """A variable, or a variable at a value that is not random itself."""
    is_fixed = argument.name is argument.value or _CAPITALS.isdisjoint(mentions(argument.value))
    return is_variable(argument.name) and is_fixed


def _is_parameter(subscript: Node) -> bool:
    return any(core_letter(name) in GREEK or is_word(name) for name in mentions(subscript))


def _named_below(lower: Node, arguments: Sequence[Argument]) -> tuple[Argument, ...]:
    """The arguments of `f_{X,Y}(a, b)`, as `X = a, Y = b`."""
    names = [name for item in parts_of(lower, *LISTS) for name in factors_of(item)]
    named = []
    for name, argument in zip(names, arguments, strict=False):
        letter = unbolded(head(name))
        is_meant = letter in RANDOM_CAPITALS or letter.lower() == unbolded(head(argument.value))
        if letter in _CAPITALS and is_meant and argument.name is argument.value:
            named.append(Argument(name, argument.value, argument.is_given))
    others = arguments[len(names) :]
    is_whole = len(named) == len(names) and all(argument.is_given for argument in others)
    return (*named, *others) if is_whole else ()


@remembered
def _written_in(node: Node) -> list[tuple[str, Call]]:
    """Each with the key under which it would have been defined."""
    runs = (part for part in descendants(node) if isinstance(part, Run))
    pairs = ((scripted(a), scripted(b).base) for run in runs for a, b in pairwise(run.factors))
    return [
        (written(name) + call_pattern(group.body), call)
        for name, group in pairs
        if isinstance(group, Group) and group.opening in "([" and (call := call_of(name, group))
    ]


def calls_in(reader: Reader, *nodes: Node) -> Iterator[Call]:
    """The unknown densities in these nodes."""
    for node in nodes:
        yield from (call for key, call in _written_in(node) if reader.meaning(key) is None)
