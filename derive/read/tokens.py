"""LaTeX text as tokens that remember where they stand."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL)


class Token(NamedTuple):
    """A command or one character. What a macro expands to has the span of the macro's use."""

    text: str
    start: int  # offsets into the text of the file, or of the notebook cell
    end: int


def tokenize(text: str, offset: int = 0) -> list[Token]:
    return [Token(m[0], offset + m.start(), offset + m.end()) for m in _TOKEN.finditer(text)]


def texts_of(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)
