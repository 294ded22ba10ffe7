"""The mean error of least squares on its own data, on new labels, and on new inputs."""

from collections.abc import Iterator

from derive import Derivation
from derive.results.result import Comparison, Formulas, Result, comparisons
from numeric.results.learning_curves import simulate
from numeric.results.simulator import Simulator


def script(proof: Derivation) -> None:
    _on_the_same_inputs(proof)
    proof.given("reset")
    _on_new_inputs(proof)


def _on_the_same_inputs(proof: Derivation) -> None:
    proof.given(
        r"X \in \mathbb{R}^{N \times (d+1)}",
        "X is full column rank",
        r"w \in \mathbb{R}^{d+1}",
        r"\sigma > 0",
        r"\epsilon \sim \mathcal{N}(0, \sigma^2 I_N)",
        r"\xi \sim \mathcal{N}(0, \sigma^2 I_N)",
        r"\epsilon \perp \xi",
    )
    proof.define("H", r"X (X^T X)^{-1} X^T")
    proof.define("y", r"X w + \epsilon")
    proof.define("L_{in}", r"\frac{1}{N} \|y - H y\|^2")
    proof.define("L_{out}", r"\frac{1}{N} \|X w + \xi - H y\|^2")

    proof.remark("The residual is the part of the noise that the fit cannot follow.")
    proof.step(r"E[L_{in}] = \frac{1}{N} E[\|(I - H) \epsilon\|^2]")
    proof.step(r"= \frac{\sigma^2}{N} \operatorname{tr}(I - H)")
    proof.step(r"= \sigma^2 (1 - \frac{d+1}{N})", name="in sample")

    proof.remark("Against new labels, the part that it did follow counts against it.")
    proof.step(r"E[L_{out}] = \frac{1}{N} E[\|\xi - H \epsilon\|^2]")
    proof.step(r"= \frac{\sigma^2}{N} (N + \operatorname{tr}(H))")
    proof.step(r"= \sigma^2 (1 + \frac{d+1}{N})", name="same inputs")
    proof.step(r"E[L_{out} - L_{in}] = \frac{2 \sigma^2 (d+1)}{N}", name="gap")


def _on_new_inputs(proof: Derivation) -> None:
    proof.remark("Centre the features, as Z, and the new input, as v. The intercept splits off.")
    proof.given(
        r"Z \in \mathbb{R}^{N \times d}",
        "Z is full column rank",
        r"Z^T \mathbf{1} = 0",
        r"v \in \mathbb{R}^d",
        r"\sigma > 0",
        r"\epsilon \sim \mathcal{N}(0, \sigma^2 I_N)",
        r"\eta \sim \mathcal{N}(0, \sigma^2)",
        r"\epsilon \perp \eta",
    )
    proof.define("u", r"\frac{1}{N} \mathbf{1}^T \epsilon + v^T (Z^T Z)^{-1} Z^T \epsilon")
    proof.step(r"E[(u - \eta)^2] = \sigma^2 (1 + \frac{1}{N} + v^T (Z^T Z)^{-1} v)")

    proof.remark(
        "Taken as known, by Cochran's theorem: for standard Gaussian features, S = Z^T Z is a "
        "Wishart matrix, independent of their mean m. The new input is x, so v = x - m."
    )
    proof.given(
        "reset",
        r"N, d \in \mathbb{N}",
        "N > d + 2",
        r"\sigma > 0",
        r"S \sim \mathrm{Wishart}(I_d, N - 1)",
        r"m \sim \mathcal{N}(0, \frac{1}{N} I_d)",
        r"x \sim \mathcal{N}(0, I_d)",
        r"S \perp m \perp x",
    )
    proof.step(
        r"E[\sigma^2 (1 + \frac{1}{N} + (x - m)^T S^{-1} (x - m))]"
        r" = \sigma^2 (1 + \frac{1}{N}) (1 + \operatorname{tr}(E[S^{-1}]))"
    )
    proof.step(r"= \sigma^2 (1 + \frac{1}{N}) \frac{N - 2}{N - d - 2}", name="new inputs")


def compare(
    formulas: Formulas,
    simulator: Simulator,
    *,
    points: int = 20,
    features: int = 4,
    noise: float = 1.0,
) -> Iterator[Comparison]:
    measured = simulate(simulator, points=points, features=features, noise=noise)
    named = {
        "in sample": measured.in_sample,
        "same inputs": measured.same_inputs,
        "gap": measured.gap,
        "new inputs": measured.new_inputs,
    }
    return comparisons(formulas, named, N=points, d=features, sigma=noise)


RESULT = Result("Learning curves", script, compare)
