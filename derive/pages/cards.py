"""A step as a page shows it: its verdict, opening to the explanation."""

import unicodedata
from dataclasses import dataclass, field

from markupsafe import Markup

from derive.document.step import Step
from derive.explain.explanation import Explanation, explain
from derive.explain.sweep import Sweep, sweep_for
from derive.pages.charts import Interval, Plot, Series, inline
from derive.pages.mathml import maths

MOST_PLOTS = 6  # on one page; each takes some tenths of a second


@dataclass(frozen=True)
class Card:
    anchor: str
    explanation: Explanation
    sweep: Sweep | None = None

    @property
    def step(self) -> Step:
        return self.explanation.step

    @property
    def plot(self) -> Markup:
        assert self.sweep is not None
        points = self.sweep.points
        curve = [(each.size, each.formula) for each in points]
        drawn = [Interval(e.size, (e.low + e.high) / 2, e.low, e.high) for e in points]
        size = unicodedata.normalize("NFKC", maths(self.sweep.size).striptags())
        plot = Plot(size, "", [Series("formula (line), simulation (bars)", curve, drawn)])
        return inline(plot.draw, self.anchor, f"The formula and its simulation against {size}")


@dataclass
class Cards:
    """Makes the cards of one page."""

    plots_left: int = MOST_PLOTS
    made: list[Card] = field(default_factory=list)

    def of(self, step: Step) -> Card:
        sweep = sweep_for(step.problem) if step.problem and self.plots_left else None
        self.plots_left -= sweep is not None
        self.made.append(Card(f"step-{len(self.made) + 1}", explain(step), sweep))
        return self.made[-1]
