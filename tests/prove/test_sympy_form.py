import pytest
import sympy

from derive.terms.build import ONE, ZERO, expectation, lt, times, transpose
from derive.terms.givens import Givens
from derive.terms.size import UNIT, Shape, Size
from derive.terms.sympy_form import NoCounterpart, from_sympy, to_sympy
from derive.terms.term import Symbol

x, n = sympy.symbols("x n", real=True)
A = sympy.MatrixSymbol("A", n, n)
v = sympy.MatrixSymbol("v", n, 1)


@pytest.mark.parametrize(
    "expression",
    [
        x**2 / 3 - sympy.exp(-x) * sympy.log(n),
        sympy.Piecewise((x, x < 1), (sympy.pi, True)),
        sympy.erf(x) + sympy.Max(x, n),
        sympy.Function("f", real=True)(x).diff(x),
        A.T * A.inv() * v + 2 * v,
        sympy.Trace(A**3) * sympy.Determinant(A + sympy.Identity(n)),
        sympy.hadamard_product(A, A.T),
    ],
)
def test_an_expression_comes_back_unchanged(expression):
    assert to_sympy(from_sympy(expression)).doit() == expression.doit()


def test_binders_keep_their_value():
    k = sympy.Symbol("k", integer=True)
    total = sympy.Sum(k**2, (k, 1, 4)) + sympy.Integral(x, (x, 0, 2))
    assert to_sympy(from_sympy(total)).doit() == 32


def test_an_inner_product_is_a_scalar():
    w = Symbol("w", Shape(Size.of(2), UNIT))
    value = to_sympy(times(transpose(w), w))
    assert value.subs(to_sympy(w), sympy.ImmutableMatrix([3, 4])).doit() == 25


def test_signs_come_from_the_givens_alone():
    sigma = Symbol(r"\sigma")
    assert to_sympy(sigma).is_positive is None
    assert to_sympy(sigma, Givens((lt(ZERO, sigma),))).is_positive
    assert from_sympy(to_sympy(sigma), [sigma]) == sigma


def test_what_the_other_side_lacks_is_refused():
    with pytest.raises(NoCounterpart):
        to_sympy(expectation(ONE))
    with pytest.raises(NoCounterpart):
        from_sympy(sympy.I * x)
