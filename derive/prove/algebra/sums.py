"""Finite sums: an index is removed where it can be, and otherwise gets a standard name."""

from collections.abc import Callable, Sequence
from itertools import chain, groupby, islice, permutations, product

from flint import fmpq_poly

from derive.prove.algebra import ranges
from derive.prove.algebra.core import Algebra, remembered
from derive.prove.algebra.fractions import proper
from derive.prove.algebra.polynomial import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    Undefined,
    merged,
    partition,
    ratio,
    shade_of,
)
from derive.prove.algebra.steps import solved, within
from derive.prove.algebra.words import Arm, arm, is_loop, joined, ones, path, trace

_MOST_NAMINGS = 120
_HIGHEST_POWER = 24


def total(algebra: Algebra, index: Atom, body: Poly) -> Poly:
    """The sum of the body over the range of the index."""
    terms = ranges.listed(algebra, index, body)
    if terms is not None:
        return Poly.sum(terms)
    sums = []
    for monomial, coefficient in proper(algebra, body, index):
        fixed, varying = partition(monomial, index)
        sums.append(algebra.mul(Poly.of(coefficient, fixed), _total(algebra, index, varying)))
    return Poly.sum(sums)


def totals(algebra: Algebra, indices: Sequence[Atom], body: Poly) -> Poly:
    for index in indices:
        body = total(algebra, index, body)
    return body


def opened(
    algebra: Algebra, monomial: Monomial, wanted: Callable[[Atom], bool]
) -> tuple[list[Atom], Poly]:
    """New indices, and the body that sums to the monomial, with the wanted sums taken inside."""
    indices: list[Atom] = []
    kept, bodies = [], []
    for atom, exponent in monomial:
        if atom.kind != Kind.SUM or exponent.denominator > 1 or exponent < 0 or not wanted(atom):
            kept.append((atom, exponent))
            continue
        for _ in range(int(exponent)):
            new = [algebra.index(*index.args) for index in atom.bound]
            bodies.append(algebra.renamed(atom.args[0], atom.bound, new))
            indices += new
    return indices, algebra.product([Poly.of(1, tuple(kept)), *bodies])


@remembered
def _total(algebra: Algebra, index: Atom, monomial: Monomial) -> Poly:
    if not monomial:
        return ranges.length(algebra, index)
    inner, body = opened(algebra, monomial, lambda s: all(index not in i.free for i in s.bound))
    sums = []
    for part, coefficient in proper(algebra, body, index):
        fixed, varying = partition(part, index)
        removed = _without_index(algebra, index, varying)
        if removed is None and inner:
            removed = _cancelling(algebra, index, varying, fixed)
        if removed is None:
            sums.append(_named(algebra, [index, *inner], part).scaled(coefficient))
        else:
            sums.append(totals(algebra, inner, algebra.mul(Poly.of(coefficient, fixed), removed)))
    return Poly.sum(sums)


def _cancelling(algebra: Algebra, index: Atom, varying: Monomial, fixed: Monomial) -> Poly | None:
    """The sum over this index alone, if the other factors divide by just that sum."""
    divisors = [atom for atom, exponent in fixed if atom.kind == Kind.SUM and exponent < 0]
    alone = _named(algebra, [index], varying) if divisors and varying else None
    return alone if any(alone == atom.poly for atom in divisors) else None


def _without_index(algebra: Algebra, index: Atom, monomial: Monomial) -> Poly | None:
    for removal in (_by_delta, _by_contraction, _by_new_range, _by_faulhaber, _by_counting):
        try:
            result = removal(algebra, index, monomial)
        except Undefined:  # a new range reached a term that does not exist
            continue
        if result is not None:
            return result
    return None


def _by_delta(algebra: Algebra, index: Atom, monomial: Monomial) -> Poly | None:
    for atom, exponent in monomial:
        if atom.kind == Kind.DELTA and exponent == 1:
            value = solved(algebra, atom.args[0], index)
            if value is not None:
                rest = Poly.of(1, merged(monomial, ((atom, -1),)))
                present = within(algebra, value, *index.args)
                return present and algebra.mul(present, algebra.substitute(rest, {index: value}))
    return None


