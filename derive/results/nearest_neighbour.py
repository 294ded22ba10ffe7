"""Bias and variance of the nearest neighbour at the origin, against the dimension."""

from collections.abc import Iterator

import numpy as np

from derive import Derivation
from derive.results.nearest_point import declare_first_coordinate, nearest_point
from derive.results.result import Basis, Comparison, Formulas, Result, comparisons
from numeric.results.nearest_neighbour import simulate
from numeric.results.simulator import Simulator, require


def script(proof: Derivation) -> None:
    proof.given(
        r"p, N \in \mathbb{N}",
        r"u_i \overset{iid}{\sim} \mathrm{Uniform}([-1, 1]^p), i = 1, \dots, N",
        r"r \in (0, 1]",
    )
    proof.remark("A ball of radius r lies inside the cube, so its share of the volume is known.")
    proof.step(
        r"P(\min_i \|u_i\| > r) = (1 - \frac{\pi^{p/2} r^p}{2^p \Gamma(p/2 + 1)})^N",
        name="no point within r",
    )

    proof.remark(
        "The bump exp(-8 |u|^2) is 1 at the origin and Z at the nearest point. The moments of Z "
        "have no closed form, and are integrated numerically."
    )
    proof.given("reset", r"a_1, a_2 \in \mathbb{R}", "Z is random", "E[Z] = a_1", "E[Z^2] = a_2")
    proof.step("(E[Z] - 1)^2 = (1 - a_1)^2", name="bump: squared bias")
    proof.step(r"\operatorname{Var}(Z) = a_2 - a_1^2", name="bump: variance")

    declare_first_coordinate(proof)
    proof.step(r"(E[g(x)] - g(0))^2 = \frac{9}{4} m_2^2", name="cubic: squared bias")
    proof.step(
        r"\operatorname{Var}(g(x)) = \frac{9 m_2 + 15 m_4 + m_6 - 9 m_2^2}{4}",
        name="cubic: variance",
    )


def compare(
    formulas: Formulas,
    simulator: Simulator,
    *,
    points: int = 1000,
    dimension: int = 10,
    radius: float = 0.5,
) -> Iterator[Comparison]:
    require(radius <= 1, "radius must be at most 1, so that the ball lies inside the cube")
    measured = simulate(simulator, points=points, dimension=dimension, radius=radius)
    empty = {"no point within r": measured.beyond_radius}
    yield from comparisons(formulas, empty, N=points, p=dimension, r=radius)

    nearest = nearest_point(points, dimension)
    heights = np.exp(-8 * nearest.squares)
    moments = {"a_1": nearest.chances @ heights, "a_2": nearest.chances @ heights**2}
    named = {
        "bump: squared bias": measured.bump.squared_bias,
        "bump: variance": measured.bump.variance,
        "cubic: squared bias": measured.cubic.squared_bias,
        "cubic: variance": measured.cubic.variance,
    }
    yield from comparisons(
        formulas, named, Basis.QUADRATURE, **moments, **nearest.coordinate_moments
    )


RESULT = Result(
    "The nearest neighbour against dimension",
    script,
    compare,
    cases=tuple({"dimension": p} for p in (3, 5, 8, 10)),
)
