"""What givens and claims mean, against terms that are built by hand."""

from fractions import Fraction

import pytest

from derive.interpret.givens import declares, new_name, state
from derive.interpret.plain import problem, read, scope_of
from derive.interpret.readings import Layout
from derive.read.errors import Fault, ReadError
from derive.read.tokens import tokenize
from derive.terms import build
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.size import UNIT, Shape, Size
from derive.terms.term import Symbol
from derive.terms.walk import apply, operations, unfold

N, D = Size.of("n"), Size.of("d")
REALS = r"a, b \in \mathbb{R}"
REGRESSION = [r"X \in \mathbb{R}^{n \times d}", r"w \in \mathbb{R}^d", r"y \in \mathbb{R}^n"]


def left_side(claim, given):
    return unfold(problem(claim, given).statement).args[0]


def printed(claim, given):
    return to_latex(unfold(problem(claim, given).statement))


def facts(*given):
    return {to_latex(fact) for fact in scope_of(given).givens.facts}


def test_a_product_of_matrices_is_typed():
    matrix, vector = Symbol("X", Shape(N, D)), Symbol("w", Shape(D, UNIT))
    assert left_side("Xw = y", REGRESSION) == apply(Op.MATMUL, matrix, vector)


def test_sizes_are_positive_integers():
    assert facts(r"w \in \mathbb{R}^d") == {r"d \in \mathbb{Z}", r"1 \le d"}


def test_only_the_givens_that_bear_on_a_claim_come_with_it():
    assert list(map(to_latex, problem("a = 1", ["a > 0", "b > 0"]).givens.facts)) == ["a > 0"]


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("g(a + b) = a(a + b)", [REALS, "g(u) := u^2"], "(a + b)^2 = a (a + b)"),
        ("S^2 = a", [REALS, "S^2 := a + b"], "a + b = a"),
        ("c_2 = 1", [r"c_k := k^2, k = 1, \dots, 5"], "2^2 = 1"),
        ("L(b) = 0", [REALS, "r := a - 1", "L(a) := r^2"], "(b - 1)^2 = 0"),
        ("F(a) = b", [REALS, "F means G", "G(u) := 2u"], "2 a = b"),
        ("noise = 2n", [r"noise \in \mathbb{R}", "n means N"], r"\mathrm{noise} = 2 N"),
        (r"a^T = b", [REALS, r"T \in \mathbb{N}"], "a^T = b"),
        (r"a^T = b", [REALS], "a = b"),
        ("E(a + b) = 0", [REALS, r"E \in \mathbb{R}"], "E (a + b) = 0"),
        (r"\exp(y)^T y = 0", REGRESSION, r"(e^y)^\top y = 0"),
        (r"\sum_{s \in \{2, 3\}} s a = 0", [REALS], "2 a + 3 a = 0"),
        ("X^T X = I", REGRESSION, r"X^\top X = I_d"),
        ("y_i = 0", REGRESSION, r"y_i = 0, \; i = 1, \dots, n"),
        (r"y_{(1)} \le y_1", REGRESSION, r"y_{(1)} \le y_1"),
        (r"a = 1 \iff a = b \lor b = 2", [REALS], r"a = 1 \iff (a = b \lor b = 2)"),
        (
            r"x^{(2)}_1 = 0",
            [r"x^{(i)} \in \mathbb{R}^d, i = 1, \dots, n"],
            "(x_2)_1 = 0",
        ),
        (
            "g(X) = 0",
            ["X is random", "Y is random", r"g(x) := E[Y \mid X = x]"],
            r"\mathbb{E}[Y \mid X] = 0",
        ),
    ],
)
def test_a_claim_in_primitives(claim, given, expected):
    assert printed(claim, given) == expected


def test_a_scalar_function_acts_entry_by_entry():
    given = [r"A \in \mathbb{R}^{n \times n}", r"t \in \mathbb{R}", "g(t) := t(1 - t)"]
    value = left_side("g(A) = A", given)
    assert value.shape == Shape(N, N)
    assert Op.MATMUL not in operations(value)


def test_a_derivative_sees_through_definitions_and_not_through_givens():
    derivative = left_side(r"\frac{d}{da} s = 4", [REALS, "s := a^2", "a = 2"])
    assert derivative.variable in derivative.body.free
    assert derivative.variable != Symbol("a")
    assert derivative.args == (Symbol("a"),)


