"""The statements that steer the checker, and the order in which a file of givens takes effect."""

import re
from dataclasses import dataclass
from enum import Enum

from derive.read.pieces import Comment, comment_lines
from derive.read.source import Source

Place = tuple[int, int]  # cell and line; a file that is no notebook is one cell


class Directive(Enum):
    SKIP = r"skip"
    EXPECT_FALSE = r"expect\s+false"
    RESET = r"reset"
    CONDITION = r"relation\s+(?P<argument>[1-9]\d{0,8})\s+is\s+a\s+condition"
    CHECK = r"check\s+(?P<argument>.+)"
    FROM = r"from\s+(?:cell\s+(?P<cell>\d{1,9})[,\s]*)?(?:line\s+(?P<line>\d{1,9}))?"


def directive_in(comment: Comment) -> tuple[Directive, re.Match[str]] | None:
    for directive in Directive:
        if found := re.fullmatch(directive.value, comment.text):
            return directive, found
    return None


@dataclass(frozen=True)
class Scheduled:
    place: Place
    comment: Comment


def schedule(given: Source) -> list[Scheduled]:
    """The lines of a file of givens, in the order of the places from which they hold."""
    place, lines = (0, 0), []
    for comment in comment_lines(given, 0, len(given.text)):
        match directive_in(comment):
            case (Directive.FROM, found):
                place = int(found["cell"] or place[0] or 1), int(found["line"] or 1)
            case _:
                lines.append(Scheduled(place, comment))
    return sorted(lines, key=lambda line: line.place)
