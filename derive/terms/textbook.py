"""Lays an expanded term out as a textbook would: common factors outside, one fraction bar.

Nothing here is trusted: whoever shows the result has it judged against the original first.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from math import gcd, lcm
from operator import mul

from derive.terms import build
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Named, Number, Symbol, Term
from derive.terms.walk import children, rewrite

_MOST_SUMMANDS = 40  # past this no layout makes a sum readable


def textbook_form(term: Term) -> Term:
    return rewrite(rewrite(term, _plainer), _arranged)


def length(term: Term) -> int:
    """How many letters and numbers a reader sees."""
    parts = term.args if isinstance(term, Named) else children(term)
    return sum(map(length, parts)) or 1


def _plainer(term: Term) -> Term:
    match term:
        case Apply(Op.TRANSPOSE, (Apply(Op.MATMUL, (left, right)),)):
            return build.times(*(_plainer(build.transpose(side)) for side in (right, left)))
        case Apply(Op.TRANSPOSE, (Apply(Op.TRANSPOSE, (inner,)),)):
            return inner
        case Apply(Op.ROW, (Apply(Op.ONES), _)):
            return build.ones(term.shape)
    return term


@dataclass(frozen=True)
class Product:
    coefficient: Fraction = Fraction(1)
    powers: tuple[tuple[Term, Fraction], ...] = ()  # of scalars
    word: tuple[Term, ...] = ()  # matrices, in order

    @staticmethod
    def of(term: Term) -> Product:
        match term:
            case Number(value):
                return Product(value)
            case Apply(Op.MUL, factors) if sum(each.shape != SCALAR for each in factors) < 2:
                return reduce(mul, map(Product.of, factors))
            case Apply(Op.MATMUL, factors) if term.shape != SCALAR:
                return reduce(mul, map(Product.of, factors))
            case Apply(Op.POWER, (base, Number(exponent))) if term.shape == SCALAR:
                if exponent == -1 and base != build.ZERO:
                    return Product.of(base).reciprocal
                return Product(powers=((base, exponent),))
        is_scalar = term.shape == SCALAR
        return Product(powers=((term, Fraction(1)),)) if is_scalar else Product(word=(term,))

    def __mul__(self, other: Product) -> Product:
        powers = dict(self.powers)
        for base, exponent in other.powers:
            powers[base] = powers.get(base, Fraction(0)) + exponent
        kept = tuple((base, exponent) for base, exponent in powers.items() if exponent)
        return Product(self.coefficient * other.coefficient, kept, self.word + other.word)

    @property
    def reciprocal(self) -> Product:
        """Of the scalar part."""
        return Product(1 / self.coefficient, tuple((base, -power) for base, power in self.powers))

    @property
    def term(self) -> Term:
        size = abs(self.coefficient)
        above, below = self._side(1), self._side(-1)
        if below:
            numerator = build.mul(build.number(size.numerator), *above)
            scale = [build.div(numerator, build.mul(build.number(size.denominator), *below))]
        else:
            scale = [build.number(size), *above]
        positive = build.mul(*scale, build.times(*self.word))
        return build.neg(positive) if self.coefficient < 0 else positive

    def _side(self, sign: int) -> list[Term]:
        """Bare letters come first."""
        ordered = sorted(self.powers, key=lambda power: not isinstance(power[0], Symbol))
        return [build.power(base, build.number(abs(n))) for base, n in ordered if n * sign > 0]


def _arranged(term: Term) -> Term:
    match term:
        case Apply(Op.ADD, summands) if len(summands) <= _MOST_SUMMANDS:
            return _factored(list(map(Product.of, summands)))
        case Apply(Op.MUL | Op.POWER):
            return Product.of(term).term
        case Bind(Op.SUM):
            return _with_constants_outside(term)
    return term


def _with_constants_outside(total: Bind) -> Term:
    body = Product.of(total.body)
    places = [place for place, letter in enumerate(body.word) if total.variable in letter.free]
    first, last = (places[0], places[-1] + 1) if places else (0, 0)
    varying = tuple(power for power in body.powers if total.variable in power[0].free)
    fixed = tuple(power for power in body.powers if power not in varying)
    inside = Product(powers=varying, word=body.word[first:last]).term
    if inside.shape == SCALAR and places:
        return total
    inner = Product.of(replace(total, body=inside, shape=inside.shape))
    before = Product(body.coefficient, fixed, body.word[:first])
    return (before * inner * Product(word=body.word[last:])).term


def _factored(summands: list[Product]) -> Term:
    """Greedily takes out the factor that the most summands share, if that is shorter."""
    ordered = sorted(summands, key=lambda summand: summand.coefficient < 0)
    plain = build.add(*(summand.term for summand in ordered))
    sharing = max(_groups(summands), key=len, default=[])
    if len(sharing) < 2:
        return plain
    rest = [summand for summand in summands if summand not in sharing]
    gathered = _gathered(sharing)
    factored = _factored([gathered, *rest]) if rest else gathered.term
    saving = length(plain) - length(factored)
    return factored if saving > (1 if rest else 0) else plain


def _groups(summands: list[Product]) -> Iterator[list[Product]]:
    groups: dict[object, list[Product]] = {}
    for summand in summands:
        ends = enumerate((summand.word[0], summand.word[-1]) if len(summand.word) > 1 else ())
        for factor in (*ends, *((base, exponent > 0) for base, exponent in summand.powers)):
            groups.setdefault(factor, []).append(summand)
    if len(summands) > 1 and _common_coefficient(summands) != 1:
        yield summands
    yield from groups.values()


def _gathered(summands: list[Product]) -> Product:
    """The sum as one product, with all that its summands have in common outside the bracket."""
    scale = Product(_common_coefficient(summands), tuple(_common_powers(summands)))
    before = _common_start([summand.word for summand in summands])
    words = [summand.word[len(before) :] for summand in summands]
    after = _common_start([word[::-1] for word in words])[::-1]
    inside = [
        replace(summand * scale.reciprocal, word=word[: len(word) - len(after)])
        for summand, word in zip(summands, words, strict=True)
    ]
    return replace(scale, word=before) * Product.of(_factored(inside)) * Product(word=after)


def _common_coefficient(summands: Sequence[Product]) -> Fraction:
    coefficients = [summand.coefficient for summand in summands]
    numerator = gcd(*(coefficient.numerator for coefficient in coefficients)) or 1
    sign = -1 if max(coefficients) < 0 else 1
    return Fraction(sign * numerator, lcm(*(each.denominator for each in coefficients)))


def _common_powers(summands: Sequence[Product]) -> Iterator[tuple[Term, Fraction]]:
    """The least power of a shared factor, and the greatest of a shared divisor."""
    for base, _ in summands[0].powers:
        exponents = [dict(summand.powers).get(base, Fraction(0)) for summand in summands]
        if min(exponents) > 0 or max(exponents) < 0:
            yield base, min(exponents)


def _common_start(words: Sequence[tuple[Term, ...]]) -> tuple[Term, ...]:
    """It leaves a letter of each word."""
    count = 0
    while count + 1 < min(map(len, words)) and len({word[count] for word in words}) == 1:
        count += 1
    return words[0][:count]
