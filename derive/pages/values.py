"""The numbers of a counterexample, which come as text, set as maths."""

import re

from markupsafe import Markup, escape

from derive.explain.text import typeset
from derive.pages.mathml import maths

_NUMBER = r"-?\d[\d./]*(?:e[+-]?\d+)?"
_ARRAY = re.compile(rf"[(\[]{_NUMBER}(?:[,;] {_NUMBER})+[)\]]")
_FRACTION = re.compile(r"(\d+)/(\d+)")
_NO_WORD = r"(?![A-Za-z][a-z'-]+[,:;.]?(?!\S))(?:\\text\{[^{}]*\}|\S)+"
_BETWEEN_WORDS = re.compile(rf"(?<!\S)({_NO_WORD}(?: {_NO_WORD})*)")


def value(text: str) -> Markup:
    if _ARRAY.fullmatch(text):
        entries = text[1:-1].replace(",", r"\\" if text[0] == "(" else "&").replace(";", r"\\")
        return maths(rf"\begin{{bmatrix}}{entries}\end{{bmatrix}}")
    if re.fullmatch(_NUMBER, text) and "e" not in text:
        return maths(_FRACTION.sub(r"\\frac{\1}{\2}", text))
    return escape(text)


def phrase(text: str) -> Markup:
    """A message, in which LaTeX stands between backticks or between words."""
    pieces = enumerate(text.split("`"))
    return Markup().join(
        _quoted(piece) if place % 2 else _unquoted(piece) for place, piece in pieces
    )


def condition(text: str) -> Markup:
    """A side condition is a formula, or a phrase."""
    bare = re.sub(r"\\text\{[^{}]*\}|\\[A-Za-z]+(?:\{\w+\})?", "", text)
    return phrase(text) if re.search(r"[a-z]{2,} [a-z]|`", bare) else maths(text)


def _quoted(text: str) -> Markup:
    is_maths = re.search(r"\\[A-Za-z]", text) is not None
    return maths(typeset(text)) if is_maths else Markup("<code>{}</code>").format(text)


def _unquoted(text: str) -> Markup:
    pieces = _BETWEEN_WORDS.split(text)
    return Markup().join(maths(each) if re.search(r"[\\_^]", each) else each for each in pieces)
