"""Draws the README's figure: the learning curves of the course, for 8 features."""

from pathlib import Path

from derive.course.figures import Laboratory
from derive.course.lessons import LESSONS
from derive.pages.charts import PAPER, svg
from derive.results import result

lesson = next(each for each in LESSONS if each.name == "learning_curves")
*_, drawing = lesson.figures[0].frames(Laboratory(result(lesson.name), seed=0))
image = svg(drawing, lesson.name, background=PAPER)
Path(__file__).with_name("learning-curves.svg").write_text(image, encoding="utf-8")
