"""The pages of the course."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby

from markupsafe import Markup

from derive import Derivation, Step, Verdict, check
from derive.api.derivation import Assumption, Remark
from derive.course.figures import Figure, Laboratory
from derive.course.lessons import Lesson
from derive.document.directives import Directive
from derive.pages.cards import Card, card_of
from derive.pages.charts import inline
from derive.pages.layout import rendered
from derive.pages.mathml import worded
from derive.results import result


@dataclass(frozen=True)
class Written:
    page: str
    ok: bool  # the proof holds, the simulation agrees, and the mistake is refuted


@dataclass(frozen=True)
class _Frame:
    value: str
    image: Markup


@dataclass(frozen=True)
class _Slides:
    caption: str
    slider: str
    frames: Sequence[_Frame]


def index_page(lessons: Sequence[Lesson]) -> str:
    return rendered("course.html", lessons=lessons)


def lesson_page(lesson: Lesson, following: Lesson | None, seed: int) -> Written:
    """Raises `CheckFailed` if the proof fails, since then there are no formulas to draw."""
    own = result(lesson.name)
    own.derivation.verify()
    laboratory = Laboratory(own, seed)
    figures = [_slides(figure, laboratory) for figure in lesson.figures]
    mistake = card_of("mistake", check(lesson.mistake.claim, lesson.mistake.given).steps[-1])
    page = rendered(
        "lesson.html",
        lesson=lesson,
        following=following,
        proof=list(_proof(own.derivation)),
        figures=figures,
        agreement=laboratory.agreement,
        mistake=mistake,
    )
    is_refuted = mistake.step.verdict == Verdict.REFUTED
    return Written(page, is_refuted and not laboratory.agreement["rejected"])


def _proof(derivation: Derivation) -> Iterator[tuple[str, list[str] | list[Card]]]:
    anchors = (f"step-{number}" for number in count(1))
    for kind, group in groupby(derivation.entries, key=type):
        entries = list(group)
        texts = [each.text for each in entries if isinstance(each, Remark | Assumption)]
        if kind is Remark:
            yield "remarks", texts
        elif kind is not Assumption:
            steps = (each for each in entries if isinstance(each, Step))
            claims = (step for step in steps if step.verdict != Verdict.GIVEN)
            yield "steps", [card_of(next(anchors), step) for step in claims]
        elif givens := [text for text in texts if text != Directive.RESET.value]:
            yield "givens", givens


def _slides(figure: Figure, laboratory: Laboratory) -> _Slides:
    slider, description = figure.slider, worded(figure.caption).striptags()
    frames = [
        _Frame(f"{value:g}", inline(drawing, f"{figure.caption}{value}", description))
        for value, drawing in zip(slider.values, figure.frames(laboratory), strict=True)
    ]
    return _Slides(figure.caption, slider.label, frames)
