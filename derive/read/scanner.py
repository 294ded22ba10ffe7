"""One pass over a document, finding the maths that Markdown and LaTeX delimit alike."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from itertools import pairwise

from derive.read.macros import DEFINERS
from derive.read.pieces import Formula, MacroDefinition, Piece, Unclosed
from derive.read.source import Source, UnreadableFile

DISPLAYS = "equation|align|flalign|alignat|gather|multline|eqnarray|displaymath|IEEEeqnarray|dmath"
BLANK_LINE = r"\n[ \t>]*\n"
MAX_DEFINITION_LENGTH = 2_000
MAX_PIECES = 100_000  # formulas, givens and definitions, in a file or a cell

Handler = Callable[[re.Match[str]], int]  # takes an opening, and says where to go on

_INLINE_BODY = re.compile(r"(?:\\text\{[^{}\n]{0,200}\}|\\[^\n]|[^$\n]|\n(?![ \t>]*\n))*+")
_PRICE = re.compile(r" ?\d[\d,.]*(?:[kKMB]|bn)?(?![\w\\^{(])")
_VARIABLE = re.compile(r"[A-Z][A-Z_]{2,}\b|\{[A-Z_]+\}")
_MATHS_SIGN = re.compile(r"[\\^_=<>]")
_PROSE_LINE = re.compile(r"\n[ \t>]*\n[^\\\n]*?(?:(?:\b[A-Za-z]{2,} ){2}|[\u4e00-\u9fff]|\$|#)")
_DEFINITION_HEAD = re.compile(r"\*?\s*(?:\{\s*\\(?:[A-Za-z]+|.)\s*\}|\\(?:[A-Za-z]+|.))")
_BRACE = re.compile(r"\\.|[{}]")
_ALIAS = re.compile(r"\s*=?\s*\\[A-Za-z]+")


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<_{n}>{p})" for n, p in enumerate(patterns)), re.MULTILINE)


class Scanner:
    """A format adds its own openings, and blanks what is not maths inside a formula."""

    def __init__(self, source: Source, text: str) -> None:
        self.source = source
        self.text = text  # as long as the source's, perhaps with parts blanked
        self._pieces: list[Piece] = []
        self._prose: list[list[str]] = [[]]  # between one formula and the next
        self._found: dict[str, re.Match[str] | None] = {}

    def openings(self) -> Mapping[str, Handler]:
        return {
            rf"\\begin\{{(?P<display>(?:{DISPLAYS}|aligned|split|math)\*?)\}}": self._environment,
            rf"\\(?:{'|'.join(name[1:] for name in DEFINERS)})(?![A-Za-z])": self.definition,
            r"\\[\\$`]": lambda escape: escape.end(),
            r"\$\$": self._display,
            r"\$": self._inline,
        }

    def blanked(self, start: int, end: int) -> str:
        return self.text[start:end]

    def scan(self, position: int = 0) -> list[Piece]:
        openings = self.openings()
        pattern, handlers = _any_of(tuple(openings)), list(openings.values())
        while opening := pattern.search(self.text, position):
            self._prose[-1].append(self.text[position : opening.start()])
            position = handlers[int(str(opening.lastgroup)[1:])](opening)
        self._prose[-1].append(self.text[position:])
        prose = ["".join(parts) for parts in self._prose]
        around = pairwise(prose)
        return [
            _with_prose(p, *next(around)) if isinstance(p, Formula) else p for p in self._pieces
        ]

    def add(self, *pieces: Piece) -> None:
        self._pieces.extend(pieces)
        if len(self._pieces) > MAX_PIECES:
            cause = f"more than the limit of {MAX_PIECES:,} formulas"
            raise UnreadableFile(self.source.path, cause)

    def add_formula(self, start: int, end: int, display: bool) -> None:
        self.add(Formula(self.source, start, self.blanked(start, end), display))
        self._prose.append([])

    def find(self, pattern: str, position: int) -> re.Match[str] | None:
        """The next match. It is remembered, so that many unclosed openings cost one search."""
        known = self._found.get(pattern)
        if pattern not in self._found or (known and known.start() < position):
            text = self.source.text if pattern == BLANK_LINE else self.text
            known = self._found[pattern] = re.compile(pattern, re.MULTILINE).search(text, position)
        return known

    def paragraph_end(self, position: int) -> int:
        blank = self.find(BLANK_LINE, position)
        return blank.start() if blank else len(self.text)

    def skip_to(self, closer: str, position: int) -> int:
        closing = self.find(closer, position)
        return closing.end() if closing else len(self.text)

    def paired(self, opening: re.Match[str], closer: str, display: bool) -> int:
        closing = self.find(closer, opening.end())
        if closing is None or not self.is_one_formula(opening.end(), closing.start(), display):
            return self.unclosed(opening)
        self.add_formula(opening.end(), closing.start(), display)
        return closing.end()

    def unclosed(self, opening: re.Match[str]) -> int:
        self.add(Unclosed(self.source, opening.start(), opening[0]))
        return self.paragraph_end(opening.end())

    def definition(self, opening: re.Match[str]) -> int:
        start, limit = opening.start(), opening.end() + MAX_DEFINITION_LENGTH
        head = _DEFINITION_HEAD.match(self.text, opening.end(), limit)
        if head is None:
            return opening.end()
        alias = _ALIAS.match(self.text, head.end(), limit)
        end = alias.end() if alias else self.group_end(head.end())
        end = self.group_end(end) if opening[0] == r"\DeclarePairedDelimiter" else end
        self.add(MacroDefinition(self.source, start, self.text[start:end]))
        return end

    def group_end(self, position: int) -> int:
        """The end of the next group in braces. If none ends within the limit, the position."""
        limit = position + MAX_DEFINITION_LENGTH
        end = self._group_ends.get(self.text.find("{", position, limit))
        return end if end and end <= limit else position

    @cached_property
    def _group_ends(self) -> dict[int, int]:
        """Found once, so that many groups that are never closed cost one search."""
        starts, ends = [], {}
        for brace in _BRACE.finditer(self.text):
            if brace[0] == "{":
                starts.append(brace.start())
            elif brace[0] == "}" and starts:
                ends[starts.pop()] = brace.end()
        return ends

    def is_one_formula(self, start: int, end: int, display: bool) -> bool:
        """A display may hold blank lines, as long as no prose follows them."""
        blank = self.paragraph_end(start)
        return end <= blank or (display and not _PROSE_LINE.search(self.text, blank, end))

    def _environment(self, opening: re.Match[str]) -> int:
        closing = self.find(rf"\\end\{{{re.escape(opening['display'])}\}}", opening.end())
        if closing is None:
            return self.unclosed(opening)
        self.add_formula(opening.start(), closing.end(), display=True)
        return closing.end()

    def _display(self, opening: re.Match[str]) -> int:
        return self.paired(opening, r"(?<![^\\]\\)\$\$", display=True)

    def _inline(self, opening: re.Match[str]) -> int:
        body = _INLINE_BODY.match(self.text, opening.end())
        assert body is not None
        closed = self.text.startswith("$", body.end())
        if not self.source.is_latex and self._is_plain_dollar(body, closed):
            return opening.end()
        if not closed:
            return self.unclosed(opening)
        self.add_formula(body.start(), body.end(), display=False)
        return body.end() + 1

    def _is_plain_dollar(self, body: re.Match[str], closed: bool) -> bool:
        """Whether the sign belongs to a price or a shell variable."""
        after_digit = self.text[max(body.start() - 2, 0) : body.start() - 1].isdigit()
        if not (_PRICE.match(body[0]) or _VARIABLE.match(body[0]) or after_digit):
            return False
        if not closed:
            return not _MATHS_SIGN.search(body[0].split("\n")[0][:12])
        following = self.text[body.end() + 1 : body.end() + 2]
        opens_another = body[0][-1:] in " \n(-" and not following.isspace()
        is_maths = _MATHS_SIGN.search(body[0]) is not None
        return (following.isdigit() and opens_another) or (opens_another and not is_maths)


def _with_prose(formula: Formula, before: str, after: str) -> Formula:
    return replace(formula, before=before, after=after)
