"""Asymptotic series of the special functions, and of those that are defined piece by piece."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from typing import Any

from derive.prove.calculus.asymptotics.expansions import (
    ALGEBRAIC,
    Expansion,
    exponential,
    finite_sum,
    smooth,
)
from derive.prove.calculus.asymptotics.series import CONSTANT, Arithmetic, Imprecise, Series
from derive.prove.calculus.differential.slopes import normal_density
from derive.prove.calculus.sums.harmonics import as_polygammas
from derive.prove.conditions import (
    Declined,
    declining,
    direction_to_infinity,
    is_zero,
    need,
)
from derive.terms.build import (
    HALF,
    ONE,
    PI,
    TWO,
    ZERO,
    add,
    div,
    inverse,
    log,
    mul,
    neg,
    number,
    power,
    sub,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Term
from derive.terms.walk import apply, bind

_BOUNDED = Series((), (CONSTANT,))


def _function(term: Apply, expand: Expansion) -> Series:
    """Taylor's series where the argument settles, and a known tail where it grows."""
    *fixed, argument = term.args
    if term.shape != SCALAR or any(expand.h in part.free for part in fixed):
        return smooth(term, expand)
    large, centre, small = expand.arithmetic.split(expand(argument))
    if large.terms:
        need(term.op in _TAILS)
        return _TAILS[term.op](term, expand)
    if term.op == Op.GAMMA and centre is None:
        return expand(div(apply(Op.GAMMA, add(argument, ONE)), argument))
    variable = expand.context.fresh("u")
    return expand.taylor(replace(term, args=(*fixed, variable)), variable, centre or ZERO, small)


def _with_error(value: Term, error: Term, expand: Expansion) -> Series:
    return expand.arithmetic.sum([expand(value), expand.arithmetic.bound(expand(error), ONE)])


def _stirling(term: Apply, expand: Expansion) -> Series:
    (u,) = term.args
    need(expand.sign(u) > 0)
    main = add(mul(sub(u, HALF), log(u)), neg(u), mul(HALF, log(mul(TWO, PI))))
    logarithm = add(main, div(number(1, 12), u))
    return exponential(_with_error(logarithm, power(u, number(-3)), expand), expand)


def _digamma(term: Apply, expand: Expansion) -> Series:
    order, u = term.args
    need(is_zero(order, expand.context) and expand.sign(u) > 0)
    return _with_error(sub(log(u), div(HALF, u)), power(u, number(-2)), expand)


def _normal_tail(term: Apply, expand: Expansion) -> Series:
    """Mills' ratio."""
    (u,) = term.args
    end = ONE if expand.sign(u) > 0 else ZERO
    tail = div(normal_density(u), u)
    return _with_error(sub(end, tail), div(tail, mul(u, u)), expand)


def _arctangent(term: Apply, expand: Expansion) -> Series:
    (u,) = term.args
    return expand(sub(mul(number(expand.sign(u), 2), PI), apply(Op.ARCTAN, inverse(u))))


_TAILS: Mapping[Op, Callable[[Apply, Expansion], Series]] = {
    Op.SIN: lambda *_: _BOUNDED,
    Op.COS: lambda *_: _BOUNDED,
    Op.GAMMA: _stirling,
    Op.POLYGAMMA: _digamma,
    Op.NORMAL_CDF: _normal_tail,
    Op.ARCTAN: _arctangent,
}


def _binomial(term: Apply, expand: Expansion) -> Series:
    n, k = term.args
    need(term.shape == SCALAR)
    arguments = [add(part, ONE) for part in (n, k, sub(n, k))]
    need(all(expand.sign(argument) > 0 for argument in arguments))
    top, left, right = (apply(Op.GAMMA, argument) for argument in arguments)
    return expand(div(top, mul(left, right)))


def _sum(term: Bind, expand: Expansion) -> Series:
    """A harmonic sum whose end moves is a difference of two digamma values."""
    low, high = term.args
    if expand.h not in high.free:
        return finite_sum(term, expand)
    need(expand.h not in term.body.free | low.free and expand.sign(sub(high, low)) > 0)
    return expand(as_polygammas(term, expand.context))


def _logarithm(term: Apply, expand: Expansion) -> Series:
    """log Σ exp(t zₖ) is t max zₖ + O(1): the largest term is within a constant of the sum."""
    total, plain = term.args[0], ALGEBRAIC[Op.LOG]
    if not (isinstance(total, Bind) and total.op == Op.SUM and term.shape == SCALAR):
        return plain(term, expand)
    if found := declining(plain)(term, expand):
        return found
    need(not any(expand.h in end.free or direction_to_infinity(end) for end in total.args))
    index, body, inside = expand.context.inside(total)
    inner = Expansion(expand.h, expand.order, Arithmetic(inside), expand.table)
    large = inner.arithmetic.split(inner(log(body)))[0]
    need(len(large.terms) == 1)
    ((scale, weight),) = large.terms
    need(all(index not in rate.free for _, rate in scale))
    return Series(((scale, bind(Op.LARGEST, index, weight, *total.args)),), (CONSTANT,))


def _absolute(term: Apply, expand: Expansion) -> Series:
    (inner,) = term.args
    if term.shape != SCALAR:
        return smooth(term, expand)
    try:
        return expand(mul(number(expand.sign(inner)), inner))
    except Imprecise:
        return expand.arithmetic.bound(expand(inner), ONE)


def _sign(term: Apply, expand: Expansion) -> Series:
    need(term.shape == SCALAR)
    return expand(number(expand.sign(term.args[0])))


def _floor(term: Apply, expand: Expansion) -> Series:
    return expand.arithmetic.sum([expand(term.args[0]), _BOUNDED])


def _extreme(term: Apply, expand: Expansion) -> Series:
    need(term.shape == SCALAR)
    wanted = 1 if term.op == Op.MAXIMUM else -1
    return expand(reduce(lambda a, b: a if expand.sign(sub(a, b)) == wanted else b, term.args))


def _cases(term: Apply, expand: Expansion) -> Series:
    for value, condition in zip(term.args[::2], term.args[1::2], strict=True):
        if _holds_in_the_end(condition, expand):
            return expand(value)
    raise Declined


_TRUE_AT_SIGNS = {Op.LT: (-1,), Op.LE: (-1, 0), Op.EQ: (0,), Op.NE: (-1, 1)}


def _holds_in_the_end(condition: Term, expand: Expansion) -> bool:
    """Whether the condition is true, or else false, for all small h."""
    match condition:
        case Apply(Op.AND, parts):
            return all(_holds_in_the_end(part, expand) for part in parts)
        case Apply(Op.OR, parts):
            return any(_holds_in_the_end(part, expand) for part in parts)
        case Apply(Op.NOT, (part,)):
            return not _holds_in_the_end(part, expand)
        case Apply(op, (left, right)) if op in _TRUE_AT_SIGNS and left.shape == SCALAR:
            return expand.sign(sub(left, right)) in _TRUE_AT_SIGNS[op]
    raise Declined


EXPANSIONS: Mapping[Op, Callable[[Any, Expansion], Series]] = {
    **ALGEBRAIC,
    **dict.fromkeys((*_TAILS, Op.ARCSIN), _function),
    **dict.fromkeys((Op.MAXIMUM, Op.MINIMUM), _extreme),
    Op.BINOMIAL: _binomial,
    Op.SUM: _sum,
    Op.LOG: _logarithm,
    Op.ABS: _absolute,
    Op.SIGN: _sign,
    Op.FLOOR: _floor,
    Op.CASES: _cases,
}
