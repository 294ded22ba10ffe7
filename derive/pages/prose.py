"""The words of a document as HTML. None of the author's own HTML passes, and nothing is loaded."""

import re
from collections.abc import Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import escape

from derive.pages.mathml import alternating
from derive.read.latex import visible_text

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n[\w-]+ ?:(?s:.*?)\n(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_COMMENT = re.compile(r"<!--(?s:.{0,20000}?)-->")
_BULLET = re.compile(r"^( *)• ", re.MULTILINE)
_STRAY_MATHS = re.compile(r"(\\[A-Za-z]+(?:\{[^{}\ue000]*\})+)")
_ARGUMENT = r"\*?(?:\[[^\]\n]*\])?\{([^{}]*)\}"
_FROM_LATEX = (
    (r"\A(?s:.*?)\\begin\{document\}", ""),
    (r"(?m)^[ \t]+", ""),
    (rf"\\(?:label|[vh]space|usepackage|documentclass|input|includegraphics){_ARGUMENT}", ""),
    (rf"\\textbf{_ARGUMENT}", r"**\1**"),
    (rf"\\(?:emph|textit){_ARGUMENT}", r"*\1*"),
    (rf"\\(?:(?:eq|c|auto)?ref|cite[pt]?){_ARGUMENT}", r"(\1)"),
    (rf"\\(?:title|chapter|section){_ARGUMENT}", r"\n\n# \1\n\n"),
    (rf"\\(?:(?:sub)+section|paragraph){_ARGUMENT}", r"\n\n## \1\n\n"),
    (r"\\begin\{(theorem|lemma|proof|definition|corollary|proposition)\*?\}", r"\n\n**\1.** "),
    (rf"\\(?:begin|end){_ARGUMENT}", r"\n\n"),
    (r"\\item\b\s*", r"\n- "),
    (rf"\\[A-Za-z]+{_ARGUMENT}", r"\1"),
    (r"\\(?:maketitle|noindent|centering|newpage|(?:big|med|small)skip|par)\b|\\\\", ""),
    (r"``|''", '"'),
    (r"~", " "),
)


def as_html(text: str, is_latex: bool) -> str:
    if is_latex:
        text = visible_text(text)
        for pattern, replacement in _FROM_LATEX:
            text = re.sub(pattern, replacement, text)
    text = _BULLET.sub(r"\1- ", _COMMENT.sub("", _FRONT_MATTER.sub("", text)))
    page: str = _markdown().render(text)
    return page


@cache
def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    markdown.add_render_rule("image", _description)
    markdown.add_render_rule("text", _text)
    return markdown


def _text(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """A lost dollar leaves commands in the prose."""
    return str(alternating(_STRAY_MATHS.split(tokens[index].content)))


def _description(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    return f"<i>[image: {escape(tokens[index].content)}]</i>"
