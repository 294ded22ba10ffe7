"""A plain evaluator on mpmath and NumPy, which shares nothing with the numeric side.

Every value is a two-dimensional array of mpmath numbers. A family is a dict from its indices, and
an arbitrary function is a callable.
"""

import math
import operator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from mpmath import mp

from derive.terms.build import size_term
from derive.terms.ops import AVERAGES, Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Named, Number, Symbol, is_statement

DIGITS = 60
_NOISE = 1e-45  # what rounding leaves of a zero
_MOST_TERMS = 300


class Undefined(Exception):
    """The term has no real value at the point."""


class Beyond(Exception):
    """This evaluator cannot tell."""


def array(entries):
    return np.atleast_2d(np.array(entries, dtype=object))


def are_close(left, right, tolerance):
    pairs = zip(left.flat, right.flat, strict=True)
    return left.shape == right.shape and all(mp.almosteq(a, b, tolerance, _NOISE) for a, b in pairs)


def _snapped(x):
    """By the working precision, which is higher inside a derivative."""
    return mp.nint(x) if abs(x - mp.nint(x)) < mp.eps**0.75 else x


def _entrywise(function):
    def real(*numbers):
        if abs(numbers[-1]) > 1e15 or abs(numbers[0]) > 1e100:
            raise Beyond  # a tower of exponentials would never finish
        try:
            result = function(*map(_snapped, numbers))
        except (ValueError, ZeroDivisionError):
            raise Undefined from None
        if mp.im(result) or not mp.isfinite(result):
            raise Undefined
        return mp.re(result)

    return np.frompyfunc(real, function.__code__.co_argcount, 1)


def _eye(size):
    return array(mp.eye(size).tolist())


def _spectrum(matrix):
    values, vectors = mp.eigsy(mp.matrix(matrix.tolist()))
    return [_snapped(value) for value in values], array(vectors.tolist())


def _of_spectrum(symmetric, function):
    values, vectors = _spectrum(symmetric)
    return vectors * array([function(value) for value in values]) @ vectors.T


def _rank(matrix):
    return sum(value != 0 for value in _spectrum(matrix.T @ matrix)[0])


def _determinant(matrix):
    return mp.det(matrix.tolist()) if _rank(matrix) == len(matrix) else 0


def _inverse(matrix):
    if _rank(matrix) < len(matrix):
        raise Undefined
    return mp.inverse(matrix.tolist()).tolist()


def _matrix_power(matrix, exponent):
    count = _snapped(exponent.item())
    if not mp.isint(count):
        if not are_close(matrix, matrix.T, _NOISE):
            raise Beyond
        return _of_spectrum(matrix, lambda value: _FUNCTIONS[Op.POWER](value, count))
    base = array(_inverse(matrix)) if count < 0 else matrix
    return reduce(np.matmul, [base] * _integer(abs(exponent)), _eye(len(matrix)))


def _integer(value):
    number = _snapped(value.item())
    if abs(number) > _MOST_TERMS:
        raise Beyond
    if not mp.isint(number):
        raise Undefined
    return int(number)


def _row(matrix, index):
    if not 1 <= _integer(index) <= len(matrix):
        raise Undefined
    return matrix[_integer(index) - 1]


def _member(family, *indices):
    if (key := tuple(map(_integer, indices))) not in family:
        raise Undefined
    return family[key]


