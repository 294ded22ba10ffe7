"""Givens that the prose states in so many words, such as "let $A$ be symmetric"."""

import re
from collections.abc import Iterator

from derive.document.prose.cues import rest_of_sentence
from derive.read.pieces import Formula

_PROPERTIES = {
    r"skew-symmetric": "skew-symmetric",
    r"(?<!-)symmetric": "symmetric",
    r"positive[- ]definite|(?<!cross-)(?:covariance|precision) matri": "positive definite",
    r"positive[- ]semi-?definite": "positive semidefinite",
    r"orthogonal (?:\S+ )?matri": "orthogonal",
    r"diagonal (?:\S+ )?matri": "diagonal",
    r"invertible|non-?singular": "invertible",
    r"idempotent": "idempotent",
    r"full column rank": "full column rank",
    r"full row rank": "full row rank",
    r"random variable": "random",
}
_NAME = r"\$(?:\\[A-Za-z]+\{?)?\\?[A-Za-z]+\}?(?:_\w|_\{\w+\})?\$"
_NAMES = rf"(?P<names>(?:{_NAME}(?:, | and |, and )){{0,4}}{_NAME})"
_WORD = r"(?!(?:of|with|to|for|if|in|that|which|whose|following|from|not|on|by|is|as)\b)[a-z-]+,?"
_SIZE = r"\$[\w\\ ()+-]{1,20}\$(?:-dimensional)?"
_PHRASE = rf"(?P<phrase>(?:(?:{_WORD}|{_SIZE}) ?){{1,8}})"
_PREDICATE = re.compile(rf"{_NAMES} (?:is|are|be|has|have) {_PHRASE}")
_APPOSITION = re.compile(
    rf"(?P<phrase>(?:(?:{_WORD}|{_SIZE}) ){{0,4}}(?:matri(?:x|ces)|vectors?|variables?) ){_NAMES}$"
)
_DIMENSIONS = re.compile(
    r"\$([^$]*\\times[^$]*)\$ .*(?:matri|vector)|\$([^$]*)\$-dimensional .*vector"
)
_HYPOTHETICAL = re.compile(r"\b(?:if|iff|when|not|whether|unless|or|called)\b", re.IGNORECASE)
_NOUNS = re.compile("matri|vector|variable|symmetric|definite|invertible|singular|idempotent|rank")

_FURTHER_MEMBERS = r"_1 ?,[^$]*dots ?,? ?(?P=letter)_(?P<count>[a-zN])"
_SAMPLE = re.compile(
    rf"\$(?P<letter>\\?[A-Za-z]+)(?:(?P<index>_i)|{_FURTHER_MEMBERS})?\$ (?:is|are|be|has|have) "
)
_IID = re.compile(r"\bi\.?i\.?d\b|independent,? (?:and )?identically|random sample")
_MOMENTS = {
    r"mean|expectation|expected value": "E[{}] = {}",
    r"(?<!co)variance": r"\operatorname{{Var}}({}) = {}",
    r"covariance(?: matrix)?": r"\operatorname{{Cov}}({}) = {}",
    r"standard deviation": r"\operatorname{{Var}}({}) = ({})^2",
}
# Moments alone would let a step that rests on the law be accused.
_NAMED_LAW = re.compile(
    "normal|gaussian|poisson|bernoulli|binomial|exponential|uniform|gamma", re.I
)
_IN_WORDS = {"zero": "0", "one": "1", "unit": "1", "0": "0", "1": "1"}


def descriptions(formula: Formula, sentence: str) -> Iterator[tuple[str, str]]:
    """Each name that the sentence has described by the end of this formula, and a given for it."""
    if formula.display:
        return
    whole, rest = " ".join(sentence.split()), " ".join(rest_of_sentence(formula).split())[:80]
    yield from _properties(whole[-120:], rest)
    yield from _moments(f"{whole} {rest}")


def _moments(text: str) -> Iterator[tuple[str, str]]:
    """As in "the $X_i$ are iid with mean $m$ and unit variance"."""
    found = _SAMPLE.search(text)
    if not found or _HYPOTHETICAL.search(text, 0, found.end()):
        return
    is_family, said = bool(found["index"] or found["count"]), text[found.end() :]
    name = found["letter"] + "_i" * is_family
    counted = rf", i = 1, \dots, {found['count'] or 'n'}" * is_family
    moments = [
        given.format(name, value)
        for words, given in _MOMENTS.items()
        if (value := _value(words, said))
    ]
    kind = "iid" if is_family and _IID.search(said) else "random"
    shapes = [rf"{name} \in \mathbb{{R}}^d"] if re.search("vector|covariance", said) else []
    if moments and not _NAMED_LAW.search(said):
        yield from ((name, each + counted) for each in (*shapes, f"{name} is {kind}", *moments))


def _value(words: str, said: str) -> str | None:
    lead = r"(?:^|with |has |have |and |, )(?:an? |common |finite )*"
    value = r"(?:\$([^$=<>…]+)\$|(zero|one|[01])\b(?!\.\d))"
    found = re.search(rf"{lead}(?:(?:{words}) {value}|(zero|unit)[ -](?:{words}))", said)
    return found and (found[1] or _IN_WORDS[found[2] or found[3]])


def _properties(before: str, rest: str) -> Iterator[tuple[str, str]]:
    if not _NOUNS.search(text := f"{before} {rest}"):
        return
    predicates = (found for found in _PREDICATE.finditer(text) if found.end() > len(before))
    for found in filter(None, (_APPOSITION.search(before), *predicates)):
        if not _HYPOTHETICAL.search(text, 0, found.end()):
            for name in re.findall(r"\$([^$]*)\$", found["names"]):
                yield from ((name, f"{name} {given}") for given in _givens(found["phrase"]))


def _givens(phrase: str) -> Iterator[str]:
    if size := _DIMENSIONS.search(phrase):
        yield rf"\in \mathbb{{R}}^{{{size[1] or size[2]}}}"
    for pattern, given in _PROPERTIES.items():
        if re.search(pattern, phrase):
            yield f"is {given}"
