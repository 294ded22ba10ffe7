"""`F means P`: runs of tokens replaced before anything is parsed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from derive.interpret.words import ADJECTIVES, BUILT_IN_WORDS
from derive.read.alphabet import commands
from derive.read.tokens import Token, tokenize

Pattern = tuple[str, ...]

_VERBATIM = commands("begin end label ref eqref tag text operatorname")


def _units(tokens: Sequence[Token]) -> Iterator[tuple[str, Sequence[Token]]]:
    """Tokens as they are matched: `_{D}` is `_D`, and a command such as `\\label{..}` is whole."""
    texts, position = [token.text for token in tokens], 0
    while position < len(tokens):
        text, length = texts[position], 1
        is_script = position > 0 and texts[position - 1] in ("_", "^")
        if is_script and texts[position : position + 3 : 2] == ["{", "}"]:
            text, length = texts[position + 1], 3
        elif text in _VERBATIM and texts[position + 1 : position + 2] == ["{"]:
            closing = (at for at in range(position, len(texts)) if texts[at] == "}")
            length = next(closing, position) + 1 - position
            text = "".join(texts[position : position + length])
        yield text, tokens[position : position + length]
        position += length


def pattern_of(tokens: Sequence[Token]) -> Pattern:
    return tuple(text for text, _ in _units(tokens))


class Rewriter:
    """A name or a word is matched too, and left as it is: `n means N` spares `noise`."""

    def __init__(self, rewrites: Mapping[Pattern, Pattern], names: Iterable[str]) -> None:
        self._rewrites = rewrites
        words = [word for word in (*BUILT_IN_WORDS, *ADJECTIVES) if len(word) > 2]
        spared = (pattern_of(tokenize(name.rstrip("(_{^"))) for name in (*names, *words))
        self._by_first: dict[str, list[Pattern]] = {}
        for pattern in sorted({*rewrites, *spared}, key=len, reverse=True):
            self._by_first.setdefault(pattern[0], []).append(pattern)

    def rewritten(self, tokens: Sequence[Token]) -> list[Token]:
        units = list(_units(tokens))
        texts, done, position = tuple(text for text, _ in units), list[Token](), 0
        while position < len(units):
            candidates = self._by_first.get(texts[position], ())
            found = (p for p in candidates if texts[position : position + len(p)] == p)
            pattern = next(found, texts[position : position + 1])
            matched = [
                token for _, unit in units[position : position + len(pattern)] for token in unit
            ]
            if pattern in self._rewrites:
                new = self._rewrites[pattern]
                new = ("{", *new, "}") if done and done[-1].text in ("_", "^") else new
                matched = [Token(text, matched[0].start, matched[-1].end) for text in new]
            done += matched
            position += len(pattern)
        return done
