"""The mean of a function of one scalar that has a named law."""

from dataclasses import dataclass
from functools import cached_property

from derive.prove.conditions import shown_sign
from derive.prove.context import Context, Sign
from derive.prove.probability.existence import has_mean
from derive.prove.probability.inversion import Solver
from derive.prove.probability.laws.continuous import Gamma, Laplace, Normal
from derive.prove.probability.laws.discrete import Binomial
from derive.prove.probability.laws.law import Law, complement
from derive.prove.probability.laws.table import in_support, scalar_law
from derive.prove.probability.means.kernels import tabled_moment
from derive.prove.probability.means.pieces import Cut, Interval, Splitter, without_kinks
from derive.prove.probability.products import (
    Factors,
    all_hold,
    degree,
    has_operation,
    is_closed,
    linearly,
    polynomial_coefficients,
    replaced,
)
from derive.prove.summands import product_of
from derive.terms.build import (
    FALSE,
    HALF,
    INFINITY,
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    add,
    div,
    lt,
    mul,
    neg,
    sub,
    summation,
)
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Number, Symbol, Term
from derive.terms.walk import apply, bind, substitute, subterms

KINKS = (Op.CASES, Op.ABS, Op.SIGN, Op.MAXIMUM, Op.MINIMUM)


def is_continuous(law: Apply, context: Context) -> bool:
    """Whether the law has a density: a Gaussian may have variance 0."""
    scalar = scalar_law(law)
    if isinstance(scalar, Normal):
        return context.holds(lt(ZERO, scalar.variance))
    return scalar is not None and not scalar.discrete


def solver_on(law: Apply, variable: Symbol, context: Context) -> Solver:
    support = in_support(law, variable, almost=True)
    return Solver(variable, context.assuming(*support) if support else context)


def scalar_mean(law: Apply, variable: Symbol, function: Term, context: Context) -> Term | None:
    """None unless the mean is shown to exist."""
    scalar = scalar_law(law)
    assert scalar is not None
    polynomial = degree(function, lambda part: variable in part.free) is not None
    if isinstance(scalar, Binomial) and scalar.trials == ONE:
        failure, success = (substitute(function, {variable: value}) for value in (ZERO, ONE))
        return add(mul(complement(scalar.chance), failure), mul(scalar.chance, success))
    if isinstance(scalar, Laplace) and not polynomial:
        steps = (mul(sign, scalar.scale, variable) for sign in (ONE, MINUS_ONE))
        halves = (substitute(function, {variable: add(scalar.centre, step)}) for step in steps)
        return scalar_mean(
            apply(Op.GAMMA_LAW, ONE, ONE), variable, mul(HALF, add(*halves)), context
        )
    if polynomial:
        return _Mean(law, scalar, variable, context, context).everywhere(function)
    if scalar.discrete and (value := _with_point_mass(law, variable, function, context)):
        return value
    solver = solver_on(law, variable, context)
    mean = _Mean(law, scalar, variable, context, solver.context)
    simpler = solver.context.simplify(function)
    if not has_operation(simpler, *KINKS):
        return mean.everywhere(simpler)
    if not scalar.discrete and not is_continuous(law, context):
        return None
    solved = without_kinks(function, solver) or without_kinks(simpler, solver)
    if solved is None:
        return None
    return Splitter(variable, mean.over, context, mean.adjusted).total(solved, mean.support)


def _with_point_mass(law: Apply, variable: Symbol, function: Term, context: Context) -> Term | None:
    """An equation that one value meets changes the mean by the mass of that value."""
    for event in subterms(function):
        if not (isinstance(event, Apply) and event.op == Op.EQ and event.free <= function.free):
            continue
        if variable not in event.free or event.args[0].shape != SCALAR:
            continue
        match polynomial_coefficients(sub(*event.args), variable, context):
            case [constant, slope] if shown_sign(slope, context):
                point = context.simplify(neg(div(constant, slope)))
                met, missed = (replaced(function, {event: truth}) for truth in (TRUE, FALSE))
                rest = scalar_mean(law, variable, context.simplify(missed), context)
                jump = substitute(sub(met, missed), {variable: point})
                return rest and add(rest, mul(jump, apply(Op.DENSITY, law, point)))
    return None


