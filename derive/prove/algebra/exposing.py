"""Opening sums and matrix products, so that chosen symbols stand as factors of their own."""

from collections.abc import Iterator

from derive.prove.algebra import sums, words
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.opaque import Operation
from derive.prove.algebra.polynomial import Atom, Kind, Monomial, Poly, Rational, merged
from derive.terms.term import Symbol

Opened = tuple[Rational, tuple[Atom, ...], Monomial]  # coefficient, summed indices, factors


def _mentions(atom: Atom, symbols: frozenset[Symbol]) -> bool:
    for part in atom.parts:
        verbatim = part.label.verbatim if isinstance(part.label, Operation) else None
        if part.label in symbols or (verbatim and not verbatim.free.isdisjoint(symbols)):
            return True
    return False


def exposed(
    algebra: Algebra, poly: Poly, symbols: frozenset[Symbol], indices: tuple[Atom, ...] = ()
) -> Iterator[Opened]:
    for monomial, coefficient in poly:
        algebra.spend(1)
        more, body = _opened_once(algebra, monomial, symbols, indices)
        if more:
            yield from exposed(algebra, body.scaled(coefficient), symbols, (*indices, *more))
        else:
            yield coefficient, indices, monomial


def _opened_once(
    algebra: Algebra, monomial: Monomial, symbols: frozenset[Symbol], outer: tuple[Atom, ...]
) -> tuple[list[Atom], Poly]:
    for atom, exponent in monomial:
        if atom.kind in (Kind.PATH, Kind.TRACE) and exponent.denominator == 1 and exponent > 0:
            held = [_mentions(letter, symbols) for letter in atom.word]
            places = [place for place in words.joints(atom) if held[place] or held[place - 1]]
            if places:
                indices, pieces = words.cut(algebra, atom, places)
                return indices, algebra.product(
                    [Poly.of(1, merged(monomial, ((atom, -1),))), *pieces]
                )

    def is_wanted(atom: Atom) -> bool:
        return _mentions(atom, symbols) and all(i.free.isdisjoint(outer) for i in atom.bound)

    return sums.opened(algebra, monomial, is_wanted)
