"""Real powers, roots, exponentials, logarithms and absolute values."""

from fractions import Fraction
from math import floor

from flint import fmpz

from derive.prove.algebra.core import Algebra, remembered
from derive.prove.algebra.fractions import cancel, factor, has_denominator, numerator, proper
from derive.prove.algebra.polynomial import (
    MINUS_ONE,
    ONE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    Rational,
    Undefined,
    magnitude,
    merged,
    raised,
    ratio,
)
from derive.prove.algebra.steps import delta
from derive.prove.context import OutOfBudget, Sign

_MOST_BITS = 100_000
_MOST_MULTIPLIED_OUT = 32
_MOST_MULTIPLIED_BITS = 5_000
_MOST_FACTORED_BITS = 100


def _bits(value: Rational) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length() - 2


def _longest_number(poly: Poly) -> int:
    return max(map(_bits, poly.terms.values()))


def _number_power(base: Rational, exponent: int) -> Rational:
    if _bits(base) * abs(exponent) > _MOST_BITS:
        raise OutOfBudget
    return base**exponent if exponent >= 0 else Fraction(base) ** exponent


def _primes(algebra: Algebra, value: Rational) -> Monomial:
    """The magnitude of a number as a product of primes, or whole if it is too large to factor."""
    found: list[tuple[Atom, Rational]] = []
    for whole, direction in ((abs(value.numerator), 1), (value.denominator, -1)):
        pieces = fmpz(whole).factor() if whole.bit_length() < _MOST_FACTORED_BITS else [(whole, 1)]
        found += [(algebra.atom(Kind.PRIME, label=int(p)), direction * own) for p, own in pieces]
    return tuple(sorted(found))


