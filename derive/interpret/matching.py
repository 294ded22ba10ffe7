"""The values of open letters that make two sizes equal."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from derive.terms.size import UNIT, Size

Solution = tuple[str, Size]
OpenIn = Callable[[Size], list[str]]  # the letters of a size that may be given a value


def solutions(left: Size, right: Size, open_in: OpenIn, order: Sequence[str]) -> Iterator[Solution]:
    """The plainest first. `order` has the open letters of the statement as it brings them in."""
    yield from _by_difference(left - right, open_in)
    yield from _by_quotient(left, right, open_in)
    yield from _by_quotient(right, left, open_in)
    yield from _factor_by_factor(left, right, order)


def _by_difference(difference: Size, open_in: OpenIn) -> Iterator[Solution]:
    for letter in open_in(difference):
        for sign in (1, -1):
            value = Size.of(letter) + difference * Size.of(sign)
            if letter not in value.letters and _may_be_positive(value):
                yield letter, value


def _by_quotient(product: Size, other: Size, open_in: OpenIn) -> Iterator[Solution]:
    for letter in open_in(product):
        rest = _quotient(other, product.replaced({letter: UNIT}))
        if rest and letter not in rest.letters and product.replaced({letter: rest}) == other:
            yield letter, rest


def _factor_by_factor(left: Size, right: Size, order: Sequence[str]) -> Iterator[Solution]:
    """Of two Kronecker products, the factors are taken to match in the order of writing."""
    ours, theirs = _factors(left, right), _factors(right, left)
    if len(ours) == len(theirs) > 1:
        ranking = [*order, *ours, *theirs]
        pair = [min(side, key=ranking.index) for side in (ours, theirs)]
        for letter, partner in (pair, pair[::-1]):
            if letter in order:
                yield letter, Size.of(partner)


def _factors(size: Size, other: Size) -> list[str]:
    """The letters of one product that another lacks; none if either size is a sum."""
    if len(size.parts) != 1 or len(other.parts) != 1:
        return []
    return sorted((Counter(size.parts[0][0]) - Counter(other.parts[0][0])).elements())


def _quotient(size: Size, divisor: Size) -> Size | None:
    """Of two products of letters, as the sizes of Kronecker products are."""
    if len(size.parts) != 1 or len(divisor.parts) != 1:
        return None
    factor = max(size.parts[0][1] // divisor.parts[0][1], 1)
    return Size(((tuple(_factors(size, divisor)), factor),))


def _may_be_positive(size: Size) -> bool:
    return any(coefficient > 0 for _, coefficient in size.parts)
