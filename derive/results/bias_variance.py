"""Error as squared bias, variance and noise; and the term that correlated noise adds."""

from collections.abc import Iterator

from derive import Derivation
from derive.results.result import Comparison, Formulas, Result, comparisons
from numeric.results.bias_variance import simulate
from numeric.results.simulator import Simulator


def script(proof: Derivation) -> None:
    _for_any_law(proof)
    proof.given("reset")
    _for_a_shrunken_average(proof)


def _for_any_law(proof: Derivation) -> None:
    proof.remark("A fit F aims at a truth t. The test label is t plus a noise of mean zero.")
    proof.given(r"t \in \mathbb{R}", "F is random", r"\eta is random", r"E[\eta] = 0")
    proof.step(r"E[(F - t)^2] = (E[F] - t)^2 + \operatorname{Var}(F)")
    proof.step(
        r"E[(F - t - \eta)^2] = (E[F] - t)^2 + \operatorname{Var}(F) + \operatorname{Var}(\eta)"
        r" - 2 \operatorname{Cov}(F, \eta)"
    )
    proof.remark("The familiar three terms need only that fit and noise are uncorrelated.")
    proof.given(r"\operatorname{Cov}(F, \eta) = 0")
    proof.step(
        r"E[(F - t - \eta)^2] = (E[F] - t)^2 + \operatorname{Var}(F) + \operatorname{Var}(\eta)"
    )


def _for_a_shrunken_average(proof: Derivation) -> None:
    proof.remark("Let F be a times the mean of n labels, the first of which shares the test noise.")
    proof.given(
        r"a, t \in \mathbb{R}",
        r"\sigma > 0",
        r"\rho \in [-1, 1]",
        r"\epsilon_i \overset{iid}{\sim} \mathcal{N}(0, \sigma^2), i = 1, \dots, n",
        r"\xi \sim \mathcal{N}(0, \sigma^2)",
        r"\epsilon \perp \xi",
    )
    proof.define("F", r"\frac{a}{n} \sum_{i=1}^n (t + \epsilon_i)")
    proof.define(r"\eta", r"\rho \epsilon_1 + \sqrt{1 - \rho^2} \xi")
    proof.step("(E[F] - t)^2 = (a - 1)^2 t^2", name="squared bias")
    proof.step(r"\operatorname{Var}(F) = \frac{a^2 \sigma^2}{n}", name="variance")
    proof.step(r"\operatorname{Var}(\eta) = \sigma^2", name="noise")
    proof.step(r"\operatorname{Cov}(F, \eta) = \frac{a \rho \sigma^2}{n}", name="covariance")
    proof.step(r"E[(F - t)^2] = (a - 1)^2 t^2 + \frac{a^2 \sigma^2}{n}", name="noiseless error")
    proof.step(
        r"E[(F - t - \eta)^2] = (a - 1)^2 t^2 + \frac{a^2 \sigma^2}{n} + \sigma^2"
        r" - \frac{2 a \rho \sigma^2}{n}",
        name="error",
    )


def compare(
    formulas: Formulas,
    simulator: Simulator,
    *,
    points: int = 5,
    truth: float = 2.0,
    shrinkage: float = 0.8,
    noise: float = 1.0,
    correlation: float = 0.0,
) -> Iterator[Comparison]:
    measured = simulate(
        simulator,
        points=points,
        truth=truth,
        shrinkage=shrinkage,
        noise=noise,
        correlation=correlation,
    )
    named = {
        "squared bias": measured.squared_bias,
        "variance": measured.variance,
        "noise": measured.noise,
        "covariance": measured.covariance,
        "noiseless error": measured.noiseless_error,
        "error": measured.error,
    }
    values = {"n": points, "t": truth, "a": shrinkage, "sigma": noise, "rho": correlation}
    return comparisons(formulas, named, **values)


RESULT = Result("Bias and variance", script, compare, cases=({}, {"correlation": 0.5}))
