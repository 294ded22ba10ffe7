"""Maths and comments in a LaTeX file."""

import re
from collections.abc import Mapping

from derive.read.pieces import Comment, Piece
from derive.read.scanner import Handler, Scanner
from derive.read.source import Source

_HIDDEN = re.compile(
    r"\\begin\{(verbatim|Verbatim|lstlisting|minted|comment)\*?\}(?s:.*?)(?:\\end\{\1\*?\}|\Z)"
    r"|\\iffalse\b(?s:.*?)(?:\\(?:fi|else)\b|\Z)"
    r"|\\(?:verb\*?|lstinline)([^\w\s{\[])[^\n]{0,200}?\2"
    r"|\\(?:url|href|lstinline)\{[^{}\n]*\}"
    r"|\\end\{document\}(?s:.*)"
    r"|%(?:[ \t%]*derive:[ \t]*(?P<statement>\S.*)|.*)"
    r"|(?P<escape>\\[\\%])"
)


def visible_text(text: str) -> str:
    """The text with comments and code blanked."""
    return _HIDDEN.sub(lambda part: part["escape"] or " " * len(part[0]), text)


def scan_latex(source: Source) -> list[Piece]:
    comments = [
        Comment(source, part.start("statement"), part["statement"].rstrip())
        for part in _HIDDEN.finditer(source.text)
        if part["statement"]
    ]
    pieces = _Latex(source, visible_text(source.text)).scan()
    # A comment inside a formula speaks of that formula, so it goes before it.
    return sorted([*comments, *pieces], key=lambda piece: piece.start + _extent(piece))


def _extent(piece: Piece) -> int:
    return 0 if isinstance(piece, Comment) else len(piece.text)


class _Latex(Scanner):
    def openings(self) -> Mapping[str, Handler]:
        return {
            r"\\\(": lambda opening: self.paired(opening, r"\\\)", display=False),
            r"\\\[": lambda opening: self.paired(opening, r"\\\]", display=True),
            r"\\(?:re)?newenvironment": self._environment_definition,
            **super().openings(),
        }

    def _environment_definition(self, opening: re.Match[str]) -> int:
        """Its name, beginning and end may open maths that they do not close."""
        position = opening.end()
        for _ in range(3):
            position = self.group_end(position)
        return position
