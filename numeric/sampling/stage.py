"""Draws one unknown, given all those before it, so that it meets its share of the givens."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import sub

from flint import fmpq

from numeric import functions, linear
from numeric.graph import Node, Symbol, op_bits
from numeric.matrices import Matrix, as_matrix, entries_of, entrywise
from numeric.ops import Op
from numeric.sampling import equations, structures
from numeric.sampling.domains import Domain
from numeric.sampling.layout import Layout
from numeric.sampling.roles import Kind, Role, instances, role
from numeric.sampling.structures import Pattern
from numeric.sampling.tape import Tape
from numeric.scalars import HALF, ONE, ZERO, Scalar, plain
from numeric.scope import Scope
from numeric.truth import Truth, Unmet
from numeric.values import Value

# An inequality that bounds no single entry is met by trying the draw at these scales.
_SCALES = (ONE, -ONE, *(fmpq(base) ** side for base in (3, 10, 300, 10**7) for side in (-1, 1)))
_DOMAINS = frozenset({Kind.LOWER_BOUND, Kind.UPPER_BOUND, Kind.INTEGER, Kind.ONE_OF})
_EQUATIONS = frozenset({Kind.LINEAR_EQUATION, Kind.EQUATION})
_SOLVABLE = _EQUATIONS | {Kind.INEQUALITY}
_EXACT = op_bits(Op.SYMBOL, Op.NUMBER, Op.INTEGER, Op.ONE_OF, Op.LT, Op.LE, Op.NE)
_ANY_REAL = Domain()
_PATTERNS = tuple(Pattern)

Direction = tuple[tuple[int, int], ...]  # entries that move together, each with its sign


@dataclass(slots=True)
class Block:
    """Entries of the unknown that must form a matrix with some properties."""

    positions: Matrix
    properties: set[Op] = field(default_factory=set)
    rank: int | None = None
    gram: Value = None
    offset: Value = None
    negated: bool = False


class Stage:
    def __init__(
        self,
        unknown: Symbol,
        roles: Sequence[Role],
        is_size: bool = False,
        earlier: Sequence[Symbol] = (),
    ) -> None:
        self.unknown, self.roles, self.is_size, self.earlier = unknown, roles, is_size, earlier
        self.kinds = {given.kind for given in roles}
        self._solvable = [given for given in roles if given.kind in _SOLVABLE]
        self._orthogonal = [given for given in roles if given.structure is Op.ORTHOGONAL]
        self._fixed_domains: list[Domain] | None = None

    @staticmethod
    def of(unknown: Symbol, facts: Iterable[Node]) -> "Stage":
        return Stage(unknown, [role(fact, unknown) for fact in facts])

    def draw(self, scope: Scope, tape: Tape) -> tuple[Value, bool]:
        """The value, and whether it certainly meets the givens. Raises `Unmet`."""
        layout = Layout.of(self.unknown, scope)
        if not self.roles:
            return layout.value(self._raw(tape, layout, [_ANY_REAL] * layout.count, ONE)), True
        domains = self.domains(scope, layout)
        blocks = self._blocks(scope, layout) if Kind.STRUCTURE in self.kinds else []
        for scale in _SCALES if Kind.INEQUALITY in self.kinds else _SCALES[:1]:
            scope.run.spend(5 + layout.count)
            entries = self._raw(tape, layout, domains, scale)
            for index, block in enumerate(blocks):
                _impose(block, entries, tape, (self.unknown, index))
            active = [given for given in self._solvable if self._is_solved(given, tape)]
            assured = self._orthogonal
            if active:
                enclosed = self._solve(scope, layout, entries, active, domains, blocks)
                assured = active if enclosed else []
            value = layout.value(entries)
            truth = self._check(scope.bind({self.unknown: value}), assured)
            if truth >= Truth.LIKELY:
                return value, truth == Truth.TRUE
        raise Unmet

    def _check(self, scope: Scope, assured: list[Role]) -> Truth:
        """Balls never show an equation, but one that was solved by construction needs no more."""
        least = Truth.TRUE
        for given in self.roles:
            truth = scope.truth(given.fact)
            if truth < Truth.LIKELY:
                return truth
            if truth == Truth.LIKELY and given not in assured:
                least = truth
        return least

    def _targets(
        self, scope: Scope, layout: Layout, kinds: Iterable[Kind]
    ) -> Iterator[tuple[Role, Scope, Matrix]]:
        """Each instance of a given, with the positions of the entries that it is about."""
        labelled = scope.bind({self.unknown: layout.value(list(range(layout.count)))})
        for given in self.roles:
            if given.kind in kinds and given.target:
                for inner in instances(labelled, given.fact):
                    yield given, inner, as_matrix(inner.value(given.target))

    def domains(self, scope: Scope, layout: Layout) -> list[Domain]:
        if self.kinds.isdisjoint(_DOMAINS):
            return [_ANY_REAL] * layout.count
        if self._fixed_domains:
            return self._fixed_domains
        domains = [Domain() for _ in range(layout.count)]
        for given, inner, positions in self._targets(scope, layout, _DOMAINS):
            bounds = entries_of(inner.value(given.operand)) if given.operand else []
            for index, position in enumerate(positions.entries):
                domain, strict = domains[position], given.core.op == Op.LT
                match given.kind:
                    case Kind.LOWER_BOUND:
                        domain.raise_floor(plain(bounds[index]), strict)
                    case Kind.UPPER_BOUND:
                        domain.lower_ceiling(plain(bounds[index]), strict)
                    case Kind.INTEGER:
                        domain.integer = True
                    case Kind.ONE_OF:
                        domain.options = list(map(inner.value, given.core.args[1:]))
        if all(
            len(given.fact.free) == 1 and not given.fact.op_bits & ~_EXACT for given in self.roles
        ):
            self._fixed_domains = domains  # as that of a size: it is the same in every trial
        return domains

    def _blocks(self, scope: Scope, layout: Layout) -> list[Block]:
        blocks: dict[frozenset[int], Block] = {}
        for given, inner, positions in self._targets(scope, layout, [Kind.STRUCTURE]):
            assert given.structure
            scope.run.spend(len(positions.entries) * positions.height // 2)
            block = blocks.setdefault(frozenset(positions.entries), Block(positions))
            block.properties.add(given.structure)
            if given.operand and given.structure == Op.RANK:
                block.rank = inner.integer(given.operand)
            elif given.operand and given.structure == Op.ORTHOGONAL:
                block.positions, block.gram = positions, inner.value(given.operand)
            elif given.operand or given.negated:
                block.offset = inner.value(given.operand) if given.operand else ZERO
                block.positions, block.negated = positions, given.negated
        return list(blocks.values())

    def _raw(self, tape: Tape, layout: Layout, domains: list[Domain], scale: fmpq) -> list[Scalar]:
        """Entries from their domains; now and then tied, in a pattern, or of unit length."""
        unknown = self.unknown
        if self.is_size and domains[0].options is None:
            return [domains[0].fold_integer(int((tape.size(unknown) * abs(scale)).ceil()))]
        twin = tape.special((unknown, "twin"), len(self.earlier)) if self.earlier else 0
        source = self.earlier[twin - 1] if twin else unknown
        if layout.count == 1:
            return [domains[0].draw(tape, (source, (0, 0, 0)), scale)]
        places = layout.places()
        is_vector, nonlinear = 1 in (layout.height, layout.width), Kind.EQUATION in self.kinds
        if nonlinear and not is_vector:  # Newton's method seldom finds an exact solution
            pattern = _PATTERNS[tape.choice((unknown, "pattern"), len(_PATTERNS))]
        else:
            pattern = _PATTERNS[tape.special((unknown, "pattern"), len(_PATTERNS) - 1)]
        if pattern == Pattern.CONSTANT:
            places = places[:1] * len(places)
        entries = [
            domain.draw(tape, (source, place), scale)
            for domain, place in zip(domains, places, strict=True)
        ]
        if not self.kinds.isdisjoint(_DOMAINS):
            return entries
        if nonlinear and is_vector and tape.choice((unknown, "unit"), 2):
            return [
                x for block in layout.split(entries) for x in structures.on_sphere(block.entries)
            ]
        if pattern == Pattern.NONE:
            return entries
        blocks = [structures.patterned(block, pattern) for block in layout.split(entries)]
        return [entry for block in blocks for entry in block.entries]

    def _is_solved(self, given: Role, tape: Tape) -> bool:
        """Equations always; now and then an inequality too, to reach its boundary."""
        if given.kind == Kind.INEQUALITY and given.core.op == Op.LE:
            return bool(tape.special((given.fact, "boundary")))
        return given.kind in _EQUATIONS

    @staticmethod
    def residual(scope: Scope, relations: Sequence[Role]) -> list[Scalar]:
        """Left side minus right, for each entry of each instance."""
        return [
            entry
            for given in relations
            for inner in instances(scope, given.fact)
            for entry in entries_of(entrywise(sub, *map(inner.value, given.core.args)))
        ]

    def _solve(
        self,
        scope: Scope,
        layout: Layout,
        entries: list[Scalar],
        active: list[Role],
        domains: list[Domain],
        blocks: list[Block],
    ) -> bool:
        """Moves the entries onto the equations; True if they certainly enclose a solution."""
        directions = _directions(domains, blocks)

        def placed(coordinates: list[Scalar]) -> list[Scalar]:
            moved = entries.copy()
            for direction, coordinate in zip(directions, coordinates, strict=True):
                for position, sign in direction:
                    moved[position] = coordinate if sign == 1 else -coordinate
            return moved

        def residual(coordinates: list[Scalar]) -> list[Scalar]:
            scope.run.spend(30 + 3 * len(entries))
            trying = scope.bind({self.unknown: layout.value(placed(coordinates))})
            return self.residual(trying, active)

        start = [entries[direction[0][0]] for direction in directions]
        count = len(residual(start))
        if not start or not count:
            return False
        scope.run.spend(count * len(start) * min(count, len(start)) // 4)
        if all(given.kind == Kind.LINEAR_EQUATION for given in active):
            gentle = len(start) > 1 and (blocks or any(domain.is_bounded for domain in domains))
            weights = list(map(abs, start)) if gentle else None
            solution = equations.solve_linear(residual, start, weights)
        else:
            solution = equations.solve(residual, start)
        entries[:] = placed(solution.point)
        return solution.enclosed


def _impose(block: Block, entries: list[Scalar], tape: Tape, key: tuple[Symbol, int]) -> None:
    raw = entrywise(entries.__getitem__, block.positions)
    matrix = structures.structured(raw, block.properties, block.rank, tape, key)
    if type(block.gram) is Matrix:
        matrix @= linear.semidefinite_power(block.gram, HALF)
    elif block.gram is not None:
        matrix @= as_matrix(functions.power(block.gram, HALF))
    if block.offset is not None:
        pair = (block.offset, matrix) if block.negated else (matrix, block.offset)
        matrix = entrywise(sub, *pair)
    for position, entry in zip(block.positions.entries, matrix.entries, strict=True):
        entries[position] = entry


def _directions(domains: list[Domain], blocks: list[Block]) -> list[Direction]:
    """The ways in which the entries can move and keep their structure."""
    directions: list[Direction] = []
    taken = {position for block in blocks for position in block.positions.entries}
    for block in blocks:
        if block.properties & structures.RIGID:
            continue
        rows, sign = block.positions.rows(), -1 if Op.SKEW_SYMMETRIC in block.properties else 1
        if sign == 1:
            directions += [((row[i], 1),) for i, row in enumerate(rows)]
        if Op.DIAGONAL not in block.properties:
            pairs = ((i, j) for i in range(len(rows)) for j in range(i))
            directions += [((rows[i][j], 1), (rows[j][i], sign)) for i, j in pairs]
    free = (p for p, domain in enumerate(domains) if p not in taken and domain.options is None)
    return directions + [((position, 1),) for position in free]
