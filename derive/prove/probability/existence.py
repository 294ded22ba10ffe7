"""Which moments are finite.

A symbol with no named law may have any law, so a claim about it is read where its moments exist.
With a named law they exist or they do not, and one that does not must never be given a value.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from derive.prove.context import Context, Sign
from derive.prove.probability.model import model_of
from derive.prove.probability.products import degree, has_operation
from derive.terms.build import ONE, ZERO, add, div, lt, mul, neg, number, sqrt, trace, transpose
from derive.terms.ops import Op
from derive.terms.size import SCALAR, UNIT
from derive.terms.term import Apply, Bind, Number, Symbol, Term, is_statement
from derive.terms.walk import apply, children

_BOUNDED = (Op.SIN, Op.COS, Op.SIGN, Op.ARCSIN, Op.ARCTAN, Op.NORMAL_CDF, Op.PROBABILITY, Op.RANK)
# These grow no faster than their operands.
_SUBLINEAR = frozenset(
    {Op.ADD, Op.ABS, Op.FLOOR, Op.MAXIMUM, Op.MINIMUM, Op.TRANSPOSE, Op.TRACE, Op.VEC, Op.ROW}
    | {Op.DIAGONAL_MATRIX, Op.BESIDE, Op.ABOVE, Op.SORTED, Op.MEMBER, Op.CASES, Op.EXPECTATION}
    | {Op.SUM, Op.SMALLEST, Op.LARGEST, Op.STACK}
)
_POLYNOMIAL = (Op.DETERMINANT, Op.PRODUCT, Op.COVARIANCE)
_WITH_GENERATING_FUNCTION = frozenset(
    {Op.NORMAL_LAW, Op.UNIFORM_LAW, Op.BALL_LAW, Op.BETA_LAW}
    | {Op.BERNOULLI_LAW, Op.BINOMIAL_LAW, Op.POISSON_LAW}
)


def has_mean(term: Term, context: Context, laws: Mapping[Symbol, Apply] | None = None) -> bool:
    """Whether E|term| is shown to be finite; `laws` are those of symbols not in the givens."""
    draws = model_of(context.givens).draws
    named = {symbol: found[0].law for symbol, found in draws.items()}
    return _Tails({**named, **(laws or {})}, context).finite(term, ONE)


def is_square(term: Term, context: Context) -> bool:
    """Whether the term is a fixed multiple of a square, or of a matrix u u^T, as written."""
    match term:
        case Apply(Op.POWER, (_, Number(exponent))) if exponent % 2 == 0:
            return True
        case Apply(Op.MUL | Op.MATMUL as op, (left, right)) if right == transpose(left):
            return op == Op.MATMUL or term.shape == SCALAR
        case Apply(Op.MUL, parts):
            varying = [part for part in parts if context.givens.randomness(part)]
            return len(varying) == 1 and is_square(varying[0], context)
        case Bind(Op.SUM, _, Apply(Op.POWER) as body):
            return is_square(body, context)
    return False


@dataclass(frozen=True)
class _Tails:
    """Bounds by Hölder's inequality. An order of None stands for every order."""

    laws: Mapping[Symbol, Apply]
    context: Context

    def named_in(self, term: Term) -> set[Symbol]:
        averaged = self.context.givens.random_symbols - self.context.givens.randomness(term)
        return set(term.free - averaged).intersection(self.laws)

    def finite(self, term: Term, order: Term | None) -> bool:
        """Whether E|term|^q is finite for some q above the order."""
        if not self.named_in(term) or is_statement(term):
            return True
        match term:
            case Symbol():
                return self._law_is_finite(self.laws[term], order)
            case Apply(op) if op in _BOUNDED or op == Op.CALL:
                return True
            case Apply(op) | Bind(op) if op in _SUBLINEAR:
                parts = children(term)
                return self._is_short(term) and all(self.finite(part, order) for part in parts)
            case Apply(op) | Bind(op) if op in _POLYNOMIAL:
                parts = children(term)
                return self._is_short(term) and all(self.finite(part, None) for part in parts)
            case Apply(Op.MUL | Op.MATMUL | Op.KRONECKER, parts):
                return self._holder(self.finite, parts, order)
            case Apply(Op.POWER, (base, exponent)):
                return self._power_is_finite(base, exponent, order)
            case Apply(Op.EXP, (exponent,)):
                return self._exponential_is_finite(exponent)
            case Apply(Op.LOG, (inner,)):
                return self.finite(inner, ZERO) and self.reciprocal_is_finite(inner, ZERO)
        return False

    def reciprocal_is_finite(self, term: Term, order: Term | None) -> bool:
        if not self.named_in(term):
            return True
        match term:
            case Symbol() if term.shape.columns == UNIT:
                return self._law_avoids_zero(self.laws[term], order)
            case Apply(Op.ABS | Op.ROW | Op.MEMBER, (inner, *_)):
                return self.reciprocal_is_finite(inner, order)
            case Apply(Op.MUL, parts):
                return self._holder(self.reciprocal_is_finite, parts, order)
            case Apply(Op.POWER, (base, exponent)):
                return self._power_is_finite(base, neg(exponent), order)
            case Apply(Op.EXP, (exponent,)):
                return self._exponential_is_finite(neg(exponent))
            case Apply(Op.ADD, parts):
                signs = [self.context.sign(part) for part in parts]
                return all(sign in Sign.NONNEGATIVE for sign in signs) and any(
                    sign == Sign.POSITIVE and self.reciprocal_is_finite(part, order)
                    for part, sign in zip(parts, signs, strict=True)
                )
        return False

    def _is_short(self, term: Term) -> bool:
        """Whether a binder runs over a range that is fixed and finite."""
        ends = term.args if isinstance(term, Bind) else ()
        return not any(self.named_in(end) or has_operation(end, Op.INFINITY) for end in ends)

    def _holder(
        self, test: Callable[[Term, Term | None], bool], parts: Sequence[Term], order: Term | None
    ) -> bool:
        heavy = [part for part in parts if not test(part, None)]
        if order is None:
            return not heavy
        return all(test(part, mul(number(len(heavy)), order)) for part in heavy)

    def _below(self, order: Term | None, limit: Term) -> bool:
        fixed = not self.context.givens.randomness(limit)
        return order is not None and fixed and self.context.holds(lt(order, limit))

    def _law_is_finite(self, law: Apply, order: Term | None) -> bool:
        match law.op, law.args:
            case Op.STUDENT_LAW, (freedom,):
                return self._below(order, freedom)
            case Op.NORMAL_LAW, (mean, variance):
                return self.finite(mean, order) and self.finite(sqrt(variance), order)
            case Op.GAMMA_LAW, (shape, rate):
                return self.finite(div(add(shape, ONE), rate), order)
            case Op.GEOMETRIC_LAW, (chance,):
                return self.reciprocal_is_finite(chance, order)
        return self.finite(mul(*(add(ONE, trace(part)) for part in law.args)), order)

    def _law_avoids_zero(self, law: Apply, order: Term | None) -> bool:
        if self.context.givens.randomness(law):
            return False
        match law.op, law.args:
            case Op.GAMMA_LAW | Op.BETA_LAW, (shape, _):
                return self._below(order, shape)
            case Op.UNIFORM_LAW, (low, _) if self.context.sign(low) == Sign.POSITIVE:
                return True
            case Op.UNIFORM_LAW | Op.NORMAL_LAW | Op.LAPLACE_LAW | Op.STUDENT_LAW, _:
                return self._below(order, ONE)
        return law.op == Op.GEOMETRIC_LAW

    def _power_is_finite(self, base: Term, exponent: Term, order: Term | None) -> bool:
        if self.named_in(exponent):
            return not self.named_in(base) and self._exponential_is_finite(exponent, upper=False)
        sign = self.context.sign(exponent)
        scaled = None if order is None else mul(order, apply(Op.ABS, exponent))
        return (sign in Sign.NONPOSITIVE or self.finite(base, scaled)) and (
            sign in Sign.NONNEGATIVE or self.reciprocal_is_finite(base, scaled)
        )

    def _exponential_is_finite(self, exponent: Term, upper: bool = True) -> bool:
        """With `upper`, it is enough that the exponent is bounded above."""
        laws = [self.laws[symbol] for symbol in self.named_in(exponent)]
        light = all(law.op in _WITH_GENERATING_FUNCTION and not self.named_in(law) for law in laws)
        if light and degree(exponent, self.named_in) == 1:
            return True
        return upper and self.context.sign(exponent) in Sign.NONPOSITIVE
