"""Points that meet the givens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from numeric.evaluator import WORK, evaluator
from numeric.graph import Node, Symbol, parts
from numeric.sampling.plan import plan
from numeric.sampling.roles import conjuncts
from numeric.sampling.stage import Stage
from numeric.sampling.tape import Tape
from numeric.scope import Scope
from numeric.truth import Divergent, Truth, Undefined, Unmet
from numeric.values import Value

_VARIANTS = 8


@dataclass(slots=True)
class Point:
    values: dict[Symbol, Value]
    certain: bool  # False if some given is met only as far as an estimate or a ball can tell


class Sampler:
    """Draws the symbols of `facts` and `wanted`."""

    def __init__(self, facts: Sequence[Node], wanted: Sequence[Node] = ()) -> None:
        self.facts = [part for fact in facts for part in conjuncts(fact)]
        roots = [*facts, *wanted]
        free: frozenset[Symbol] = frozenset().union(*[root.free for root in roots])
        free = free.union(*[symbol.free for symbol in free])
        self.symbols: list[Symbol] = []
        sizes: set[Symbol] = set()
        for node in parts(*roots):
            if node.shape:
                sizes.update(node.shape[0].free, node.shape[1].free)
            if type(node) is Symbol and node in free:
                self.symbols.append(node)
                sizes |= node.free - {node}
        self.sizes = free & sizes
        self._linked = any(len(fact.free - self.sizes) > 1 for fact in self.facts)
        self._plans: dict[tuple[int, frozenset[Symbol]], tuple[list[Node], list[Stage]]] = {}

    def draw(self, tape: Tape, known: Mapping[Symbol, Value] | None = None) -> Point:
        """Raises `Unmet`, or `Undecided` if a given cannot be evaluated."""
        return self.draw_in(evaluator(dict(known or {}), work=WORK), tape)

    def draw_in(self, scope: Scope, tape: Tape) -> Point:
        """Draws what the outermost `scope` does not bind yet, and counts the work there."""
        known = frozenset(scope.bound)
        key = (tape.special("plan", _VARIANTS) if self._linked else 0, known)
        if key not in self._plans:
            unknowns = [symbol for symbol in self.symbols if symbol not in known]
            self._plans[key] = plan(unknowns, self.facts, self.sizes, key[0])
        settled, stages = self._plans[key]
        values = dict(scope.bound)
        try:
            least = min(map(scope.truth, settled)) if settled else Truth.TRUE
            if least < Truth.LIKELY:
                raise Unmet
            certain = least is Truth.TRUE
            for stage in stages:
                values[stage.unknown], sure = stage.draw(Scope(scope.run, values.copy()), tape)
                certain &= sure
        except (Undefined, Divergent):
            raise Unmet from None
        return Point(values, certain and not scope.run.estimated)
