"""Decides whether each `|` opens, closes or separates, as in `||a| - b|c||` or `P(|X| | Y)`."""

from collections.abc import Iterator, Sequence
from functools import cache

from derive.read.alphabet import commands
from derive.read.errors import MAX_BARS, Fault, ReadError
from derive.read.signs import RELATIONS, nesting
from derive.read.tokens import Token, holds_any

_SINGLE, _DOUBLE = "|", r"\|"
_KINDS = {
    **dict.fromkeys(("|", r"\lvert", r"\rvert"), _SINGLE),
    **dict.fromkeys((r"\|", r"\lVert", r"\rVert"), _DOUBLE),
}
_BARS = frozenset(_KINDS)
_BREAKS = RELATIONS | {",", ";", "&", "\\\\", r"\mid"}
_INFIX = frozenset("+-*/^_") | commands("cdot times odot otimes") | _BREAKS
_SEPARATES = {_SINGLE: r"\mid", _DOUBLE: r"\parallel"}
EVALUATED_AT = r"\at"

# What a choice costs: the cheapest consistent reading of all the bars wins.
_PAIR_APART, _OPENS_INSIDE, _SIGN_AFTER_OPERAND, _SEPARATOR = 2, 1, 8, 16

Roles = tuple[int, tuple[str | None, ...]]  # the cost, and the new text of each bar


def resolve_bars(tokens: Sequence[Token]) -> Sequence[Token]:
    if not holds_any(tokens, _BARS):
        return tokens
    texts = ["(", *(token.text for token in tokens), ")"]
    roles: dict[int, str | None] = {}
    for bars in _stretches(texts):
        if len(bars) > MAX_BARS:
            raise ReadError(f"more than {MAX_BARS} bars in a row", tokens[bars[0] - 1], Fault.LIMIT)
        best = _cheapest(texts, bars)
        if best is None:
            raise ReadError("these bars do not pair up", tokens[bars[0] - 1])
        roles.update(zip(bars, best[1], strict=True))
    renamed = ((token, roles.get(at, token.text)) for at, token in enumerate(tokens, 1))
    return [token._replace(text=text) for token, text in renamed if text]


def _stretches(texts: list[str]) -> Iterator[list[int]]:
    """The positions of the bars that could pair with each other."""
    levels: list[list[int]] = [[]]
    for position, text in enumerate(texts):
        step = nesting(text)
        if text in _KINDS:
            levels[-1].append(position)
        if (step < 0 or text in _BREAKS) and (bars := levels.pop()):
            yield bars
        if step > 0 or text in _BREAKS:
            levels.append([])


def _cheapest(texts: list[str], bars: list[int]) -> Roles | None:
    @cache
    def search(index: int, opened: tuple[str, ...], just_opened: bool) -> Roles | None:
        if index == len(bars):
            return None if opened else (0, ())
        position = bars[index]
        before = texts[position - 1]
        ends_operand = texts[position - 2] == "^" or (before not in _INFIX and nesting(before) <= 0)
        after_operand = not just_opened if before in _KINDS else ends_operand
        options = []
        for width, kind, cost in _widths(texts, position):
            for role, price, stack in _roles(texts, position, width, kind, opened, after_operand):
                rest = search(index + width, stack, len(stack) >= len(opened))
                if rest is not None:
                    options.append(
                        (cost + price + rest[0], (role, *[None] * (width - 1), *rest[1]))
                    )
        return min(options, key=lambda option: option[0], default=None)

    return search(0, (), False)


def _widths(texts: list[str], position: int) -> Iterator[tuple[int, str, int]]:
    is_pair = texts[position] == texts[position + 1] == "|"
    if is_pair:
        yield 2, _DOUBLE, 0
    yield 1, _KINDS[texts[position]], _PAIR_APART * is_pair


def _roles(
    texts: list[str], at: int, width: int, kind: str, opened: tuple[str, ...], after_operand: bool
) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    text, following = texts[at], texts[at + width]
    signed = following in ("+", "-")
    before_operand = signed or (following not in _INFIX and nesting(following) >= 0)
    if after_operand and opened[-1:] == (kind,) and not text.startswith(r"\l"):
        yield r"\right" + kind, 0, opened[:-1]
    if before_operand and not text.startswith(r"\r") and len(opened) < 4:
        cost = after_operand * (_SIGN_AFTER_OPERAND * signed + _OPENS_INSIDE * bool(opened))
        yield r"\left" + kind, cost, (*opened, kind)
    if not opened and after_operand and following == "_":
        yield EVALUATED_AT, _SEPARATOR, opened
    elif not opened and before_operand and (after_operand or texts[at - 1] == r"\cdot"):
        yield _SEPARATES[kind], _SEPARATOR, opened
