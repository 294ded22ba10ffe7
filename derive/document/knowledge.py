"""All that a document has stated, been taken to mean, and proved, up to some place."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from derive.document.weighing import Lemma
from derive.interpret.guesses import core_letter
from derive.interpret.scope import Definition, Doubt, Scope, Variable
from derive.read.alphabet import is_name, unbolded
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.tokens import Token

MEMORY = 40  # earlier relations that are kept, so that a step's cost does not grow with the text


def spelt(tokens: Sequence[Token]) -> str:
    """A text in which one run of tokens can be looked for in another."""
    texts = (unbolded(token.text) for token in tokens if token.text not in ("{", "}"))
    return f" {' '.join(texts)} "


def names_in(tokens: Sequence[Token]) -> frozenset[str]:
    return frozenset(unbolded(token.text) for token in tokens if is_name(token.text))


@dataclass(frozen=True)
class Equation:
    """A relation that the document wrote down, and that was neither proved outright nor accused."""

    link: Link
    where: str  # such as "line 12"

    @cached_property
    def names(self) -> frozenset[str]:
        return names_in(self.link.relation)

    @cached_property
    def said(self) -> str:
        return spelt(self.link.relation)

    @cached_property
    def sides(self) -> list[str]:
        """Those that are more than a number."""
        return [spelt(side) for side in (self.link.left, self.link.right) if names_in(side)]


@dataclass(frozen=True)
class Knowledge:
    stated: Scope = field(default_factory=Scope)  # from givens and declarations
    inferred: Scope = field(default_factory=Scope)  # and from plain `=` and the prose as well
    equations: tuple[Equation, ...] = ()
    results: tuple[Equation, ...] = ()  # of each chain of equalities, its first and last side
    lemmas: tuple[Lemma, ...] = ()
    has_independence: bool = False  # the prose has spoken of it

    def stating(self, change: Callable[[Scope], Scope]) -> Knowledge:
        """Raises `ReadError` only if the statement is at fault; guesses give way to it."""
        stated = change(self.stated)
        if self.inferred is not self.stated:
            with suppress(ReadError):
                return replace(self, stated=stated, inferred=change(self.inferred))
        return replace(self, stated=stated, inferred=stated)

    def guessing(self, change: Callable[[Scope], Scope], guess: str) -> Knowledge:
        """Steps that use the symbols which this brings in will name the guess."""
        scope = change(self.inferred)
        new = (m for key, m in scope.meanings.items() if m is not self.inferred.meanings.get(key))
        doubts = {each.symbol: Doubt(guess) for each in new if isinstance(each, Variable)}
        return replace(self, inferred=replace(scope, doubts={**doubts, **scope.doubts}))

    def plainer_scopes(self, link: Link, down_to_stated: bool) -> Iterator[Scope]:
        """Without the inferred definitions of what the link's result is written in; then bare."""
        used = names_in(link.right)
        guessed = {
            key: meaning
            for key, meaning in self.inferred.meanings.items()
            if isinstance(meaning, Definition) and key not in self.stated.meanings
        }
        kept = {
            key: replace(meaning, settled=None)
            for key, meaning in guessed.items()
            if key.endswith(")") or core_letter(key) not in used
        }
        if len(kept) < len(guessed):
            rest = {key: m for key, m in self.inferred.meanings.items() if key not in guessed}
            yield replace(self.inferred, meanings=rest | kept)
        if down_to_stated and self.inferred is not self.stated:
            yield self.stated

    def remembering(self, equation: Equation) -> Knowledge:
        return replace(self, equations=(*self.equations[-MEMORY:], equation))

    def concluding(self, result: Equation) -> Knowledge:
        return replace(self, results=(*self.results[-MEMORY:], result))

    def having_proved(self, lemma: Lemma) -> Knowledge:
        return replace(self, lemmas=(*self.lemmas[-MEMORY:], lemma))