def test_a_sum_does_not_capture_a_size_of_the_same_letter():
    total = left_side(r"\sum_{d=1}^n y_d w^T w = 0", REGRESSION)
    assert Symbol("d") in total.free


def test_a_jacobian_has_both_layouts():
    found = read(
        r"\frac{\partial Aw}{\partial w} = A", [*REGRESSION, r"A \in \mathbb{R}^{d \times d}"]
    )
    assert [reading.layout for reading in found] == [Layout.DENOMINATOR, Layout.NUMERATOR]
    assert not any(reading.guesses for reading in found)


def test_only_a_lone_decimal_in_a_claim_is_rounded():
    rounded = problem("a = 0.80", [REALS]).statement
    assert rounded.op == Op.ROUNDS_TO
    assert [arg.value for arg in rounded.args[1:]] == [Fraction(4, 5), Fraction(1, 100)]
    assert problem("a = 0.8 b", [REALS]).statement.op == Op.EQ
    assert scope_of(["a = 0.8"]).givens.facts == (build.eq(Symbol("a"), build.number(4, 5)),)


def test_independence_is_there_only_if_it_is_given():
    law = r"\mathcal{N}(0, 1), i = 1, \dots, n"
    identical = r"x_i \text{ is iid}, \; i = 1, \dots, n"
    assert identical in facts(rf"x_i \overset{{iid}}{{\sim}} {law}")
    assert identical not in facts(rf"x_i \sim {law}")


def test_a_member_is_not_independent_of_itself():
    given = facts(r"x_i is random, i = 1, \dots, n", r"x_i \perp x_j, i, j = 1, \dots, n")
    assert any(fact.startswith(r"i \ne j \Rightarrow") for fact in given)


def test_a_new_shape_drops_what_was_given_and_a_constraint_does_not():
    assert "x > 0" in facts("x > 0", r"x \in \mathbb{R}", "x < 3")
    assert "x > 0" not in facts("x > 0", r"x \in \mathbb{R}^n")
    assert scope_of([REALS, "c := a", r"a \in \mathbb{R}^n"]).meaning("c") is None
    assert facts("x > 0", "reset") == set()


def test_a_shape_may_come_after_randomness():
    assert facts("x is random", "E[x] = 0", r"x \in \mathbb{R}^n") >= {
        r"x \text{ is random}",
        r"\mathbb{E}[x] = \mathbf{0}",
    }


def test_bold_and_plain_are_one_symbol_unless_they_differ():
    assert printed(r"\mathbf{w} = w", REGRESSION) == "w = w"
    with pytest.raises(ReadError, match="one side is a vector"):
        problem(r"\mathbf{a} = a", [REALS, r"\mathbf{a} \in \mathbb{R}^n"])


def test_a_family_of_weights_leaves_pi_the_constant():
    assert left_side(r"\pi = 3", [r"\pi_k > 0, k = 1, \dots, K"]) == build.PI


def test_a_zero_block_takes_the_size_that_fits():
    claim = r"\begin{bmatrix} X^T & I_d \end{bmatrix} \begin{bmatrix} y \\ 0 \end{bmatrix} = w"
    assert left_side(claim, REGRESSION).args[1].shape == Shape(N + D, UNIT)


def test_sizes_that_the_givens_equate_fit():
    assert problem(r"\operatorname{tr}(X) = 0", [*REGRESSION, "n = d"]).statement.op == Op.EQ


