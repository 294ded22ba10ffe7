"""What no claim in LaTeX reaches: divergence, integrals over vectors, and laws that move."""

import pytest

from derive.interpret.plain import problem
from derive.prove.calculus.divergence import diverges
from derive.prove.proof import prove
from derive.prove.prover import Prover
from derive.terms.build import INFINITY, derivative, eq, neg
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.walk import bind

DIVERGENT = [
    r"\sum_{k=1}^\infty \frac{1}{k}",
    r"\sum_{k=2}^\infty \frac{1}{k \log k}",
    r"\sum_{k=0}^\infty (-1)^k",
    r"\sum_{k=0}^\infty (-2)^k",
    r"\sum_{k=0}^\infty 2^k",
    r"\int_{-1}^1 \frac{1}{x^2} dx",
    r"\int_0^1 \frac{1}{x} dx",
    r"\int_{-\infty}^\infty \frac{x}{1 + x^2} dx",
    r"\int_0^\infty \sin x \, dx",
    r"\lim_{x \to 0} \frac{|x|}{x}",
    r"\lim_{x \to 0} e^{-1/x}",
    r"\lim_{x \to 0} \sin(1/x)",
    r"\lim_{n \to \infty} (-1)^n",
]
CONVERGENT = [
    r"\sum_{k=2}^\infty \frac{1}{k (\log k)^2}",
    r"\sum_{k=1}^\infty \frac{(-1)^k}{k}",
    r"\sum_{k=0}^\infty (-1/2)^k",
    r"\int_0^1 \frac{1}{\sqrt{x}} dx",
    r"\int_{-1}^1 \frac{\sin x}{x} dx",
    r"\int_0^\infty \sin(x^2) dx",
    r"\int_0^\infty e^{-x} \sin x \, dx",
    r"\lim_{x \to 0} x \sin(1/x)",
    r"\lim_{x \to \infty} (\sin^2 x + \cos^2 x)",
    r"\lim_{n \to \infty} (-1)^{2n}",
    r"\lim_{n \to \infty} \sin(\pi n)",
]


@pytest.mark.parametrize("text", DIVERGENT + CONVERGENT)
def test_divergence_is_shown_only_where_there_is_no_value(text):
    posed = problem(f"{text} = 0", []).unfolded()
    assert diverges(posed.statement.args[0], Prover(posed.givens)) == (text in DIVERGENT)


def is_proved_under(operator, letter, claim, given):
    posed = problem(claim, given).unfolded()
    left, right = posed.statement.args
    (variable,) = {s for fact in posed.givens.facts for s in fact.free if s.name == letter} or {
        s for s in left.free if s.name == letter
    }
    return prove(Problem(eq(operator(left, variable), right), posed.givens)) is not None


def over_space(body, variable):
    return bind(Op.INTEGRAL, variable, body, neg(INFINITY), INFINITY)


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        (r"\exp(-x^T S x / 2 + m^T x) = (2\pi)^{d/2} |S|^{-1/2} \exp(m^T S^{-1} m / 2)", True),
        (r"\exp(x^T S x / 2) = (2\pi)^{d/2} |S|^{-1/2}", False),
        (r"\mathcal{N}(x \mid m, S) = 1", True),
        (r"x^T x \mathcal{N}(x \mid m, S) = m^T m + \operatorname{tr}(S)", True),
        (r"x^T x \mathcal{N}(x \mid m, S) = m^T m", False),
    ],
)
def test_gaussian_integrals_over_a_vector(claim, holds):
    given = [r"x, m \in \mathbb{R}^d", r"S \in \mathbb{R}^{d \times d}", r"S \succ 0"]
    assert is_proved_under(over_space, "x", claim, given) == holds


@pytest.mark.parametrize(("slope", "holds"), [("2m", True), ("0", False)])
def test_an_average_moves_with_the_parameter_of_its_law(slope, holds):
    given = [r"m \in \mathbb{R}", r"X \sim \mathcal{N}(m, 1)"]
    assert is_proved_under(derivative, "m", f"E[X^2] = {slope}", given) == holds
