r"""Steps that hold up to a constant factor (`\propto`) or a constant term (`+ \text{const}`)."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import dropwhile, takewhile

from derive.document.knowledge import names_in
from derive.read.alphabet import spaced, unbolded
from derive.read.chains import Link
from derive.read.rows import Tokens
from derive.terms import build
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import apply, size_letters, substitute

_DATA = spaced(r"x y t X Y D \mathcal{D}")
_CONSTANTS = spaced("const constant Const cst")


def has_a_constant(link: Link) -> bool:
    return link.sign.text == r"\propto" or not _CONSTANTS.isdisjoint(names_in(link.right))


def without_constants(names: frozenset[str]) -> frozenset[str]:
    return names - _CONSTANTS


def restatements(link: Link, problem: Problem) -> Iterator[tuple[Problem, str]]:
    """What the link says, and of which symbols, for each choice of them. The likeliest is first."""
    match problem.statement:
        case Apply(Op.PROPORTIONAL, (left, right, *_)):
            if varying := _named(left.free | right.free, _varying_in(link.head)):
                givens = problem.givens.plus(apply(Op.NE, left, build.zeros(left.shape)))
                statement = apply(Op.PROPORTIONAL, left, right, *varying)
                yield Problem(statement, givens), _listed(varying)
        case Apply(Op.EQ, sides) if has_a_constant(link):
            constants = (s for s in problem.statement.free if _bare(s.name) in _CONSTANTS)
            zeros: dict[Symbol, Term] = {each: build.zeros(each.shape) for each in constants}
            left, right = (substitute(side, zeros) for side in sides)
            for varying in _choices(link, right):
                yield with_a_fixed_gap(problem, left, right, varying), _listed(varying)


def with_a_fixed_gap(
    problem: Problem, left: Term, right: Term, varying: Collection[Symbol]
) -> Problem:
    """That the sides differ by the same amount for any two values of these symbols."""
    serial = 1 + max(part.highest_serial for part in (left, right, *problem.givens.facts))
    twins = {symbol: replace(symbol, name=f"{symbol.name}'{serial}") for symbol in varying}
    givens = problem.givens.plus(*(substitute(fact, twins) for fact in problem.givens.facts))
    gap = build.sub(left, right)
    return Problem(build.eq(gap, substitute(gap, twins)), givens)


def _choices(link: Link, right: Term) -> list[list[Symbol]]:
    """The arguments of the chain's head; then each letter, the most used first."""
    uses = Counter(unbolded(token.text) for token in link.right)
    letters = [s for s in right.free if s.name not in size_letters(right)]
    letters.sort(key=lambda symbol: (-uses[unbolded(symbol.name)], repr(symbol)))
    return list(filter(None, (_named(letters, _varying_in(link.head)), *([s] for s in letters))))


def _varying_in(density: Tokens) -> frozenset[str]:
    """What a density is taken as a function of: its parameters, rather than the data."""
    inside = list(dropwhile(lambda token: token.text != "(", density))
    subject = list(takewhile(lambda token: token.text not in ("|", r"\mid", ";"), inside))
    is_call = bool(inside) and density[0].text != "(" and density[-1].text == ")"
    names = names_in(subject) - _DATA or names_in(inside) - _DATA or names_in(subject)
    return names if is_call else frozenset()


def _named(symbols: Collection[Symbol], names: frozenset[str]) -> list[Symbol]:
    return sorted((symbol for symbol in symbols if unbolded(symbol.name) in names), key=repr)


def _bare(name: str) -> str:
    return name.removeprefix(r"\mathrm{").removesuffix("}")


def _listed(symbols: list[Symbol]) -> str:
    return f"the constant is free of `{', '.join(symbol.name for symbol in symbols)}`"
