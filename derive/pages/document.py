"""The author's document, with its maths rendered and each step under the paragraph it is in."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from markupsafe import Markup

from derive.pages.cards import Card
from derive.pages.layout import rendered
from derive.pages.mathml import maths, spelt
from derive.pages.prose import as_html
from derive.read.macros import Macros, Unexpandable
from derive.read.pieces import Comment, Formula, MacroDefinition, Piece, Unclosed
from derive.read.project import Document
from derive.read.source import Source
from derive.read.tokens import tokenize

# Characters for private use stand in for the maths while the prose is rendered.
_OPEN, _CLOSE = "\ue000", "\ue001"
_SLOT_OR_TAG = re.compile(rf"{_OPEN}(\d+){_CLOSE}|<[^>]*>")
_BLOCK_END = re.compile(r"</(?:p|h\d|table|pre)>|</li>")
_OPENER = re.compile(
    r"(?:\$\$?|\$`|\\\\?[(\[]|(?:`{3,}|~{3,})[^`\n]*(?:\n:.*)*|(?:\{math\}|:math:)`"
    r"|\{% *m(?:ath)? *%\}|<script[^>\n]*>)\Z"
)
_CLOSER = re.compile(r"`\$|\\\\?[)\]]|[ \t>]*(?:`{3,}|~{3,})|`|\{% *e(?:m|ndmath) *%\}|</script>")
_LONGEST_OPENER = 200


@dataclass
class _Slot:
    """A stretch of the source that the page shows in its own way."""

    start: int
    end: int
    piece: Piece
    shown: Markup = field(default_factory=Markup)
    givens: list[str] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)


def document_html(document: Document, cards: Sequence[Card]) -> Markup:
    macros, pieces = Macros(), list(document.pieces())
    for definition in document.macros:
        macros.learn(definition)
    sections, unplaced = [], list(cards)
    for source in document.sources:
        slots = list(_slots([piece for piece in pieces if piece.source is source], macros))
        own = [
            e for e in cards if (e.step.path, e.step.cell) == (source.path, source.cell) and slots
        ]
        _place(own, slots, source)
        unplaced = [card for card in unplaced if card.anchor not in {e.anchor for e in own}]
        sections.append(_filled(as_html(_with_slots(source.text, slots), source.is_latex), slots))
    return Markup().join([*sections, rendered("steps.html", cards=unplaced)])


def _slots(pieces: Sequence[Piece], macros: Macros) -> Iterator[_Slot]:
    """The statements of one comment share a slot, which stands just before the comment."""
    last: _Slot | None = None
    for piece in pieces:
        start, end = _extent(piece)
        if isinstance(piece, Comment) and last and last.givens and _adjoins(last, piece):
            last.givens.append(_expanded(piece, macros))
            last.piece = piece
            continue
        last = _Slot(start, end, piece)
        match piece:
            case MacroDefinition(text=text):
                macros.learn(text)
            case Comment():
                last.givens.append(_expanded(piece, macros))
            case Formula(display=display):
                latex = _expanded(piece, macros)
                last.shown = maths(latex, display) if latex.strip() else Markup()
            case Unclosed(source):
                last.shown = Markup('<code class="source">{}</code>').format(source.text[start:end])
        yield last


def _adjoins(slot: _Slot, comment: Comment) -> bool:
    between = comment.source.text[slot.piece.start + len(slot.piece.text) : comment.start]
    return not re.sub(r"%[ \t%]*derive:", "", between).strip()


def _extent(piece: Piece) -> tuple[int, int]:
    """With its delimiters. What follows a delimiter that is never closed was not read."""
    text, start, end = piece.source.text, piece.start, piece.start + len(piece.text)
    match piece:
        case Comment():
            opening = text.rfind("%" if piece.source.is_latex else "<!--", 0, start)
            return opening, opening
        case Unclosed():
            return start, len(text) if (stop := text.find("\n", start)) < 0 else stop
        case Formula() if opener := _OPENER.search(text, max(start - _LONGEST_OPENER, 0), start):
            if text.startswith("$", end):
                width = 2 if piece.display else 1
                return start - width, end + width
            if closer := _CLOSER.match(text, end):
                return opener.start(), closer.end()
    return start, end


def _expanded(piece: Piece, macros: Macros) -> str:
    with suppress(Unexpandable):
        return spelt(macros.expand(tokenize(piece.text)))
    return piece.text


def _place(cards: Sequence[Card], slots: Sequence[_Slot], source: Source) -> None:
    ordered = sorted(slots, key=lambda slot: slot.start)
    starts = [slot.start for slot in ordered]
    for card in cards:
        offset = source.line_starts[card.step.line - 1] + card.step.column - 1
        ordered[max(bisect_right(starts, offset) - 1, 0)].cards.append(card)


def _with_slots(text: str, slots: Sequence[_Slot]) -> str:
    text = text.replace(_OPEN, "\ufffd").replace(_CLOSE, "\ufffd")
    pieces, position = [], 0
    for number, slot in sorted(enumerate(slots), key=lambda pair: pair[1].start):
        pieces += [text[position : max(slot.start, position)], f"{_OPEN}{number}{_CLOSE}"]
        position = max(slot.end, position)
    return "".join([*pieces, text[position:]])


def _filled(page: str, slots: Sequence[_Slot]) -> Markup:
    """No slot is filled inside a tag. Steps whose slot the prose has lost go at the end."""
    unseen, waiting = dict(enumerate(slots)), list[Card]()

    def steps() -> str:
        html = rendered("steps.html", cards=waiting) if waiting else ""
        waiting.clear()
        return str(html)

    def fill(found: re.Match[str]) -> str:
        if found[1] and (slot := unseen.pop(int(found[1]), None)):
            waiting.extend(slot.cards)
            is_display = isinstance(slot.piece, Formula) and slot.piece.display
            return str(rendered("slot.html", slot=slot, is_display=is_display)).strip()
        if _BLOCK_END.fullmatch(found[0]):
            return steps() + found[0] if found[0] == "</li>" else found[0] + steps()
        return found[0]

    filled = _SLOT_OR_TAG.sub(fill, page)
    waiting.extend(card for slot in unseen.values() for card in slot.cards)
    return Markup(filled + steps())
