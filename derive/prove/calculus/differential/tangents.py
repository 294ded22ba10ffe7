"""Forward mode: how each operation's value moves when one variable moves in one direction."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from derive.prove.calculus.differential.partials import Partial
from derive.prove.calculus.differential.slopes import SLOPES
from derive.prove.calculus.entries import from_entries
from derive.prove.calculus.smoothness import is_continuous
from derive.prove.conditions import Declined, is_integer, need
from derive.prove.context import Context
from derive.prove.signs import under_squared_root
from derive.terms.build import (
    INFINITY,
    ONE,
    TRUE,
    add,
    determinant,
    div,
    entry,
    inverse,
    le,
    log,
    mul,
    neg,
    number,
    ones,
    power,
    sub,
    times,
    trace,
    transpose,
    zeros,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.walk import apply, instance, subterms

_KINK = "the derivative is not taken at a kink or a jump"
_CONTINUOUS_KINKS = (Op.ABS, Op.MAXIMUM, Op.MINIMUM)


@dataclass
class Motion:
    """`variable` moves in `direction`. The tangents hold wherever no `exceptions` is zero."""

    variable: Symbol
    direction: Term
    context: Context
    exceptions: dict[Term, str] = field(default_factory=dict)  # with the condition in words
    kinks: list[tuple[Apply, Term]] = field(default_factory=list)  # and what is zero at each
    exchanges: list[tuple[Bind, Bind]] = field(default_factory=list)  # a total and its tangent
    _done: dict[Term, Term] = field(default_factory=dict)

    def moves(self, term: Term) -> bool:
        return self.variable in term.free

    def passes(self, operation: Apply, switch: Term) -> None:
        self.exceptions[switch] = _KINK
        self.kinks.append((operation, switch))

    def __call__(self, term: Term) -> Term:
        if not self.moves(term):
            return zeros(term.shape)
        if term == self.variable:
            return self.direction
        if term not in self._done:
            self.context.spend()
            if not isinstance(term, Apply | Bind):
                raise Declined
            self._done[term] = _TANGENTS.get(term.op, _of_normal_form)(term, self)
        return self._done[term]


def _chain(term: Apply, motion: Motion) -> Term:
    if any(map(motion.moves, term.args[:-1])):
        raise Declined
    return mul(SLOPES[term.op](*term.args), motion(term.args[-1]))


def _sum(term: Apply, motion: Motion) -> Term:
    return add(*(motion(arg) for arg in term.args if motion.moves(arg)))


def _linear(term: Apply, motion: Motion) -> Term:
    return replace(term, args=tuple(map(motion, term.args)))


def _linear_in_first(term: Apply, motion: Motion) -> Term:
    if any(map(motion.moves, term.args[1:])):
        raise Declined
    return replace(term, args=(motion(term.args[0]), *term.args[1:]))


def _product(term: Apply, motion: Motion) -> Term:
    return add(
        *(
            replace(term, args=(*term.args[:k], motion(factor), *term.args[k + 1 :]))
            for k, factor in enumerate(term.args)
            if motion.moves(factor)
        )
    )


def _power(term: Apply, motion: Motion) -> Term:
    if squared := under_squared_root(term):
        return motion(squared)
    base, exponent = term.args
    parts = []
    if motion.moves(base):
        if isinstance(exponent, Number):
            lowered: Term = number(exponent.value - 1)
        else:
            lowered = sub(exponent, ones(exponent.shape))
        parts.append(mul(exponent, power(base, lowered), motion(base)))
    if motion.moves(exponent):
        parts.append(mul(term, log(base), motion(exponent)))
    return add(*parts)


def _absolute(term: Apply, motion: Motion) -> Term:
    (inner,) = term.args
    motion.passes(term, inner)
    return mul(apply(Op.SIGN, inner), motion(inner))


def _step(term: Apply, motion: Motion) -> Term:
    (inner,) = term.args
    motion.passes(term, inner if term.op == Op.SIGN else sub(inner, term))
    return zeros(term.shape)


def _extreme(term: Apply, motion: Motion) -> Term:
    if term.shape != SCALAR:
        i, j = motion.context.fresh("i"), motion.context.fresh("j")
        scalar = apply(term.op, *(entry(arg, i, j) for arg in term.args))
        return from_entries(i, j, term.shape, motion(scalar))
    first, *rest = term.args
    second = rest[0] if len(rest) == 1 else apply(term.op, *rest)
    motion.passes(term, sub(first, second))
    order = le(second, first) if term.op == Op.MAXIMUM else le(first, second)
    return apply(Op.CASES, motion(first), order, motion(second), TRUE)


def _cases(term: Apply, motion: Motion) -> Term:
    values, conditions = term.args[::2], term.args[1::2]
    for condition in conditions:
        _note_boundaries(term, condition, motion)
    pairs = zip(map(motion, values), conditions, strict=True)
    return replace(term, args=tuple(part for pair in pairs for part in pair))


def _note_boundaries(term: Apply, condition: Term, motion: Motion) -> None:
    match condition:
        case _ if not motion.moves(condition):
            pass
        case Apply(Op.AND | Op.OR | Op.NOT, parts):
            for part in parts:
                _note_boundaries(term, part, motion)
        case Apply(Op.LE, (left, right)) | Apply(Op.LT, (right, left)):  # one for x < 0 and x ≥ 0
            motion.passes(term, sub(left, right))
        case Apply(Op.EQ | Op.NE, (left, right)):
            motion.passes(condition, sub(left, right))
        case _:
            raise Declined


def _binomial(term: Apply, motion: Motion) -> Term:
    n, k = term.args
    top, left, right = (apply(Op.GAMMA, add(part, ones(part.shape))) for part in (n, k, sub(n, k)))
    return motion(div(top, mul(left, right)))


def _inverse(term: Apply, motion: Motion) -> Term:
    return neg(times(term, motion(term.args[0]), term))


def _determinant(term: Apply, motion: Motion) -> Term:
    (matrix,) = term.args
    if matrix.shape.rows.constant in (2, 3):
        explicit = motion.context.simplify(term)
        if not (isinstance(explicit, Apply) and explicit.op == Op.DETERMINANT):
            return motion(explicit)
    if not motion.context.holds(apply(Op.INVERTIBLE, matrix)):
        motion.exceptions[determinant(matrix)] = "the determinant is not zero"
    return mul(term, trace(times(inverse(matrix), motion(matrix))))


def _matrix_power(term: Apply, motion: Motion) -> Term:
    """A product of equal factors, which need not commute with their tangent."""
    base, exponent = term.args
    if not isinstance(exponent, Number) or exponent.value.denominator != 1:
        raise Declined
    count = abs(int(exponent.value))
    motion.context.spend(count)
    factor = base if exponent.value > 0 else inverse(base)
    return motion(times(*[factor] * count)) if count else zeros(term.shape)


def _trace(term: Apply, motion: Motion) -> Term:
    """Under a trace the factors of a power do commute with their tangent."""
    match term.args:
        case (Apply(Op.MATRIX_POWER, (base, count)),) if not isinstance(count, Number):
            need(not motion.moves(count) and is_integer(count, motion.context))
            lower = apply(Op.MATRIX_POWER, base, sub(count, ONE))
            return mul(count, trace(times(lower, motion(base))))
    return _linear(term, motion)


def _call(term: Apply | Bind, motion: Motion) -> Term:
    """The chain rule, over every argument that moves."""
    partial = Partial.of(term)
    if partial is None:
        return _of_normal_form(term, motion)
    parts = []
    for slot, argument in enumerate(partial.arguments):
        if motion.moves(argument):
            slope = partial.derived(slot).term()
            if term.shape == SCALAR:
                parts.append(trace(times(transpose(slope), motion(argument))))
            else:
                parts.append(times(slope, motion(argument)))
    return add(*parts)


def _under(term: Bind, motion: Motion) -> Bind:
    if any(map(motion.moves, term.args)):
        raise Declined
    if any(INFINITY in subterms(bound) for bound in term.args):
        return _inside_total(term, "the infinite sum", motion)
    return replace(term, body=motion(term.body))


def _long_product(term: Bind, motion: Motion) -> Term:
    motion.exceptions[term.body] = "no factor of the product is zero"
    moved = _under(term, motion)
    return mul(term, replace(moved, op=Op.SUM, body=div(moved.body, term.body)))


def _integral(term: Bind, motion: Motion) -> Term:
    """Leibniz's rule."""
    low, high = term.args
    parts: list[Term] = []
    if motion.moves(term.body):
        parts.append(_inside_total(term, "the integral", motion))
    if motion.moves(high):
        parts.append(mul(instance(term, high), motion(high)))
    if motion.moves(low):
        parts.append(neg(mul(instance(term, low), motion(low))))
    return add(*parts)


