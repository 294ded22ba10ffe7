"""Relation signs and brackets, in the spelling that `canonical` gives them."""

from collections.abc import Sequence, Set
from functools import lru_cache
from itertools import accumulate, compress, count

from derive.read.alphabet import commands, is_name
from derive.read.tokens import Token, holds_any, texts_of

RELATIONS = frozenset({"=", "<", ">", ":=", "=:"}) | commands(
    "ne le ge approx equiv propto succ succeq prec preceq sim iid in notin perp to gets mapsto"
    " gg ll subset subseteq supset supseteq doteq cong asymp lesssim gtrsim downarrow uparrow"
)
IMPLICATIONS = commands("Rightarrow Leftarrow iff")
BIG_OPERATORS = commands("sum prod") | {"lim", "min", "max", "sup", "inf", "argmin", "argmax"}
DIFFERENTIALS = frozenset({"d", r"\mathrm{d}"})
OPENING = frozenset("([{") | commands(r"{ langle lfloor lceil left. left| left\|")
CLOSING = frozenset(")]}") | commands(r"} rangle rfloor rceil right. right| right\|")
QUANTIFIERS = frozenset({r"\forall", "for", "forall", "forany", "foreach", "forevery"})
SEPARATORS = frozenset({",", ";", r"\quad", "where", "with"}) | QUANTIFIERS


@lru_cache(maxsize=1024)
def nesting(text: str) -> int:
    if text in OPENING or text.startswith("\\begin{"):
        return 1
    return -1 if text in CLOSING or text.startswith("\\end{") else 0


def outer_positions(tokens: Sequence[Token], texts: Set[str]) -> list[int]:
    """Where the tokens with these texts stand outside all brackets."""
    if not holds_any(tokens, texts):
        return []
    each = texts_of(tokens)
    depths = list(accumulate(map(nesting, each), initial=0))
    return [at for at in compress(count(), map(texts.__contains__, each)) if not depths[at]]


def relation_positions(tokens: Sequence[Token], signs: Set[str] = RELATIONS) -> list[int]:
    r"""The outer signs, but for that of the condition in `Y \mid X = x \sim \dots`."""
    found = outer_positions(tokens, signs)
    if len(found) > 1 and tokens[found[1]].text in (r"\sim", r"\iid"):
        subject = tokens[: found[0]]
        if len(outer_positions(subject, {"|", r"\mid"})) % 2:
            return found[1:]
    return found


def split(tokens: Sequence[Token], positions: Sequence[int]) -> list[Sequence[Token]]:
    """The runs between the tokens at these positions."""
    runs, start = [], 0
    for position in positions:
        runs.append(tokens[start:position])
        start = position + 1
    return [*runs, tokens[start:]]


def unbalanced(tokens: Sequence[Token]) -> Token | None:
    """A bracket without a partner. Kinds may differ, as in `[0, 1)`, but for TeX's own braces."""
    opened: list[Token] = []
    for token in compress(tokens, map(nesting, texts_of(tokens))):
        if nesting(token.text) > 0:
            opened.append(token)
        elif not opened or (opened[-1].text == "{" and token.text != "}"):
            return token
        elif (partner := opened.pop()).text != "{" and token.text == "}":
            return partner
    return opened[-1] if opened else None


def split_range(tokens: Sequence[Token]) -> tuple[Sequence[Token], Sequence[Token]]:
    r"""Parts a statement from what follows it, such as `, i = 1, \dots, N` or `\forall i`."""
    for position in outer_positions(tokens, SEPARATORS):
        if position and not _lists_names(tokens[:position]) and _starts_range(tokens[position:]):
            return tokens[:position], tokens[position:]
    return tokens, ()


def _lists_names(tokens: Sequence[Token]) -> bool:
    r"""In `x, k \in \{1, \dots, K\}` the comma lists names; in `x is iid, k ...` it does not."""
    is_sentence = "is" in (text := "".join(texts_of(tokens))) or "are" in text
    return not is_sentence and not outer_positions(tokens, RELATIONS)


def _starts_range(tail: Sequence[Token]) -> bool:
    texts = texts_of(tail)
    words = [text for text in texts if text not in SEPARATORS]
    if not words:
        return False
    quantified = not QUANTIFIERS.isdisjoint(texts[: texts.index(words[0])])
    if quantified or words[:2] == ["1", r"\le"] or words[:2] == ["0", r"\le"]:
        return quantified or (words.count(r"\le") >= 2 and words[2] in "ijklmnt")
    if words[1:2] == [r"\ne"] and len(words) == 3:
        return words[0] in "ijklmn" and words[2] in "ijklmn"
    signs = [position for position, text in enumerate(words) if not is_name(text)]
    if not signs or not 1 <= signs[0] <= 3:
        return False
    sign, first = words[signs[0]], "".join(words[signs[0] + 1 : signs[0] + 3])
    counts = r"\dots" in words or ":" in words
    return counts and ((sign == "=" and first[:1].isalnum()) or first in (r"\{0", r"\{1"))
