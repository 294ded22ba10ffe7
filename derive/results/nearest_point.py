"""The point nearest to the origin among uniform points in [-1, 1]^p, as two results need it.

Its law has no closed form once a ball through it pokes out of the cube. So the derivations end in
its moments, and these are integrated on a lattice of squared distances. Nothing is drawn at random.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive import Derivation

Array = NDArray[np.floating[Any]]

_NODES = 1 << 14
_POINTS_IN_REACH = 30  # on average; the chance that there is none is then below exp(-30)


def declare_first_coordinate(proof: Derivation) -> None:
    proof.remark(
        "Let x be the first coordinate of the nearest point. Its law is symmetric. Its even "
        "moments have no closed form, and are integrated numerically."
    )
    proof.given(r"m_2, m_4, m_6 \in \mathbb{R}", "x is random")
    proof.given("E[x] = 0", "E[x^3] = 0", "E[x^5] = 0")
    proof.given("E[x^2] = m_2", "E[x^4] = m_4", "E[x^6] = m_6")
    proof.define("g(t)", r"\frac{1}{2} (t + 1)^3")


@dataclass(frozen=True)
class NearestPoint:
    squares: Array  # the lattice of squared distances
    chances: Array  # that the nearest point is at each of them
    coordinate_moments: dict[str, float]  # m_2, m_4 and m_6


def nearest_point(points: int, dimension: int) -> NearestPoint:
    squares = _lattice(points, dimension)
    one = _squared_coordinate(squares)
    others = _sum_of(dimension - 1, one)
    total = _convolved(one, others)
    none_within = np.maximum(1 - np.cumsum(total), 0) ** points
    chances = -np.diff(none_within, prepend=1)
    # At a given distance, the nearest point is distributed like any other point at that distance.
    weights = np.divide(chances, total, out=np.zeros(_NODES), where=total > 0)
    moments = {
        f"m_{2 * power}": float(weights @ _convolved(one * squares**power, others))
        for power in (1, 2, 3)
    }
    return NearestPoint(squares, chances, moments)


def _lattice(points: int, dimension: int) -> Array:
    """Zooms in from the whole cube until the lattice just covers where the nearest point can be."""
    squares = np.linspace(0, dimension, _NODES)
    while True:
        within = points * np.cumsum(_sum_of(dimension, _squared_coordinate(squares)))
        needed = int(np.searchsorted(within, _POINTS_IN_REACH)) + 2
        if needed > _NODES // 2:
            return squares
        squares = np.linspace(0, squares[needed], _NODES)


def _squared_coordinate(squares: Array) -> Array:
    """The law of u^2 for uniform u. The two ends of a cell share its mass, keeping its mean."""
    roots = np.sqrt(np.minimum(squares, 1))
    mass, first_moment = np.diff(roots), np.diff(roots**3) / 3
    upper = (first_moment - mass * squares[:-1]) / squares[1]
    law: Array = np.append(mass - upper, 0) + np.append(0, upper)
    return law


def _sum_of(count: int, law: Array) -> Array:
    if count < 2:
        return law if count else np.eye(1, _NODES).ravel()
    half = _sum_of(count // 2, law)
    doubled = _convolved(half, half)
    return _convolved(doubled, law) if count % 2 else doubled


def _convolved(first: Array, second: Array) -> Array:
    spectrum = np.fft.rfft(first, 2 * _NODES) * np.fft.rfft(second, 2 * _NODES)
    masses: Array = np.maximum(np.fft.irfft(spectrum)[:_NODES], 0)
    return masses
