"""Bringing the range of an index to a standard form."""

from collections.abc import Iterator
from fractions import Fraction

from derive.prove.algebra.core import Algebra
from derive.prove.algebra.polynomial import ONE, Atom, Kind, Poly, magnitude
from derive.prove.algebra.powers import absolute
from derive.prove.algebra.steps import within
from derive.prove.context import Sign
from derive.terms.ops import Op

_MOST_NUMBERS = 2000
_MOST_ENTRIES = 12


def length(algebra: Algebra, index: Atom) -> Poly:
    """How many values the index takes."""
    span = index.args[1] - index.args[0] + ONE
    return (span + absolute(algebra, span)).scaled(Fraction(1, 2))


def is_nonnegative(algebra: Algebra, *polys: Poly) -> bool:
    return all(algebra.sign(poly) in Sign.NONNEGATIVE for poly in polys)


def listed(algebra: Algebra, index: Atom, body: Poly) -> list[Poly] | None:
    """The body at each value of the index, if these are few and are not to be contracted."""
    low, high = index.args
    span = (high - low).constant
    if not isinstance(span, int):
        return None
    has_entries = any(index in at.free for atom in body.atoms for at in atom.positions)
    most = _MOST_NUMBERS if not has_entries else _MOST_ENTRIES if algebra.explicit else 1
    if span >= most:
        return None
    return [algebra.substitute(body, {index: low + Poly.of(step)}) for step in range(span + 1)]


def _anchors(index: Atom, body: Poly) -> list[tuple[Poly, Poly]]:
    """The slopes and offsets of the subscripts in the index, or else of the linear factors."""
    places = [at for atom in body.atoms for at in atom.positions if index in at.free]
    if not places:
        groups = [atom for atom in sorted(body.parts) if atom.kind == Kind.GROUP or atom == index]
        places = [atom.args[0] if atom != index else index.poly for atom in groups]
    lines = (place.linear_in(index) for place in places)
    return [line for line in lines if line and line[0].constant in (1, -1)]


def shifted(algebra: Algebra, index: Atom, body: Poly) -> tuple[Atom, Poly] | None:
    """The same terms under a new index, so that the lowest subscript is the index itself."""
    anchors = _anchors(index, body)
    if not anchors:
        return None
    slope, offset = min(anchors, key=lambda line: line[1].offset)
    if any(own != slope or (rest - offset).constant is None for own, rest in anchors):
        return None
    moves = any(atom.kind == Kind.INDEX for atom in offset.free)
    if (slope == ONE and not offset) or moves or not algebra.knowledge.is_integer(offset):
        return None
    low, high = (end.scaled(slope.offset) + offset for end in index.args)
    new = algebra.index(low, high) if slope == ONE else algebra.index(high, low)
    return new, algebra.substitute(body, {index: (new.poly - offset).scaled(slope.offset)})


def widened(algebra: Algebra, index: Atom, body: Poly) -> tuple[Atom, Poly] | None:
    """A range that depends on an outer index, as the family's whole range with an indicator."""
    low, high = index.args
    if not any(atom.kind == Kind.INDEX for atom in low.free | high.free):
        return None
    for size in _sizes_at(index, body):
        if is_nonnegative(algebra, low - ONE, size - high):
            new = algebra.index(ONE, size)
            inside = within(algebra, new.poly, low, high)
            return new, algebra.mul(algebra.renamed(body, [index], [new]), inside)
    return None


def _sizes_at(index: Atom, body: Poly) -> Iterator[Poly]:
    for atom in sorted(body.parts):
        if atom.kind == Kind.PATH and index.poly in atom.args:
            yield atom.word[0].rows if atom.args[0] == index.poly else atom.word[-1].columns


def prefixes(algebra: Algebra, index: Atom) -> list[tuple[int, Atom]] | None:
    """The range as a signed union of ranges from 1 to a size without offset, and short pieces."""
    low, high = index.args
    if not algebra.explicit or (low == ONE and not high.offset):
        return None
    ends = ((1, high), (-1, low - ONE))
    if not is_nonnegative(algebra, high - low + ONE, *(e - Poly.of(e.offset) for _, e in ends)):
        return None
    if (
        any(magnitude(end.offset) > _MOST_ENTRIES for _, end in ends)
        or (high - low).constant is not None
    ):
        return None
    pieces = []
    for sign, end in ends:
        size = end - Poly.of(end.offset)
        pieces.append((sign, algebra.index(ONE, size)))
        if end.offset >= 0:
            pieces.append((sign, algebra.index(size + ONE, end)))
        else:
            pieces.append((-sign, algebra.index(end + ONE, size)))
    return pieces


def is_endless(index: Atom) -> bool:
    ends = (atom for end in index.args for atom in end.atoms)
    return any(atom.kind == Kind.FUNCTION and atom.label == Op.INFINITY for atom in ends)
