"""`derive results --html`: the course, written into a folder."""

from collections.abc import Collection
from contextlib import closing
from functools import partial
from itertools import zip_longest
from pathlib import Path

from derive import CheckFailed
from derive.commands import Status, complain
from derive.course.lessons import LESSONS, Lesson
from derive.course.writing import Written, index_page, lesson_page
from derive.document.workers import Tell, available_cores, in_workers
from derive.report.excerpt import escaped
from derive.report.progress import Progress
from derive.report.tally import counted


def write_course(folder: Path, names: Collection[str], seed: int) -> Status:
    lessons, failed = [lesson for lesson in LESSONS if lesson.name in names], []
    pairs = list(zip_longest(lessons, lessons[1:]))
    pages = in_workers(partial(_written, seed), pairs, available_cores())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with Progress(len(lessons)) as bar, closing(pages):
            for number, (lesson, written) in enumerate(zip(lessons, pages, strict=True), 1):
                if written is None:
                    complain(f"{lesson.name}: its process died")
                    return Status.FAULT
                (folder / f"{lesson.name}.html").write_text(written.page, "utf-8")
                failed += [] if written.ok else [lesson.name]
                bar.reach(number)
        (folder / "index.html").write_text(index_page(lessons), "utf-8")
    except OSError as error:
        complain(f"{error.filename or folder}: {error.strerror}")
        return Status.BAD_CALL
    except CheckFailed as error:
        complain(f"a proof of the course fails: {error}")
        return Status.FAILED
    for name in failed:
        complain(f"{name}: a simulation rejects its formula, or its mistake is not refuted")
    print(f"{escaped(str(folder / 'index.html'))}: {counted(len(lessons), 'lesson')}")
    return Status.FAILED if failed else Status.PASSED


def _written(seed: int, with_following: tuple[Lesson, Lesson | None], _: Tell) -> Written:
    return lesson_page(*with_following, seed)
