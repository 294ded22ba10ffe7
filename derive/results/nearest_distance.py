"""The median distance from the centre of a ball to the nearest of many uniform points."""

from collections.abc import Iterator

from derive import Derivation
from derive.results.result import Comparison, Formulas, Result, comparisons
from numeric.results.nearest_distance import simulate
from numeric.results.simulator import Simulator


def script(proof: Derivation) -> None:
    proof.given(
        r"p, N \in \mathbb{N}",
        r"z_i \overset{iid}{\sim} \mathrm{Uniform}(B^p), i = 1, \dots, N",
        r"r \in [0, 1]",
    )
    proof.define("R", r"\min_i \|z_i\|")

    proof.remark("Volume grows with the p-th power of the radius.")
    proof.step(r"P(\|z_1\| \le r) = r^p")
    proof.remark("The nearest point lies beyond r only if all do.")
    proof.step(r"P(R \le r) = 1 - (1 - P(\|z_1\| \le r))^N = 1 - (1 - r^p)^N")
    proof.step(r"\operatorname{median}(R) = (1 - 2^{-1/N})^{1/p}", name="median")


def compare(
    formulas: Formulas, simulator: Simulator, *, points: int = 500, dimension: int = 10
) -> Iterator[Comparison]:
    measured = simulate(simulator, points=points, dimension=dimension)
    return comparisons(formulas, {"median": measured.median}, N=points, p=dimension)


RESULT = Result("The distance to the nearest point", script, compare)
