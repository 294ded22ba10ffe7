"""Writes what earlier equations say of a quantity into a later step, as "plugging in" does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from derive.document.knowledge import MEMORY, Equation
from derive.read.alphabet import ACCENTS, DIGITS, commands, is_name, is_word, unbolded
from derive.read.chains import Link
from derive.read.rows import OPERATORS, Tokens
from derive.read.signs import nesting, outer_positions
from derive.read.tokens import Token

MAX_PLUGGED = 6
_SCRIPTS = ("_", "^")
_DIFFERENTIALS = frozenset({r"\partial", "d", r"\mathrm{d}"})
_COMPOUND = OPERATORS | commands("sum prod int lim sqrt") | {",", "|"}
_TAKES_THE_NEXT = ACCENTS | _DIFFERENTIALS | {*_SCRIPTS, r"\nabla", r"\Delta"}


def plugged(link: Link, equations: Sequence[Equation]) -> tuple[Link, list[Equation]]:
    """The link without the quantities that stand on one side only, and the equations it took."""
    left, right = _unbraced(link.left), _unbraced(link.right)
    values = _values(equations)
    used: list[Equation] = []
    while len(used) < MAX_PLUGGED:
        for name, value, equation in values:
            sides = _replaced(left, name, value), _replaced(right, name, value)
            is_own_head = link.sign.text == "=" and not link.position and _said(name) == _said(left)
            if (sides[0] == left) != (sides[1] == right) and not is_own_head:
                left, right = sides
                used.append(equation)
                values.remove((name, value, equation))
                break
        else:
            break
    return replace(link, left=left, right=right), used


def gives_a_value(equation: Equation) -> bool:
    return not equation.has_slip and _name_and_value(equation.link) is not None


def _values(equations: Sequence[Equation]) -> list[tuple[Tokens, Tokens, Equation]]:
    """Each quantity with the latest value that it was given."""
    found: dict[tuple[str, ...], tuple[Tokens, Tokens, Equation]] = {}
    for equation in equations:
        if not equation.has_slip and (pair := _name_and_value(equation.link)):
            found.setdefault(_said(pair[0]), (*pair, equation))
    return list(found.values())


@lru_cache(maxsize=4 * MEMORY)  # each later step asks again of all that is remembered
def _name_and_value(link: Link) -> tuple[Tokens, Tokens] | None:
    if link.sign.text != "=" or link.premise:
        return None
    sides = _unbraced(link.left), _unbraced(link.right)
    name, value = sides if _is_quantity(sides[0]) else sides[::-1]
    return (name, value) if _is_quantity(name) and _replaced(value, name, ()) == value else None


def _is_quantity(side: Tokens) -> bool:
    r"""Such as `\hat y_i`, `RSS` or `p(x \mid y)`: nothing to work out, and no product."""
    if outer_positions(side, _COMPOUND) or not (is_name(side[0].text) or side[0].text in ACCENTS):
        return False
    outer = outer_positions(side, {token.text for token in side if is_name(token.text)})
    names = [side[at].text for at in outer if not at or side[at - 1].text not in _SCRIPTS]
    return len(names) == 1 or all(name.isupper() and name.isalpha() for name in names)


def _replaced(side: Tokens, name: Tokens, value: Tokens) -> Tokens:
    """Leaves the side alone if the name is also a variable in it, or a part of another name."""
    places = list(_places(side, name))
    if not places or any(_is_bound(side, at) for at in places):
        return side
    tokens = list(side)
    for at in reversed(places):
        if _is_whole(side, at, at + len(name)):
            opening, closing = side[at].spelling("{("), side[at].spelling(")}")
            tokens[at : at + len(name)] = [*opening, *value, *closing]
    return tuple(tokens)


def _places(side: Tokens, name: Tokens) -> Iterator[int]:
    texts, pattern = _said(side), _said(name)
    at = 0
    while at < len(texts):
        is_found = texts[at] == pattern[0] and texts[at : at + len(pattern)] == pattern
        yield from [at] if is_found else []
        at += len(pattern) if is_found else 1


def _is_bound(side: Tokens, at: int) -> bool:
    """Whether it follows a differential, or stands anywhere in a subscript."""
    depth = 0
    for position in range(at - 1, 0, -1):
        depth -= nesting(side[position].text)
        if depth < 0 and side[position - 1].text == "_":
            return True
        depth = max(depth, 0)
    return at > 0 and side[at - 1].text in _DIFFERENTIALS | {"_"}


def _is_whole(side: Tokens, start: int, end: int) -> bool:
    before = side[start - 1].text if start else ""
    after = _said(side[end : end + 3])
    is_call = side[end - 1].text in ")]"
    is_labelled = after[:1] in (("_",), ("'",)) or after in (
        ("^", "{", "("),
        ("^", "*", *after[2:]),
    )
    is_applied = after[:1] == ("(",) and not is_call and is_word(side[start].text)
    return before not in _TAKES_THE_NEXT and not is_labelled and not is_applied


def _said(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(unbolded(token.text) for token in tokens)


def _unbraced(side: Tokens) -> Tokens:
    """Without the braces around a lone name or script, so that equal notation has equal tokens."""
    kept: list[Token] = []
    for token in side:
        opening, inner = (each.text for each in kept[-2:]) if len(kept) > 1 else ("", "")
        is_script = len(kept) > 2 and kept[-3].text in _SCRIPTS and inner in DIGITS
        is_accented = len(kept) > 2 and kept[-3].text in ACCENTS | {*_SCRIPTS} and is_name(inner)
        if token.text == "}" and opening == "{" and (is_script or is_accented):
            del kept[-2]
        else:
            kept.append(token)
    return tuple(kept)
