"""What an author may take for granted of a symbol that no given describes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from derive.interpret.guesses import core_letter
from derive.terms import build
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Symbol, Term
from derive.terms.walk import apply, bind, operations

_POSITIVE_LETTERS = frozenset({r"\sigma", r"\tau", "n", "N"})
_LABEL_LETTERS = frozenset("yt")
_COVARIANCE_LETTERS = frozenset({r"\Sigma", r"\Lambda", r"\Omega"})


@dataclass(frozen=True)
class Allowance:
    facts: tuple[Term, ...]
    words: tuple[str, ...]  # the same, as givens that an author could write

    @property
    def quoted(self) -> str:
        return ", ".join(f"`{words}`" for words in self.words)

    def granted(self, problem: Problem) -> Problem:
        return replace(problem, givens=problem.givens.plus(*self.facts))


def customary(problem: Problem, symbols: Sequence[Symbol], independent: bool) -> Allowance:
    """What the letters themselves, or a word in the prose, say."""
    chosen = [
        symbol
        for symbol in symbols
        if core_letter(symbol.name)
        in (_POSITIVE_LETTERS if symbol.shape == SCALAR else _COVARIANCE_LETTERS)
    ]
    return _allowance([*_positive(chosen), *_independent(problem, independent)])


def generous(problem: Problem, symbols: Sequence[Symbol], independent: bool) -> Iterator[Allowance]:
    """The kindest domains in common use. A slip is false even on these."""
    laws = (fact.free for fact in problem.givens.facts if Op.HAS_LAW in operations(fact))
    drawn = problem.givens.random_symbols & frozenset[Symbol]().union(*laws)
    symbols = [symbol for symbol in symbols if symbol not in drawn]
    parts = [*_positive(symbols), *_independent(problem, independent)]
    yield _allowance(parts)
    scalars = [symbol for symbol in symbols if _is_plain(symbol) and symbol.shape == SCALAR]
    scalars = [s for s in scalars if apply(Op.INTEGER, s) not in problem.givens.facts]
    yield _allowance([*parts, *((build.lt(s, build.ONE), f"{s.name} < 1") for s in scalars)])
    yield _allowance([*parts, *((build.lt(build.ONE, s), f"{s.name} > 1") for s in scalars)])
    integers = ((apply(Op.INTEGER, s), rf"{s.name} \in \mathbb{{N}}") for s in scalars)
    yield _allowance([*parts, *integers])
    columns = [s for s in symbols if _is_plain(s) and s.shape != SCALAR and s.shape.columns == UNIT]
    weights = [column for column in columns if column not in problem.givens.random_symbols]
    for chosen in (*([column] for column in weights), weights):
        yield _allowance([*parts, *map(_on_the_simplex, chosen)])
    labels = [s for s in (*scalars, *columns) if core_letter(s.name) in _LABEL_LETTERS]
    others = [*_positive([s for s in symbols if s not in labels])]
    for low in (-1, 0) if labels else ():
        yield _allowance([*others, *(_two_valued(label, low) for label in labels)])


def geometric(symbols: Sequence[Symbol]) -> Iterator[Allowance]:
    """Vectors of length one, at right angles, or centred: each alone, then all together."""
    columns = [s for s in symbols if _is_plain(s) and s.shape != SCALAR and s.shape.columns == UNIT]
    units = [(build.eq(_inner(u, u), build.ONE), rf"\|{u.name}\| = 1") for u in columns]
    angles = [
        (build.eq(_inner(u, v), build.ZERO), rf"{u.name}^\top {v.name} = 0")
        for u, v in combinations(columns, 2)
        if u.shape == v.shape
    ]
    means = [
        (build.eq(_inner(build.ones(u.shape), u), build.ZERO), rf"\sum_i {u.name}_i = 0")
        for u in columns
    ]
    for parts in (*([part] for part in (*units, *angles, *means)), units, angles, means):
        yield _allowance(parts)
    yield _allowance([*units, *angles])
    yield _allowance([*units, *means])


def _inner(left: Term, right: Term) -> Term:
    return build.times(build.transpose(left), right)


def _on_the_simplex(column: Symbol) -> tuple[Term, str]:
    total = _inner(build.ones(column.shape), column)
    return build.eq(total, build.ONE), rf"\sum_i {column.name}_i = 1"


def _two_valued(label: Symbol, low: int) -> tuple[Term, str]:
    values, words = (build.number(low), build.ONE), rf" \in \{{{low}, 1\}}"
    if label.shape == SCALAR:
        return apply(Op.ONE_OF, label, *values), label.name + words
    index = Symbol("i")
    each = apply(Op.ONE_OF, build.row(label, index), *values)
    last = build.size_term(label.shape.rows)
    return bind(Op.FOR_ALL, index, each, build.ONE, last), f"{label.name}_i{words}"


def _is_plain(symbol: Symbol) -> bool:
    return not symbol.ranges and not symbol.parameters


def _positive(symbols: Sequence[Symbol]) -> Iterator[tuple[Term, str]]:
    for symbol in filter(_is_plain, symbols):
        if symbol.shape.is_square and symbol.shape != SCALAR:
            yield apply(Op.POSITIVE_DEFINITE, symbol), f"{symbol.name} is positive definite"
        else:
            yield build.lt(build.zeros(symbol.shape), symbol), f"{symbol.name} > 0"


def _independent(problem: Problem, independent: bool) -> Iterator[tuple[Term, str]]:
    random = sorted(problem.givens.random_symbols & problem.statement.free, key=repr)
    if independent and len(random) > 1:
        yield apply(Op.INDEPENDENT, *random), r" \perp ".join(symbol.name for symbol in random)


def _allowance(parts: Sequence[tuple[Term, str]]) -> Allowance:
    return Allowance(tuple(fact for fact, _ in parts), tuple(words for _, words in parts))
