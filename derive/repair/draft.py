"""A step as its author typed it, and what it says once a piece of that text is replaced."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from derive.interpret.readings import Layout, Reading, readings
from derive.interpret.scope import Scope
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.macros import Unexpandable
from derive.read.rows import SPACERS, Tokens, has_sign, rows_of
from derive.read.syntax import joined, typed
from derive.read.tokens import Token

_SIZE_BEFORE = re.compile(r"\\[bB]igg?[lr]?\s*$")
_OPENING_BEFORE = re.compile(r"(?:\\(?:math[a-z]+|boldsymbol|bm|underbrace|boxed)\s*)?\{\s*$")
_CLOSING_AFTER = re.compile(r"\s*\}")
_BRACE = re.compile(r"\\.|[{}]")
_LEFT, _RIGHT = re.compile(r"\\left\b"), re.compile(r"\\right\b")
_SPACE = re.compile(r"(?:[ \t]|\\[,;! ])*")
_CLOSING_ONLY = re.compile(r"(?:\s|[()\[\]]|\\[bB]igg?[lr]?|\\left|\\right)*")
_LOOK_BACK = 24  # characters


@dataclass(frozen=True)
class Span:
    start: int
    end: int

    def holds(self, other: Span) -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True)
class Edit:
    span: Span
    text: str
    size: float  # about how many signs a reader would say have changed

    def applied(self, text: str, within: Span) -> str:
        before, after = text[within.start : self.span.start], text[self.span.end : within.end]
        return joined((before, self.text, after))


def extent(text: str, start: int, end: int) -> Span:
    r"""With the braces and the `\big` that belong to that stretch, but have left no token."""
    depth = 0
    for brace in _BRACE.findall(text, start, end):
        depth += (brace == "{") - (brace == "}")
        if depth < 0 and (found := _OPENING_BEFORE.search(text, max(start - _LOOK_BACK, 0), start)):
            start, depth = found.start(), 0
    while depth > 0 and (found := _CLOSING_AFTER.match(text, end)):
        end, depth = found.end(), depth - 1
    size = _SIZE_BEFORE.search(text, max(start - _LOOK_BACK, 0), start)
    return Span(size.start() if size else start, end)


@dataclass(frozen=True)
class Draft:
    link: Link
    text: str  # of the file or the cell, to which the spans of tokens refer
    scope: Scope  # with the conditions that stand beside the step
    expand: Callable[[str, int], list[Token]]  # text at an offset, to canonical tokens
    layouts: frozenset[Layout] = frozenset(Layout)

    @cached_property
    def sides(self) -> dict[str, Span]:
        """Where the sides stand that can be edited, the right one first."""
        spans = {"right": self.span_of(self.link.right), "left": self.span_of(self.link.left)}
        return {name: span for name, span in spans.items() if span}

    @property
    def sign(self) -> Span:
        return Span(self.link.sign.start, self.link.sign.end)

    def typed(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def span_of(self, tokens: Tokens) -> Span | None:
        """None unless the text there says just this, which it may not inside a macro."""
        span = extent(self.text, min(t.start for t in tokens), max(t.end for t in tokens))
        if stray := self.link.stray:
            between = self.text[min(span.end, stray.start) : max(span.start, stray.end)]
            if _CLOSING_ONLY.fullmatch(between):
                span = extent(self.text, min(span.start, stray.start), max(span.end, stray.end))
        again = [token for token in self._row(self.typed(span), span.start) if token != stray]
        return span if _said(again) == _said(tokens) else None

    def edited(self, edit: Edit) -> Link | None:
        if edit.span == self.sign:
            return replace(self.link, sign=self.link.sign._replace(text=edit.text))
        if self.link.premise and edit.span.start == self.link.premise[-1].start:
            *premise, arrow = self.link.premise
            return replace(self.link, premise=(*premise, arrow._replace(text=edit.text)))
        for name, span in self.sides.items():
            if span.holds(edit.span):
                text = edit.applied(self.text, span)
                side = self._row(text, span.start)
                if not side or has_sign(side) or _unpaired(text) not in (0, self._unpaired(span)):
                    return None
                return replace(self.link, **{name: side})  # type: ignore[arg-type]
        return None

    def readings(self, link: Link, scope: Scope | None = None) -> list[Reading]:
        """Those that leave nothing unread, and keep the layout of the chain."""
        try:
            found = readings(scope or self.scope, link.tokens, is_lenient=False)
        except ReadError:
            return []
        return [each for each in found if not each.opaque and each.layout in (None, *self.layouts)]

    def shows(self, edit: Edit) -> bool:
        signs = (Span(sign.start, sign.end) for sign in (self.link.sign, self.link.place))
        return any(span.holds(edit.span) for span in (*self.sides.values(), *signs))

    def written(self, edit: Edit) -> str:
        """The whole step with the edit, without the rows and remarks that stood between."""
        link = self.link
        parts = [link.premise[:-1], link.premise[-1:], link.left, (link.sign,), link.right]
        parts = [part for part in parts if part]
        spans = [self.sign if part == (link.sign,) else self.span_of(part) for part in parts]
        texts = [self._part(part, span, edit) for part, span in zip(parts, spans, strict=True)]
        gaps = [self._gap(*pair) for pair in pairwise(spans)]
        pieces = [piece for pair in zip(("", *gaps), texts, strict=True) for piece in pair]
        asides = [(", ", link.range[1:]), *((r" \text{ if } ", each) for each in link.qualifiers)]
        for joint, tokens in asides:
            pieces += [joint, self._part(tokens, self.span_of(tokens), edit)] if tokens else []
        return joined(pieces)

    def _part(self, tokens: Tokens, span: Span | None, edit: Edit) -> str:
        if span is None:
            return typed(tokens)
        text = edit.applied(self.text, span) if span.holds(edit.span) else self.typed(span)
        return text.replace("\n", " ")

    def _gap(self, first: Span | None, second: Span | None) -> str:
        if first and second and first.end <= second.start:
            gap = self.text[first.end : second.start]
            return gap if _SPACE.fullmatch(gap) else " "
        return " "

    def _unpaired(self, span: Span) -> int:
        return _unpaired(self.typed(span))

    def _row(self, text: str, offset: int) -> Tokens:
        try:
            tokens = self.expand(text, offset)
        except Unexpandable:
            return ()
        # As a side of a relation: alone, a matrix would be taken for a layout of rows.
        rows = rows_of([Token("=", offset, offset), *tokens])
        return rows[0][1:] if len(rows) == 1 else ()


def _unpaired(text: str) -> int:
    r"""TeX wants a `\right` for each `\left`, though the reader does not."""
    return len(_LEFT.findall(text)) - len(_RIGHT.findall(text))


def _said(tokens: Sequence[Token]) -> list[str]:
    return [token.text for token in tokens if token.text not in SPACERS]
