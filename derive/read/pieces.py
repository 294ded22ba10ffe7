"""What a scanner finds in a document."""

from dataclasses import dataclass
from typing import TypeAlias

from derive.read.source import Source


@dataclass(frozen=True)
class Formula:
    source: Source
    start: int
    text: str  # comments and quote marks are blanked, so that offsets still fit the source
    display: bool
    before: str = ""  # the prose since the last formula
    after: str = ""  # and up to the next one


@dataclass(frozen=True)
class Comment:
    """One statement addressed to derive."""

    source: Source
    start: int
    text: str


@dataclass(frozen=True)
class MacroDefinition:
    source: Source
    start: int
    text: str


@dataclass(frozen=True)
class Unclosed:
    source: Source
    start: int
    text: str  # the delimiter that is never closed


Piece: TypeAlias = Formula | Comment | MacroDefinition | Unclosed


def comment_lines(source: Source, start: int, end: int) -> list[Comment]:
    """The statements in a stretch of text, one a line. Blank lines and `%` lines say nothing."""
    comments = []
    for line in source.text[start:end].split("\n"):
        text = line.lstrip(" \t>") if line.lstrip().startswith("> ") else line.lstrip()
        if text.strip() and not text.startswith("%"):
            comments.append(Comment(source, start + len(line) - len(text), text.rstrip()))
        start += len(line) + 1
    return comments
