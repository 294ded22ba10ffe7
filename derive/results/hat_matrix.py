"""The hat matrix is an orthogonal projection; its trace counts its eigenvalues."""

from collections.abc import Iterator

from derive import Derivation
from derive.results.result import Comparison, Formulas, Result, comparisons
from numeric.results.hat_matrix import simulate
from numeric.results.simulator import Simulator


def script(proof: Derivation) -> None:
    proof.given(r"X \in \mathbb{R}^{N \times (d+1)}", "X is full column rank")
    proof.define("H", r"X (X^T X)^{-1} X^T")

    proof.remark("It is symmetric and idempotent, and it keeps the columns of X.")
    proof.step(r"\|H^T - H\|_F^2 = 0", name="asymmetry")
    proof.step(r"\|H^2 - H\|_F^2 = 0", name="change on refitting")
    proof.step("H X = X")

    proof.step(r"\operatorname{tr}(I - H) = N - \operatorname{tr}((X^T X)^{-1} X^T X)")
    proof.step("= N - (d + 1)", name="residual trace")

    proof.remark("Unless λ is 0 or 1, this gives H - λI an inverse, so λ is no eigenvalue.")
    proof.given(r"\lambda \in \mathbb{R}")
    proof.step(r"(H - \lambda I) (H + (\lambda - 1) I) = \lambda (1 - \lambda) I")
    proof.remark("A trace is the sum of the eigenvalues, so these traces count the two kinds.")
    proof.step(r"\operatorname{tr}(H) = d + 1", name="unit eigenvalues")
    proof.step(r"N - \operatorname{tr}(H) = N - (d + 1)", name="zero eigenvalues")


def compare(
    formulas: Formulas, simulator: Simulator, *, points: int = 20, features: int = 4
) -> Iterator[Comparison]:
    measured = simulate(simulator, points=points, features=features)
    named = {
        "residual trace": measured.residual_trace,
        "asymmetry": measured.asymmetry,
        "change on refitting": measured.refit_change,
        "unit eigenvalues": measured.unit_eigenvalues,
        "zero eigenvalues": measured.zero_eigenvalues,
    }
    return comparisons(formulas, named, N=points, d=features)


RESULT = Result("The hat matrix", script, compare)