_FUNCTIONS = {
    Op.PI: lambda: +mp.pi,
    Op.INFINITY: lambda: mp.inf,
    Op.ADD: lambda *parts: reduce(operator.add, parts),
    Op.MUL: lambda *parts: reduce(operator.mul, parts),
    Op.POWER: _entrywise(lambda base, exponent: mp.power(base, exponent)),
    Op.EXP: _entrywise(lambda x: mp.exp(x)),
    Op.LOG: _entrywise(lambda x: mp.log(x)),
    Op.ABS: np.abs,
    Op.SIGN: _entrywise(lambda x: mp.sign(x)),
    Op.FLOOR: _entrywise(lambda x: mp.floor(x)),
    Op.SIN: _entrywise(lambda x: mp.sin(x)),
    Op.COS: _entrywise(lambda x: mp.cos(x)),
    Op.ARCSIN: _entrywise(lambda x: mp.asin(x)),
    Op.ARCTAN: _entrywise(lambda x: mp.atan(x)),
    Op.GAMMA: _entrywise(lambda x: mp.gamma(x)),
    Op.POLYGAMMA: _entrywise(lambda order, x: mp.psi(order, x)),
    Op.BINOMIAL: _entrywise(lambda n, k: 0 if mp.isint(k) and k < 0 else mp.binomial(n, k)),
    Op.NORMAL_CDF: _entrywise(lambda x: mp.ncdf(x)),
    Op.NORMAL_QUANTILE: _entrywise(lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1)),
    Op.MAXIMUM: lambda *parts: reduce(np.maximum, parts),
    Op.MINIMUM: lambda *parts: reduce(np.minimum, parts),
    Op.MATMUL: np.matmul,
    Op.TRANSPOSE: np.transpose,
    Op.INVERSE: _inverse,
    Op.PSEUDO_INVERSE: lambda a: _of_spectrum(a.T @ a, lambda value: value and 1 / value) @ a.T,
    Op.MATRIX_POWER: _matrix_power,
    Op.TRACE: np.trace,
    Op.DETERMINANT: _determinant,
    Op.RANK: lambda a: mp.mpf(_rank(a)),
    Op.KRONECKER: np.kron,
    Op.VEC: lambda a: a.T.reshape(-1, 1),
    Op.DIAGONAL_MATRIX: lambda column: _eye(len(column)) * column,
    Op.ROW: _row,
    Op.BESIDE: lambda *blocks: np.hstack(blocks),
    Op.ABOVE: lambda *blocks: np.vstack(blocks),
    Op.SORTED: lambda column: np.sort(column, axis=0),
    Op.MEMBER: _member,
    Op.CALL: lambda function, *arguments: function(*arguments),
}
_CONSTANTS = {
    Op.IDENTITY: lambda rows, _: _eye(rows),
    Op.ONES: lambda *shape: np.full(shape, mp.one),
    Op.ZEROS: lambda *shape: np.full(shape, mp.zero),
}
_FOLDS = {Op.SUM: sum, Op.PRODUCT: math.prod, Op.SMALLEST: min, Op.LARGEST: max}
_SIDES = {Op.LIMIT: (1, -1), Op.LIMIT_FROM_ABOVE: (1,), Op.LIMIT_FROM_BELOW: (-1,)}


@dataclass(frozen=True)
class Point:
    """Values of symbols. Use it under `mp.workdps(DIGITS)`."""

    values: dict
    tolerance: float = 1e-40  # relative, for what counts as equal
    outcomes: tuple[tuple[object, dict], ...] = ()  # (chance, values of the random symbols)

    def having(self, values):
        return replace(self, values={**self.values, **values})

    def lengths(self, sizes):
        return [_integer(self.value(size_term(size))) for size in sizes]

    def value(self, term):
        match term:
            case Number(value):
                return array(mp.mpf(value.numerator) / value.denominator)
            case Symbol() if term in self.values:
                return self.values[term]
            case Named(body=body):
                return self.value(body)
            case Apply(op, args) if op in _FUNCTIONS:
                return array(_FUNCTIONS[op](*map(self.value, args)))
            case Apply(op, _, shape) if op in _CONSTANTS:
                return _CONSTANTS[op](*self.lengths(shape))
            case Apply(Op.CASES, args):
                for value, test in zip(args[::2], args[1::2], strict=True):
                    if self.holds(test):
                        return self.value(value)
                raise Undefined
            case Apply(op) if op in AVERAGES and self.outcomes:
                return self._average(term)
            case Bind():
                return array(self._of_binder(term))
        raise Beyond

    def holds(self, statement):
        match statement:
            case Apply(Op.AND | Op.OR as op, parts):
                return (all if op == Op.AND else any)(map(self.holds, parts))
            case Apply(Op.NOT, (inner,)):
                return not self.holds(inner)
            case Apply(Op.IMPLIES, (premise, conclusion)):
                return not self.holds(premise) or self.holds(conclusion)
            case Apply(Op.IFF, (left, right)):
                return self.holds(left) == self.holds(right)
            case Apply(op, args) if op in _RELATIONS:
                return _RELATIONS[op](self._is_equal, *map(self.value, args))
            case Bind(Op.FOR_ALL):
                return all(point.holds(statement.body) for point in self._at_each_index(statement))
        raise Beyond

    def _is_equal(self, left, right):
        return are_close(array(left), array(right), self.tolerance)

    def _at_each_index(self, binder):
        low, high = (_integer(self.value(end)) for end in binder.args)
        return [self.having({binder.variable: array(mp.mpf(i))}) for i in range(low, high + 1)]

    def _of_binder(self, binder):
        def body(at):
            return self.having({binder.variable: array(at)}).value(binder.body)

        ends = [self.value(arg) for arg in binder.args]
        if binder.op == Op.DERIVATIVE:
            return _derivative(body, *ends).reshape(self.lengths(binder.shape))
        if binder.op in _FOLDS and binder.args and all(mp.isfinite(end.item()) for end in ends):
            parts = [point.value(binder.body) for point in self._at_each_index(binder)]
            if not parts and binder.op in (Op.SMALLEST, Op.LARGEST):
                raise Undefined
            return _FOLDS[binder.op](parts) + np.full(self.lengths(binder.shape), mp.zero)
        if binder.op == Op.STACK:
            return np.vstack([point.value(binder.body) for point in self._at_each_index(binder)])
        if binder.op in _ESTIMATES and binder.shape == binder.variable.shape == SCALAR:
            return _estimate(binder.op, lambda at: body(at).item(), [end.item() for end in ends])
        raise Beyond

    def _average(self, term):
        count = 2 if term.op == Op.COVARIANCE else 1
        subjects, conditions = term.args[:count], term.args[count:]
        outcomes = [(chance, self.having(values)) for chance, values in self.outcomes]
        for condition in conditions:
            outcomes = [(p, point) for p, point in outcomes if self._agrees(point, condition)]
        if not outcomes:
            raise Undefined

        def mean(of):
            return sum(of(point) * p for p, point in outcomes) / sum(p for p, _ in outcomes)

        if term.op == Op.PROBABILITY:
            return mean(lambda point: array(mp.mpf(point.holds(subjects[0]))))
        means = [mean(lambda point, part=part: point.value(part)) for part in subjects]
        if term.op == Op.EXPECTATION:
            return means[0]
        product = mean(lambda point: point.value(subjects[0]) @ point.value(subjects[1]).T)
        return product - means[0] @ means[1].T

    def _agrees(self, other, condition):
        if is_statement(condition):
            return other.holds(condition)
        if isinstance(condition, Symbol) and condition.ranges:
            raise Beyond
        return self._is_equal(self.value(condition), other.value(condition))


