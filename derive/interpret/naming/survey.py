"""How each name is used across a whole statement, which tells a call from a product."""

from dataclasses import dataclass
from itertools import pairwise

from derive.read.alphabet import is_name, unbolded
from derive.read.signs import BIG_OPERATORS
from derive.read.syntax import (
    Group,
    Name,
    Node,
    Numeral,
    Run,
    Scripted,
    descendants,
    head,
    remembered,
    scripted,
    text_of,
    written,
)
from derive.terms.lazy import lazy


def is_atom(node: Node) -> bool:
    """A number or a name, perhaps with a subscript: nobody brackets one to multiply by it."""
    parts = scripted(node)
    is_label = parts.upper is None or written(parts.upper)[0] in "*("
    return isinstance(parts.base, Name | Numeral) and is_label


@remembered
def mentions(node: Node) -> frozenset[str]:
    return frozenset([unbolded(part.text) for part in descendants(node) if isinstance(part, Name)])


@remembered
def free_letters(node: Node) -> frozenset[str]:
    """The names in a node, but for those that some sum or other operator in it runs over."""
    operators = (scripted(part) for part in descendants(node) if head(part) in BIG_OPERATORS)
    bound = (text_of(first_name(part.lower)) for part in operators if part.lower)
    return mentions(node).difference(bound)


def first_name(node: Node) -> Node:
    return next((part for part in descendants(node) if is_name(head(part))), node)


def subscripts(*nodes: Node) -> set[str]:
    """The letters that index something in these nodes."""
    return set[str]().union(*map(_subscripts, nodes))


@remembered
def _subscripts(node: Node) -> set[str]:
    found: set[str] = set()
    for part in descendants(node):
        if isinstance(part, Scripted):
            raised = part.upper if isinstance(part.upper, Group) else None
            found.update(*(mentions(script) for script in (part.lower, raised) if script))
    return found


@dataclass(frozen=True)
class Survey:
    nodes: tuple[Node, ...]

    @lazy
    def _parts(self) -> list[Node]:
        return [part for node in self.nodes for part in descendants(node)]

    @lazy
    def _followers(self) -> dict[int, Node]:
        """By the identity of a factor, the next one. Neither has its scripts."""
        runs = (part.factors for part in self._parts if isinstance(part, Run))
        return {id(scripted(a).base): scripted(b).base for run in runs for a, b in pairwise(run)}

    @lazy
    def _brackets(self) -> list[tuple[str, Group | None]]:
        """Each use of a name, with the brackets that follow it."""
        uses = ((p, self._followers.get(id(p))) for p in self._parts if isinstance(p, Name))
        return [(unbolded(name.text), b if isinstance(b, Group) else None) for name, b in uses]

    @lazy
    def called(self) -> set[str]:
        """Names that are somewhere applied to a lone name or number."""
        return {name for name, b in self._brackets if b and b.opening == "(" and is_atom(b.body)}

    @lazy
    def standing(self) -> set[str]:
        """Names that are somewhere not followed by round brackets."""
        return {name for name, group in self._brackets if group is None or group.opening != "("}

    @lazy
    def applied(self) -> set[str]:
        """Names that are somewhere followed by brackets of any kind."""
        return {name for name, group in self._brackets if group}

    @lazy
    def ending(self) -> set[str]:
        """Names that somewhere end a product, and so act on nothing."""
        return {text_of(part) for part in self._parts if id(part) not in self._followers}

    @lazy
    def indexed(self) -> set[str]:
        """Names that somewhere have one letter as their subscript, or are counted up to 2."""
        return {name for name, lower in self.subscripted if lower.isalpha() or lower == "2"}

    @lazy
    def subscripted(self) -> set[tuple[str, str]]:
        """Each name with a subscript that is one letter or number, and that subscript."""
        lowered = (p for p in self._parts if isinstance(p, Scripted) and text_of(p.lower))
        return {(unbolded(head(part)), text_of(part.lower)) for part in lowered}

    @lazy
    def whole(self) -> set[str]:
        """Names, in their own fonts, that somewhere have no subscript."""
        lowered = {id(p.base) for p in self._parts if isinstance(p, Scripted) and p.lower}
        return {p.text for p in self._parts if isinstance(p, Name) and id(p) not in lowered}
