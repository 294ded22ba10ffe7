"""The prediction errors of the nearest neighbour and of least squares, at the origin."""

from collections.abc import Iterator

from derive import Derivation
from derive.results.nearest_point import declare_first_coordinate, nearest_point
from derive.results.result import Basis, Comparison, Formulas, Result, comparisons
from numeric.results.neighbour_versus_least_squares import simulate
from numeric.results.simulator import Simulator


def script(proof: Derivation) -> None:
    declare_first_coordinate(proof)
    proof.given(
        r"\sigma > 0",
        r"\epsilon \sim \mathcal{N}(0, \sigma^2)",
        r"\eta \sim \mathcal{N}(0, \sigma^2)",
        r"x \perp \epsilon \perp \eta",
    )
    proof.remark("The neighbour brings its own noise, so the noise counts twice.")
    proof.define("A_1", r"E[(x + \epsilon - \eta)^2]")
    proof.define("A_3", r"E[(g(x) + \epsilon - g(0) - \eta)^2]")
    proof.step(r"A_1 = 2 \sigma^2 + m_2", name="linear: neighbour")
    proof.step(r"A_3 = 2 \sigma^2 + \frac{9 m_2 + 15 m_4 + m_6}{4}", name="cubic: neighbour")

    proof.remark(
        "Taken as known: with many points least squares nears the best line. The inputs u are "
        "centred, so at the origin that line is the mean of the target."
    )
    proof.given(r"u \sim \mathrm{Uniform}(-1, 1)")
    proof.define("B_1", r"E[(E[u] - \eta)^2]")
    proof.define("B_3", r"E[(E[g(u)] - g(0) - \eta)^2]")
    proof.step(r"B_1 = \sigma^2", name="linear: least squares")
    proof.step(r"B_3 = \sigma^2 + \frac{1}{4}", name="cubic: least squares")

    proof.step(r"\frac{A_1}{B_1} = 2 + \frac{m_2}{\sigma^2}", name="linear: ratio")
    proof.step(
        r"\frac{A_3}{B_3} = \frac{8 \sigma^2 + 9 m_2 + 15 m_4 + m_6}{4 \sigma^2 + 1}",
        name="cubic: ratio",
    )


def compare(
    formulas: Formulas,
    simulator: Simulator,
    *,
    points: int = 500,
    dimension: int = 10,
    noise: float = 1.0,
) -> Iterator[Comparison]:
    measured = simulate(simulator, points=points, dimension=dimension, noise=noise)
    values = {"sigma": noise, **nearest_point(points, dimension).coordinate_moments}
    for target, errors in (("linear", measured.linear), ("cubic", measured.cubic)):
        neighbour = {f"{target}: neighbour": errors.neighbour}
        limits = {
            f"{target}: least squares": errors.least_squares,
            f"{target}: ratio": errors.ratio,
        }
        yield from comparisons(formulas, neighbour, Basis.QUADRATURE, **values)
        yield from comparisons(formulas, limits, Basis.LIMIT, **values)


RESULT = Result(
    "Nearest neighbour against least squares", script, compare, cases=({"dimension": 1}, {})
)
