"""A place in a run of factors, from which functions and operators take what they apply to."""

from dataclasses import dataclass

from derive.read.errors import ReadError
from derive.read.syntax import Group, Node, Scripted, scripted

CALL_BRACKETS = ("(", "[", r"\{", "{")


@dataclass(slots=True)
class Cursor:
    factors: tuple[Node, ...]
    position: int = 0

    @property
    def rest(self) -> tuple[Node, ...]:
        return self.factors[self.position :]

    def peek(self, ahead: int = 0) -> Node | None:
        position = self.position + ahead
        return self.factors[position] if 0 <= position < len(self.factors) else None

    def take(self) -> Node:
        if self.position >= len(self.factors):
            raise ReadError("something should follow this", self.factors[-1])
        self.position += 1
        return self.factors[self.position - 1]

    def take_rest(self) -> tuple[Node, ...]:
        taken = (self.take(), *self.rest)
        self.position = len(self.factors)
        return taken

    def brackets(self, openings: tuple[str, ...] = CALL_BRACKETS) -> Group | None:
        """The brackets that come next, if any, without their scripts."""
        if self.position >= len(self.factors):
            return None
        node = self.factors[self.position]
        group = node.base if isinstance(node, Scripted) else node
        return group if isinstance(group, Group) and group.opening in openings else None

    def take_brackets(self) -> tuple[Node, Scripted]:
        """What is inside the next brackets, and their scripts."""
        group = self.brackets()
        if group is None:
            raise ReadError("brackets should follow this", self.factors[self.position - 1])
        return group.body, scripted(self.take())
