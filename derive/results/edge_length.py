"""The edge of a cube that holds a share of the data, and the density of a sample."""

from collections.abc import Iterator

from derive import Derivation
from derive.results.result import Comparison, Formulas, Result, comparisons
from numeric.results.edge_length import simulate
from numeric.results.simulator import Simulator


def script(proof: Derivation) -> None:
    proof.given(
        r"p, N \in \mathbb{N}",
        r"u_j \overset{iid}{\sim} \mathrm{Uniform}(0, 1), j = 1, \dots, p",
        r"a \in (0, 1]",
    )
    proof.remark("A uniform point lies in a corner cube of edge a if each coordinate is below a.")
    proof.step(r"P(\max_j u_j \le a) = a^p")

    proof.remark("Let that cube hold a share r of the points.")
    proof.given(r"r \in (0, 1]", "a^p = r")
    proof.step("a = r^{1/p}", name="edge")

    proof.remark("Let a cube of edge b hold one of N points. Then 1/b of them span an axis.")
    proof.given("b > 0", "N b^p = 1")
    proof.step(r"\frac{1}{b} = N^{1/p}", name="points per axis")


def compare(
    formulas: Formulas,
    simulator: Simulator,
    *,
    dimension: int = 10,
    share: float = 0.01,
    points: int = 1000,
) -> Iterator[Comparison]:
    measured = simulate(simulator, dimension=dimension, share=share, points=points)
    named = {"edge": measured.edge, "points per axis": measured.points_per_axis}
    return comparisons(formulas, named, p=dimension, r=share, N=points)


RESULT = Result(
    "Edge length and sampling density", script, compare, cases=({}, {"share": 0.1, "points": 100})
)
