"""All that a document has stated, been taken to mean, and proved, up to some place."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, pairwise
from operator import is_not

from derive.document.prose.cues import Cue
from derive.document.weighing import Lemma
from derive.interpret.givens import new_name
from derive.interpret.guesses import core_letter
from derive.interpret.scope import Definition, Doubt, Meaning, Scope, Variable
from derive.read.alphabet import is_name, spaced, unbolded
from derive.read.chains import Link
from derive.read.errors import ReadError
from derive.read.syntax import Node
from derive.read.tokens import Token
from derive.terms.givens import Problem
from derive.terms.term import Named, Symbol, Term
from derive.terms.walk import subterms

MEMORY = 40  # earlier relations that are kept, so that a step's cost does not grow with the text
_EXAMPLE_FUNCTIONS = ("f(", "g(", "h(")  # a new section means others by these names
_FUNCTIONS = spaced("exp log ln sin cos tan tanh det tr max min")
_BEFORE_AN_ARGUMENT = spaced(r"^ _ } ] \sqrt \frac \binom \bar \overline")
_TRANSPOSED = re.compile(r" (\S+) \^ (?:T|\\top)(?= )")


def spelt(tokens: Sequence[Token]) -> str:
    """A text in which one run of tokens can be looked for in another.

    Braces go, but for the end of a long argument: `e^{x + y}` is not `e^{x} + y`.
    """
    texts: list[str] = []
    starts: list[int | None] = []  # of each open group that is an argument
    for before, text in pairwise(("", *(token.text for token in tokens))):
        if text == "{":
            starts.append(len(texts) if before in _BEFORE_AN_ARGUMENT else None)
        elif text != "}":
            texts.append(unbolded(text))
        elif starts and (start := starts.pop()) is not None and len(texts) > start + 1:
            texts.append(text)
    return f" {' '.join(texts)} "


def names_in(tokens: Sequence[Token]) -> frozenset[str]:
    names = frozenset(unbolded(token.text) for token in tokens if is_name(token.text))
    return names - _FUNCTIONS


def transposed_in(link: Link) -> frozenset[str]:
    return frozenset(_TRANSPOSED.findall(spelt(link.relation)))


@dataclass(frozen=True)
class Equation:
    """A relation that the document wrote down, and that was neither proved outright nor accused."""

    link: Link
    where: str  # such as "line 12"
    was_derived: bool = False  # from an earlier one
    has_slip: bool = False  # a link on the way to it is accused, so nothing is proved from it

    @cached_property
    def names(self) -> frozenset[str]:
        return names_in(self.link.relation)

    @property
    def is_a_value(self) -> bool:
        """Such as `n = 5` or `x > 0`, which is said of one example or one case."""
        return len(self.names) == 1 and len(self.link.left) <= 3 and not names_in(self.link.right)

    @cached_property
    def said(self) -> str:
        return spelt(self.link.relation)

    @cached_property
    def sides(self) -> list[str]:
        """Those that are more than a number."""
        return [spelt(side) for side in (self.link.left, self.link.right) if names_in(side)]


@dataclass(frozen=True)
class _Guessed:
    key: str
    source: Node
    guess: str


@dataclass(frozen=True)
class Knowledge:
    stated: Scope = field(default_factory=Scope)  # from givens and declarations
    inferred: Scope = field(default_factory=Scope)  # and from plain `=` and the prose as well
    equations: tuple[Equation, ...] = ()
    results: tuple[Equation, ...] = ()  # of each chain of equalities, its first and last side
    lemmas: tuple[Lemma, ...] = ()
    unread: frozenset[str] = frozenset()  # the subjects of givens that could not be read
    mentioned: Cue = Cue.NONE  # all that the prose has spoken of
    transposed: frozenset[str] = frozenset()  # letters that the author takes care to transpose
    described: Mapping[Term, str] = field(default_factory=dict)  # facts that only the prose gave
    guessed: Mapping[str, _Guessed] = field(default_factory=dict)  # by the definition's template

    @cached_property
    def declared(self) -> frozenset[Symbol]:
        meanings = self.stated.meanings.values()
        symbols = frozenset(each.symbol for each in meanings if isinstance(each, Variable))
        return symbols.difference(self.stated.doubts)

    def missing_a_given(self, names: frozenset[str], where: str) -> Knowledge:
        """A counterexample in the subjects of a given that was not read may well not meet it."""
        doubt = Doubt(f"the given on {where} is not read", opaque=True)

        def doubting(scope: Scope) -> Scope:
            named = (each for key, each in scope.meanings.items() if core_letter(key) in names)
            doubts = {each.symbol: doubt for each in named if isinstance(each, Variable)}
            return replace(scope, doubts={**scope.doubts, **doubts})

        return replace(self.stating(doubting), unread=self.unread | names)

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
        before = map(self.inferred.meanings.get, scope.meanings)
        new = dict(compress(scope.meanings.items(), map(is_not, scope.meanings.values(), before)))
        doubts = {each.symbol: Doubt(guess) for each in new.values() if isinstance(each, Variable)}
        defined = {
            meaning.template: _Guessed(key, meaning.source, guess)
            for key, meaning in new.items()
            if isinstance(meaning, Definition) and not self._is_guessed(meaning)
        }
        scope = replace(scope, doubts={**doubts, **scope.doubts})
        return replace(self, inferred=scope, guessed={**self.guessed, **defined})

    def guessed_in(self, term: Term) -> dict[str, str]:
        """For each name in the term that a plain `=` was taken to define, that guess."""
        parts = subterms(term) if self.guessed else ()
        used = (self.guessed.get(part.template) for part in parts if isinstance(part, Named))
        meanings = (self.inferred.meanings.get(each.key) for each in used if each)
        return {
            meaning.template: self.guessed[meaning.template].guess
            for meaning in meanings
            if isinstance(meaning, Definition) and self._is_guessed(meaning)
        }

    def describing(self, change: Callable[[Scope], Scope], guess: str) -> Knowledge:
        """A guess that may only add facts, about symbols that are known already."""
        after = self.guessing(change, guess)
        facts = set(after.inferred.givens.facts).difference(self.inferred.givens.facts)
        return replace(after, described={**self.described, **dict.fromkeys(facts, guess)})

    def described_in(self, problem: Problem) -> list[str]:
        return [self.described[fact] for fact in problem.givens.facts if fact in self.described]

    def _is_guessed(self, definition: Definition) -> bool:
        guessed = self.guessed.get(definition.template)
        return guessed is not None and guessed.source == definition.source

    def without_definitions_of(self, names: frozenset[str]) -> Scope:
        """The inferred scope, in which these letters are symbols of their own again."""
        meanings: dict[str, Meaning] = {}
        for key, meaning in self.inferred.meanings.items():
            if not isinstance(meaning, Definition) or key in self.stated.meanings:
                meanings[key] = meaning
            elif key.endswith(")") or key.startswith(r"\bar") or core_letter(key) not in names:
                meanings[key] = replace(meaning, settled=None)
        is_same = len(meanings) == len(self.inferred.meanings)
        return self.inferred if is_same else replace(self.inferred, meanings=meanings)

    def noting(self, link: Link) -> Knowledge:
        found = transposed_in(link)
        return replace(self, transposed=self.transposed.union(found)) if found else self

    def in_a_new_section(self) -> Knowledge:
        """Letters may be used afresh, so what was declared of them is from now on only inferred."""
        inferred = self.inferred
        for key, meaning in self.inferred.meanings.items():
            if isinstance(meaning, Definition) and key.startswith(_EXAMPLE_FUNCTIONS):
                inferred = inferred.forgetting(key)
        equations = tuple(each for each in self.equations if not each.is_a_value)
        return replace(self, stated=Scope(), inferred=inferred, equations=equations, results=())

    def superseding(self, name: Sequence[Token]) -> Knowledge:
        """Forgets what a name was set equal to, so that its new value is not proved by the old."""
        text, inferred = spelt(name), self.inferred
        key = inferred.key_for(new_name(Scope(), name) or "")
        if (
            key
            and key not in self.stated.meanings
            and isinstance(inferred.meaning(key), Definition)
        ):
            inferred = inferred.forgetting(key)
        equations = tuple(each for each in self.equations if each.sides[:1] != [text])
        # What was worked out of the old function, such as its derivative, goes with it.
        stale = f" {unbolded(name[0].text)} " if key and key.endswith(")") else None
        results = tuple(
            each
            for each in self.results
            if each.sides[:1] != [text] and not (stale and stale in spelt(each.link.left))
        )
        return replace(self, inferred=inferred, equations=equations, results=results)

    def remembering(self, equation: Equation) -> Knowledge:
        return replace(self, equations=(*self.equations[-MEMORY:], equation))

    def concluding(self, result: Equation) -> Knowledge:
        return replace(self, results=(*self.results[-MEMORY:], result))

    def having_proved(self, lemma: Lemma) -> Knowledge:
        return replace(self, lemmas=(*self.lemmas[-MEMORY:], lemma))
