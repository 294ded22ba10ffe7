"""The order in which unknowns are drawn. Each given falls to the last of its unknowns."""

from collections.abc import Iterator, Sequence, Set
from random import Random

from numeric.graph import Node, Symbol, is_number
from numeric.ops import Op
from numeric.sampling.roles import Kind, Role, role
from numeric.sampling.stage import Stage

# How likely a draw is to miss a given of each kind.
_RISKS = {Kind.LINEAR_EQUATION: 1.0, Kind.INEQUALITY: 2.0, Kind.OTHER: 2.0, Kind.EQUATION: 6.0}


def plan(
    unknowns: Sequence[Symbol], facts: Sequence[Node], sizes: Set[Symbol], variant: int
) -> tuple[list[Node], list[Stage]]:
    """The givens that are about no unknown, and the stages.

    Working from the last stage back, it takes the unknown that is best placed to meet what is
    left. Variants other than 0 choose partly at random: solving for another unknown reaches other
    solutions, as x y = 0 shows.
    """
    noise = Random(variant) if variant else None
    waiting, left, stages = list(unknowns), list(facts), []
    while waiting:
        needed = {size for symbol in waiting for size in symbol.free if size is not symbol}
        ready = [symbol for symbol in waiting if symbol not in needed]
        ready = [symbol for symbol in ready if symbol not in sizes] or ready
        best: tuple[float, Symbol, list[Role]] | None = None
        for symbol in reversed(ready):
            roles = [role(fact, symbol) for fact in left if symbol in fact.free]
            risk = _risk(symbol, roles) + (10 * noise.random() if noise else 0)
            if best is None or risk < best[0]:
                best = risk, symbol, roles
            if risk == 0:
                break
        assert best
        _, last, roles = best
        waiting.remove(last)
        left = [fact for fact in left if last not in fact.free] + list(_implied(last, roles))
        earlier = [symbol for symbol in waiting if symbol not in sizes]
        stages.append(Stage(last, roles, last in sizes, earlier))
    return left, stages[::-1]


def _extent(node: Node) -> int:
    """0 for a scalar, 1 for a vector, 2 for a matrix."""
    return sum(not is_number(size, 1) for size in node.shape or ())


def _risk(unknown: Symbol, roles: list[Role]) -> float:
    shared = [given for given in roles if len(given.fact.free - unknown.free) > 0]
    if not shared:
        return 0
    risk = sum(_RISKS.get(given.kind, 0) for given in shared)
    solved = [given for given in roles if given.kind in (Kind.LINEAR_EQUATION, Kind.EQUATION)]
    if solved:
        # An unknown solves equations best if it has entries to spare and nothing else to keep.
        room = _extent(unknown) + len(unknown.ranges) + 3 * bool(unknown.parameters)
        demand = max(_extent(g.core.args[0]) + (g.fact is not g.core) for g in solved)
        risk += 8 * max(demand - room, 0) + (3 - min(room, 3)) / 4 + 3 * (len(solved) - 1)
        if demand == room > 0 and any(_is_homogeneous(given.core, unknown) for given in solved):
            risk += 7
        risk += sum(_hindrance(given) for given in roles if given not in solved)
    return risk


def _is_homogeneous(equation: Node, unknown: Symbol) -> bool:
    """As in A v = λ v, which has only the useless solution v = 0 once A and λ are drawn."""
    return all(unknown in side.free or side.op == Op.ZEROS for side in equation.args)


def _hindrance(given: Role) -> float:
    if given.kind == Kind.ONE_OF or given.structure in (Op.ORTHOGONAL, Op.IDEMPOTENT, Op.RANK):
        return 9
    return 2 if given.kind == Kind.INTEGER else 0.5


def _implied(unknown: Symbol, roles: list[Role]) -> Iterator[Node]:
    """What earlier unknowns must meet for this one to have any value left."""
    direct = [given for given in roles if given.target is unknown and given.fact is given.core]
    for lower in (given for given in direct if given.kind == Kind.LOWER_BOUND):
        for upper in (given for given in direct if given.kind == Kind.UPPER_BOUND):
            low, high = lower.core.args[0], upper.core.args[1]
            if low.free or high.free:
                yield Node(Op.LE if lower.core.op == upper.core.op == Op.LE else Op.LT, low, high)
    for given in roles:
        tall = given.core.args[0] if given.core.op == Op.FULL_COLUMN_RANK else None
        tall = given.target if given.structure == Op.ORTHOGONAL else tall
        if tall and tall.shape and given.fact is given.core and tall.shape[0] is not tall.shape[1]:
            yield Node(Op.LE, tall.shape[1], tall.shape[0])