def _average(term: Apply, motion: Motion) -> Term:
    """E is linear and Cov is bilinear, as long as the law stays where it is."""
    count = 1 if term.op == Op.EXPECTATION else 2
    if any(map(motion.moves, term.args[count:])):
        raise Declined
    parts = []
    for k, body in enumerate(term.args[:count]):
        if motion.moves(body):
            moved = _exchanged(body, "the expectation", motion)
            parts.append(replace(term, args=(*term.args[:k], moved, *term.args[k + 1 :])))
    return add(*parts)


def _inside_total(term: Bind, operator: str, motion: Motion) -> Bind:
    moved = replace(term, body=_exchanged(term.body, operator, motion))
    motion.exchanges.append((term, moved))
    return moved


def _exchanged(body: Term, operator: str, motion: Motion) -> Term:
    """The tangent under an averaging operator. A moving jump would add a term of its own."""
    inner = Motion(motion.variable, motion.direction, motion.context)
    tangent = inner(body)
    need(all(operation.op in _CONTINUOUS_KINKS for operation, _ in inner.kinks))
    need(not inner.kinks or is_continuous(body, motion.variable, motion.context))
    motion.context.require(f"the derivative may be taken under {operator}")
    return tangent


def _of_normal_form(term: Apply | Bind, motion: Motion) -> Term:
    """An operation with no entry, such as a density, is differentiated as other rules write it."""
    plain = motion.context.simplify(term)
    for part in subterms(plain):
        stays = isinstance(part, Apply | Bind) and part.op == term.op and motion.moves(part)
        if stays and Partial.of(part) is None:
            raise Declined
    return motion(plain)


