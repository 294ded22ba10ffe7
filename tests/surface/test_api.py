import inspect
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import derive
from derive.api.checking import expression_readings, sound_session
from derive.testing import assert_matches

FIT = [r"X \in \mathbb{R}^{N \times d}", r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^d"]
RANK = [*FIT, "X is full column rank"]
REAL = [r"x \in \mathbb{R}"]
x, e, sigma = sympy.symbols("x e sigma")
n = sympy.Symbol("n", integer=True, positive=True)
A, B = (sympy.MatrixSymbol(name, n, n) for name in "AB")


def verdicts(report):
    return [step.verdict for step in report.steps]


@pytest.mark.parametrize(
    ("formula", "givens", "expected"),
    [
        ("(x + 1)^2 = x^2 + 2x + 1 = x^2 + 1", REAL, ["proved", "refuted"]),
        ("$$x + x = 2x$$", REAL, ["proved"]),
        (r"x > 2 \Rightarrow x > 1", REAL, ["proved"]),
        ("|x| = x", "x > 0\n\n", ["proved"]),
        ("1 = 1", [r"x \in \frac"], ["unchecked", "proved"]),
        (sympy.Eq((x + sigma) ** 2, x**2 + sigma**2), [], ["refuted"]),
        (sympy.Eq(sympy.Abs(sigma), sigma), [r"\sigma > 0"], ["proved"]),
        (sympy.Eq(sympy.Abs(x), x), x > 0, ["proved"]),
        (sympy.Eq(sympy.Sum(x, (x, 1, n)), n * (n + 1) / 2), [], ["proved"]),
        (sympy.Eq(sympy.Trace(A * B), sympy.Trace(B * A)), [], ["proved"]),
        (sympy.Eq(A * B, B * A), [], ["refuted"]),
        (sympy.Eq(sympy.exp(x), e**x), [], ["refuted"]),
        (sympy.Eq(sympy.pi, sympy.Symbol("pi")), [], ["unchecked"]),
        (sympy.Eq(sympy.zeta(x), 1), [], ["unchecked"]),
        (sympy.true, [], ["unchecked"]),
    ],
)
def test_check(formula, givens, expected):
    report = derive.check(formula, givens)
    assert verdicts(report) == expected
    assert report.ok == bool(report) == (expected == ["proved"])


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "x + 1",
        "x := 1",
        "z = 1",
        "x + x = ?",
        r"x > 0, \sqrt{x^2} = x",
        r"\sqrt{x^2} = x \text{ if } x > 0",
        r"x := 1 \\ x = 1",
        r"\def\sin{\cos} \sin x = \cos x",
        "1 = 2 % derive: skip",
        "<!-- derive\nx = 1\n-->\nx = 1",
        "1 = 1$$ <!-- derive skip --> $$1 = 2",
    ],
)
def test_an_answer_cannot_grade_itself(answer):
    assert not derive.check(answer, REAL).ok
    assert not derive.check(r"\sqrt{x^2} = x", REAL).ok


@given(st.lists(st.sampled_from([*"x1=+^_{}()$|&<", r"\frac", r"\sum", r"\\", "E["]), max_size=12))
@settings(derandomize=True, deadline=None)
def test_any_text_gets_a_report(pieces):
    report = derive.check(" ".join(pieces), REAL)
    assert all(step.reason != "internal" for step in report.steps)
    assert str(report) and report._repr_markdown_()


def test_threads_get_the_verdicts_of_one():
    formulas = [rf"e^{{x + {k}}} = e^x e^{{{k + k % 2}}}" for k in range(24)]
    with ThreadPoolExecutor(4) as pool:
        passed = list(pool.map(lambda formula: derive.check(formula, REAL).ok, formulas))
    assert passed == [True, False] * 12


@pytest.mark.parametrize(
    ("question", "givens", "latex"),
    [
        (r"\nabla_w \|Xw - y\|^2", FIT, r"2 X^\top (X w - y)"),
        (r"\arg\min_w \|Xw - y\|^2", RANK, r"(X^\top X)^{-1} X^\top y"),
        (r"\operatorname{tr}(X (X^T X)^{-1} X^T)", RANK, "d"),
        (r"\nabla_w^2 (w^T A w)", [*FIT, r"A \in \mathbb{R}^{d \times d}"], r"A + A^\top"),
        (r"\operatorname{Var}(x)", [r"x \sim \mathrm{Exponential}(b)"], r"\frac{1}{b^2}"),
        (r"\int_0^1 t^3 dt", [], r"\frac{1}{4}"),
    ],
)
def test_closed_form(question, givens, latex):
    assert derive.closed_form(question, givens).latex == latex


