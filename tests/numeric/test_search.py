"""The numeric side alone, on claims and their false twins. Givens are separated by `;`."""

import pytest

from derive.interpret.plain import problem
from derive.judge.measure import Measurement
from numeric.search.finding import Effort, Outcome

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
REALS = r"x, y \in \mathbb{R}"
SIMPLEX = r"p_i > 0, i = 1, \dots, K; \sum_{i=1}^K p_i = 1"
EIGENPAIR = SQUARE + r"; u \in \mathbb{R}^n; c \in \mathbb{R}; A u = c u; \|u\| = 1"


def finding(givens, claim, effort):
    facts = [given.strip() for given in givens.split(";") if given]
    return Measurement(problem(claim, facts).unfolded()).finding(effort)


CERTIFIED = [
    (REALS, r"\sin^2 x + \cos^2 x = 1", r"\sin^2 x + \cos^2 x = 1 + 10^{-200}"),
    (REALS, r"e^x \ge 1 + x", r"e^x > 1 + x"),
    ("x > 0", r"x \log x \ge -0.3679", r"x \log x \ge -0.3678"),
    (REALS, r"|x - 700| \ge 0", r"|x - 700| > 0.01"),
    (r"n \in \mathbb{N}", r"3^n \ge n^3", r"n^{10} \ge 1.01^n"),
    (REALS, r"x = y \Rightarrow x^2 = y^2", r"x^2 = y^2 \Rightarrow x = y"),
    (REALS, r"x < y \iff e^x < e^y", r"x < y \iff x \le y"),
    (REALS, r"x^2 = 2 \Rightarrow x^4 = 4", r"x^2 = 2 \Rightarrow x = \sqrt{2}"),
    (REALS + "; x^2 > 99; x^2 < 101", "|x| > 9", "x > 9"),
    (SIMPLEX, r"\sum_{i=1}^K p_i^2 \ge 1/K", r"\sum_{i=1}^K p_i^2 \le 1/K"),
    (SQUARE, r"\det(AB) = \det(BA)", r"\operatorname{rank}(AB) = \operatorname{rank}(BA)"),
    (SQUARE, r"AB = I \Rightarrow BA = I", r"AB = 0 \Rightarrow BA = 0"),
    (SQUARE, r"A^T A = 0 \Rightarrow A = 0", r"A^2 = 0 \Rightarrow A = 0"),
    (SQUARE + "; A is orthogonal", r"\det(A)^2 = 1", r"\det(A) = 1"),
    (SQUARE + "; A is idempotent", r"\operatorname{tr} A = \operatorname{rank}(A)", "A^T = A"),
    (SQUARE + r"; B \succeq 0; A \succeq B", r"\det A \ge \det B", r"A^2 \succeq B^2"),
    (SQUARE + r"; A \succ 0", r"A^{1/2} A^{1/2} = A", r"(2A)^{1/2} = 2 A^{1/2}"),
    (EIGENPAIR, r"\|A u\| = |c|", r"\|A^T u\| = |c|"),
    (SQUARE, r"\nabla_A \log |\det A| = A^{-T}", r"\nabla_A \log |\det A| = A^{-1}"),
    (
        r"f: \mathbb{R} \to \mathbb{R}; x \in \mathbb{R}",
        r"\frac{d}{dx} f(x^2) = 2 x f'(x^2)",
        r"\frac{d}{dx} f(x^2) = 2 x f'(x)",
    ),
    ("", r"\int_0^3 |t - 1| dt = 5/2", r"\int_0^3 |t - 1| dt = 3/2"),
    ("", r"\int_0^1 \int_0^s t \, dt \, ds = 1/6", r"\int_0^1 \int_0^s t \, dt \, ds = 1/4"),
    (
        r"y_i \in \mathbb{R}, i = 1, \dots, n",
        r"\arg\min_{m \in \mathbb{R}} \sum_{i=1}^n (y_i - m)^2 = \frac1n \sum_{i=1}^n y_i",
        r"\arg\min_{m \in \mathbb{R}} \sum_{i=1}^n |y_i - m| = \frac1n \sum_{i=1}^n y_i",
    ),
    (
        r"x > 0; a > 0; g(x) := a x^a e^{-x}",
        r"g(x) \propto x^a e^{1 - x}",
        r"g(x) \propto x^{a - 1} e^{-x}",
    ),
    ("", r"\pi \approx 3.141", r"\pi \approx 3.143"),
]

ESTIMATED = [
    ("a > 0", r"\int_0^\infty t^{a-1} e^{-t} dt", r"\Gamma(a)", r"\Gamma(a + 1)"),
    ("", r"\int_{-\infty}^\infty e^{-100 (t - 40)^2} dt", r"\sqrt{\pi}/10", "0"),
    ("", r"\int_1^\infty \frac{1}{t} dt", r"\infty", "1"),
    ("", r"\int_0^\infty e^{2t} e^{-t} dt", r"\infty", "-1"),
    (
        r"q: \mathbb{R} \to \mathbb{R}",
        r"\int_0^\infty q'(t) dt",
        "-q(0)",
        "q(0)",
    ),
    ("", r"\sum_{k=1}^\infty k^{-2}", r"\pi^2/6", "1644/1000"),
    ("", r"\sum_{k=1}^\infty (-1)^k / k", r"-\log 2", r"\log 2"),
    (r"c \in \mathbb{R}", r"\lim_{n \to \infty} (1 + c/n)^n", "e^c", "1 + c"),
    ("", r"\lim_{n \to \infty} n^{-2} \sum_{k=1}^n k", "1/2", "1"),
    ("", r"\lim_{t \to 0} \frac{1 - \cos t}{t^2}", "1/2", "0"),
    ("", r"\min_{t > 0} (t + 4/t)", "4", "2"),
]


@pytest.mark.parametrize(("givens", "true", "false"), CERTIFIED)
def test_a_false_twin_fails_for_certain(givens, true, false):
    assert finding(givens, true, Effort.CONFIRM).outcome == Outcome.HOLDS
    assert finding(givens, false, Effort.THOROUGH).outcome == Outcome.FAILS


@pytest.mark.parametrize(("givens", "side", "right", "wrong"), ESTIMATED)
def test_an_estimate_alone_never_refutes(givens, side, right, wrong):
    assert finding(givens, f"{side} = {right}", Effort.CONFIRM).outcome == Outcome.HOLDS
    assert finding(givens, f"{side} = {wrong}", Effort.CONFIRM).outcome == Outcome.SEEMS_TO_FAIL


@pytest.mark.parametrize(
    ("givens", "claim"),
    [
        (REALS, r"1 + e^{-x} > 1"),
        ("x > 50", r"\log(1 + e^x) - x = \log(1 + e^{-x})"),
        ("x > 0", r"e^x > 1 + x"),
        (r"s \ge 0", r"\arg\min_{v > 0} (\log v + s/v) = s"),
    ],
)
def test_extreme_values_raise_no_false_alarm(givens, claim):
    assert finding(givens, claim, Effort.THOROUGH).outcome == Outcome.HOLDS


def test_a_counterexample_is_small_and_round():
    witness = finding(SQUARE, "AB = BA", Effort.CONFIRM).witness
    assert witness.sizes == (("n", 2),)
    assert all(set(text) <= set("[]01,; ") for _, text in witness.values)
