"""Terms to and from SymPy expressions, node by node: no text is ever parsed.

SymPy is imported at the first call. A function keeps its real meaning only where that is defined:
SymPy's roots and logarithms of negative numbers are complex.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, reduce
from importlib import import_module
from operator import mul as multiplied
from typing import Any

from derive.terms import build
from derive.terms.build import HALF, ONE, TWO, ZERO, add, div, exp, log, mul, neg, number, sqrt, sub
from derive.terms.givens import Givens
from derive.terms.ops import ENTRYWISE, Op
from derive.terms.size import SCALAR, UNIT, Shape, Size
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term
from derive.terms.walk import apply, as_size, bind, subterms, unfold


class NoCounterpart(ValueError):
    """An operation that the other side does not have."""


# Operations that are one SymPy class with the same operands.
_CLASSES = {
    Op.ADD: "Add",
    Op.MUL: "Mul",
    Op.POWER: "Pow",
    Op.EXP: "exp",
    Op.LOG: "log",
    Op.ABS: "Abs",
    Op.SIGN: "sign",
    Op.FLOOR: "floor",
    Op.SIN: "sin",
    Op.COS: "cos",
    Op.ARCSIN: "asin",
    Op.ARCTAN: "atan",
    Op.GAMMA: "gamma",
    Op.POLYGAMMA: "polygamma",
    Op.BINOMIAL: "binomial",
    Op.MAXIMUM: "Max",
    Op.MINIMUM: "Min",
    Op.TRANSPOSE: "Transpose",
    Op.INVERSE: "Inverse",
    Op.TRACE: "Trace",
    Op.DETERMINANT: "Determinant",
    Op.KRONECKER: "KroneckerProduct",
    Op.EQ: "Equality",
    Op.NE: "Unequality",
    Op.LT: "StrictLessThan",
    Op.LE: "LessThan",
    Op.AND: "And",
    Op.OR: "Or",
    Op.NOT: "Not",
    Op.IMPLIES: "Implies",
    Op.IFF: "Equivalent",
}
_RANGED = {Op.SUM: "Sum", Op.PRODUCT: "Product", Op.INTEGRAL: "Integral"}
_SIDES = {Op.LIMIT: "+-", Op.LIMIT_FROM_ABOVE: "+", Op.LIMIT_FROM_BELOW: "-"}


@cache
def _sympy() -> Any:
    return import_module("sympy")


def sympy_name(symbol: Symbol) -> str:
    """`\\sigma` is `sigma`, which SymPy prints as it was; other names stay as they are."""
    plain = symbol.name[1:] if symbol.name[0] == "\\" and "{" not in symbol.name else symbol.name
    return f"{plain}#{symbol.serial}" if symbol.serial else plain


def to_sympy(term: Term, givens: Givens | None = None) -> Any:
    """The term as a SymPy expression. Scalars are real, and integer or signed if so given."""
    term = unfold(term)
    symbols = {part for part in (*subterms(term), *term.free) if isinstance(part, Symbol)}
    if len({sympy_name(symbol) for symbol in symbols}) < len(symbols):
        raise NoCounterpart("two symbols have one name")
    return _Writer(givens or Givens()).write(term)


def _assumptions(symbol: Symbol, givens: Givens) -> dict[str, bool]:
    found = {"real": True}
    for fact in givens.facts:
        match fact:
            case Apply(Op.INTEGER, (subject,)) if subject == symbol:
                found["integer"] = True
            case Apply(Op.LT | Op.LE, (Number(low), subject)) if subject == symbol and low >= 0:
                found["positive" if low > 0 or fact.op == Op.LT else "nonnegative"] = True
            case Apply(Op.LT | Op.LE, (subject, Number(high))) if subject == symbol and high <= 0:
                found["negative" if high < 0 or fact.op == Op.LT else "nonpositive"] = True
    return found


class _Writer:
    def __init__(self, givens: Givens) -> None:
        self.givens = givens
        self.sympy = _sympy()

    def write(self, term: Term) -> Any:
        match term:
            case Number(value):
                return self.sympy.Rational(value.numerator, value.denominator)
            case Symbol():
                return self._symbol(term)
            case Named(body=body):
                return self.write(body)
            case Bind():
                return self._binder(term)
        if term.op in ENTRYWISE and term.shape != SCALAR:
            return self._entrywise(term)
        result = self._operation(term, [self.write(arg) for arg in term.args])
        is_wrapped = term.shape == SCALAR and result.is_Matrix
        return self.sympy.Trace(result) if is_wrapped else result

    def _sizes(self, shape: Shape) -> list[Any]:
        return [self.write(build.size_term(size)) for size in shape]

    def _matrix(self, value: Any) -> Any:
        return value if value.is_Matrix else self.sympy.ImmutableMatrix([[value]])

    def _symbol(self, symbol: Symbol) -> Any:
        name = sympy_name(symbol)
        if symbol.shape != SCALAR and (symbol.parameters or symbol.ranges):
            raise NoCounterpart("SymPy has no families or functions of matrices")
        if symbol.parameters:
            return self.sympy.Function(name, real=True)
        if symbol.ranges:
            return self.sympy.IndexedBase(name, real=True)
        if symbol.shape != SCALAR:
            return self.sympy.MatrixSymbol(name, *self._sizes(symbol.shape))
        return self.sympy.Symbol(name, **_assumptions(symbol, self.givens))

    def _operation(self, term: Apply, args: list[Any]) -> Any:
        sympy, sizes = self.sympy, self._sizes(term.shape) if term.shape != SCALAR else []
        writers: Mapping[Op, Callable[..., Any]] = {
            Op.PI: lambda: sympy.pi,
            Op.INFINITY: lambda: sympy.oo,
            Op.IDENTITY: lambda: sympy.Identity(sizes[0]),
            Op.ONES: lambda: sympy.OneMatrix(*sizes),
            Op.ZEROS: lambda: sympy.ZeroMatrix(*sizes),
            Op.NORMAL_CDF: lambda u: (1 + sympy.erf(u / sympy.sqrt(2))) / 2,
            Op.NORMAL_QUANTILE: lambda u: sympy.sqrt(2) * sympy.erfinv(2 * u - 1),
            Op.MATMUL: multiplied,
            Op.MATRIX_POWER: pow,
            Op.DIAGONAL_MATRIX: sympy.DiagMatrix,
            Op.ROW: lambda a, i: a[i - 1, 0] if term.shape == SCALAR else a[i - 1, :],
            Op.BESIDE: lambda *blocks: sympy.BlockMatrix([[*map(self._matrix, blocks)]]),
            Op.ABOVE: lambda *blocks: sympy.BlockMatrix([[self._matrix(b)] for b in blocks]),
            Op.MEMBER: lambda family, *indices: family[indices],
            Op.CALL: lambda function, *arguments: function(*arguments),
            Op.CASES: lambda *parts: sympy.Piecewise(*zip(parts[::2], parts[1::2], strict=True)),
        }
        if term.op in writers:
            return writers[term.op](*args)
        if term.op in _CLASSES:
            return getattr(sympy, _CLASSES[term.op])(*args)
        raise NoCounterpart(f"SymPy has no {term.op.name.lower()}")

    def _entrywise(self, term: Apply) -> Any:
        args = [self.write(arg) for arg in term.args]
        matrices = [arg for arg in args if arg.is_Matrix]
        if term.op == Op.ADD:
            return self.sympy.MatAdd(*args)
        if term.op == Op.MUL:
            scale = self.sympy.Mul(*(arg for arg in args if not arg.is_Matrix))
            return scale * self.sympy.hadamard_product(*matrices)
        if len(matrices) > 1:
            raise NoCounterpart("SymPy applies a function to the entries of one matrix only")
        entry = self.sympy.Dummy("x", real=True)
        operands = [entry if arg.is_Matrix else arg for arg in args]
        value = self._operation(Apply(term.op, (), SCALAR), operands)
        return matrices[0].applyfunc(self.sympy.Lambda(entry, value))

    def _binder(self, term: Bind) -> Any:
        sympy, counts = self.sympy, term.op in (Op.SUM, Op.PRODUCT, Op.STACK)
        facts = [apply(Op.INTEGER, term.variable)] if counts else []
        inner = _Writer(self.givens.plus(*facts))
        variable, body = inner.write(term.variable), inner.write(term.body)
        args = [self.write(arg) for arg in term.args]
        if term.op == Op.STACK:
            i, j = sympy.Dummy("i", integer=True), sympy.Dummy("j", integer=True)
            entry = self._matrix(body)[0, j if body.is_Matrix else 0].subs(variable, i + 1)
            return sympy.FunctionMatrix(*self._sizes(term.shape), sympy.Lambda((i, j), entry))
        if term.shape == SCALAR and term.op in _RANGED:
            return getattr(sympy, _RANGED[term.op])(body, (variable, *args))
        if term.shape == SCALAR and term.op in _SIDES:
            return sympy.Limit(body, variable, args[0], _SIDES[term.op])
        if term.shape == SCALAR and term.op == Op.DERIVATIVE:
            return sympy.Derivative(body, variable).subs(variable, args[0])
        raise NoCounterpart(f"SymPy has no {term.op.name.lower()} of this shape")


def _erf(u: Term) -> Term:
    return sub(mul(TWO, apply(Op.NORMAL_CDF, mul(sqrt(TWO), u))), ONE)


def _gamma(u: Term) -> Term:
    return apply(Op.GAMMA, u)


# SymPy classes that are written with other primitives.
_DEFINED: Mapping[str, Callable[..., Term]] = {
    "Pi": lambda: build.PI,
    "Exp1": lambda: exp(ONE),
    "EulerGamma": lambda: neg(apply(Op.POLYGAMMA, ZERO, ONE)),
    "Infinity": lambda: build.INFINITY,
    "NegativeInfinity": lambda: neg(build.INFINITY),
    "BooleanTrue": lambda: build.TRUE,
    "BooleanFalse": lambda: build.FALSE,
    "tan": lambda u: div(apply(Op.SIN, u), apply(Op.COS, u)),
    "sinh": lambda u: mul(HALF, sub(exp(u), exp(neg(u)))),
    "cosh": lambda u: mul(HALF, add(exp(u), exp(neg(u)))),
    "tanh": lambda u: div(sub(exp(u), exp(neg(u))), add(exp(u), exp(neg(u)))),
    "acos": lambda u: sub(mul(HALF, build.PI), apply(Op.ARCSIN, u)),
    "asinh": lambda u: log(add(u, sqrt(add(mul(u, u), ONE)))),
    "atanh": lambda u: mul(HALF, log(div(add(ONE, u), sub(ONE, u)))),
    "erf": _erf,
    "erfc": lambda u: sub(ONE, _erf(u)),
    "erfinv": lambda u: div(apply(Op.NORMAL_QUANTILE, mul(HALF, add(u, ONE))), sqrt(TWO)),
    "factorial": lambda u: _gamma(add(u, ONE)),
    "loggamma": lambda u: log(_gamma(u)),
    "beta": lambda a, b: div(mul(_gamma(a), _gamma(b)), _gamma(add(a, b))),
    "ceiling": lambda u: neg(apply(Op.FLOOR, neg(u))),
    "KroneckerDelta": lambda i, j: build.indicator(build.eq(i, j)),
    "StrictGreaterThan": lambda a, b: build.lt(b, a),
    "GreaterThan": lambda a, b: build.le(b, a),
    "MatAdd": add,
    "MatMul": build.times,
    "MatPow": lambda a, k: apply(Op.POWER if a.shape == SCALAR else Op.MATRIX_POWER, a, k),
    "HadamardProduct": mul,
    "HadamardPower": build.power,
    "MatrixElement": lambda a, i, j: build.entry(a, add(i, ONE), add(j, ONE)),
    "DiagMatrix": lambda a: apply(Op.DIAGONAL_MATRIX, a),
    "Identity": lambda n: build.identity(_size(n)),
    "OneMatrix": lambda m, n: build.ones(Shape(_size(m), _size(n))),
    "ZeroMatrix": lambda m, n: build.zeros(Shape(_size(m), _size(n))),
    **{name: lambda *args, op=op: apply(op, *args) for op, name in _CLASSES.items()},
}


def _size(term: Term) -> Size:
    size = as_size(term)
    if size is None:
        raise NoCounterpart("a size must be a polynomial in size letters")
    return size


def from_sympy(expression: Any, symbols: Iterable[Symbol] = ()) -> Term:
    """The expression as a term. A name stands for the one of `symbols` that has it, if any."""
    return _Reader({sympy_name(symbol): symbol for symbol in symbols}).read(expression)


class _Reader:
    def __init__(self, symbols: Mapping[str, Symbol]) -> None:
        self.symbols = symbols
        self.sympy = _sympy()

    def read(self, node: Any) -> Term:
        sympy, kind = self.sympy, type(node).__name__
        if isinstance(node, sympy.MatrixBase | sympy.BlockMatrix):
            rows = (node.blocks if isinstance(node, sympy.BlockMatrix) else node).tolist()
            return build.joined(
                Op.ABOVE, [build.joined(Op.BESIDE, [*map(self.read, row)]) for row in rows]
            )
        if isinstance(node, sympy.Rational):
            return number(int(node.p), int(node.q))
        if isinstance(node, sympy.Float):
            return number(Fraction(repr(float(node))))
        if isinstance(node, sympy.Symbol | sympy.MatrixSymbol):
            return self._symbol(node)
        if isinstance(node, sympy.Indexed) and node.base.name in self.symbols:
            return apply(Op.MEMBER, self.symbols[node.base.name], *map(self.read, node.indices))
        if isinstance(node, sympy.core.function.AppliedUndef):
            arguments = [self.read(arg) for arg in node.args]
            function = Symbol(kind, parameters=tuple(argument.shape for argument in arguments))
            return apply(Op.CALL, self.symbols.get(kind, function), *arguments)
        if isinstance(node, sympy.Piecewise):
            return apply(Op.CASES, *(self.read(part) for pair in node.args for part in pair))
        if kind in _DEFINED:
            return _DEFINED[kind](*map(self.read, node.args[: 1 if kind == "Inverse" else None]))
        return self._binder(node, kind)

    def _symbol(self, node: Any) -> Symbol:
        if node.name in self.symbols and not node.is_Dummy:
            return self.symbols[node.name]
        sizes = [_size(self.read(size)) for size in node.shape] if node.is_Matrix else [UNIT, UNIT]
        return Symbol(node.name, Shape(*sizes), serial=node.dummy_index if node.is_Dummy else 0)

    def _binder(self, node: Any, kind: str) -> Term:
        if kind in _RANGED.values() and all(len(limits) == 3 for limits in node.limits):
            op = next(op for op, name in _RANGED.items() if name == kind)
            return reduce(
                lambda body, ends: bind(op, self._symbol(ends[0]), body, *map(self.read, ends[1:])),
                node.limits,
                self.read(node.function),
            )
        if kind == "Derivative":
            return reduce(build.derivative, map(self._symbol, node.variables), self.read(node.expr))
        if kind == "Limit":
            body, variable, point, side = node.args
            op = next(op for op, sign in _SIDES.items() if sign == side.name)
            op = Op.LIMIT if point.is_infinite else op
            return bind(op, self._symbol(variable), self.read(body), self.read(point))
        raise NoCounterpart(f"no term stands for SymPy's {kind}")
