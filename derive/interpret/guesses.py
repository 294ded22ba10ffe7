"""What is inferred from use while one statement is read.

A statement is read in passes. Each discovery (a size, a shape, a dependence) is recorded here and
starts a new pass, so the last pass is consistent. Discoveries only accumulate, so passes end.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import lru_cache
from itertools import count
from typing import NoReturn

from derive.interpret.matching import solutions
from derive.interpret.probability.model import Model
from derive.interpret.scope import SLOT, Scope, stem_of
from derive.read.alphabet import BOLD
from derive.read.syntax import Node
from derive.terms.size import SCALAR, UNIT, Shape, Size

ZERO_WIDTH = " zero columns"  # ends the label of a size of a 0, which is 1 if left open


class Retry(Exception):
    """Something was learnt that changes what has been read so far."""


class Rank(Enum):
    SCALAR = auto()
    VECTOR = auto()
    MATRIX = auto()


class Choice(StrEnum):
    """Notation with a second reading, in the words that describe it."""

    NUMERATOR_LAYOUT = "derivatives are in numerator layout"
    SLASH = "the reach of `/` is the less usual one"
    ARGUMENT = "the reach of a function without brackets is the less usual one"
    POWER = "a power after a function's brackets is read the less usual way"
    SQUARE = "a power after the brackets of a mean is inside the mean"
    OPERATOR = "an operator ends before the factors that follow it"
    BARS = "single bars around a vector are its norm"
    ENTRYWISE_BARS = "single bars around a vector act on each entry"
    COLUMNS = "the vectors are the columns of the matrix, not its rows"
    BARE = "a bare letter is unrelated to the family of that name"
    SHOWN = "a vector has no more entries than are shown"
    PRIME = "a prime makes a new symbol"
    MEMBER = "a bold letter with an index is a new vector, not an entry"
    ENTRY = "`-1` beside two indices is read the less usual way"
    INDICATOR = "the indicator of an inequality between arrays is one number, for all entries"
    DIAGONAL = "`diag` of a matrix is a diagonal matrix, not a vector"
    TUPLE = "a name for a list in round brackets is a row"
    DOT = "a dot between undeclared letters is a product of scalars"
    DOMAIN = "the optimum is taken over the declared values of its variable"


# These are tried only if nothing else can be read.
LAST_RESORTS = frozenset({Choice.PRIME, Choice.MEMBER, Choice.DIAGONAL, Choice.TUPLE})


@lru_cache(maxsize=1024)
def core_letter(key: str) -> str:
    r"""The letter under the fonts, accents and scripts of a name: `\beta` in `\hat{\beta}_0`."""
    stem = stem_of(key)
    return stem.rpartition("{")[2].rstrip("}") if not stem.startswith(r"\math") else stem


@lru_cache(maxsize=1024)
def is_capital(key: str) -> bool:
    letter = core_letter(key)
    return letter.lstrip("\\")[:1].isupper() and (len(letter) == 1 or letter[0] == "\\")


@dataclass
class Guesses:
    """Undeclared names go by their keys: `x`, `x_#` for a family, `f(#)` for a function."""

    scope: Scope
    sizes: dict[str, Size] = field(default_factory=dict)  # by a label such as `x rows`
    holes: dict[str, str] = field(default_factory=dict)  # the letter of each open size: its label
    revised: dict[str, Size] = field(default_factory=dict)  # sizes that the scope had left open
    longer: dict[Size, Size] = field(default_factory=dict)  # an end of a range: a later one
    taken: set[str] = field(default_factory=set)  # undeclared names that look like open sizes
    ranks: dict[str, Rank] = field(default_factory=dict)
    has_matrices: bool = False
    families: set[str] = field(default_factory=set)
    sequences: set[str] = field(default_factory=set)  # families with no one range
    primed: set[str] = field(default_factory=set)  # names whose prime is a transpose
    free_letters: set[str] = field(default_factory=set)
    random: set[str] = field(default_factory=set)
    depends: dict[str, tuple[Node, ...]] = field(default_factory=dict)
    model: Model = field(default_factory=Model)
    has_borrowed_size: bool = False
    work: int = 0

    def size(self, label: str, likely: Size | None = None) -> Size:
        """The size under a label: `likely`, if that is given the first time it is asked for."""
        if label not in self.sizes:
            if likely is None:
                self.holes[letter := next(self._free_letters(self.holes))] = label
            self.sizes[label] = likely or Size.of(letter)
        return self.sizes[label]

    def _free_letters(self, used: Iterable[str] = ()) -> Iterator[str]:
        reserved = {*self.scope.invented, *self.taken, *used}
        for number in count(1):
            letter = f"n_{{{number}}}" if number > 9 else f"n_{number}"
            if letter not in reserved and letter not in self.scope.meanings:
                yield letter

    def open_in(self, size: Size) -> list[str]:
        """The letters that may still be given a value, those of this statement first."""
        own = sorted(self.holes.keys() & size.letters, key=self.holes.__getitem__)
        return own + sorted((size.letters & self.scope.invented) - self.taken, reverse=True)

    def keep_clear_of(self, name: str) -> None:
        """An open size gives its letter up to a name of the author's."""
        if name.startswith("n_") and name not in self.taken:
            self.taken.add(name)
            if name in self.scope.invented:
                self.fix({name: self.size(f"{name} size")})
            if name in self.holes:
                self.fix({})

    def solve(self, left: Size, right: Size) -> None:
        """Starts again if some unknown size can make these equal."""
        for letter, value in solutions(left, right, self.open_in, list(self.holes)):
            # Arrays that are taken for scalars commute, which proves too much.
            if letter in self.holes or value != UNIT:
                self.fix({letter: value})

    def fix(self, values: dict[str, Size]) -> NoReturn:
        """Also letters the sizes that stay open afresh, so that no pass is needed to name them."""
        left = [hole for hole in self.holes if hole not in values]
        letters = dict(zip(left, self._free_letters(), strict=False))
        renamed = {old: Size.of(new) for old, new in letters.items() if old != new}
        changes = renamed | {letter: size.replaced(renamed) for letter, size in values.items()}
        self.holes = {letters[hole]: self.holes[hole] for hole in left}
        self.sizes = _replaced(self.sizes, changes)
        self.revised = _replaced(self.revised, changes)
        self.revised |= {letter: changes[letter] for letter in self.scope.invented & values.keys()}
        raise Retry

    def long_enough_for(self, end: Size) -> Size:
        while end in self.longer:
            end = self.longer[end]
        return end

    def lengthen(self, size: Size, reached: Size) -> None:
        """Works the sizes out afresh, if this one may have been taken from too short a range."""
        if size not in self.longer and size in (*self.sizes.values(), *self.revised.values()):
            self.longer[size] = reached
            self.sizes, self.holes, self.revised = {}, {}, {}
            raise Retry

    def rank(self, key: str) -> Rank | None:
        """None for a name that is a scalar only until its use shows otherwise."""
        if key in self.ranks:
            return self.ranks[key]
        return _rank_by_looks(key, self.has_matrices)

    def shape(self, key: str) -> Shape:
        rank = self.rank(key)
        if rank is None or rank is Rank.SCALAR:
            return SCALAR
        columns = self.size(key + " columns") if rank == Rank.MATRIX else UNIT
        return Shape(self.size(key + " rows"), columns)

    def widen(self, key: str, rank: Rank) -> NoReturn:
        self.ranks[key] = rank
        self.has_matrices = True
        raise Retry


@lru_cache(maxsize=1024)
def _rank_by_looks(key: str, among_matrices: bool) -> Rank | None:
    is_bold = BOLD in key.partition("(")[0].partition("_")[0]
    if not is_capital(key):
        return Rank.VECTOR if is_bold else None
    is_plain = not key.endswith(")") and SLOT not in key and core_letter(key) != "N"
    return Rank.MATRIX if is_bold or (among_matrices and is_plain) else None


def learn(known: set[str], *keys: str) -> None:
    if not known.issuperset(keys):
        known.update(keys)
        raise Retry


def _replaced(sizes: dict[str, Size], values: dict[str, Size]) -> dict[str, Size]:
    return {label: size.replaced(values) for label, size in sizes.items()}
