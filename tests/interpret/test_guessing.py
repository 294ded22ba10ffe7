"""Formulas with no givens: what is inferred, and that it is recorded."""

import pytest

from derive.interpret.plain import read
from derive.judge.judge import judge
from derive.judge.verdict import Verdict
from derive.read.errors import ReadError
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.walk import operations, unfold


def first(claim):
    return read(claim)[0]


def symbols(reading):
    return {symbol.name: symbol for symbol in reading.problem.statement.free}


def sides(claim):
    return unfold(first(claim).problem.statement).args


def test_shapes_follow_from_use():
    reading = first(r"\nabla_w \|Xw - y\|^2 = 2 X^T (Xw - y)")
    matrix, weights, targets = (symbols(reading)[name].shape for name in "Xwy")
    assert (weights, targets) == ((matrix.columns, UNIT), (matrix.rows, UNIT))
    assert not matrix.is_square
    assert reading.guesses
    assert not reading.opaque


def test_a_coefficient_stays_a_scalar_beside_matrices():
    found = symbols(first(r"(X^T X + \lambda I) w = X^T y"))
    assert found[r"\lambda"].shape == SCALAR


def test_capitals_do_not_commute_once_they_are_matrices():
    assert all(Op.MATMUL in operations(side) for side in sides("(AB)^T = A^T B^T"))


def test_randomness_follows_from_use():
    random = first("E[aX + b] = a E[X] + b").problem.givens.random_symbols
    assert {symbol.name for symbol in random} == {"X"}


def test_a_family_takes_the_range_of_its_sum():
    assert str(symbols(first(r"\sum_{i=1}^m x_i \ge 0"))["x"].shape) == "a vector of length m"


def test_a_range_letter_is_no_guess():
    assert first(r"\sum_{i=1}^m i = m").guesses == ()


@pytest.mark.parametrize(
    "claim",
    [
        r"p(x \mid y) = p(x)",
        "f(a + b) = f(a) + f(b)",
        r"E_q[X] = E_p[X]",
        r"\int_{\mathcal{X}} x \, dx = 1",
        r"\sum_{x \in S} x = 1",
        r"g(A \setminus B) = 0",
    ],
)
def test_an_unknown_piece_makes_a_reading_opaque(claim):
    assert first(claim).opaque


@pytest.mark.parametrize("body", ["y", r"\log p(z)", "f(z)", r"\mathcal{L}"])
def test_an_unknown_piece_may_depend_on_the_variable(body):
    derivative, _ = sides(rf"\frac{{\partial}}{{\partial t}} {body} = 0")
    assert derivative.variable in derivative.body.free


def test_an_unknown_function_in_an_average_is_random():
    reading = first(r"E[\hat f(0)] = 1")
    body = unfold(reading.problem.statement).args[0].args[0]
    assert reading.problem.givens.randomness(body)


def test_an_unread_operator_keeps_what_it_acts_on():
    left, right = sides(r"\frac{d^n}{dx^n} f g = f \frac{d^n}{dx^n} g")
    assert (left.op, right.op) == (Op.CALL, Op.MUL)


def test_data_that_nothing_calls_random_is_not_taken_for_a_constant():
    (reading,) = read(r"\operatorname{Var}(y) = 0", [r"y \in \mathbb{R}"])
    assert reading.opaque
    assert Op.COVARIANCE not in operations(reading.problem.statement)


def test_a_second_reading_names_its_guess():
    usual, other = read(r"a/2b = 1", [r"a, b \in \mathbb{R}"])
    assert (len(usual.guesses), len(other.guesses)) == (0, 1)


@pytest.mark.parametrize("claim", [r"w \cdot x = b", r"u \cdot v = \sum_{i=1}^n u_i v_i"])
def test_a_dot_between_vector_like_letters_is_an_inner_product(claim):
    assert Op.MATMUL in operations(sides(claim)[0])


def test_a_dot_between_other_letters_is_a_product():
    assert sides(r"u \cdot v = b")[0].op == Op.MUL