@pytest.mark.parametrize(
    ("question", "givens"),
    [("E[2 Z]", ["Z is random"]), (r"\operatorname{tr}(X^T X)", FIT), (r"\int_0^1 t^t dt", [])],
)
def test_the_question_is_never_its_own_answer(question, givens):
    with pytest.raises(derive.NoClosedForm, match="no closed form"):
        derive.closed_form(question, givens)


def test_an_answer_that_fails_its_check_is_withheld(monkeypatch):
    from derive.judge import answer
    from derive.terms.build import ONE

    class Mistaken(answer.Prover):
        def simplify(self, term):
            return ONE

    monkeypatch.setattr(answer, "Prover", Mistaken)
    with pytest.raises(derive.NoClosedForm, match="not confirmed"):
        derive.closed_form(r"\frac{d}{dx} x^2", REAL)


@pytest.mark.parametrize(
    ("question", "givens"), [(r"\frac{", []), ("a = b", []), ("x", [r"x \in"])]
)
def test_closed_form_says_what_it_cannot_read(question, givens):
    with pytest.raises(ValueError, match=r"column|one expression|<given>"):
        derive.closed_form(question, givens)


def test_sympy_gets_its_own_symbols_back():
    answer = derive.closed_form(sympy.Derivative(sympy.sin(sigma * x), x))
    assert answer.to_sympy() == sigma * sympy.cos(sigma * x)
    assert answer._repr_latex_() == r"$\displaystyle \sigma \cos(\sigma x)$"


@pytest.mark.parametrize(
    "expression",
    [
        r"(X^T X + \lambda I)^{-1} X^T y + \mathbf{1}",
        r"\operatorname{tr}(X X^\dagger) + \det(X^T X) + \operatorname{rank}(X)",
        r"\operatorname{vec}(X \otimes w^T)",
        r"\operatorname{diag}(y) X \odot X",
        r"(X^T X + I)^{1/2} (X^T X)^2",
        r"\sum_{i=1}^N y_i X_{i,:} + (\max_i y_i) w^T",
        r"\prod_{i=1}^N \Phi(y_i) + \Gamma(\lambda) + \binom{N}{2} + y_{(1)}",
        r"\sum_{k=1}^K \|u_k\|_1 u_k",
        r"\begin{pmatrix} X & y \end{pmatrix}",
        r"\mathbb{1}[\lambda > 1] \operatorname{softmax}(w) + f(\lambda) w",
    ],
)
def test_numpy_agrees_with_the_exact_evaluator(expression):
    givens = [*FIT, r"\lambda > 0", r"u_k \in \mathbb{R}^d, k = 1, \dots, K"]
    givens += [r"f: \mathbb{R} \to \mathbb{R}"]
    formula = expression_readings(expression, sound_session(givens))[0]
    assert_matches(expression, formula.to_numpy(), givens)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"X": np.eye(2), "y": np.ones(2)}, TypeError, "missing a value for w"),
        ({"X": np.eye(2), "y": np.ones(3), "w": np.ones(2)}, ValueError, "y has length 3"),
        ({"X": np.ones(2), "y": np.ones(2), "w": np.ones(2)}, ValueError, "X must have 2 axes"),
    ],
)
def test_numpy_functions_check_their_arguments(arguments, error, words):
    with pytest.raises(error, match=words):
        derive.closed_form(r"\nabla_w \|Xw - y\|^2", FIT).to_numpy()(**arguments)


def test_a_failing_step_points_at_the_script():
    proof = derive.Derivation("Squares", given=REAL)
    proof.define("s", "x + 1")
    proof.step("s^2 = x^2 + 2x + 1", name="square")
    line = inspect.currentframe().f_lineno + 1
    proof.step("= x^2 + 1", name="slip")
    failed = proof.steps[-1]
    assert (failed.path, failed.line, failed.column) == (__file__, line, 17)
    assert (proof.ok, list(proof.formulas)) == (False, ["square"])
    with pytest.raises(derive.CheckFailed, match=f"test_api.py:{line}:17: refuted"):
        proof.verify()


def test_a_derivation_without_steps_is_not_ok():
    with pytest.raises(derive.CheckFailed, match="no step"):
        derive.Derivation(given=REAL).verify()


def test_a_derivation_displays_as_maths():
    proof = derive.Derivation("Doubling", given=REAL)
    proof.remark("Add it to itself.")
    proof.step("x + x = 2x")
    shown = proof._repr_markdown_()
    assert "Add it to itself." in shown and r"$\displaystyle x + x = 2 x$" in shown
