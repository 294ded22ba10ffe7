"""A line of the author's text, made safe for a terminal, with a caret under one character."""

import unicodedata

_BEFORE, _AFTER = 56, 40  # terminal columns kept on each side of the caret
_ELLIPSIS = "..."
# Controls, direction overrides, surrogates and line separators could rewrite what is on screen.
_UNSAFE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})


def escaped(text: str) -> str:
    return text if text.isprintable() else "".join(map(_shown, text))


def excerpt(line: str, column: int) -> tuple[str, int]:
    """The part of the line around `column` (from 1), and the width of what precedes that column."""
    line = line.rstrip("\r\n")
    before = _clipped(line[: column - 1][::-1], _BEFORE)[::-1]
    after = _clipped(line[column - 1 :], _AFTER + _BEFORE - sum(map(_width, before)))
    return "".join(before + after).rstrip(), sum(map(_width, before))


def _clipped(characters: str, room: int) -> list[str]:
    pieces: list[str] = []
    for piece in map(_shown, characters):
        room -= _width(piece)
        if room < 0:
            return [*pieces, _ELLIPSIS]
        pieces.append(piece)
    return pieces


def _shown(character: str) -> str:
    if character in "\t\n":
        return " "
    if unicodedata.category(character) in _UNSAFE_CATEGORIES:
        return f"<U+{ord(character):04X}>"
    return character


def _width(piece: str) -> int:
    if piece.isascii():
        return len(piece)
    from wcwidth import wcwidth

    return wcwidth(piece)