@pytest.mark.parametrize(
    ("claim", "given", "is_a_mean"),
    [
        ("E W = 0", ["Y := X B + E"], False),
        ("(A + E) W = A W + E W", [], False),
        ("(Y - X B) W^T = E W^T", [], False),
        ("E W = 0", [], True),
        ("A^T = E X X^T", [], True),
    ],
)
def test_a_plain_e_may_be_a_matrix(claim, given, is_a_mean):
    statement = read(claim, given)[0].problem.statement
    assert (Op.EXPECTATION in operations(statement)) is is_a_mean


def test_the_factors_of_kronecker_products_match_in_order():
    found = symbols(first(r"(A \otimes B)(C \otimes D) = AC \otimes BD"))
    assert found["A"].shape.columns == found["C"].shape.rows != found["D"].shape.rows


def test_a_size_that_an_earlier_formula_left_open_is_fixed_by_a_later_one():
    (reading,) = read("x^T y = 0", [r"x^T x = 1", r"y^T y = 1"])
    x, y = (symbols(reading)[name] for name in "xy")
    assert x.shape == y.shape != SCALAR
    assert sum(y in fact.free for fact in reading.problem.givens.facts) == 1


def test_an_open_size_is_never_a_letter_of_the_author():
    found = symbols(first("x^T x = n_1"))
    assert found["n_1"] not in found["x"].free


def test_a_clash_says_which_sizes_are_not_the_authors():
    with pytest.raises(ReadError, match="the text gives no size for `n_1`"):
        read("x + 2 = 0", ["x^T x = 1"])


def test_a_bold_capital_with_numbers_is_a_block():
    assert Op.ROW not in operations(sides(r"\mathbf{A}_{12} = \mathbf{A}")[0])


@pytest.mark.parametrize(
    "claim",
    [
        r"\sum_{i=1}^k a_ij = 1",
        r"\theta^T x = \theta_0 x_0 + \theta_1 x_1",
        r"\theta^T x = \sum_{j=0}^n \theta_j x_j",
        "(a + i b)(a - i b) = a^2 + b^2",
        "d(u v) = u dv + v du",
        "C_n^k = C_n^{n - k}",
        "A^T_{ij} = A_{ji}",
        r"\det(2 A) = 2^n \det A",
        r"A = \begin{matrix} 1 & \dots & 0 \\ \vdots & & \vdots \\ 0 & \dots & 1 \end{matrix}",
    ],
)
def test_a_doubtful_reading_is_no_ground_for_an_accusation(claim):
    assert first(claim).opaque


@pytest.mark.parametrize(
    "claim",
    [
        r"X^T X = \sum_{i=1}^n x_i x_i^T",
        r"X X^T = \sum_{i=1}^n x_i x_i^T",
        r"\sum_{i=1}^m (\theta^T x^{(i)} - y^{(i)})^2 = \|X \theta - y\|^2",
        r"x_k^T X^T X x_k = \sum_{i=1}^n (x_i^T x_k)^2",
        r"\det(I + c u w^T) = 1 + c u^T w",
        r"(u w^T + A)^T = w u^T + A^T",
        "w^T x = w_1 x_1 + w_2 x_2",
        r"e'e = \sum_{i=1}^n e_i^2",
        r"e^T e = \|e\|^2",
        r"x'Ax = \operatorname{tr}(Axx')",
        "x^{(i)T} w = w^T x^{(i)}",
        r"w^{*\top} x = x^T w^*",
        "c^{*2} x^T x = (c^*)^2 x^T x",
        r"|\vec a|^2 = \vec a \cdot \vec a",
    ],
)
def test_some_reading_of_the_usual_notation_for_vectors_is_proved(claim):
    proved = [each for each in read(claim) if judge(each.problem).verdict == Verdict.PROVED]
    assert any(Op.MATMUL in operations(each.problem.statement) for each in proved)


@pytest.mark.parametrize("product", [r"\prod_{i=1}^n x_i y_i \cdot c", r"\prod_{i=1}^n (x_i) c"])
def test_a_product_may_end_before_a_factor_without_its_index(product):
    outermost = [each.problem.statement.args[0].op for each in read(f"{product} = 1")]
    assert outermost == [Op.PRODUCT, Op.MUL]


def test_weights_beside_a_matrix_stay_scalars():
    assert symbols(first(r"x^T W x = \sum_{i=1}^n w_i x_i^2"))["w"].shape.columns == UNIT
