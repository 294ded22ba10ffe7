"""Maths and comments in Markdown, with the additions of Jekyll, MyST, Quarto and GitHub."""

import re
from collections.abc import Mapping

from derive.read.macros import DEFINERS
from derive.read.pieces import MacroDefinition, Piece, comment_lines
from derive.read.scanner import Handler, Scanner
from derive.read.source import Source

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?=[\w#-]+ ?[:\w])(?:.+\n|\n){1,1000}?(?:---|\.\.\.)[ \t]*$", re.M
)
_DEFINER = re.compile(rf"(?:{'|'.join(map(re.escape, DEFINERS))})(?![A-Za-z])")
_MYST_MACRO = re.compile(r"""^ +['"]?(\\[A-Za-z]+)['"]? *: *'(.*)' *$""", re.MULTILINE)
_MATHS_FENCE = re.compile(r"\{?math\}?(?!\w)|\{=?(?:la)?tex\}")
_PROSE_FENCE = re.compile(
    r"\{(?:prf:\w+|admonition|note|tip|hint|important|warning|caution|attention|seealso"
    r"|exercise|solution|dropdown|margin|sidebar|toggle)\}"
)
_FENCE_OPTIONS = re.compile(r"(?:\n[ \t>]*:[\w-]+:.*)*")
_INDENTED_BLOCK = re.compile(r"(?:(?:    |\t).*\n?|[ \t]*\n)*")
_LIST_OR_INDENT = re.compile(r"[ \t]|[-*+•:] |\d+[.)] |!!!|\?\?\?|<")
_QUOTE_MARKS = re.compile(r"(?<=\n)[ \t]*(?:> ?)+")
_TEX_COMMENT = re.compile(r"(?<=\s)%.*")


def scan_markdown(source: Source) -> list[Piece]:
    scanner = _Markdown(source)
    return scanner.scan(scanner.front_matter())


class _Markdown(Scanner):
    def __init__(self, source: Source) -> None:
        super().__init__(source, source.text)
        self._prose_fences: list[str] = []

    def openings(self) -> Mapping[str, Handler]:
        return {
            r"^[ \t>]*(?:[-*+] +|\d+[.)] +)?(?P<fence>`{3,}|~{3,})(?P<info>[^`\n]*)$": self._fence,
            r"(?<=\n\n)(?:    |\t)(?![ \t]*(?:\$|\\|<!--))": self._indented,
            r"<!--(?P<ours>[ \t\n]*derive(?::|(?=\s)))?": self._comment,
            r"<script type=.math/tex[^>\n]*>": lambda tag: self.paired(tag, "</script>", True),
            r"<(?P<code>pre|code|script|style)\b": lambda tag: self.skip_to(
                f"</{tag['code']}>", tag.end()
            ),
            r"\{% *highlight": lambda tag: self.skip_to("endhighlight", tag.end()),
            r"\{% *math *%\}": lambda tag: self.paired(tag, r"\{% *endmath *%\}", True),
            r"\{% *m *%\}": lambda tag: self.paired(tag, r"\{% *em *%\}", False),
            r"(?:\{math\}|:math:)`": lambda role: self.paired(role, "`", False),
            r"\$`(?=[^`\n]*`\$)": lambda opening: self.paired(opening, r"`\$", False),
            r"`+": self._code,
            r"https?://[^\s)>$]*(?:\$\w[^\s)>$]*(?=[\s)>]))?": lambda address: address.end(),
            r"\\\\\(": lambda opening: self._bracketed(opening, r"\\\\\)", False),
            r"\\\\\[": lambda opening: self._bracketed(opening, r"\\\\\]", True),
            r"\\\(": lambda opening: self._bracketed(opening, r"\\\)", False),
            r"\\\[": lambda opening: self._bracketed(opening, r"\\\]", True),
            **super().openings(),
        }

    def blanked(self, start: int, end: int) -> str:
        text = _TEX_COMMENT.sub(_spaces, self.text[start:end])
        if "\n" in text and self.source.lines[self.source.line_of(start) - 1].lstrip()[:1] == ">":
            return _QUOTE_MARKS.sub(_spaces, text)
        return text

    def front_matter(self) -> int:
        """Takes the macros that it defines, and says where it ends."""
        matter = _FRONT_MATTER.match(self.text)
        if matter is None:
            return 0
        for definer in _DEFINER.finditer(matter[0]):
            self.definition(definer)
        for entry in _MYST_MACRO.finditer(matter[0]):
            count = max(re.findall(r"#(\d)", entry[2]), default="0")
            text = rf"\newcommand{entry[1]}[{count}]{{{entry[2]}}}"
            self.add(MacroDefinition(self.source, entry.start(), text))
        return matter.end()

    def _fence(self, opening: re.Match[str]) -> int:
        fence, info = opening["fence"], opening["info"].strip()
        if not info and self._prose_fences[-1:] == [fence]:
            self._prose_fences.pop()
            return opening.end()
        if _PROSE_FENCE.match(info):
            self._prose_fences.append(fence)
            return opening.end()
        closing = self.find(rf"^[ \t>]*{fence}{fence[0]}*[ \t]*$", opening.end())
        if closing and _MATHS_FENCE.match(info):
            options = _FENCE_OPTIONS.match(self.text, opening.end())
            assert options is not None
            self.add_formula(options.end(), closing.start(), display=True)
        return closing.end() if closing else len(self.text)

    def _indented(self, opening: re.Match[str]) -> int:
        """An indented block is code, unless it goes on with a list or another indented block."""
        earlier = self.source.line_of(opening.start()) - 2
        while earlier > 0 and not self.source.lines[earlier].strip():
            earlier -= 1
        while earlier > 0 and self.source.lines[earlier - 1].strip():
            earlier -= 1
        if _LIST_OR_INDENT.match(self.source.lines[earlier]):
            return opening.end()
        block = _INDENTED_BLOCK.match(self.text, opening.start())
        assert block is not None
        return block.end()

    def _comment(self, opening: re.Match[str]) -> int:
        closing = self.find("-->", opening.end())
        if closing is None:
            return self.unclosed(opening)
        if opening["ours"]:
            self.add(*comment_lines(self.source, opening.end(), closing.start()))
        return closing.end()

    def _code(self, opening: re.Match[str]) -> int:
        closing = self.find(rf"(?<!`){opening[0]}(?!`)", opening.end())
        is_span = closing is not None and closing.start() <= self.paragraph_end(opening.end())
        return closing.end() if closing and is_span else opening.end()

    def _bracketed(self, opening: re.Match[str], closer: str, display: bool) -> int:
        """Without a partner, this is only Markdown's way to write a plain bracket."""
        closing = self.find(closer, opening.end())
        if closing is None or not self.is_one_formula(opening.end(), closing.start(), display):
            return opening.end()
        return self.paired(opening, closer, display)


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])
