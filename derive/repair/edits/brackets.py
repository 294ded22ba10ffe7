"""The ways to balance a side that has one bracket too many."""

import re
from collections.abc import Iterator

from derive.read.rows import OPERATORS
from derive.read.signs import nesting
from derive.repair.draft import Draft, Edit, Span, extent

_PAIRS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}"}
_PARTNERS = {**_PAIRS, **{closing: opening for opening, closing in _PAIRS.items()}}
_SIZE = re.compile(r"\\(?:left|right|[bB]igg?)")
_MIRRORED = {r"\left": r"\right", r"\right": r"\left"}


def balancing(draft: Draft) -> Iterator[Edit]:
    """Drops a bracket of the stray's kind, or adds its partner at the edge of some factor."""
    stray = draft.link.stray
    assert stray is not None
    whole = extent(draft.text, stray.start, stray.end)
    size = found[0] if (found := _SIZE.match(draft.typed(whole))) else ""
    for span in (span for span in draft.sides.values() if span.holds(whole)):
        yield Edit(whole, "", 1)
        tokens = draft.expand(draft.typed(span), span.start)
        for token in tokens:
            if token.text == stray.text:
                yield Edit(extent(draft.text, token.start, token.end), "", 1)
        if stray.text not in _PARTNERS:
            continue
        partner = _MIRRORED.get(size, size) + _PARTNERS[stray.text]
        for token in tokens:
            if (
                nesting(stray.text) > 0
                and token.start > stray.start
                and token.text not in OPERATORS
            ):
                yield Edit(Span(token.end, token.end), partner, 1)
            elif nesting(stray.text) < 0 and token.start < stray.start:
                start = extent(draft.text, token.start, token.end).start
                yield Edit(Span(start, start), partner, 1)
