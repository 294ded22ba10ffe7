"""Whether a term is defined and smooth in a variable, shown operation by operation."""

from dataclasses import dataclass, replace

from derive.prove.calculus.differential.partials import Partial
from derive.prove.conditions import (
    direction_to_infinity,
    is_integer,
    is_nonnegative,
    is_nonzero,
    is_positive,
)
from derive.prove.context import Context
from derive.prove.domain import domain
from derive.terms.build import mul, ones, sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Number, Symbol, Term
from derive.terms.walk import apply, substitute

_ENTIRE = {
    *(Op.ADD, Op.MUL, Op.EXP, Op.SIN, Op.COS, Op.ARCTAN, Op.NORMAL_CDF, Op.CALL),
    *(Op.MATMUL, Op.TRANSPOSE, Op.TRACE, Op.DETERMINANT, Op.KRONECKER, Op.VEC),
    *(Op.DIAGONAL_MATRIX, Op.BESIDE, Op.ABOVE),
}


def is_smooth(term: Term, variable: Symbol, context: Context, at: Term | None = None) -> bool:
    """At the point `at`, or else at every value of the variable that the context allows."""
    return _Regularity(variable, at, context, kinks=False).of(term)


def is_continuous(term: Term, variable: Symbol, context: Context, at: Term | None = None) -> bool:
    """As `is_smooth`, but |u|, max and min may have kinks, and the base of a root may be 0."""
    return _Regularity(variable, at, context, kinks=True).of(term)


@dataclass(frozen=True)
class _Regularity:
    variable: Symbol
    point: Term | None
    context: Context
    kinks: bool

    def of(self, term: Term) -> bool:
        if self.variable not in term.free or not isinstance(term, Apply | Bind):
            return True
        if partial := Partial.of(term):
            return all(map(self.of, partial.arguments))
        if isinstance(term, Bind):
            return self._binder(term)
        return all(map(self.of, term.args)) and (term.op in _ENTIRE or self._operation(term))

    def _value(self, term: Term) -> Term:
        return term if self.point is None else substitute(term, {self.variable: self.point})

    def _positive(self, term: Term) -> bool:
        return is_positive(self._value(term), self.context)

    def _nonzero(self, term: Term) -> bool:
        return is_nonzero(self._value(term), self.context)

    def _operation(self, term: Apply) -> bool:
        match term.op, term.args:
            case Op.POWER, (base, exponent):
                return self._power(base, exponent)
            case Op.LOG | Op.GAMMA | Op.POLYGAMMA, (*_, inner):
                return self._positive(inner)
            case Op.ARCSIN, (inner,):
                return self._positive(sub(ones(inner.shape), mul(inner, inner)))
            case Op.ABS | Op.MAXIMUM | Op.MINIMUM, _ if self.kinks:
                return True
            case Op.ABS | Op.SIGN, (inner,):
                return self._nonzero(inner)
            case Op.INVERSE, (matrix,):
                return self.context.holds(apply(Op.INVERTIBLE, self._value(matrix)))
            case Op.ROW, (_, index):
                return self.variable not in index.free
            case Op.MATRIX_POWER, (_, Number(count)):
                return count.denominator == 1 and count >= 0
        return False

    def _power(self, base: Term, exponent: Term) -> bool:
        context, fixed = self.context, self.variable not in exponent.free
        if fixed and exponent.shape == SCALAR and is_integer(exponent, context):
            return is_nonnegative(exponent, context) or self._nonzero(base)
        if self.kinks and self._positive(exponent):
            return is_nonnegative(self._value(base), context)
        return self._positive(base)

    def _binder(self, term: Bind) -> bool:
        if any(map(direction_to_infinity, term.args)):
            return False
        if term.op == Op.INTEGRAL:
            fixed = self.variable not in term.body.free
            everywhere = fixed and is_smooth(term.body, term.variable, self.context)
            return everywhere and all(map(self.of, term.args))
        if term.op not in (Op.SUM, Op.PRODUCT, Op.STACK):
            return False
        _, body, inside = self.context.inside(term)
        fixed = all(self.variable not in bound.free for bound in term.args)
        return fixed and replace(self, context=inside).of(body)


def is_defined(term: Term, context: Context) -> bool:
    """Whether no denominator, root, logarithm or inverse in it can fail."""
    return all(map(context.holds, domain(term)))
