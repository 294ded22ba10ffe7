"""Charts as inline SVG that takes its colours from the page. No series rests on colour alone."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup, escape

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, PAPER = "#1b1b1f", "#fffffe"
COLOURS = ("#0b62a4", "#b4460a", "#1d7a46", "#7a3fa0")
_VARIABLES = {INK: "ink", PAPER: "paper", **{c: f"series-{n}" for n, c in enumerate(COLOURS, 1)}}
_STROKES = (("-", "o"), ("--", "s"), (":", "^"), ("-.", "D"))
_STYLE: dict[Any, Any] = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), INK),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 11,
}
_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@dataclass(frozen=True)
class Interval:
    at: float
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Series:
    """A formula as a line, and its simulation as points with their intervals."""

    label: str
    curve: Sequence[tuple[float, float]]
    measured: Sequence[Interval]


@dataclass(frozen=True)
class Plot:
    across: str
    up: str
    series: Sequence[Series]
    heights: tuple[float, float] | None = None  # fixed, so that frames can be compared

    def draw(self, axes: "Axes") -> None:
        handles = []
        for series, colour, (line, marker) in zip(self.series, cycle(COLOURS), cycle(_STROKES)):
            (curve,) = axes.plot(*zip(*series.curve, strict=True), line, color=colour)
            at, values, lows, highs = np.array(list(map(astuple, series.measured))).T
            spans = abs(np.array([lows, highs]) - values)
            points = axes.errorbar(
                at, values, spans, fmt=marker, color=colour, markerfacecolor=PAPER, capsize=3, ms=5
            )
            handles.append((curve, points.lines[0]))
        axes.set(xlabel=self.across, ylabel=self.up, ylim=self.heights)
        axes.locator_params(axis="x", integer=True)
        labels = [series.label for series in self.series]
        axes.legend(handles, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def svg(draw: "Callable[[Axes], None]", name: str, background: str = "none") -> str:
    """A whole SVG image. `name` keeps its identifiers apart from those of others on a page."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({**_STYLE, "svg.hashsalt": name}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text
        figure, text = Figure(figsize=(5, 3.7), facecolor=background), io.StringIO()
        draw(figure.add_axes((0.15, 0.14, 0.82, 0.7), facecolor="none"))
        figure.savefig(text, format="svg", metadata=_METADATA)
    image = text.getvalue()
    return re.sub(r'<g id="[^"]*"', "<g", image[image.index("<svg") :])


def inline(draw: "Callable[[Axes], None]", name: str, description: str) -> Markup:
    image = re.sub(r"(?s)<style.*?</style>", "", svg(draw, name))
    for colour, variable in _VARIABLES.items():
        image = image.replace(colour, f"var(--{variable})")
    image = re.sub(r"\s+", " ", image)
    return Markup(image.replace("<svg", f'<svg role="img" aria-label="{escape(description)}"', 1))