def _by_new_range(algebra: Algebra, index: Atom, monomial: Monomial) -> Poly | None:
    body = Poly.of(1, monomial)
    moved = ranges.shifted(algebra, index, body) or ranges.widened(algebra, index, body)
    if moved:
        return total(algebra, *moved)
    pieces = ranges.prefixes(algebra, index)
    if pieces is None:
        return None
    return Poly.sum(
        total(algebra, piece, algebra.renamed(body, [index], [piece])).scaled(sign)
        for sign, piece in pieces
    )


def _by_contraction(algebra: Algebra, index: Atom, monomial: Monomial) -> Poly | None:
    """An index at the ends of one or two paths is a matrix product, or a trace."""
    low, size = index.args
    if low != ONE or not monomial or any(own not in (1, 2) for _, own in monomial):
        return None
    if algebra.explicit and ranges.prefixes(algebra, index):
        return None
    paths = [atom for atom, own in monomial for _ in range(int(own))]
    if len(paths) == 1 and is_loop(paths[0], index):
        return trace(algebra, paths[0].word)
    arms = [found for atom in paths if (found := arm(atom, index)) and found.word[0].rows == size]
    if len(arms) != len(paths) or len(arms) > 2:
        return None
    left, right, *_ = *arms, Arm(1, (ones(algebra, size),), ONE)
    sign, word = joined(left, right)
    return path(algebra, word, left.far, right.far).scaled(sign)


def _by_faulhaber(algebra: Algebra, index: Atom, monomial: Monomial) -> Poly | None:
    """The sum of a power of the index is a difference of Bernoulli polynomials."""
    low, high = index.args
    exponent = dict(monomial).get(index, 0)
    if len(monomial) > bool(exponent) or not isinstance(exponent, int):
        return None
    if exponent == 0:
        return ranges.length(algebra, index)
    if not 0 < exponent < _HIGHEST_POWER or not ranges.is_nonnegative(algebra, high - low + ONE):
        return None
    return Poly.sum(
        (algebra.power(high + ONE, power) - algebra.power(low, power)).scaled(
            ratio(int(coefficient.p), int(coefficient.q) * (exponent + 1))
        )
        for power, coefficient in enumerate(fmpq_poly.bernoulli_poly(exponent + 1).coeffs())
    )


def _by_counting(algebra: Algebra, index: Atom, monomial: Monomial) -> Poly | None:
    """Signs alone add up to the values above the turning point less those below it."""
    if len(monomial) != 1 or monomial[0][0].kind != Kind.SIGN or monomial[0][1] != 1:
        return None
    (low, high), line = index.args, monomial[0][0].args[0]
    turn = solved(algebra, line, index)
    if turn is None or not ranges.is_nonnegative(algebra, turn - low, high - turn):
        return None
    return (high + low - turn.scaled(2)).scaled(line.terms[((index, 1),)])


def _named(algebra: Algebra, indices: list[Atom], monomial: Monomial) -> Poly:
    """The sum as an atom, under the least of the namings that its indices' roles allow."""

    def role(index: Atom) -> tuple[object, ...]:
        return index.args[0].key, index.args[1].key, shade_of(partition(monomial, index)[1])

    body = Poly.of(1, monomial)
    indices = sorted(indices, key=role)
    names = algebra.dummies(indices, body)
    choices = product(*(permutations(alike) for _, alike in groupby(indices, key=role)))
    bodies = [
        algebra.renamed(body, list(chain(*choice)), names)
        for choice in islice(choices, _MOST_NAMINGS)
    ]
    least = min(bodies, key=lambda poly: poly.key)
    if -least in bodies:  # odd under an exchange of indices
        return ZERO
    return Poly.sum(
        algebra.atom(Kind.SUM, Poly.of(1, part), bound=names).poly.scaled(coefficient)
        for part, coefficient in least
    )
