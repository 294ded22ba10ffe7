"""The signs and bounds that an atom has by its nature, whatever is given."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce

from derive.prove.algebra import matrices, ranges, special, words
from derive.prove.algebra.core import Algebra
from derive.prove.algebra.polynomial import ONE, Atom, Kind, Letter, Poly, Rational, Word
from derive.prove.context import Sign
from derive.terms.ops import Op

_SIGNS = {1: Sign.POSITIVE, 0: Sign.ZERO, -1: Sign.NEGATIVE}
_PI_BOUNDS = (Fraction(314159, 100000), Fraction(314160, 100000))
_E_BOUNDS = (Fraction(271828, 100000), Fraction(271829, 100000))


def _table(combine: Callable[[int, int], int]) -> dict[tuple[Sign, Sign], Sign]:
    """How two sets of signs combine, from two values of each sign."""
    samples = {
        sign: [v for v in range(-2, 3) if sign_of(v) in sign] for sign in map(Sign, range(8))
    }
    return {
        (a, b): reduce(Sign.__or__, (sign_of(combine(x, y)) for x in xs for y in ys), Sign(0))
        for a, xs in samples.items()
        for b, ys in samples.items()
    }


def sign_of(value: Rational) -> Sign:
    return _SIGNS[(value > 0) - (value < 0)]


_SUMS, _PRODUCTS = _table(int.__add__), _table(int.__mul__)


def sign_of_sum(signs: Iterable[Sign]) -> Sign:
    total = Sign.ZERO
    for sign in signs:
        total = _SUMS[total, sign]
    return total


def sign_of_product(signs: Iterable[Sign]) -> Sign:
    product = Sign.POSITIVE
    for sign in signs:
        product = _PRODUCTS[product, sign]
    return product


def opposite(sign: Sign) -> Sign:
    return _PRODUCTS[sign, Sign.NEGATIVE]


def sign_of_power(base: Sign, exponent: Rational) -> Sign:
    """Wherever the power is defined."""
    if exponent == 1 or base is Sign.POSITIVE:
        return base
    if exponent < 0 and base != Sign.ZERO:
        base &= Sign.NONZERO
    if exponent.denominator == 1 and exponent % 2:
        return base
    return Sign.POSITIVE if exponent == 0 else (base & Sign.ZERO) | _if_ever(base & Sign.NONZERO)


def _if_ever(sign: Sign) -> Sign:
    return Sign.POSITIVE if sign else sign


def sign_over_range(algebra: Algebra, body: Sign, indices: Iterable[Atom]) -> Sign:
    """Of a sum whose terms have this sign."""
    is_inhabited = ranges.is_nonnegative(algebra, *(i.args[1] - i.args[0] for i in indices))
    return _SUMS[body, body] | (Sign(0) if is_inhabited else Sign.ZERO)


def intrinsic_sign(algebra: Algebra, atom: Atom) -> Sign:
    if atom.kind in (Kind.PATH, Kind.TRACE):
        return _of_quadratic_form(algebra, atom)
    if atom.kind == Kind.DETERMINANT:
        return _of_matrix(algebra, atom.args[0].atom, Op.INVERTIBLE)
    rule = _SIGN_RULES.get(atom.kind)
    return rule(algebra, atom) if rule else Sign.ANY


def _of_matrix(algebra: Algebra, table: Atom, *weaker: Op) -> Sign:
    has = algebra.knowledge.has_property
    if has(Op.POSITIVE_DEFINITE, table):
        return Sign.POSITIVE
    sign = Sign.NONNEGATIVE if has(Op.POSITIVE_SEMIDEFINITE, table) else Sign.ANY
    return sign & Sign.NONZERO if any(has(op, table) for op in weaker) else sign


def _of_quadratic_form(algebra: Algebra, atom: Atom) -> Sign:
    if atom.kind == Kind.PATH and atom.args[0] != atom.args[1]:
        return Sign.ANY
    forms = [word for _, word in words.rotations(atom.word)] if not atom.args else [atom.word]
    signs = (_of_congruence(algebra, word) for word in forms if not any(a.skew for a in word))
    return reduce(Sign.__and__, signs, Sign.ANY)


def _of_congruence(algebra: Algebra, word: Word) -> Sign:
    """The diagonal of B'B, or of B'MB."""
    if words.transposed(word)[1] != word:
        return Sign.ANY
    if len(word) % 2 == 0:
        return Sign.NONNEGATIVE
    sign = _of_letter(algebra, word[len(word) // 2])
    return sign if len(word) == 1 else sign | Sign.ZERO


def _of_letter(algebra: Algebra, letter: Letter) -> Sign:
    if letter.label is Op.INVERSE:
        sign = _of_matrix(algebra, letter.args[0].atom)
        return Sign.POSITIVE if sign in Sign.NONNEGATIVE else sign
    return _of_matrix(algebra, matrices.table(algebra, matrices.of_word(algebra, (letter,))))


def _of_log(algebra: Algebra, atom: Atom) -> Sign:
    inner = algebra.settled(atom.args[0])
    return sign_of_product([algebra.sign(inner - ONE), algebra.sign(inner + ONE)])


def _of_power(algebra: Algebra, atom: Atom) -> Sign:
    base = algebra.sign(atom.args[0])
    if base in Sign.NONNEGATIVE or algebra.knowledge.is_integer(atom.args[1]):
        return base | Sign.POSITIVE
    return Sign.ANY


def _of_function(algebra: Algebra, atom: Atom) -> Sign:
    if atom.label in (Op.PI, Op.INFINITY, Op.NORMAL_CDF):
        return Sign.POSITIVE
    operand = algebra.sign(atom.args[0])
    match atom.label:
        case Op.GAMMA if operand == Sign.POSITIVE:
            return operand
        case Op.ARCSIN | Op.ARCTAN:
            return operand
        case Op.FLOOR:
            return operand | Sign.ZERO
        case Op.NORMAL_QUANTILE:
            return algebra.sign(atom.args[0].scaled(2) - ONE)
        case Op.POLYGAMMA if atom.args[0] == ONE:
            return Sign.POSITIVE
    return Sign.ANY


def _of_binder(algebra: Algebra, atom: Atom) -> Sign:
    body = algebra.sign(atom.args[0])
    if any(map(ranges.is_endless, atom.bound)):  # positive values can come ever closer to 0
        body |= Sign.ZERO
    if atom.label == Op.PRODUCT:
        return _PRODUCTS[body, body] | body | Sign.POSITIVE
    return body if atom.label in (Op.SMALLEST, Op.LARGEST) else Sign.ANY


_SIGN_RULES: dict[Kind, Callable[[Algebra, Atom], Sign]] = {
    Kind.PRIME: lambda algebra, atom: Sign.POSITIVE,
    Kind.EXP: lambda algebra, atom: Sign.POSITIVE,
    Kind.DELTA: lambda algebra, atom: Sign.NONNEGATIVE,
    Kind.GROUP: lambda algebra, atom: algebra.sign(atom.args[0]),
    Kind.SIGN: lambda algebra, atom: algebra.sign(atom.args[0]),
    Kind.NEGATED: lambda algebra, atom: opposite(algebra.sign(atom.args[0])),
    Kind.ABS: lambda algebra, atom: sign_of_power(algebra.sign(atom.args[0]), 2),
    Kind.SUM: lambda algebra, s: sign_over_range(algebra, algebra.sign(s.args[0]), s.bound),
    Kind.LOG: _of_log,
    Kind.POWER: _of_power,
    Kind.FUNCTION: _of_function,
    Kind.OVER: _of_binder,
}


def intrinsic_bounds(algebra: Algebra, atom: Atom, exponent: Rational) -> list[tuple[Poly, Sign]]:
    """Polynomials in the atom that are positive, or not negative."""
    own = atom.poly
    match atom.kind, atom.label:
        case Kind.INDEX, _:
            return _between(Sign.NONNEGATIVE, own, *atom.args)
        case Kind.ABS, _:
            inner = algebra.settled(atom.args[0])
            return [(own - inner, Sign.NONNEGATIVE), (own + inner, Sign.NONNEGATIVE)]
        case (Kind.DELTA | Kind.SIGN, _) | (Kind.FUNCTION, Op.SIN | Op.COS):
            return _between(Sign.NONNEGATIVE, own, -ONE, ONE)
        case Kind.FUNCTION, Op.NORMAL_CDF:
            return [(ONE - own, Sign.POSITIVE)]
        case Kind.FUNCTION, Op.FLOOR:
            return [
                (atom.args[0] - own, Sign.NONNEGATIVE),
                (own + ONE - atom.args[0], Sign.POSITIVE),
            ]
        case Kind.FUNCTION, Op.ARCTAN:
            quarter = special.pi(algebra).scaled(Fraction(1, 2))
            return _between(Sign.POSITIVE, own, -quarter, quarter)
        case Kind.FUNCTION, Op.PI:
            return _between(Sign.POSITIVE, own, *map(Poly.of, _PI_BOUNDS))
        case Kind.EXP, _ if atom.args[0] == ONE:
            return _between(Sign.POSITIVE, own, *map(Poly.of, _E_BOUNDS))
        case Kind.EXP, _:
            return _beside_one(algebra, atom, exponent, atom.args[0])
        case Kind.POWER, _ if ranges.is_nonnegative(algebra, *atom.args):
            return _beside_one(algebra, atom, exponent, atom.args[0] - ONE)
    return []


def _between(margin: Sign, value: Poly, low: Poly, high: Poly) -> list[tuple[Poly, Sign]]:
    return [(value - low, margin), (high - value, margin)]


def _beside_one(
    algebra: Algebra, atom: Atom, exponent: Rational, growth: Poly
) -> list[tuple[Poly, Sign]]:
    """A power lies on that side of 1 to which its logarithm points."""
    sign = algebra.sign(growth.scaled(exponent))
    excess = Poly.of(1, ((atom, exponent),)) - ONE
    sign |= Sign.ZERO if atom.kind == Kind.POWER else sign
    if sign in Sign.NONNEGATIVE:
        return [(excess, sign)]
    return [(-excess, opposite(sign))] if sign in Sign.NONPOSITIVE else []
