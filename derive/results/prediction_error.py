"""The variance of a least-squares prediction, and its mean over the new input."""

from collections.abc import Iterator

from derive import Derivation
from derive.results.result import Basis, Comparison, Formulas, Result, comparisons
from numeric.results.prediction_error import simulate
from numeric.results.simulator import Simulator


def script(proof: Derivation) -> None:
    _for_fixed_inputs(proof)
    proof.given("reset")
    _for_gaussian_inputs(proof)


def _for_fixed_inputs(proof: Derivation) -> None:
    proof.given(
        r"X \in \mathbb{R}^{n \times p}",
        "X is full column rank",
        r"\beta, x_0 \in \mathbb{R}^p",
        r"\sigma > 0",
        r"\epsilon \sim \mathcal{N}(0, \sigma^2 I_n)",
    )
    proof.define(r"\hat\beta", r"(X^T X)^{-1} X^T (X \beta + \epsilon)")
    proof.step(r"E[x_0^T \hat\beta] = x_0^T \beta")
    proof.step(r"\operatorname{Var}(x_0^T \hat\beta) = E[(x_0^T (X^T X)^{-1} X^T \epsilon)^2]")
    proof.step(r"= \sigma^2 x_0^T (X^T X)^{-1} x_0", name="variance at x_0")

    proof.remark("Hold X fixed, and draw the new input with the second moments of its rows.")
    proof.given(
        r"\Sigma \in \mathbb{R}^{p \times p}",
        r"X^T X = n \Sigma",
        "x_0 is random",
        r"E[x_0 x_0^T] = \Sigma",
    )
    proof.step(
        r"E[\sigma^2 x_0^T (X^T X)^{-1} x_0]"
        r" = \frac{\sigma^2}{n} \operatorname{tr}(\Sigma^{-1} E[x_0 x_0^T])"
    )
    proof.step(r"= \frac{p \sigma^2}{n}", name="mean, X fixed")


def _for_gaussian_inputs(proof: Derivation) -> None:
    proof.remark("When the inputs are drawn too, the inverse of X^T X is larger on average.")
    proof.given(
        r"\Sigma \in \mathbb{R}^{p \times p}",
        r"\Sigma is positive definite",
        r"X \in \mathbb{R}^{n \times p}",
        "n > p + 1",
        r"\sigma > 0",
        r"X_{i,:} \overset{iid}{\sim} \mathcal{N}(0, \Sigma), i = 1, \dots, n",
        r"x_0 \sim \mathcal{N}(0, \Sigma)",
        r"X \perp x_0",
    )
    proof.step(
        r"E[\sigma^2 x_0^T (X^T X)^{-1} x_0] = \sigma^2 \operatorname{tr}(E[(X^T X)^{-1}] \Sigma)"
    )
    proof.step(r"= \frac{p \sigma^2}{n - p - 1}", name="mean, X Gaussian")
    proof.given(r"n \to \infty")
    proof.step(r"\frac{p \sigma^2}{n - p - 1} \approx \frac{p \sigma^2}{n}", name="its limit")


def compare(
    formulas: Formulas,
    simulator: Simulator,
    *,
    points: int = 20,
    dimension: int = 5,
    noise: float = 1.0,
) -> Iterator[Comparison]:
    measured = simulate(simulator, points=points, dimension=dimension, noise=noise)
    values = {"X": measured.inputs, "x_0": measured.query, "sigma": noise}
    named = {
        "variance at x_0": measured.variance_at_query,
        "mean, X fixed": measured.fixed_inputs,
        "mean, X Gaussian": measured.gaussian_inputs,
    }
    yield from comparisons(formulas, named, **values)
    yield from comparisons(formulas, {"its limit": measured.gaussian_inputs}, Basis.LIMIT, **values)


RESULT = Result(
    "The prediction error of least squares",
    script,
    compare,
    cases=({}, {"points": 500, "dimension": 10}),
)