_TANGENTS: Mapping[Op, Callable[[Any, Motion], Term]] = {
    **dict.fromkeys(SLOPES, _chain),
    **dict.fromkeys((Op.MUL, Op.MATMUL, Op.KRONECKER), _product),
    **dict.fromkeys((Op.TRANSPOSE, Op.VEC, Op.DIAGONAL_MATRIX), _linear),
    **dict.fromkeys((Op.BESIDE, Op.ABOVE), _linear),
    **dict.fromkeys((Op.SIGN, Op.FLOOR), _step),
    **dict.fromkeys((Op.MAXIMUM, Op.MINIMUM), _extreme),
    **dict.fromkeys((Op.CALL, Op.DERIVATIVE), _call),
    **dict.fromkeys((Op.SUM, Op.STACK), _under),
    **dict.fromkeys((Op.EXPECTATION, Op.COVARIANCE), _average),
    Op.ADD: _sum,
    Op.TRACE: _trace,
    Op.POWER: _power,
    Op.ABS: _absolute,
    Op.BINOMIAL: _binomial,
    Op.INVERSE: _inverse,
    Op.MATRIX_POWER: _matrix_power,
    Op.DETERMINANT: _determinant,
    Op.ROW: _linear_in_first,
    Op.CASES: _cases,
    Op.PRODUCT: _long_product,
    Op.INTEGRAL: _integral,
}
