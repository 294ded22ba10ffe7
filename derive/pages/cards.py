"""A step as a page shows it: its verdict, opening to the explanation."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from derive.document.step import Step
from derive.document.workers import Tell, available_cores, in_workers
from derive.explain.explanation import Explanation, explain
from derive.explain.sweep import Sweep, is_about_an_average, sweep_for
from derive.pages.charts import Interval, Plot, Series, inline
from derive.pages.mathml import maths

MOST_PLOTS = 8  # that are tried for one page; each takes some tenths of a second
_WORTH_A_POOL = 20  # steps


@dataclass(frozen=True)
class Card:
    anchor: str
    explanation: Explanation
    sweep: Sweep | None = None
    plot: Markup | None = None  # of the sweep

    @property
    def step(self) -> Step:
        return self.explanation.step


_Order = tuple[str, Step, bool]  # the anchor, the step, and whether to try a plot


def card_of(anchor: str, step: Step, with_plot: bool = False) -> Card:
    sweep = sweep_for(step.problem) if step.problem and with_plot else None
    explanation = replace(explain(step), step=replace(step, problem=None))
    return Card(anchor, explanation, sweep, _plot(sweep, anchor) if sweep else None)


def cards_of(steps: Sequence[Step], jobs: int | None = None) -> list[Card]:
    """In order. The steps of a process that dies keep their verdicts, and go unexplained."""
    random = [
        n for n, step in enumerate(steps) if step.problem and is_about_an_average(step.problem)
    ]
    orders = [(f"step-{n + 1}", step, n in random[:MOST_PLOTS]) for n, step in enumerate(steps)]
    jobs = min(jobs or available_cores(), 1 + len(steps) // _WORTH_A_POOL)
    # Steps share their givens and lemmas, so each process gets all of its own at once.
    dealt = sorted(orders, key=lambda order: not order[2])  # plots are slow: spread them evenly
    shares = [dealt[first::jobs] for first in range(jobs)]
    made = {card.anchor: card for own in in_workers(_cards, shares, jobs) for card in own or ()}
    return [made.get(anchor) or Card(anchor, Explanation(step)) for anchor, step, _ in orders]


def _cards(orders: Sequence[_Order], _: Tell) -> list[Card]:
    return [card_of(*order) for order in orders]


def _plot(sweep: Sweep, name: str) -> Markup:
    curve = [(each.size, each.formula) for each in sweep.points]
    drawn = [Interval(e.size, (e.low + e.high) / 2, e.low, e.high) for e in sweep.points]
    size = unicodedata.normalize("NFKC", maths(sweep.size).striptags())
    plot = Plot(size, "", [Series("formula (line), simulation (bars)", curve, drawn)])
    return inline(plot.draw, name, f"The formula and its simulation against {size}")
