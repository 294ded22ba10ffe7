"""The tower of numbers and the linear algebra, against mpmath and against their definitions."""

from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.terms.ops import Op as TermOp
from numeric import functions, linear
from numeric.evaluator import RULES, evaluator
from numeric.graph import Node, Number, Symbol
from numeric.matrices import Matrix
from numeric.ops import Op
from numeric.scalars import Dual
from numeric.truth import TooMuchWork, Truth, Undecided, Undefined

SMOOTH = [
    (functions.exp, mpmath.exp),
    (functions.log, mpmath.log),
    (functions.sin, mpmath.sin),
    (functions.cos, mpmath.cos),
    (functions.arcsin, mpmath.asin),
    (functions.arctan, mpmath.atan),
    (functions.gamma, mpmath.gamma),
    (functions.normal_cdf, mpmath.ncdf),
    (functions.normal_quantile, lambda p: mpmath.sqrt(2) * mpmath.erfinv(2 * p - 1)),
    (lambda x: functions.power(x, x), lambda x: x**x),
    (lambda x: functions.power(-x, fmpq(-3)), lambda x: (-x) ** -3),
    (lambda x: functions.binomial(x, fmpq(3)), lambda x: mpmath.binomial(x, 3)),
]


@pytest.mark.parametrize(("function", "reference"), SMOOTH)
def test_value_and_two_derivatives(function, reference):
    one = fmpq(1)
    jet = function(Dual(2, Dual(1, fmpq(3, 10), one), one))
    found = jet.value.value, jet.slope.value, jet.slope.slope
    for order, value in enumerate(found):
        expected = mpmath.diff(reference, mpmath.mpf("0.3"), order)
        assert float(value) == pytest.approx(float(expected), rel=1e-9)


def test_rational_results_stay_exact():
    assert functions.power(fmpq(8, 27), fmpq(-2, 3)) == fmpq(9, 4)
    assert type(functions.exp(functions.log(fmpq(1)))) is fmpq
    assert functions.gamma(fmpq(21)) == 2432902008176640000


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: functions.log(fmpq(0)),
        lambda: functions.power(fmpq(0), fmpq(-1)),
        lambda: functions.power(fmpq(-8), fmpq(1, 3)),
        lambda: functions.gamma(fmpq(-2)),
        lambda: linear.inverse(Matrix(2, 2, [fmpq(1)] * 4)),
    ],
)
def test_undefined(attempt):
    with pytest.raises(Undefined):
        attempt()


def test_a_ball_around_zero_is_undecided_and_not_undefined():
    with pytest.raises(Undecided):
        functions.log(arb(0, 1e-30))


def test_huge_values_are_refused_or_enclosed():
    nine = Number(9)
    with pytest.raises(Undecided):
        evaluator({}).value(nine ** (nine ** (nine**nine)))
    assert functions.gamma(fmpq(10**9)) > arb(10) ** 10**9
    with pytest.raises(TooMuchWork):
        evaluator({}).value(Node(Op.IDENTITY, shape=(Number(10**5), Number(10**5))))


def test_overlapping_balls_decide_nothing():
    x = Symbol("x")
    scope = evaluator({x: fmpq(2)})
    twice = (x ** Fraction(1, 3)) ** 3
    assert scope.truth(Node(Op.EQ, twice, x)) == Truth.LIKELY
    assert scope.truth(Node(Op.LT, twice, x)) == Truth.UNLIKELY
    assert scope.truth(Node(Op.EQ, x + Fraction(1, 10**500), x)) == Truth.FALSE


def matrices(height, width):
    entries = st.lists(
        st.integers(-2, 2).map(fmpq), min_size=height * width, max_size=height * width
    )
    return entries.map(lambda values: Matrix(height, width, values))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.tuples(st.integers(1, 4), st.integers(1, 4)).flatmap(lambda shape: matrices(*shape)))
def test_pseudo_inverse_meets_the_penrose_conditions(a):
    b = linear.pseudo_inverse(a)
    assert (a @ b @ a, b @ a @ b) == (a, b)
    assert ((a @ b).transposed, (b @ a).transposed) == (a @ b, b @ a)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(matrices(3, 3))
def test_gram_matrices_are_semidefinite_and_have_roots(a):
    gram = a.transposed @ a
    assert linear.definiteness(gram, strict=False) == Truth.TRUE
    assert (linear.definiteness(gram, strict=True) == Truth.TRUE) == (linear.rank(a) == 3)
    root = linear.semidefinite_power(gram, fmpq(1, 2))
    assert all(
        arb(x).overlaps(arb(y)) for x, y in zip((root @ root).entries, gram.entries, strict=True)
    )


def test_every_operation_is_mirrored_and_has_a_rule():
    names = {op.name for op in TermOp}
    assert {op.name for op in Op} == names | {"NUMBER", "SYMBOL"}
    of_chance = {op for op in Op if Op.EXPECTATION <= op <= Op.WISHART_LAW}
    of_chance |= {Op.RANDOM, Op.HAS_LAW, Op.INDEPENDENT, Op.IID}
    restated = {Op.SYMBOL, Op.WHERE, Op.PROPORTIONAL}
    assert set(Op) - set(RULES) == of_chance | restated