@dataclass(frozen=True)
class _Mean:
    term: Apply
    law: Law
    variable: Symbol
    context: Context
    on_support: Context  # knows the range of the variable too

    @cached_property
    def support(self) -> Interval:
        low, high = self.law.support()
        return Interval(
            None if low is None else self.adjusted(Cut(low, strict=True)),
            None if high is None else Cut(high),
        )

    def adjusted(self, cut: Cut) -> Cut:
        """A single point has no mass under a density; on the integers, cuts are at integers."""
        if not self.law.discrete:
            return Cut(cut.point)
        if self.context.holds(apply(Op.INTEGER, cut.point)):
            return Cut(self.context.simplify(sub(cut.point, ONE)) if cut.strict else cut.point)
        if cut.strict:
            return Cut(neg(add(apply(Op.FLOOR, neg(cut.point)), ONE)))
        return Cut(apply(Op.FLOOR, cut.point))

    def everywhere(self, function: Term) -> Term | None:
        return linearly(function, self.variable, self._of_product, self.on_support)

    def over(self, function: Term, interval: Interval) -> Term | None:
        """The mean of the function times the indicator of the interval."""
        function = self.on_support.simplify(function)
        low, high = interval
        if function == ZERO or (low and high and self.context.equal(low.point, high.point)):
            return ZERO
        if interval == self.support:
            return self.everywhere(function)
        if self.variable not in function.free:
            below, up_to = (
                self._cdf(low, self.support.low, ZERO),
                self._cdf(high, self.support.high, ONE),
            )
            if below is not None and up_to is not None:
                return mul(function, sub(up_to, below))
        if self.law.discrete and low and self._is_all_but_a_head(interval):
            whole = self.everywhere(function)
            head = self._against_density(function, Interval(self.support.low, low))
            if whole is not None and head is not None:
                return sub(whole, head)
        return self._against_density(function, interval)

    def _is_all_but_a_head(self, interval: Interval) -> bool:
        low, high = interval
        short = low is not None and isinstance(low.point, Number)
        return high == self.support.high and (high is None or short)

    def _cdf(self, cut: Cut | None, end: Cut | None, at_end: Term) -> Term | None:
        if cut is None or cut == end:
            return at_end
        if value := self.law.cdf(cut.point):
            return value
        if isinstance(self.law, Gamma) and self.context.holds(apply(Op.INTEGER, self.law.shape)):
            return self.law.cdf_by_arrivals(cut.point, self.context.fresh("j"))
        if self.law.discrete:
            return None
        return self._against_density(ONE, Interval(self.support.low, cut))

    def _of_product(self, factors: Factors) -> Term | None:
        if not factors:
            return ONE
        if isinstance(self.law, Normal) and (value := self._of_probit(self.law, factors)):
            return value
        moment = tabled_moment(self.law, self.variable, factors, self.on_support)
        if moment is None:
            return self._against_density(product_of(factors), self.support)
        return moment.value if all_hold(moment.exists_if, self.context) else None

    def _of_probit(self, law: Normal, factors: Factors) -> Term | None:
        """E[Φ(a + b X)] is the chance that an independent standard Gaussian is below a + b X."""
        match factors:
            case [(Apply(Op.NORMAL_CDF, (inner,)), 1)]:
                match polynomial_coefficients(inner, self.variable, self.context):
                    case [shift, slope]:
                        spread = add(ONE, mul(slope, slope, law.variance))
                        return Normal(ZERO, spread).cdf(add(shift, mul(slope, law.mean)))
        return None

    def _against_density(self, function: Term, interval: Interval) -> Term | None:
        low, high = interval
        if not self.law.discrete and not is_continuous(self.term, self.context):
            return None
        weighted = mul(function, self.law.density(self.variable))
        start = neg(INFINITY) if low is None else low.point
        end = INFINITY if high is None else high.point
        if not self.law.discrete:
            value = bind(Op.INTEGRAL, self.variable, weighted, start, end)
        elif high and self.context.equal(add(start, ONE), end):
            return substitute(weighted, {self.variable: end})
        else:
            value = summation(self.variable, add(start, ONE), end, weighted)
        if (self.law.discrete and high) or has_mean(
            function, self.on_support, {self.variable: self.term}
        ):
            return value
        # An improper integral that changes sign may converge although the mean does not exist.
        sign = self.on_support.sign(function)
        one_sign = sign in Sign.NONNEGATIVE or sign in Sign.NONPOSITIVE
        return value if one_sign and is_closed(value, self.context) else None