def rational_power(algebra: Algebra, base: Poly, exponent: Rational) -> Poly:
    if exponent == 0:
        return ONE
    if exponent.denominator == 1 and exponent > 0 and len(base) > 1:
        if (
            exponent > _MOST_MULTIPLIED_OUT
            or exponent * _longest_number(base) > _MOST_MULTIPLIED_BITS
        ):
            return algebra.atom(Kind.POWER, base, Poly.of(exponent)).poly
        half = algebra.power(base, exponent // 2)
        return algebra.product((half, half, base if exponent % 2 else ONE))
    coefficient, factors = factor(algebra, base)
    if coefficient == 0:
        if exponent < 0:
            raise Undefined
        return ZERO
    if exponent.denominator == 1:
        scale = _number_power(coefficient, int(exponent))
        return algebra.monomial(raised(factors, exponent), scale)
    if coefficient < 0 and not factors:
        raise Undefined
    return _magnitudes(algebra, merged(_primes(algebra, coefficient), factors), exponent)


def absolute(algebra: Algebra, poly: Poly) -> Poly:
    sign = algebra.sign(poly)
    if sign in Sign.NONNEGATIVE or sign in Sign.NONPOSITIVE:
        return poly if sign in Sign.NONNEGATIVE else -poly
    coefficient, factors = factor(algebra, poly)
    return _magnitudes(algebra, factors, 1).scaled(magnitude(coefficient))


def _magnitudes(algebra: Algebra, factors: Monomial, exponent: Rational) -> Poly:
    return algebra.product(_magnitude(algebra, atom, own * exponent) for atom, own in factors)


def _magnitude(algebra: Algebra, atom: Atom, exponent: Rational) -> Poly:
    """|atom| to a power. Only atoms that are never negative carry fractional exponents."""
    if atom.kind == Kind.POWER:
        return power(algebra, absolute(algebra, atom.args[0]), atom.args[1].scaled(exponent))
    sign = algebra.sign(atom.poly)
    if sign not in Sign.NONNEGATIVE:
        atom = algebra.atom(Kind.NEGATED if sign in Sign.NONPOSITIVE else Kind.ABS, atom.poly)
    return algebra.monomial(raised(((atom, 1),), exponent))


def settle_root(algebra: Algebra, atom: Atom, exponent: Rational, rest: Monomial) -> Poly | None:
    """Takes the whole powers out of a prime or a negation, and the even ones out of |a|."""
    whole = floor(exponent / 2) * 2 if atom.kind == Kind.ABS else floor(exponent)
    if whole == 0:
        return None
    kept = merged(rest, raised(((atom, 1),), exponent - whole))
    if isinstance(atom.label, int) and atom.kind == Kind.PRIME:
        return algebra.monomial(kept, _number_power(atom.label, whole))
    return algebra.monomial(merged(kept, ((atom.args[0].atom, whole),)), -1 if whole % 2 else 1)


@remembered
def log(algebra: Algebra, poly: Poly) -> Poly:
    """log |poly|, which is the logarithm wherever that is defined, and splits over any factors."""
    coefficient, factors = factor(algebra, poly)
    if coefficient == 0:
        raise Undefined
    factors = merged(_primes(algebra, coefficient), factors)
    return Poly.sum(_log_of_atom(algebra, atom).scaled(own) for atom, own in factors)


def _log_of_atom(algebra: Algebra, atom: Atom) -> Poly:
    match atom.kind:
        case Kind.EXP:
            return atom.args[0]
        case Kind.ABS | Kind.NEGATED:
            return log(algebra, atom.args[0])
        case Kind.POWER if algebra.sign(atom.args[0]) in Sign.NONZERO:
            return algebra.mul(atom.args[1], log(algebra, atom.args[0]))
    return algebra.atom(Kind.LOG, atom.poly).poly


def exp(algebra: Algebra, poly: Poly) -> Poly:
    factors = []
    for monomial, coefficient in proper(algebra, cancel(algebra, poly)):
        if len(monomial) == 1 and monomial[0][0].kind == Kind.LOG and monomial[0][1] == 1:
            factors.append(_magnitude(algebra, monomial[0][0].args[0].atom, coefficient))
        else:
            atom = algebra.atom(Kind.EXP, Poly.of(1, monomial))
            factors.append(Poly.of(1, ((atom, coefficient),)))
    return algebra.product(factors)


def power(algebra: Algebra, base: Poly, exponent: Poly) -> Poly:
    if exponent.constant is not None:
        return algebra.power(base, exponent.constant)
    sign = algebra.sign(base)
    if sign == Sign.POSITIVE:
        return exp(algebra, algebra.mul(exponent, log(algebra, base)))
    if sign not in Sign.NONNEGATIVE and not algebra.knowledge.is_integer(exponent):
        return _formal_power(algebra, base, exponent)
    coefficient, factors = factor(algebra, base)
    if coefficient == 0:
        return delta(algebra, exponent)
    is_negative = coefficient < 0
    powers = [power(algebra, Poly.of(magnitude(coefficient)), exponent)]
    for atom, own in factors:
        value = algebra.settled(atom.poly)
        if sign in Sign.NONNEGATIVE or algebra.sign(value) in Sign.NONPOSITIVE:
            value, is_negative = absolute(algebra, value), is_negative != bool(own % 2)
        powers.append(_factor_power(algebra, value, exponent.scaled(own)))
    if is_negative and sign not in Sign.NONNEGATIVE:
        powers.append(_formal_power(algebra, MINUS_ONE, exponent))
    return algebra.product(powers)


def _factor_power(algebra: Algebra, base: Poly, exponent: Poly) -> Poly:
    """A power of one factor, where either the base is not negative or the exponent is whole."""
    if algebra.sign(base) == Sign.POSITIVE:
        return power(algebra, base, exponent)
    if base.is_atom(Kind.POWER):
        base, exponent = base.atom.args[0], algebra.mul(base.atom.args[1], exponent)
    return _formal_power(algebra, base, exponent)


def _is_difference(exponent: Poly) -> bool:
    return len(exponent) > 1 and any(coefficient < 0 for _, coefficient in exponent)


def _formal_power(algebra: Algebra, base: Poly, exponent: Poly) -> Poly:
    """Splits over the terms of the exponent, which holds on the principal complex branch."""
    exponent = proper(algebra, cancel(algebra, exponent))
    if _is_difference(exponent) and not algebra.may_divide_by(base):
        # At 0, x^(n - 1) is not x^n / x.
        return algebra.atom(Kind.POWER, base, exponent).poly
    factors = []
    for monomial, coefficient in exponent:
        is_real = coefficient.denominator == 1 or algebra.sign(base) in Sign.NONNEGATIVE
        if is_real and not monomial:
            factors.append(algebra.power(base, coefficient))
            continue
        unit = Poly.of(ratio(1, coefficient.denominator), monomial)
        atom = algebra.atom(Kind.POWER, base, unit)
        factors.append(algebra.monomial(((atom, coefficient.numerator),)))
    return algebra.product(factors)


def rebuilt_power(algebra: Algebra, base: Poly, exponent: Poly) -> Poly:
    """A formal power anew. One of its factors alone need not be real, so it stays formal."""
    if algebra.sign(base) in Sign.NONNEGATIVE or algebra.knowledge.is_integer(exponent):
        return power(algebra, base, exponent)
    return _formal_power(algebra, base, exponent)


def settle_power(algebra: Algebra, atom: Atom, exponent: Rational, rest: Monomial) -> Poly | None:
    """(-1)^n squared is 1; b^(x - 1) takes in other powers of b, and roots b^(x/q) join up."""
    base, unit = atom.args
    if base == MINUS_ONE and exponent != 1 and algebra.knowledge.is_integer(unit):
        return algebra.monomial(merged(rest, raised(((atom, 1),), exponent % 2)))
    whole = unit.scaled(exponent)
    if _is_difference(unit):
        alike = tuple(f for f in rest if f[1] > 0 and _exponent_over(base, f[0]))
        if alike or exponent > 1:
            whole += Poly.sum(_exponent_over(base, other).scaled(own) for other, own in alike)
            others = algebra.monomial(merged(rest, raised(alike, -1)))
            return algebra.mul(others, _formal_power(algebra, base, whole))
        return None
    if whole.key[0][1].denominator < unit.key[0][1].denominator:
        return algebra.mul(algebra.monomial(rest), _formal_power(algebra, base, whole))
    return None


def _exponent_over(base: Poly, atom: Atom) -> Poly:
    """The power of the base that the atom is; 0 if it is none."""
    if atom.kind == Kind.POWER and atom.args[0] == base:
        return atom.args[1]
    return ONE if atom.poly == base else ZERO


def is_zero(algebra: Algebra, poly: Poly) -> bool:
    cleared = numerator(algebra, poly)[0]
    if any(atom.kind == Kind.EXP and has_denominator(atom.args[0]) for atom in cleared.atoms):
        joined = Poly.sum(_one_exponential(algebra, part).scaled(own) for part, own in cleared)
        cleared = numerator(algebra, joined)[0]
    return not cleared


def _one_exponential(algebra: Algebra, monomial: Monomial) -> Poly:
    """Adds the exponents again, since fractions in them split in more than one way."""
    exponent = Poly.sum(atom.args[0].scaled(own) for atom, own in monomial if atom.kind == Kind.EXP)
    rest = tuple(factor for factor in monomial if factor[0].kind != Kind.EXP)
    return algebra.mul(Poly.of(1, rest), exp(algebra, exponent))