@pytest.mark.parametrize(
    ("claim", "given", "reason"),
    [
        ("X w = w", REGRESSION, Fault.SHAPE),
        ("X^{-1} y = w", REGRESSION, Fault.SHAPE),
        (r"X^T X + 1 = X^T X", REGRESSION, Fault.SHAPE),
        (r"X \mathbf{v} = w", REGRESSION, Fault.GUESSED_SHAPE),
        ("(a + b = 1", [REALS], Fault.UNBALANCED),
        (r"a \bmod b = 1", [REALS], Fault.UNREADABLE),
        ("2^10 = 1024", [], Fault.UNREADABLE),
        (r"a \approx b", [REALS], Fault.UNREADABLE),
        (r"\frac{d}{da} E[Z] = 1", [REALS, r"Z \sim N(a, 1)"], Fault.UNREADABLE),
        ("F(Z) = 1", ["Z is random", r"F(u) := P(Z \le u)"], Fault.UNREADABLE),
        ("9^{9^{9^9}} = 1", [], Fault.LIMIT),
        ("(10^9)! = 1", [], Fault.LIMIT),
        ("(" * 100 + "1" + ")" * 100 + " = 1", [], Fault.LIMIT),
        ("1 + " * 5000 + "1 = 1", [], Fault.LIMIT),
        ("7" * 2000 + " = 1", [], Fault.LIMIT),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_refusal_has_its_reason(claim, given, reason):
    with pytest.raises(ReadError) as refusal:
        problem(claim, given)
    assert refusal.value.reason == reason


def test_a_clash_points_at_its_place():
    claim = "y = y + X^{-1} y"
    with pytest.raises(ReadError) as refusal:
        problem(claim, REGRESSION)
    assert claim[refusal.value.start : refusal.value.end] == "X^{-1} y"


@pytest.mark.parametrize(
    ("relation", "expected"),
    [
        (r"v \in \mathbb{R}^d", True),
        (r"c := 2", True),
        (r"Z \sim \mathcal{N}(0, 1)", True),
        (r"f: \mathbb{R} \to \mathbb{R}", True),
        (r"a \in [0, 1]", False),
        (r"2 Z \sim \mathcal{N}(0, 4)", False),
        (r"\min(a, b) \sim \mathrm{Exponential}(1)", False),
        (r"\exp(a) \in (0, 1)", False),
        ("a = b", False),
    ],
)
def test_declarations_are_told_by_their_form(relation, expected):
    assert declares(scope_of([REALS]), tokenize(relation)) is expected


@pytest.mark.parametrize(
    ("side", "expected"),
    [("h(u)", "h(u)"), (r"\hat w", r"\hat{w}"), ("w", None), ("w_1", None), ("E[Z]", None)],
)
def test_new_names(side, expected):
    assert new_name(scope_of(REGRESSION), tokenize(side)) == expected


@pytest.mark.parametrize(
    ("side", "is_new"),
    [
        (r"\mathbb{1}[a > 0]", False),
        ("I(a = 1)", False),
        (r"\mathbf{P}(Z > 0 \mid W)", False),
        (r"\mathbf{E}[Z]", False),
        ("B(a + 1, b)", False),
        ("I(a)", True),
        (r"\mathbf{E}(a)", True),
        ("B(u, v)", True),
    ],
)
def test_built_in_notation_is_no_new_name(side, is_new):
    assert (new_name(scope_of([REALS]), tokenize(side)) is not None) is is_new


@pytest.mark.parametrize("bar", ["|", r"\mid"])
def test_a_law_given_any_value_is_the_conditional_law(bar):
    prior, plain = r"X \sim N(0, 1)", r"Y \mid X \sim N(2 X, 1)"
    assert facts(prior, rf"Y {bar} X = x \sim N(2 x, 1)") == facts(prior, plain)


@pytest.mark.parametrize("value", ["1", "c"])
def test_a_law_given_one_value_says_nothing_of_the_others(value):
    given = facts("c > 0", "X is random", rf"Y \mid X = {value} \sim N({value}, 1)")
    assert not any(r"\sim" in fact for fact in given)


def test_a_named_list_in_round_brackets_is_a_column():
    assert left_side("v = 0", [REALS, "v := (a, b)"]).shape == Shape(Size.of(2), UNIT)


def test_primes_in_a_superscript_are_primes():
    assert printed(r"f^{\prime\prime}(a) = 0", [REALS, "f(u) := u^3"]) == printed(
        "f''(a) = 0", [REALS, "f(u) := u^3"]
    )


def test_a_percentage_is_a_hundredth():
    assert printed(r"a \% = 0", [REALS]) == printed(r"a \cdot 0.01 = 0", [REALS])


def test_a_definition_may_not_rest_on_itself():
    with pytest.raises(ReadError, match="itself"):
        state(scope_of([REALS]), tokenize("a := a - b"))
