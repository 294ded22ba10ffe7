"""The kinds of figure in a lesson. Each has a frame for every position of its slider."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from matplotlib.axes import Axes

from derive.pages.charts import Interval, Plot, Series
from derive.results.result import Comparison, Result
from numeric.results.measurement import Measurement
from numeric.results.simulator import Simulator

Drawing = Callable[[Axes], None]

_EFFORT = 0.02  # few trials, so that the intervals are wide enough to see
_OFF_THE_CHART = 1e3  # where the bar of an open interval ends
_SIZES = {
    "points": "number of points",
    "dimension": "dimension p",
    "features": "features d",
    "share": "share r of the data",
    "shrinkage": "shrinkage a",
    "correlation": "correlation ρ",
    "noise": "noise σ",
}


class Laboratory:
    """Runs the simulation of one result, once for each choice of sizes."""

    def __init__(self, result: Result, seed: int) -> None:
        self.result, self.simulator = result, Simulator(seed, _EFFORT, threads=1)
        self._runs: dict[frozenset[tuple[str, float]], dict[str, Comparison]] = {}

    def at(self, **sizes: float) -> Mapping[str, Comparison]:
        if (key := frozenset(sizes.items())) not in self._runs:
            found = self.result.run(self.simulator, **sizes)
            self._runs[key] = {each.quantity: each for each in found}
        return self._runs[key]

    @property
    def agreement(self) -> Counter[str]:
        return Counter(each.verdict for run in self._runs.values() for each in run.values())


@dataclass(frozen=True)
class Size:
    name: str  # as the result calls it
    values: Sequence[float]

    @property
    def label(self) -> str:
        return _SIZES[self.name]


class Figure(Protocol):
    @property
    def caption(self) -> str: ...

    @property
    def slider(self) -> Size: ...

    def frames(self, laboratory: Laboratory) -> Iterator[Drawing]: ...


@dataclass(frozen=True)
class Curves:
    """Quantities of a result against one size."""

    caption: str
    up: str
    quantities: Mapping[str, str]  # the result's name for each, and its label
    across: Size
    slider: Size
    fixed: Mapping[str, float] = field(default_factory=dict)

    def frames(self, laboratory: Laboratory) -> Iterator[Drawing]:
        frames = [list(self._series(laboratory, value)) for value in self.slider.values]
        points = [point for frame in frames for series in frame for point in series.measured]
        ends = [end for each in points for end in (each.low, each.value, each.high)]
        drawn = [end for end in ends if abs(end) < _OFF_THE_CHART]
        heights = (min(0, *drawn), 1.05 * max(drawn))
        return (Plot(self.across.label, self.up, frame, heights).draw for frame in frames)

    def _series(self, laboratory: Laboratory, value: float) -> Iterator[Series]:
        sizes = {**self.fixed, self.slider.name: value}
        runs = {x: laboratory.at(**sizes, **{self.across.name: x}) for x in self.across.values}
        for name, label in self.quantities.items():
            curve = [(x, run[name].prediction) for x, run in runs.items()]
            measured = [_interval(x, run[name].measurement) for x, run in runs.items()]
            yield Series(label, curve, measured)


def _interval(at: float, found: Measurement) -> Interval:
    return Interval(
        at, found.value, max(found.low, -_OFF_THE_CHART), min(found.high, _OFF_THE_CHART)
    )


@dataclass(frozen=True)
class Picture:
    """A drawing of its own for each position of the slider."""

    caption: str
    slider: Size
    drawing: Callable[[Laboratory, float], Drawing]

    def frames(self, laboratory: Laboratory) -> Iterator[Drawing]:
        return (self.drawing(laboratory, value) for value in self.slider.values)
