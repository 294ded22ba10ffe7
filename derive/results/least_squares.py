"""The gradient of the mean squared error, and the weights at which it vanishes."""

from collections.abc import Iterator

from derive import Derivation
from derive.results.result import Comparison, Formulas, Result, comparisons
from numeric.results.least_squares import simulate
from numeric.results.simulator import Simulator


def script(proof: Derivation) -> None:
    proof.given(
        r"X \in \mathbb{R}^{N \times (d+1)}", r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^{d+1}"
    )
    proof.given(r"x_n := X_{n,:}^T, n = 1, \dots, N")
    proof.define("L(w)", r"\frac{1}{N} \sum_{n=1}^N (w^T x_n - y_n)^2")

    proof.remark("The residuals are the entries of one vector.")
    proof.step(r"L(w) = \frac{1}{N} (Xw - y)^T (Xw - y)", name="error")
    proof.step(r"\nabla_w L(w) = \frac{1}{N} \nabla_w (w^T X^T X w - 2 w^T X^T y + y^T y)")
    proof.step(r"= \frac{2}{N} (X^T X w - X^T y)", name="gradient")

    proof.given("X is full column rank")
    proof.remark("The gradient vanishes at one point, and any other does worse.")
    proof.step(r"\frac{2}{N} (X^T X w - X^T y) = 0 \iff w = X^\dagger y")
    proof.step(r"L(w) - L(X^\dagger y) = \frac{1}{N} \|X (w - X^\dagger y)\|^2")
    proof.step(r"\arg\min_w L(w) = X^\dagger y = (X^T X)^{-1} X^T y", name="best weights")


def compare(
    formulas: Formulas, simulator: Simulator, *, points: int = 20, features: int = 4
) -> Iterator[Comparison]:
    measured = simulate(simulator, points=points, features=features)
    data = {"X": measured.inputs, "y": measured.labels, "w": measured.weights}
    yield from comparisons(formulas, {"error": measured.error}, **data)
    for name, entries in (("gradient", measured.slopes), ("best weights", measured.best_weights)):
        predictions = formulas[name].to_numpy()(**data)
        for index, (prediction, entry) in enumerate(zip(predictions, entries, strict=True), 1):
            yield Comparison(f"{name} [{index}]", formulas[name], float(prediction), entry)


RESULT = Result("Least squares", script, compare)
