"""The summands of a normal form, put together again as terms."""

from collections.abc import Iterable
from fractions import Fraction

from derive.prove.context import Summand
from derive.terms.build import mul, number, power, summation
from derive.terms.term import Term


def product_of(factors: Iterable[tuple[Term, int | Fraction]]) -> Term:
    return mul(*(power(base, number(exponent)) for base, exponent in factors))


def summed(summand: Summand, *factors: Term) -> Term:
    """The summand, with `factors` in place of its own."""
    total = mul(number(summand.coefficient), *factors)
    for index, low, high in reversed(summand.indices):
        total = summation(index, low, high, total)
    return total
