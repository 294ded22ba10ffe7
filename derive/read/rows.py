"""A formula as rows, without the layout, and with each line that runs on joined to its row."""

import re
from collections.abc import Sequence

from derive.read.alphabet import commands
from derive.read.scanner import DISPLAYS
from derive.read.signs import (
    IMPLICATIONS,
    RELATIONS,
    nesting,
    relation_positions,
    unbalanced,
)
from derive.read.tokens import Token, holds_any, holds_environment, texts_of

Tokens = tuple[Token, ...]

SPACERS = frozenset({"&", r"\quad"})
OPERATORS = frozenset("+-*/") | commands("cdot times odot otimes pm mp")
SIGNS = RELATIONS | IMPLICATIONS
_LEADERS = OPERATORS | SPACERS | {r"\left."}
_MAX_STRAYS = 10

_LAYOUT = re.compile(
    rf"\\(?:begin|end)\{{(?:{DISPLAYS}|aligned|alignedat|gathered|multlined|split|math)\}}"
)
_ROW_GAP = re.compile(r"\*?\[-?[\d.]+(?:pt|em|ex|mm|cm|in)\]")
_COLUMN_COUNT = re.compile(r"\{(?:\d|[rclCs]{2,})\}")


def rows_of(tokens: Sequence[Token]) -> list[Tokens]:
    """Takes canonical tokens."""
    rows: list[list[Token]] = []
    depth = 0
    lines = [line for line in map(_trimmed, _lines(tokens)) if line]
    for line in lines if len(lines) > 1 else ():
        change = sum(nesting(token.text) for token in line)
        if rows and _runs_on(rows[-1], line, depth > 0):
            _join(rows[-1], line)
        else:
            rows.append(line)
            depth = 0
        depth += change
    return list(map(tuple, rows or lines))


def has_sign(tokens: Sequence[Token]) -> bool:
    return bool(sign_positions(tokens))


def sign_positions(tokens: Sequence[Token]) -> list[int]:
    r"""The outer relation signs; the `\perp` of `V^\perp` is none."""
    found = relation_positions(tokens, SIGNS)
    return [at for at in found if at == 0 or tokens[at - 1].text not in ("^", "_")]


def without_strays(row: Sequence[Token]) -> tuple[Tokens, Token | None]:
    """The row without the brackets that lack a partner, and the first of those."""
    rest = tuple(row)
    strays: list[Token] = []
    while len(strays) < _MAX_STRAYS and (stray := unbalanced(rest)):
        rest = tuple(token for token in rest if token is not stray)
        strays.append(stray)
    visible = [stray for stray in strays if stray.text not in (r"\left.", r"\right.")]
    return rest, visible[0] if visible else None


def _without_layout(tokens: Sequence[Token]) -> list[Token]:
    """After a brace, as in `cases` written out, an environment is a term and stays."""
    kept: list[Token] = []
    is_layout: list[bool] = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        position += 1
        if token.text.startswith("\\begin{"):
            after_brace = bool(kept) and kept[-1].text == r"\{"
            is_layout.append(all(is_layout) and not after_brace and bool(_LAYOUT.match(token.text)))
            if is_layout[-1]:
                position += _length_of(_COLUMN_COUNT, tokens, position)
                continue
        elif token.text.startswith("\\end{") and is_layout and is_layout.pop():
            continue
        elif token.text == "\\\\":
            position += _length_of(_ROW_GAP, tokens, position)
        kept.append(token)
    return kept


def _length_of(pattern: re.Pattern[str], tokens: Sequence[Token], position: int) -> int:
    found = pattern.match("".join(token.text for token in tokens[position : position + 12]))
    return len(found[0]) if found else 0


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """An array or a brace around the whole formula only lays out its relations."""
    if len(tokens) > 2 and (tokens[0].text, tokens[-1].text) == (r"\{", r"\right."):
        tokens = tokens[1:-1]
    grids = [token for token in tokens if token.text.startswith("\\begin{")]
    is_wrapped = bool(grids) and grids[0] is tokens[0] and tokens[-1].text.startswith("\\end{")
    return tokens[1:-1] if is_wrapped and not has_sign(tokens) else tokens


def _lines(tokens: Sequence[Token]) -> list[list[Token]]:
    if not holds_environment(tokens) and not holds_any(tokens, {"\\\\", r"\right."}):
        return [list(tokens)]
    lines: list[list[Token]] = [[]]
    depth = 0
    for token in _unwrapped(_without_layout(tokens)):
        depth += token.text.startswith("\\begin{") - token.text.startswith("\\end{")
        if token.text == "\\\\" and depth <= 0:
            lines.append([])
        else:
            lines[-1].append(token)
    return lines


def _trimmed(line: list[Token]) -> list[Token]:
    """Also drops the empty braces that people put beside a sign to space it."""
    if "{}" not in "".join(texts_of(line)) and not holds_any(line, SPACERS):
        return line
    kept: list[Token] = []
    for token in line:
        if token.text == "}" and kept and kept[-1].text == "{" and _is_spacing(kept[-2:-1]):
            kept.pop()
        elif kept or token.text not in SPACERS:
            kept.append(token)
    while kept and kept[-1].text in SPACERS:
        kept.pop()
    return kept


def _is_spacing(before: Sequence[Token]) -> bool:
    return not before or before[0].text not in ("^", "_", "}", r"\frac")


def _runs_on(row: Sequence[Token], line: Sequence[Token], is_open: bool) -> bool:
    first = next((t.text for t in line if t.text not in SPACERS and t.text != r"\left."), "")
    last = next((t.text for t in reversed(row) if t.text != r"\right."), "")
    if first in SIGNS:
        return last == first
    if last in ("*", "+", "-") and len(row) > 1 and row[-2].text in ("^", "_"):
        last = ""
    carried_over = (row[-1].text, line[0].text) == (r"\right.", r"\left.")
    if last in OPERATORS or last in SIGNS or carried_over:
        return True
    balanced, stray = without_strays(line)
    closes = is_open and stray is not None and nesting(stray.text) < 0
    return closes or ((is_open or first in OPERATORS) and not has_sign(balanced))


def _join(row: list[Token], line: list[Token]) -> None:
    r"""Drops the `\right.` and `\left.` that carry a bracket over, and a sign written twice."""
    trailing = [row.pop()] if row[-1].text in OPERATORS else []
    while len(row) > 1 and row[-1].text == r"\right." and not row[-2].text.startswith("\\end{"):
        row.pop()
    row += trailing
    lead = next((n for n, t in enumerate(line) if t.text not in _LEADERS), len(line))
    line = [token for token in line[:lead] if token.text in OPERATORS] + line[lead:]
    repeats = bool(line) and line[0].text == row[-1].text and line[0].text in OPERATORS | SIGNS
    row += line[1:] if repeats else line
