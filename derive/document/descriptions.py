"""Givens that the prose states in so many words, such as "let $A$ be symmetric"."""

import re
from collections.abc import Iterator

from derive.document.prose import rest_of_sentence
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


def descriptions(formula: Formula, sentence: str) -> Iterator[tuple[str, str]]:
    """Each name that the sentence has described by the end of this formula, and a given for it."""
    before, rest = " ".join(sentence.split())[-120:], " ".join(rest_of_sentence(formula).split())
    if formula.display or not _NOUNS.search(text := f"{before} {rest[:80]}"):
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
