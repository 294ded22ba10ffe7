"""The text of a file or of a notebook cell, and places in it."""

import json
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

MAX_FILE_BYTES = 100_000_000  # notebooks carry their pictures
MAX_TEXT_LENGTH = 10_000_000
LATEX_SUFFIXES = (".tex", ".sty")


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


def read_text(path: Path) -> str:
    """The text, without a byte-order mark and with plain newlines."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UnreadableFile(path, f"larger than the limit of {MAX_FILE_BYTES:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UnreadableFile(path, error.strerror or "cannot be read") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UnreadableFile(path, f"line {line} is not UTF-8; save the file as UTF-8") from error
    if "\0" in text:
        raise UnreadableFile(path, "holds NUL bytes, so it is not text; save the file as UTF-8")
    return text


def sources_of(path: str, text: str) -> tuple[Source, ...]:
    """The whole text, or each Markdown cell of a notebook."""
    is_notebook = path.lower().endswith(".ipynb")
    parts = _markdown_cells(path, text) if is_notebook else {None: text}
    if sum(map(len, parts.values())) > MAX_TEXT_LENGTH:
        raise UnreadableFile(path, f"longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    return tuple(Source(path, part.replace("\r\n", "\n"), cell) for cell, part in parts.items())


def _markdown_cells(path: str, text: str) -> dict[int | None, str]:
    try:
        cells = enumerate(json.loads(text)["cells"], 1)
        return {n: "".join(cell["source"]) for n, cell in cells if cell["cell_type"] == "markdown"}
    except json.JSONDecodeError as error:
        raise UnreadableFile(path, f"line {error.lineno} is not JSON: {error.msg}") from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise UnreadableFile(path, "not a notebook of format 4, with a list of cells") from error
