"""What a given can do for the drawing of one unknown."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from numeric.degrees import degree
from numeric.graph import Node, Symbol, is_infinite, is_number, without_minus
from numeric.ops import Op
from numeric.rules.binders import indices
from numeric.scope import Scope


class Kind(Enum):
    LOWER_BOUND = auto()
    UPPER_BOUND = auto()
    INTEGER = auto()
    ONE_OF = auto()
    STRUCTURE = auto()
    LINEAR_EQUATION = auto()
    EQUATION = auto()
    INEQUALITY = auto()
    OTHER = auto()  # can only be checked afterwards

    __hash__ = object.__hash__  # Enum hashes the name in Python


@dataclass(slots=True, eq=False)
class Role:
    kind: Kind
    fact: Node
    core: Node  # the fact without its outer FOR_ALL binders
    target: Node | None = None  # the entries of the unknown that it is about
    operand: Node | None = None  # the bound, the rank, the Gram matrix, or the rest of a sum
    structure: Op | None = None
    negated: bool = False  # the structure is that of `operand - target`, not `operand + target`


_STRUCTURES = frozenset(
    {
        *(Op.SYMMETRIC, Op.SKEW_SYMMETRIC, Op.DIAGONAL, Op.ORTHOGONAL, Op.IDEMPOTENT),
        *(Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE),
    }
)
_SELECTIONS = frozenset({Op.ROW, Op.TRANSPOSE, Op.MEMBER})


def conjuncts(fact: Node) -> Iterator[Node]:
    if fact.op == Op.AND:
        for arg in fact.args:
            yield from conjuncts(arg)
    elif fact.op == Op.FOR_ALL and fact.args[0].op in (Op.AND, Op.FOR_ALL):
        for body in conjuncts(fact.args[0]):
            yield Node(Op.FOR_ALL, body, *fact.args[1:], variable=fact.variable)
    else:
        yield fact


def instances(scope: Scope, fact: Node) -> Iterator[Scope]:
    """A scope for each value of the indices of the fact's outer FOR_ALL binders."""
    if fact.op != Op.FOR_ALL or fact.variable is None:
        yield scope
        return
    for index in indices(scope, fact):
        yield from instances(scope.bind({fact.variable: index}), fact.args[0])


def _selects(node: Node, unknown: Symbol) -> bool:
    """Whether the node only picks out entries of the unknown."""
    while node.op in _SELECTIONS and all(unknown not in index.free for index in node.args[1:]):
        node = node.args[0]
    return node is unknown


def role(fact: Node, unknown: Symbol) -> Role:
    core = fact
    while core.op == Op.FOR_ALL:
        if any(unknown in bound.free for bound in core.args[1:]):
            return Role(Kind.OTHER, fact, core)
        core = core.args[0]
    if core.op in (Op.LT, Op.LE):
        return _inequality(fact, core, unknown)
    if core.op == Op.EQ:
        return _equation(fact, core, unknown)
    if core.op in _STRUCTURES:
        return _structure(fact, core, unknown)
    if core.op in (Op.INTEGER, Op.ONE_OF) and _selects(core.args[0], unknown):
        return Role(Kind[core.op.name], fact, core, core.args[0])
    return Role(Kind.OTHER, fact, core)


def _inequality(fact: Node, core: Node, unknown: Symbol) -> Role:
    low, high = core.args
    if is_infinite(low) or is_infinite(high):
        return Role(Kind.OTHER, fact, core)
    if unknown not in low.free and _selects(high, unknown):
        return Role(Kind.LOWER_BOUND, fact, core, high, low)
    if unknown not in high.free and _selects(low, unknown):
        return Role(Kind.UPPER_BOUND, fact, core, low, high)
    return Role(Kind.INEQUALITY, fact, core)


def _equation(fact: Node, core: Node, unknown: Symbol) -> Role:
    if degree(core, {unknown}) <= 1:
        return Role(Kind.LINEAR_EQUATION, fact, core)
    for side, other in (core.args, core.args[::-1]):
        if not side.args or not _selects(target := side.args[-1], unknown):
            continue
        first, known = side.args[0], unknown not in other.free
        if side.op == Op.RANK and known:
            return Role(Kind.STRUCTURE, fact, core, target, other, Op.RANK)
        if side.op == Op.MATMUL and known and _are_transposes(first, target):
            return Role(Kind.STRUCTURE, fact, core, target, other, Op.ORTHOGONAL)
        if side.op == Op.INVERSE and _are_transposes(other, target):
            return Role(Kind.STRUCTURE, fact, core, target, structure=Op.ORTHOGONAL)
    if _is_square_of(*core.args) or _is_square_of(*core.args[::-1]):
        target = min(core.args, key=lambda side: side.op != Op.SYMBOL)
        if target is unknown:
            return Role(Kind.STRUCTURE, fact, core, target, structure=Op.IDEMPOTENT)
    return Role(Kind.EQUATION, fact, core)


def _are_transposes(a: Node, b: Node) -> bool:
    return any(x.op == Op.TRANSPOSE and x.args[0] is y for x, y in ((a, b), (b, a)))


def _is_square_of(square: Node, root: Node) -> bool:
    if square.op == Op.MATRIX_POWER:
        return square.args[0] is root and is_number(square.args[1], 2)
    return square.op == Op.MATMUL and square.args == (root, root)


def _structure(fact: Node, core: Node, unknown: Symbol) -> Role:
    """A property of the unknown itself, or of a sum such as the A - B of Loewner's order."""
    matrix = core.args[0]
    terms = matrix.args if matrix.op == Op.ADD else (matrix,)
    moving = [term for term in terms if unknown in term.free]
    rest = [term for term in terms if unknown not in term.free]
    if len(moving) == 1:
        target, negated = without_minus(moving[0])
        if _selects(target, unknown) and (core.op != Op.ORTHOGONAL or not rest):
            offset = Node(Op.ADD, *rest, shape=matrix.shape) if rest else None
            return Role(Kind.STRUCTURE, fact, core, target, offset, core.op, negated)
    ordering = core.op in (Op.POSITIVE_DEFINITE, Op.POSITIVE_SEMIDEFINITE)
    return Role(Kind.INEQUALITY if ordering else Kind.OTHER, fact, core)
