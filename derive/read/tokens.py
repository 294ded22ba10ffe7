"""LaTeX text as tokens that remember where they stand."""

import re
from collections.abc import Iterable, Set
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

MAX_FORMULA_TOKENS = 500_000

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL)
_text = itemgetter(0)


class Token(NamedTuple):
    """A command or one character. What a macro expands to has the span of the macro's use."""

    text: str
    start: int  # offsets into the text of the file, or of the notebook cell
    end: int

    def spelling(self, texts: Iterable[str]) -> list["Token"]:
        """Tokens that nobody typed, at the place of this one."""
        return [Token(text, self.start, self.end) for text in texts]


def tokenize(text: str, offset: int = 0) -> list[Token]:
    """Stops one token past the limit, so that a formula which is too long costs no more."""
    matches = islice(_TOKEN.finditer(text), MAX_FORMULA_TOKENS + 1)
    return [Token(m[0], offset + m.start(), offset + m.end()) for m in matches]


def texts_of(tokens: Iterable[Token]) -> tuple[str, ...]:
    return tuple(map(_text, tokens))


def holds_any(tokens: Iterable[Token], texts: Set[str]) -> bool:
    return not texts.isdisjoint(map(_text, tokens))


def holds_environment(tokens: Iterable[Token]) -> bool:
    whole = "".join(map(_text, tokens))
    return "\\begin{" in whole or "\\end{" in whole
