"""The words that have a meaning without being declared, and letters joined into words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from derive.interpret.scope import Meaning, Scope, Variable
from derive.interpret.words import FUNCTION_WORDS, LAW_WORDS
from derive.read.alphabet import ACCENTS, BOLD, LETTERS, spaced, unbolded
from derive.read.errors import MAX_TOKENS, Fault, ReadError
from derive.read.signs import RELATIONS, outer_positions, split, unbalanced
from derive.read.spelling import canonical
from derive.read.syntax import joined
from derive.read.tokens import Token, holds_any, holds_environment, texts_of
from derive.terms.size import SCALAR

_LAYOUT = frozenset({"&", "\\\\", r"\quad"})
_ROW_ENVIRONMENTS = frozenset(
    f"\\{side}{{{name}}}" for side in ("begin", "end") for name in ("aligned", "split", "gathered")
)
_ENDINGS = _LAYOUT | frozenset(",.;")
_ANY_LETTERS = LETTERS | {BOLD + letter for letter in LETTERS}
_TAKE_ONE_TOKEN = ACCENTS | {"^", "_", r"\frac", r"\sqrt"}
_ACRONYMS = spaced("RSS SSE SSR SST TSS ESS MSE RMSE MAE EPE NLL ELBO AIC BIC SNR")
_LONGEST_WORD = 24


def prepared(tokens: Sequence[Token]) -> list[Token]:
    """Canonical tokens whose brackets balance, without final punctuation."""
    if len(tokens) > MAX_TOKENS:
        raise ReadError(f"longer than {MAX_TOKENS} tokens", tokens[0], Fault.LIMIT)
    done = canonical(tokens)
    while done and done[-1].text in _ENDINGS:
        done.pop()
    if not done:
        raise ReadError("there is nothing to read", tokens[0] if tokens else Token("", 0, 0))
    if (bracket := unbalanced(done)) is not None:
        raise ReadError(f"`{bracket.text}` has no partner", bracket, Fault.UNBALANCED)
    return done


def without_layout(tokens: Sequence[Token]) -> Sequence[Token]:
    """Drops alignment marks, but for those that part the cells of a matrix."""
    if not holds_any(tokens, _LAYOUT) and not holds_environment(tokens):
        return tokens
    depth, kept = 0, []
    for token in tokens:
        if token.text in _ROW_ENVIRONMENTS:
            continue
        depth += token.text.startswith("\\begin{") - token.text.startswith("\\end{")
        if token.text not in _LAYOUT or (depth and token.text != r"\quad"):
            kept.append(token)
    return kept


def with_words(scope: Scope, tokens: Sequence[Token]) -> list[Token]:
    """Joins the letters of a declared name such as `noise`, or of a word such as `trace`."""
    texts = texts_of(tokens)
    done: list[Token] = []
    copied = 0
    for start in range(len(texts) - 1):
        if texts[start] not in _ANY_LETTERS or texts[start + 1] not in _ANY_LETTERS:
            continue
        if start < copied or (start and texts[start - 1] in _TAKE_ONE_TOKEN):
            continue
        if (length := _word_length(scope, tokens, start)) > 1:
            letters = tokens[start : start + length]
            done += [
                *tokens[copied:start],
                Token(_spelt(letters), letters[0].start, letters[-1].end),
            ]
            copied = start + length
    return [*done, *tokens[copied:]]


def _spelt(letters: Sequence[Token]) -> str:
    return joined(unbolded(letter.text) for letter in letters)


def _word_length(scope: Scope, tokens: Sequence[Token], start: int) -> int:
    end = start + 1
    while end < min(len(tokens), start + _LONGEST_WORD) and tokens[end].text in _ANY_LETTERS:
        end += 1
    if tokens[start].text == r"\Delta" and end > start + 1 and not scope.meaning(r"\Delta"):
        return 2
    if not scope.words and tokens[start].end < tokens[start + 1].start:
        return 1  # only a declared word may be spaced out
    for stop in range(end, start + 1, -1):
        letters = tokens[start:stop]
        word = _spelt(letters)
        if word in scope.words:
            return stop - start
        following = tokens[stop].text if stop < len(tokens) else ""
        if _touch(letters) and word.isalpha():
            is_whole = stop == end and _is_unknown_word(scope, letters, following)
            if is_whole or _is_built_in_word(scope, word, following):
                return stop - start
    return 1


def _is_built_in_word(scope: Scope, word: str, following: str) -> bool:
    """`max(a, x)` is a call even if m, a and x are declared; `tr(1 - r)` is then a product."""
    if word not in FUNCTION_WORDS and word not in LAW_WORDS:
        return False
    if following in ("(", "[") and len(word) > 2:
        return True
    meanings = [scope.meaning(letter) for letter in word]
    if all(meanings) and (word != "tr" or all(map(_is_scalar, meanings))):
        return False
    if word in LAW_WORDS or len(word) == 2:
        return following in ("(", "[")
    return bool(following)


def _is_unknown_word(scope: Scope, letters: Sequence[Token], following: str) -> bool:
    """`RSS(w)` and `loss(y)` are calls; `AXB(x + y)` and `Xw` are products."""
    if len(letters) < 3 or any(letter.text not in LETTERS for letter in letters):
        return False
    word = _spelt(letters)
    if any(word.endswith(known) for known in FUNCTION_WORDS if len(known) > 1):
        return False
    if all(scope.meaning(letter) for letter in word):
        return False
    if word.isupper():
        return word.endswith(tuple(_ACRONYMS)) and (word in _ACRONYMS or following == "(")
    has_vowel = not set(word).isdisjoint("aeiou") and word[1:].islower()
    return has_vowel and (len(word) > 4 or (following == "(" and word not in "abcdefghijk"))


def _touch(letters: Sequence[Token]) -> bool:
    return all(first.end >= second.start for first, second in pairwise(letters))


def _is_scalar(meaning: Meaning | None) -> bool:
    return isinstance(meaning, Variable) and meaning.symbol.shape == SCALAR


def declaring(scope: Scope, tokens: Sequence[Token], visible: bool) -> Scope:
    """The scope, knowing as words the names of several letters on the left of this given."""
    signs = outer_positions(tokens, RELATIONS | {":"})
    sign = tokens[signs[0]].text if signs else ""
    end = signs[0] if signs else _verb(tokens)
    if sign not in ("", ":", "=", ":=", r"\in", r"\sim", r"\iid") or (sign == "=" and not visible):
        return scope
    words = set()
    for name in split(tokens[:end], outer_positions(tokens[:end], {",", r"\mid"})):
        letters = list(takewhile(lambda token: token.text in _ANY_LETTERS, name))
        rest = name[len(letters) :]
        others = outer_positions(rest, LETTERS | {"+", "-"})
        is_name = all(at > 0 and rest[at - 1].text in ("_", "^") for at in others)
        if len(letters) > 1 and is_name and _is_new_word(scope, letters, sign, visible):
            words.add(_spelt(letters))
    return replace(scope, words=scope.words | words) if words - scope.words else scope


def _verb(tokens: Sequence[Token]) -> int:
    """Where ` is ` or ` are ` starts."""
    for at in range(1, len(tokens)):
        text = "".join(token.text for token in tokens[at : at + 3])
        if tokens[at - 1].end < tokens[at].start and text.startswith(("is", "are", "has")):
            return at
    return len(tokens)


def _is_new_word(scope: Scope, letters: Sequence[Token], sign: str, visible: bool) -> bool:
    known = [scope.meaning(letter.text) is not None for letter in letters]
    is_difference = letters[0].text in (r"\Delta", r"\delta") and len(letters) == 2
    if is_difference or sign == ":=":
        return not known[0] or sign == ":="
    if any(BOLD in letter.text or len(letter.text) > 1 for letter in letters):
        return False
    if visible:
        return _is_unknown_word(scope, letters, "(") and _touch(letters)
    return not all(known) and (len(letters) > 2 or not any(known))
