"""What a document has said so far: the meaning of each name, and the facts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from derive.interpret.rewriting import Rewriter
from derive.read.alphabet import BOLD, unbolded
from derive.read.syntax import Node
from derive.read.tokens import Token
from derive.terms.givens import Givens
from derive.terms.lazy import lazy
from derive.terms.size import Shape
from derive.terms.term import Symbol, Term

SLOT = "#"  # in a key, stands for an index or an argument: `x_#`, `f(#;#)`
_SCRIPTS = re.compile(r"[_^('].*")


@lru_cache(maxsize=1024)
def stem_of(key: str) -> str:
    return _SCRIPTS.sub("", unbolded(key))


class Doubt(NamedTuple):
    """A guess, in words. If it is `opaque`, a counterexample that rests on it shows nothing."""

    text: str
    opaque: bool = False


@dataclass(frozen=True)
class Variable:
    symbol: Symbol
    provisional: bool = False  # no given has stated its shape


@dataclass(frozen=True)
class Definition:
    """Kept as syntax, since the shapes in it may depend on the arguments or on later givens."""

    template: str  # the left side, with #0, #1, ... for the parameters
    parameters: tuple[Node, ...]  # the indices, then the arguments
    ranges: tuple[tuple[Term, Term] | None, ...]  # of each index
    arguments: Node | None  # as they stood in the brackets
    source: Node
    uses: frozenset[str]  # the keys that its reading looked up
    settled: tuple[tuple[Symbol, ...], Term] | None  # parameters and body, if nothing was guessed
    shape: Shape | None = None  # of its first reading
    follows: tuple[str, ...] = ()  # the letters of its name that are bound where it is used


Meaning: TypeAlias = Variable | Definition


@dataclass(frozen=True)
class Scope:
    meanings: Mapping[str, Meaning] = field(default_factory=dict)  # by the name as written
    givens: Givens = field(default_factory=Givens)
    doubts: Mapping[Symbol, Doubt] = field(default_factory=dict)
    words: frozenset[str] = frozenset()  # declared names of several letters
    rewrites: Mapping[tuple[str, ...], tuple[str, ...]] = field(default_factory=dict)
    growing: tuple[Symbol, ...] = ()  # from `N \to \infty`
    early: tuple[tuple[frozenset[Symbol], tuple[Token, ...]], ...] = ()  # said before a shape was
    invented: frozenset[str] = frozenset()  # letters for the sizes that no given has fixed

    def key_for(self, written: str) -> str | None:
        """The key that a name goes by: a bold and a plain letter are one, unless both are known."""
        if written in self.meanings:
            return written
        plain = unbolded(written)
        return plain if plain in self.meanings else self._bold_keys.get(plain)

    @lazy
    def _bold_keys(self) -> dict[str, str]:
        return {unbolded(key): key for key in self.meanings if BOLD in key}

    def has_stem(self, letter: str) -> bool:
        """Whether some name is this letter, in any font and with any scripts or brackets."""
        return stem_of(letter) in self._stems

    def speaks_of(self, name: str) -> bool:
        """Whether the name is declared, or stands in a definition as a quantity."""
        definitions = (each for each in self.meanings.values() if isinstance(each, Definition))
        return self.meaning(name) is not None or any(name in each.uses for each in definitions)

    def has_scripts_on(self, stem: str) -> bool:
        """Whether some name is this letter with more than a font to it."""
        return stem in self._stems_of_longer_keys

    @lazy
    def _stems_of_longer_keys(self) -> frozenset[str]:
        return frozenset(map(stem_of, self.meanings.keys() - self._stems))

    @lazy
    def _stems(self) -> frozenset[str]:
        return frozenset(map(stem_of, self.meanings))

    def meaning(self, written: str) -> Meaning | None:
        key = self.key_for(written)
        return None if key is None else self.meanings[key]

    def assuming(self, facts: Iterable[Term]) -> Scope:
        givens = self.givens.plus(*facts)
        return self if len(givens.facts) == len(self.givens.facts) else replace(self, givens=givens)

    def naming(self, key: str, meaning: Meaning) -> Scope:
        return replace(self, meanings={**self.meanings, key: meaning})

    def forgetting(self, key: str) -> Scope:
        """Drops a name, with the facts and definitions that rest on it."""
        old = self.meanings.get(key)
        if old is None:
            return self
        symbol = old.symbol if isinstance(old, Variable) else None

        def survives(name: str, meaning: Meaning) -> bool:
            if isinstance(meaning, Variable):
                return symbol not in meaning.symbol.free
            is_settled_on_it = meaning.settled is not None and symbol in meaning.settled[1].free
            return name != key and key not in meaning.uses and not is_settled_on_it

        meanings = {name: kept for name, kept in self.meanings.items() if survives(name, kept)}
        return replace(
            self,
            meanings=meanings,
            givens=Givens(tuple(fact for fact in self.givens.facts if symbol not in fact.free)),
            doubts={other: doubt for other, doubt in self.doubts.items() if other != symbol},
            growing=tuple(other for other in self.growing if other != symbol),
            early=tuple(entry for entry in self.early if symbol not in entry[0]),
        )

    def rewritten(self, tokens: Sequence[Token]) -> list[Token]:
        """Applies `means` once, to tokens as typed. The longest match wins, declared names too."""
        return self._rewriter.rewritten(tokens) if self.rewrites else list(tokens)

    @lazy
    def _rewriter(self) -> Rewriter:
        return Rewriter(self.rewrites, (key.partition(SLOT)[0] for key in self.meanings))