def _derivative(body, point):
    """Central differences at twice the precision: a column for each entry of the point."""
    step, columns = mp.ldexp(1, -mp.prec // 2), []
    with mp.workprec(2 * mp.prec):
        for nudge in _eye(point.size) * step:
            up, down = (body(point + nudge.reshape(point.shape) * sign) for sign in (1, -1))
            columns.append((up - down).reshape(-1, 1) / (2 * step))
    return np.hstack(columns)


def _limit(sides):
    def estimates(function, point=mp.inf):
        steps = [side * mp.mpf(10) ** -digits for side in sides for digits in (12, 14)]
        if mp.isinf(point):
            return [function(mp.sign(point) * mp.nint(1 / abs(step))) for step in steps]
        return [function(point + step) for step in steps]

    return estimates


def _integrals(function, low, high):
    with mp.workdps(15):
        cuts = [cut for cut in (-1, 0, 1) if low < cut < high]
        value, error = mp.quad(function, [low, *cuts, high], error=True, maxdegree=5)
    return value, value + error * 100


# Each gives several estimates, which must agree.
_ESTIMATES = {
    **{op: _limit(sides) for op, sides in _SIDES.items()},
    Op.SEQUENCE_LIMIT: _limit((1,)),
    Op.INTEGRAL: _integrals,
    Op.SUM: lambda f, low, _: [sum(f(low + k) for k in range(count)) for count in (100, 201)],
}
ESTIMATED = frozenset(_ESTIMATES)


def _estimate(op, function, ends):
    try:
        first, *others = _ESTIMATES[op](function, *ends)
    except Undefined:  # at one point, which says nothing of the whole
        raise Beyond from None
    if not all(mp.almosteq(first, other, 1e-8, 1e-10) for other in others):
        raise Beyond
    return mp.chop(first, 1e-9)


def _is_below(is_equal, left, right, or_equal):
    pairs = zip(left.flat, right.flat, strict=True)
    return all(or_equal if is_equal(a, b) else a < b for a, b in pairs)


def _is_definite(is_equal, matrix, or_equal):
    least = array(min(_spectrum(matrix)[0]))
    return is_equal(matrix, matrix.T) and _is_below(is_equal, least * 0, least, or_equal)


_RELATIONS = {
    Op.EQ: lambda is_equal, a, b: is_equal(a, b),
    Op.NE: lambda is_equal, a, b: not is_equal(a, b),
    Op.LT: lambda is_equal, a, b: _is_below(is_equal, a, b, or_equal=False),
    Op.LE: lambda is_equal, a, b: _is_below(is_equal, a, b, or_equal=True),
    Op.INTEGER: lambda is_equal, a: all(is_equal(x, mp.nint(x)) for x in a.flat),
    Op.ONE_OF: lambda is_equal, a, *options: any(is_equal(a, option) for option in options),
    Op.SYMMETRIC: lambda is_equal, a: is_equal(a, a.T),
    Op.SKEW_SYMMETRIC: lambda is_equal, a: is_equal(a, -a.T),
    Op.POSITIVE_DEFINITE: lambda is_equal, a: _is_definite(is_equal, a, or_equal=False),
    Op.POSITIVE_SEMIDEFINITE: lambda is_equal, a: _is_definite(is_equal, a, or_equal=True),
    Op.ORTHOGONAL: lambda is_equal, a: is_equal(a.T @ a, _eye(len(a))),
    Op.DIAGONAL: lambda is_equal, a: is_equal(a, a * _eye(len(a))),
    Op.INVERTIBLE: lambda _, a: _rank(a) == len(a),
    Op.IDEMPOTENT: lambda is_equal, a: is_equal(a @ a, a),
    Op.FULL_COLUMN_RANK: lambda _, a: _rank(a) == a.shape[1],
}
