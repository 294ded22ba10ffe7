"""A scalar as an elementary function of its leaves: symbols, entries, sums, expectations."""

from collections.abc import Iterator, Mapping
from typing import TypeGuard

from derive.terms import walk
from derive.terms.ops import ENTRYWISE, Op
from derive.terms.term import Apply, Bind, Number, Term

_ALGEBRAIC = (Op.ADD, Op.MUL, Op.ABS, Op.SIGN, Op.MAXIMUM, Op.MINIMUM)


def has_head(term: Term, *ops: Op) -> bool:
    return isinstance(term, Apply | Bind) and term.op in ops


def is_elementary(term: Term) -> TypeGuard[Apply]:
    return isinstance(term, Apply) and (term.op in ENTRYWISE or term.op == Op.PI)


def parts(scalar: Term) -> Iterator[Term]:
    """The scalar and what it is made of, down to its leaves. None holds a bound variable."""
    yield scalar
    if is_elementary(scalar):
        for operand in scalar.args:
            yield from parts(operand)


def leaves(*scalars: Term) -> list[Term]:
    found = dict.fromkeys(part for scalar in scalars for part in parts(scalar))
    return [part for part in found if not (is_elementary(part) or isinstance(part, Number))]


def is_algebraic(scalar: Term) -> bool:
    """Whether the leaves go through nothing but arithmetic, roots and choices."""
    return not any(
        is_elementary(part) and part.free and not _is_algebraic_step(part) for part in parts(scalar)
    )


def _is_algebraic_step(part: Apply) -> bool:
    return isinstance(part.args[1], Number) if part.op == Op.POWER else part.op in _ALGEBRAIC


def replaced(scalar: Term, values: Mapping[Term, Term]) -> Term:
    """Replaces parts, but nothing inside a leaf: the X in E[X] is not the X beside it."""
    return walk.replaced(scalar, values, enters=is_elementary)
