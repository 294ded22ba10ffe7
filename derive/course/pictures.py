"""The two geometric figures, drawn from numbers that are worked out here."""

import numpy as np
from matplotlib.axes import Axes

from derive.course.figures import Drawing, Laboratory
from derive.pages.charts import COLOURS, INK, PAPER
from numeric.results.least_squares import simulate

_GRID = 41
_VIEW = np.array([[1.0, 0.0], [0.45, 0.38], [0.0, 1.0]])  # where each axis of space falls on paper


def error_surface(laboratory: Laboratory, points: float) -> Drawing:
    """Level lines of the error of a line, with the lowest point by formula and by search."""
    found = laboratory.at(points=points, features=1)
    best = [found[f"best weights [{index}]"] for index in (1, 2)]
    data = simulate(laboratory.simulator, points=int(points), features=1)
    grid = np.stack(np.meshgrid(*[np.linspace(-2, 2, _GRID)] * 2), axis=-1)
    errors = np.mean((grid @ data.inputs.T - data.labels) ** 2, axis=-1)
    gradient = laboratory.result.derivation.formulas["gradient"].to_numpy()
    starts = 1.5 * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    slopes = [gradient(X=data.inputs, y=data.labels, w=start) for start in starts]

    def draw(axes: Axes) -> None:
        levels = errors.min() + np.array([0.1, 0.4, 0.9, 1.6, 2.5, 3.6, 4.9])
        lines = axes.contour(grid[..., 0], grid[..., 1], errors, levels, colors=COLOURS[0])
        axes.clabel(lines, fmt="%.1f", fontsize=8)
        for start, slope in zip(starts, slopes, strict=True):
            axes.arrow(*start, *(-0.15 * slope), color=INK, head_width=0.08)
        searched = [each.measurement.value for each in best]
        axes.plot(*searched, "o", color=COLOURS[1], mfc=PAPER, ms=11, label="found by search")
        axes.plot(*(each.prediction for each in best), "x", color=INK, label="the formula")
        axes.set(xlabel="intercept", ylabel="slope", aspect="equal")
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)

    return draw


def projection(_: Laboratory, noise: float) -> Drawing:
    """Three labels, fitted with two columns, in coordinates in which their span is the floor."""
    columns = np.array([[2.0, 0.0], [0.0, 2.2], [0.0, 0.0]])
    labels = columns @ [0.8, 0.5] + noise * np.array([0.25, 0.2, 1.0])
    fitted = columns @ np.linalg.lstsq(columns, labels, rcond=None)[0]
    floor = np.array([[-0.3, -0.4, 0], [3, -0.4, 0], [3, 2.7, 0], [-0.3, 2.7, 0]]) @ _VIEW
    origin = np.zeros(3)
    arrows = (
        (origin, columns[:, 0], INK, "-", "column 1", (5, -4)),
        (origin, columns[:, 1], INK, "-", "column 2", (-48, 6)),
        (origin, fitted, COLOURS[0], "-", "Hy", (6, -6)),
        (origin, labels, COLOURS[1], "-", "y", (-4, 6)),
        (fitted, labels, COLOURS[2], "--", "(I − H) y", (8, -16)),
    )

    def draw(axes: Axes) -> None:
        axes.fill(*floor.T, color=COLOURS[0], alpha=0.13)
        axes.annotate("the column space of X", floor[1] + [-1.1, -0.25])
        for start, end, colour, line, label, shift in arrows:
            style = {"arrowstyle": "->", "color": colour, "linestyle": line, "linewidth": 1.8}
            axes.annotate("", end @ _VIEW, start @ _VIEW, arrowprops=style)
            axes.annotate(label, end @ _VIEW, shift, textcoords="offset points", color=colour)
        axes.set(xlim=(-0.6, 4.3), ylim=(-0.5, 2.9), position=(0, 0, 1, 1))
        axes.set_axis_off()

    return draw
