"""`derive results --html`: the course, written into a folder."""

from collections.abc import Collection
from itertools import zip_longest
from pathlib import Path

from derive import CheckFailed
from derive.commands import Status, complain
from derive.course.lessons import LESSONS
from derive.course.writing import index_page, lesson_page
from derive.report.excerpt import escaped
from derive.report.progress import Progress
from derive.report.tally import counted


def write_course(folder: Path, names: Collection[str], seed: int) -> Status:
    lessons, failed = [lesson for lesson in LESSONS if lesson.name in names], []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with Progress(len(lessons)) as bar:
            for number, (lesson, following) in enumerate(zip_longest(lessons, lessons[1:]), 1):
                written = lesson_page(lesson, following, seed)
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
