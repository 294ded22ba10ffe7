"""LaTeX as MathML in which nothing can run, link or load."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from derive.read.scanner import DISPLAYS
from derive.read.signs import outer_positions
from derive.read.tokens import Token, tokenize

_LONGEST = 20_000  # characters in a formula that is rendered
_TOKENS = frozenset({"mi", "mn", "mo", "mtext"})
_LAYOUTS = re.compile(
    "mfrac|mroot|msqrt|msub|msup|msubsup|munder|mover|munderover|mtable|mtr|mtd|mspace|mphantom"
)
_ATTRIBUTES = frozenset(
    {"accent", "columnalign", "displaystyle", "fence", "form", "linethickness", "lspace"}
    | {"mathvariant", "maxsize", "minsize", "movablelimits", "rspace", "stretchy", "width"}
)
_PLAIN_VALUE = re.compile(r"[a-z -]*|\d?\.?\d*[a-z]*")
_UNSEEN = re.compile(
    r"\\(?:label|href|color|style|class|cssId)\s*\{[^{}]*\}|\\(?:nonumber|notag)\b"
    r"|(?<=\\\\)\s*\[-?[\d.]+\s*[a-z]{2}\]"
)
_REFERENCE = re.compile(r"\\(?:eqref|ref|tag\*?)\s*\{([^{}\\]*)\}")
_ROWS = re.compile(
    rf"\\(begin|end)\s*\{{(?:{DISPLAYS}|aligned|alignedat|gathered|split|math)\*?\}}(?:\{{\d\}})?"
)
# The converter would expand these without bound, and a document's macros are expanded already.
_DEFINING = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)\b")
_BRACKETS = frozenset("()[]{}|‖⟨⟩")
_RELATIONS = frozenset("≔⟺⟹∼")  # which the converter takes for letters
_OPENING, _CLOSING = ("{", r"\begin", r"\left"), ("}", r"\end", r"\right")


@lru_cache(maxsize=4096)
def maths(latex: str, display: bool = False) -> Markup:
    """What cannot be rendered is shown as its source."""
    rows = list(_rows(_cleaned(latex))) if len(latex) <= _LONGEST else []
    try:
        cells = [[_converted(cell, display) for cell in row] for row in rows]
    except Exception:  # noqa: BLE001 - the converter's errors have no common class
        cells = []
    if not cells:
        return Markup('<code class="source">{}</code>').format(latex.strip())
    style = ' displaystyle="true"' * display
    return Markup(f"<math{style}>{_laid_out(cells)}</math>")


def relation(latex: str, display: bool = False) -> Markup:
    """MathML never breaks a line, so the two sides of an equation are set apart."""
    tokens = tokenize(latex)
    if r"\begin" in latex or not (signs := outer_positions(tokens, {"="})):
        return maths(latex, display)
    cut = tokens[signs[0]].start
    return Markup("<wbr>").join(maths(side, display) for side in (latex[:cut], "{}" + latex[cut:]))


def worded(sentence: str) -> Markup:
    """A sentence of the product's own, with LaTeX between dollars."""
    return alternating(sentence.split("$"))


def alternating(pieces: Sequence[str]) -> Markup:
    """Words, then LaTeX, then words, and so on."""
    return Markup().join(maths(piece) if place % 2 else piece for place, piece in enumerate(pieces))


def spelt(tokens: Sequence[Token]) -> str:
    """Tokens as text again, with a space wherever the author had one or a command needs one."""
    pieces: list[str] = []
    end = None
    for token in tokens:
        follows_a_command = bool(pieces) and pieces[-1][1:].isalpha() and token.text.isalpha()
        pieces += [" "] * (follows_a_command or (end is not None and token.start > end))
        pieces.append(token.text)
        end = token.end
    return "".join(pieces)


def _cleaned(latex: str) -> str:
    latex = _REFERENCE.sub(r"\\text{ (\1)}", _UNSEEN.sub("", _DEFINING.sub("", latex)))
    return _ROWS.sub("", latex).replace(":=", "≔").replace(r"{\atop", r"{{}\atop")


def _rows(latex: str) -> Iterator[list[str]]:
    """Each row that is not empty, as its cells."""
    row: list[str] = []
    depth = start = 0
    for token in [*tokenize(latex), Token("\\\\", len(latex), len(latex))]:
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        if token.text in ("&", "\\\\") and (depth == 0 or token.start == len(latex)):
            row.append(latex[start : token.start].strip())
            start = token.end
            if token.text != "&":
                yield from [row] * any(row)
                row = []


def _laid_out(cells: list[list[str]]) -> str:
    if len(cells) == 1:
        return "".join(cells[0])
    kind = "aligned" if any(row[1:] for row in cells) else "stacked"
    rows = ("".join(f'<mtd displaystyle="true">{cell}</mtd>' for cell in row) for row in cells)
    return f'<mtable class="{kind}">{"".join(f"<mtr>{row}</mtr>" for row in rows)}</mtable>'


def _converted(latex: str, display: bool) -> str:
    if not latex:
        return ""
    return _written(convert_to_element(latex, display="block" if display else "inline")[0])


def _written(element: Element, is_beside_a_table: bool = False) -> str:
    """Only known elements and attributes pass. The converter's own output escapes nothing."""
    kept = {
        name: value
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and _PLAIN_VALUE.fullmatch(value)
    }
    if element.tag in _TOKENS:
        return _token(element.tag, html.unescape(element.text or ""), kept, is_beside_a_table)
    if element.tag == "mover" and html.unescape(element[-1].text or "") == "―":
        return f'<mrow class="overline">{_written(element[0])}</mrow>'  # no browser stretches it
    for last, child in pairwise(element):
        if html.unescape(f"{last.text}{child.text}") in ("(−", "[−"):
            child.set("form", "prefix")
    tables = [place for place, child in enumerate(element) if child.tag == "mtable"]
    inside = (
        _written(e, place + 1 in tables or place - 1 in tables) for place, e in enumerate(element)
    )
    return _tagged(
        element.tag if _LAYOUTS.fullmatch(element.tag) else "mrow", kept, "".join(inside)
    )


def _token(tag: str, text: str, kept: dict[str, str], is_beside_a_table: bool) -> str:
    if re.fullmatch(r"\\[A-Za-z]+", text):  # a command that the converter does not know
        text = text[1:]
    text = "".join(_in_font(each, kept.get("mathvariant", "")) for each in text.replace("~", "∼"))
    if text in _BRACKETS and not is_beside_a_table and not {"fence", "minsize"} & kept.keys():
        tag, kept = "mo", {"stretchy": "false", "lspace": "0", "rspace": "0"}
    elif text in _RELATIONS:
        tag = "mo"
    elif tag == "mo" and text.isalpha():
        kept = kept | {"lspace": "0.1em", "rspace": "0.1em"}
    return _tagged(tag, kept, escape(text))


def _in_font(character: str, variant: str) -> str:
    """Browsers ignore `mathvariant`, but Unicode has the letters and digits of each font."""
    name = unicodedata.name(character, "").removeprefix("LATIN ").removeprefix("GREEK ")
    with suppress(KeyError):
        font = variant.upper().replace("BOLD-", "BOLD ")
        return unicodedata.lookup(f"MATHEMATICAL {font} {name.replace(' LETTER', '')}")
    return character


def _tagged(tag: str, attributes: dict[str, str], inside: str) -> str:
    listed = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f"<{tag}{listed}>{inside}</{tag}>"
