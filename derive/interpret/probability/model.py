"""What one statement shows of its unknown densities: their variables, and where these range."""

from dataclasses import dataclass, field
from enum import Enum, auto

from derive.read.syntax import Node


class Measure(Enum):
    COUNTING = auto()  # a sum over unknown values
    WEIGHTED = auto()  # an integral over an unknown region
    NUMBERED = auto()  # a sum from 1 to the region, which is a size


@dataclass(frozen=True)
class Space:
    """The values that a letter runs over."""

    measure: Measure
    letter: Node
    region: Node | None = None
    is_written: bool = True  # under a sum or an integral, and not just implied by an average


@dataclass
class Model:
    spaces: dict[str, Space] = field(default_factory=dict)  # of the variables that are summed out
    aliases: dict[str, str] = field(default_factory=dict)  # `x'` and `X` may be the variable `x`
    # By a density's name and its other arguments: the variables of `spaces` that stand with those.
    joints: dict[str, dict[str, Node]] = field(default_factory=dict)

    def variable(self, name: str) -> str:
        return self.aliases.get(name, name)

    def space(self, name: str) -> Space | None:
        return self.spaces.get(self.variable(name))

    @property
    def written(self) -> dict[str, Space]:
        return {name: space for name, space in self.spaces.items() if space.is_written}
