"""A term as a function of NumPy arrays. Inside, every value has two axes, as terms do."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import reduce
from importlib import import_module
from typing import Any

import numpy as np

from derive.api.arrays import Array, size_value, whole
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT, Shape
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term
from derive.terms.walk import operands, operations


def _special(name: str) -> Callable[..., Any]:
    return lambda *operands: getattr(import_module("scipy.special"), name)(*operands)


def _folded(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda *operands: reduce(function, operands)


def _matrix_power(base: Array, exponent: Array) -> Any:
    if exponent.item().is_integer():
        return np.linalg.matrix_power(base, whole(exponent))
    eigenvalues, vectors = np.linalg.eigh(base)
    return (vectors * np.maximum(eigenvalues, 0) ** exponent) @ vectors.T


def _position(index: int, length: int) -> int:
    if not 0 <= index < length:
        raise IndexError("an index in the formula is out of range")
    return index


_OF_OPERANDS: Mapping[Op, Callable[..., Any]] = {
    Op.PI: lambda: math.pi,
    Op.INFINITY: lambda: math.inf,
    Op.ADD: _folded(np.add),
    Op.MUL: _folded(np.multiply),
    Op.POWER: np.power,
    Op.EXP: np.exp,
    Op.LOG: np.log,
    Op.ABS: np.abs,
    Op.SIGN: np.sign,
    Op.FLOOR: np.floor,
    Op.SIN: np.sin,
    Op.COS: np.cos,
    Op.ARCSIN: np.arcsin,
    Op.ARCTAN: np.arctan,
    Op.GAMMA: _special("gamma"),
    Op.POLYGAMMA: _special("polygamma"),
    Op.BINOMIAL: _special("binom"),
    Op.NORMAL_CDF: _special("ndtr"),
    Op.NORMAL_QUANTILE: _special("ndtri"),
    Op.MAXIMUM: _folded(np.maximum),
    Op.MINIMUM: _folded(np.minimum),
    Op.TRANSPOSE: np.transpose,
    Op.INVERSE: np.linalg.inv,
    Op.PSEUDO_INVERSE: np.linalg.pinv,
    Op.MATRIX_POWER: _matrix_power,
    Op.TRACE: np.trace,
    Op.DETERMINANT: np.linalg.det,
    Op.RANK: np.linalg.matrix_rank,
    Op.KRONECKER: np.kron,
    Op.VEC: lambda matrix: matrix.reshape(-1, 1, order="F"),
    Op.DIAGONAL_MATRIX: np.diagflat,
    Op.ROW: lambda matrix, index: matrix[_position(whole(index) - 1, len(matrix))],
    Op.BESIDE: lambda *blocks: np.hstack(blocks),
    Op.ABOVE: lambda *blocks: np.vstack(blocks),
    Op.SORTED: lambda column: np.sort(column, axis=0),
    Op.EQ: np.array_equal,
    Op.NE: lambda left, right: not np.array_equal(left, right),
    Op.LT: lambda left, right: np.all(left < right),
    Op.LE: lambda left, right: np.all(left <= right),
    Op.AND: lambda *statements: all(statements),
    Op.OR: lambda *statements: any(statements),
    Op.NOT: np.logical_not,
    Op.INTEGER: lambda value: np.all(value == np.floor(value)),
}
_OF_SHAPE: Mapping[Op, Callable[[int, int], Any]] = {
    Op.IDENTITY: np.eye,
    Op.ONES: lambda *lengths: np.ones(lengths),
    Op.ZEROS: lambda *lengths: np.zeros(lengths),
}
_OVER_A_RANGE: Mapping[Op, Callable[..., Any]] = {
    Op.SUM: sum,
    Op.PRODUCT: math.prod,
    Op.SMALLEST: min,
    Op.LARGEST: max,
    Op.STACK: lambda rows: np.vstack(list(rows)),
}
_STRUCTURAL = (Op.MATMUL, Op.MEMBER, Op.CALL, Op.CASES)
_COMPUTABLE = frozenset({*_OF_OPERANDS, *_OF_SHAPE, *_OVER_A_RANGE, *_STRUCTURAL})


def beyond_numpy(term: Term) -> frozenset[Op]:
    """The operations in the term, such as an integral, that are no plain arithmetic."""
    return operations(term) - _COMPUTABLE


def numpy_value(term: Term, values: Mapping[Symbol, Any]) -> Any:
    """A float for a scalar, one axis for a column, otherwise two."""
    return _plain(_Values(values).of(term), term.shape)


def _plain(matrix: Array, shape: Shape) -> Any:
    if shape == SCALAR:
        return float(matrix.item())
    return matrix[:, 0] if shape.columns == UNIT else matrix


class _Values:
    """Works out each distinct part once, and outside any loop whose index it does not hold."""

    def __init__(
        self, symbols: Mapping[Symbol, Any], loop: tuple[Symbol, _Values] | None = None
    ) -> None:
        self._symbols, self._loop = symbols, loop
        self._known: dict[Term, Array] = {}

    def of(self, term: Term) -> Array:
        if self._loop and self._loop[0] not in term.free:
            return self._loop[1].of(term)
        if term not in self._known:
            self._known[term] = np.atleast_2d(np.asarray(self._computed(term), dtype=float))
        return self._known[term]

    def _computed(self, term: Term) -> Any:
        match term:
            case Number(value):
                return float(value)
            case Symbol():
                return self._shaped(self._symbols[term], term.shape)
            case Named(body=body):
                return self.of(body)
            case Bind():
                return self._over_range(term)
            case Apply(Op.MATMUL):
                return np.linalg.multi_dot(list(map(self.of, operands(Op.MATMUL, term))))
            case Apply(Op.MEMBER, (Symbol() as family, *indices)):
                return self._shaped(self._member(family, indices), term.shape)
            case Apply(Op.CALL, (Symbol() as function, *arguments)):
                values = (_plain(self.of(argument), argument.shape) for argument in arguments)
                return self._shaped(self._symbols[function](*values), term.shape)
            case Apply(Op.CASES, parts):
                pairs = zip(parts[::2], parts[1::2], strict=True)
                return next((self.of(value) for value, case in pairs if self.of(case)), math.nan)
            case Apply(op) if op in _OF_SHAPE:
                return _OF_SHAPE[op](*self._lengths(term.shape))
        return _OF_OPERANDS[term.op](*map(self.of, term.args))

    def _over_range(self, binder: Bind) -> Array:
        low, high = (whole(self.of(end)) for end in binder.args)
        bodies = (
            _Values({**self._symbols, binder.variable: index}, (binder.variable, self)).of(
                binder.body
            )
            for index in range(low, high + 1)
        )
        return np.broadcast_to(_OVER_A_RANGE[binder.op](bodies), self._lengths(binder.shape)).copy()

    def _member(self, family: Symbol, indices: list[Term]) -> Any:
        member = self._symbols[family]
        for index, (first, _) in zip(indices, family.ranges, strict=True):
            offset = whole(self.of(index)) - size_value(first, self._symbols)
            member = member[_position(offset, len(member))]
        return member

    def _lengths(self, shape: Shape) -> list[int]:
        return [size_value(size, self._symbols) for size in shape]

    def _shaped(self, value: Any, shape: Shape) -> Array:
        return np.reshape(value, self._lengths(shape))
