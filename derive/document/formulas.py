"""The links of one formula after another, with macros expanded and chains carried over."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive.interpret.scope import Scope
from derive.read.alphabet import PROSE, is_word
from derive.read.chains import Chains, Tail, read_chains
from derive.read.macros import Macros
from derive.read.pieces import Formula, Piece
from derive.read.rows import OPERATORS, SIGNS
from derive.read.signs import nesting
from derive.read.spelling import canonical
from derive.read.tokens import Token, tokenize

_MARKDOWN_ESCAPES = {r"\_": "_", r"\*": "*"}
_BARE_UNDERSCORE = re.compile(r"(?<!\\)_")
_SPACED_TEXT = re.compile(r"\\(?:text|textrm|mbox)\s*\{[^{}]*\s")
_ADDS_ON = re.compile(r"(?:\s|&|\\q?quad|\\[,;])*[+-]")
_AWAITS_A_TERM = OPERATORS | SIGNS | frozenset("{([_^|,")
_CLOSERS = (")", "]", r"\}")
_WORDS = re.compile(r"[^\W\d]")


def joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """A display that starts with `+` or `-` right after another is its next row."""
    held: Piece | None = None
    for piece in pieces:
        if isinstance(held, Formula) and isinstance(piece, Formula) and _adds_on(held, piece):
            gap = "\\\\".ljust(piece.start - held.start - len(held.text))
            held = replace(held, text=held.text + gap + piece.text, after=piece.after)
            continue
        if held:
            yield held
        held = piece
    if held:
        yield held


def _adds_on(first: Formula, second: Formula) -> bool:
    are_adjacent = first.source is second.source and not second.before.strip()
    has_room = second.start - first.start - len(first.text) >= 2
    return (
        are_adjacent
        and has_room
        and first.display
        and second.display
        and bool(_ADDS_ON.match(second.text))
    )


@dataclass
class FormulaReader:
    macros: Macros = field(default_factory=Macros)
    learns: bool = True  # from macro definitions inside formulas
    latest: Tail = field(default_factory=Tail)
    displayed: Tail = field(default_factory=Tail)

    def copy(self) -> "FormulaReader":
        return replace(self, macros=Macros(dict(self.macros.known)))

    def read(self, formula: Formula, scope: Scope) -> Chains:
        tokens = self.macros.expand(_typed(formula), self.learns)
        tokens = canonical(scope.rewritten(tokens))
        chains = read_chains(_with_remarks(tokens, formula), self._tail_for(formula))
        if chains.links or formula.display or not _WORDS.search(formula.after):
            self.latest = chains.tail
            self.displayed = chains.tail if formula.display else self.displayed
        if formula.display:
            return chains
        strays = (stray for stray in chains.strays if not _pairs_in_prose(stray, tokens, formula))
        return replace(chains, strays=tuple(strays))

    def _tail_for(self, formula: Formula) -> Tail:
        """Across prose a display goes on from the last display. Inline maths only may."""
        if formula.display and self.displayed.side and formula.before.strip():
            return self.displayed
        is_apart = _WORDS.search(formula.before) is not None
        return replace(self.latest, may_be_cut=True) if is_apart else self.latest


def _typed(formula: Formula) -> list[Token]:
    """Where every underscore is escaped, that was done for Markdown's sake."""
    tokens = tokenize(formula.text, formula.start)
    if (
        formula.source.is_latex
        or r"\_" not in formula.text
        or _BARE_UNDERSCORE.search(formula.text)
    ):
        return tokens
    return [token._replace(text=_MARKDOWN_ESCAPES.get(token.text, token.text)) for token in tokens]


def _pairs_in_prose(stray: Token, tokens: Sequence[Token], formula: Formula) -> bool:
    """As in `$P($heads$)$`, where the partner stands outside the inline formula."""
    if nesting(stray.text) < 0:
        return stray == tokens[0] or len(tokens) <= 2
    return stray == tokens[-1] or formula.source.text.startswith(
        _CLOSERS, formula.start + len(formula.text) + 1
    )


def _with_remarks(tokens: Sequence[Token], formula: Formula) -> list[Token]:
    r"""Spaced words after a term, as in `x \text{ chain rule}`, are a remark and no factor."""
    marked = list(tokens)
    for position, token in enumerate(tokens[1:], 1):
        if not is_word(token.text) or token.text in PROSE:
            continue
        is_spaced = _SPACED_TEXT.match(formula.source.text, token.start, token.end)
        is_applied = any(each.text in "([_" for each in tokens[position + 1 : position + 2])
        if is_spaced and not is_applied and tokens[position - 1].text not in _AWAITS_A_TERM:
            marked[position] = token._replace(text=f"\\text{{{token.text}}}")
    return marked
