"""A scalar as an elementary function of its leaves: symbols, entries, sums, expectations."""

from collections.abc import Iterator, Mapping
from typing import TypeGuard

from derive.prove.order.statements import nonzero, positive
from derive.terms.build import ONE, add, all_of, sub
from derive.terms.ops import ENTRYWISE, Op
from derive.terms.term import Apply, Bind, Number, Term
from derive.terms.walk import apply, map_children

_ALGEBRAIC = (Op.ADD, Op.MUL, Op.ABS, Op.SIGN, Op.MAXIMUM, Op.MINIMUM)
_SMOOTH_EVERYWHERE = (Op.PI, Op.ADD, Op.MUL, Op.EXP, Op.SIN, Op.COS, Op.ARCTAN, Op.NORMAL_CDF)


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
    if scalar in values:
        return values[scalar]
    if is_elementary(scalar):
        return map_children(scalar, lambda operand: replaced(operand, values))
    return scalar


def smoothness_conditions(
    scalar: Term, variable: Term | None, edges: bool = False
) -> list[Term] | None:
    """Statements under which the scalar is smooth in a leaf (or in all), if there are any.

    With `edges` it need only be defined, so that the base of a root may be 0.
    """
    conditions: list[Term] = []
    for part in dict.fromkeys(parts(scalar)):
        if not is_elementary(part) or (variable is not None and variable not in parts(part)):
            continue
        match part.op, part.args:
            case Op.POWER, (base, Number(exponent)) if exponent.denominator == 1:
                conditions += [nonzero(base)] if exponent < 0 else []
            case Op.POWER, (base, exponent) if edges:
                vanishing = all_of(positive(base, strict=False), positive(exponent))
                conditions.append(apply(Op.OR, positive(base), vanishing))
            case Op.POWER | Op.LOG | Op.GAMMA, (operand, *_):
                conditions.append(positive(operand))
            case Op.ARCSIN, (operand,):
                conditions += [positive(add(ONE, operand)), positive(sub(ONE, operand))]
            case op, _ if op not in _SMOOTH_EVERYWHERE:
                return None
    return conditions
