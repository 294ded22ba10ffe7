"""Two senses in which tidy terms are alike. Both only guide the search: the judge has the word."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from math import prod

from derive.explain.view import REMEMBERED, letters, parts, summands, unscaled
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term
from derive.terms.textbook import Product

_PRIME = 2**61 - 1


@lru_cache(maxsize=REMEMBERED)
def look(term: Term) -> int:
    """The same for terms that differ only in the order of summands and of scalar factors."""
    match term:
        case Apply(Op.ADD, args):
            return _digest("+", sorted(map(look, args)))
        case Apply(Op.MUL) if (product := Product.of(term)).word != (term,):
            powers = sorted((look(base), power) for base, power in product.powers)
            return _digest(product.coefficient, powers, list(map(look, product.word)))
    return _opaque(term, look)


@lru_cache(maxsize=REMEMBERED)
def worth(term: Term) -> int:
    """The same for terms that school algebra makes equal: a value modulo a large prime."""
    match term:
        case Number(value):
            return _residue(value)
        case Apply(Op.ZEROS):
            return 0
        case Apply(Op.ADD, args):
            return sum(map(worth, args)) % _PRIME
        case Apply(Op.MUL, args):
            return prod(map(worth, args)) % _PRIME
        case Apply(Op.POWER, (base, Number(power))) if power.denominator == 1 and worth(base):
            return pow(worth(base), int(power), _PRIME)
        case Apply(Op.EXP, (exponent,)):
            return prod(map(_exponential, summands(exponent))) % _PRIME
    return _opaque(term, worth)


def _exponential(exponent: Term) -> int:
    coefficient, rest = unscaled(exponent)
    return pow(_digest("e", coefficient.denominator, worth(rest)), coefficient.numerator, _PRIME)


def _residue(value: Fraction) -> int:
    return value.numerator * pow(value.denominator, _PRIME - 2, _PRIME) % _PRIME


def _opaque(term: Term, inner: Callable[[Term], int]) -> int:
    """A bound variable goes by its name, as it does for a reader."""
    match term:
        case Number(value):
            return _digest(value)
        case Symbol(name):
            return _digest(name)
        case Named(template, args):
            return _digest(template, list(map(inner, args)))
        case Bind(op, variable):
            return _digest(op, variable.name, list(map(inner, parts(term))))
        case Apply(Op.MATMUL):
            return _digest(list(map(inner, letters(term))))
    size = "" if term.args or term.shape == SCALAR else str(term.shape)
    return _digest(term.op, size, list(map(inner, term.args)))


def _digest(*items: object) -> int:
    return int.from_bytes(blake2b(repr(items).encode(errors="replace"), digest_size=7).digest())
