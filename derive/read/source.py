"""The text of a file or of a notebook cell, and places in it."""

import json
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

MAX_TEXT_LENGTH = 10_000_000
MAX_NOTEBOOK_MARKS = 5_000_000  # commas and opening brackets, which bound the values in its JSON
LATEX_SUFFIXES = (".tex", ".sty")
IN_DOUBT = "\N{REPLACEMENT CHARACTER}"  # stands for one that the bytes of the file leave open

NEWLINE = re.compile(r"\r\n?|\n")


class UnreadableFile(Exception):
    def __init__(self, path: str | Path, cause: str) -> None:
        super().__init__(str(path), cause)
        self.path, self.cause = str(path), cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


@dataclass(frozen=True)
class Source:
    path: str
    text: str
    cell: int | None = None  # in a notebook, from 1

    @property
    def is_latex(self) -> bool:
        return self.path.lower().endswith(LATEX_SUFFIXES)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines[:-1])]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def place_name(self, offset: int) -> str:
        line = f"line {self.line_of(offset)}"
        return line if self.cell is None else f"cell {self.cell}, {line}"

    def column_of(self, offset: int) -> int:
        return offset - self.line_starts[self.line_of(offset) - 1] + 1


def source_of(path: str, text: str, cell: int | None = None) -> Source:
    """With plain newlines."""
    _check_length(path, len(text))
    return Source(path, NEWLINE.sub("\n", text), cell)


def sources_of(path: str, text: str) -> tuple[Source, ...]:
    """The whole text, or each Markdown cell of a notebook."""
    if not path.lower().endswith(".ipynb"):
        return (source_of(path, text),)
    cells = _markdown_cells(path, text)
    _check_length(path, sum(map(len, cells.values())))
    return tuple(source_of(path, part, cell) for cell, part in cells.items())


def _check_length(path: str, length: int) -> None:
    if length > MAX_TEXT_LENGTH:
        raise UnreadableFile(path, f"longer than the limit of {MAX_TEXT_LENGTH:,} characters")


def _markdown_cells(path: str, text: str) -> dict[int, str]:
    if sum(map(text.count, ",[{")) > MAX_NOTEBOOK_MARKS:
        cause = f"more than the limit of {MAX_NOTEBOOK_MARKS:,} values; clear its outputs"
        raise UnreadableFile(path, cause)
    try:
        cells = enumerate(json.loads(text)["cells"], 1)
        return {n: "".join(cell["source"]) for n, cell in cells if cell["cell_type"] == "markdown"}
    except json.JSONDecodeError as error:
        raise UnreadableFile(path, f"line {error.lineno} is not JSON: {error.msg}") from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise UnreadableFile(path, "not a notebook of format 4, with a list of cells") from error
