"""Claims that a term has a law, and the median of a law."""

from collections.abc import Callable
from dataclasses import dataclass

from derive.prove.calculus.quadratics import is_definite
from derive.prove.context import Context, rule, strategy
from derive.prove.probability.conditioning import posterior
from derive.prove.probability.derived.images import images, named_law
from derive.prove.probability.inversion import Solver
from derive.prove.probability.laws.continuous import Beta, Uniform
from derive.prove.probability.laws.law import Kernel, Law
from derive.prove.probability.laws.table import in_support, requirements, scalar_law
from derive.prove.probability.means.univariate import KINKS, is_continuous, solver_on
from derive.prove.probability.model import model_of
from derive.prove.probability.products import has_operation, replaced, statistics_of
from derive.terms.build import HALF, ONE, ZERO, derivative, div, eq, exp, expectation, le, lt, mul
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term, is_statement
from derive.terms.walk import apply, substitute


@rule("the median of a monotone function is that function of the median", Op.MEDIAN)
def median(term: Apply, context: Context) -> Term | None:
    (subject,) = term.args
    if not context.givens.randomness(subject):
        return subject
    for image in images(subject, (), context):
        law = scalar_law(image.law)
        solver = solver_on(image.law, image.variable, context)
        middle = law.median() if law else None
        if middle and solver.direction(solver.context.simplify(image.value)):
            return substitute(image.value, {image.variable: middle})
    for part, variable, function in statistics_of(subject, (), context):
        if (
            part != subject
            and part.shape == SCALAR
            and Solver(variable, context).direction(function)
        ):
            return substitute(function, {variable: apply(Op.MEDIAN, part)})
    return None


@rule("the median is where the distribution function is a half", Op.MEDIAN)
def median_by_solving(term: Apply, context: Context) -> Term | None:
    point = context.fresh("m")
    solver = Solver(point, context.assuming(lt(ZERO, point)))
    cdf = solver.context.simplify(apply(Op.PROBABILITY, le(term.args[0], point)))
    root = solver.root(cdf, HALF) if solver.direction(cdf) else None
    if root is None or not context.holds(lt(ZERO, root)):
        return None
    return root if context.equal(substitute(cdf, {point: root}), HALF) else None


@dataclass(frozen=True)
class _Claim:
    subject: Term
    law: Apply
    conditions: tuple[Term, ...]
    context: Context

    @property
    def is_on_event(self) -> bool:
        return any(map(is_statement, self.conditions))


def _on_claim(shows: Callable[[_Claim], bool]) -> Callable[[Apply, Context], bool]:
    """A claim is only about parameters for which its law is one."""

    def on_statement(statement: Apply, context: Context) -> bool:
        subject, law, *conditions = statement.args
        terms = [part for part in conditions if not is_statement(part)]
        if not isinstance(law, Apply) or model_of(context.givens).unknown(law, terms):
            return False
        missing = [need for need in requirements(law) if not context.holds(need)]
        if any(
            context.givens.randomness(need) or context.holds(apply(Op.NOT, need))
            for need in missing
        ):
            return False
        inner = context.assuming(*missing) if missing else context
        return shows(_Claim(subject, law, tuple(conditions), inner))

    return on_statement


def _canonical(law: Apply) -> Law | Apply:
    scalar = scalar_law(law)
    return Beta(ONE, ONE) if scalar == Uniform(ZERO, ONE) else scalar or law


def _same_law(left: Apply, right: Apply, context: Context) -> bool:
    ours, theirs = (
        _canonical(Apply(law.op, tuple(map(context.simplify, law.args)), law.shape))
        for law in (left, right)
    )
    if type(ours) is not type(theirs) or (left.shape != SCALAR and left.op != right.op):
        return False
    parameters = (
        law.args if isinstance(law, Apply) else vars(law).values() for law in (ours, theirs)
    )
    return all(context.equal(*pair) for pair in zip(*parameters, strict=True))


@strategy("the law of an affine map, a sum or a quadratic form", Op.HAS_LAW)
@_on_claim
def by_named_law(claim: _Claim) -> bool:
    context = claim.context
    if claim.is_on_event:
        return False
    for subject in dict.fromkeys((claim.subject, context.simplify(claim.subject))):
        if law := named_law(subject, claim.conditions, context):
            return _same_law(law, claim.law, context)
    return False


@strategy("the posterior is proportional to the prior times the likelihood", Op.HAS_LAW)
@_on_claim
def by_bayes(claim: _Claim) -> bool:
    if not isinstance(claim.subject, Symbol) or claim.is_on_event:
        return False
    found = posterior(claim.subject, claim.conditions, claim.context)
    if found is None:
        return False
    prior, point, likelihood = found
    support = in_support(claim.law, point, almost=True)
    if support != in_support(prior, point, almost=True):
        return False
    if any(
        law.op == Op.NORMAL_LAW and not is_definite(law.args[1], claim.context)
        for law in (prior, claim.law)
    ):
        return False
    inner = claim.context.assuming(*support)
    ours, theirs = (apply(Op.DENSITY, law, point) for law in (prior, claim.law))
    return point not in inner.simplify(div(mul(ours, likelihood), theirs)).free


def _mixed_law(claim: _Claim) -> Apply | None:
    """The conditional law of a symbol whose unconditional law is claimed."""
    if not isinstance(claim.subject, Symbol) or claim.conditions:
        return None
    draws = model_of(claim.context.givens).draws.get(claim.subject, ())
    return next((draw.law for draw in draws if draw.parents and draw.index is None), None)


@strategy("the density of a mixture is the mean of the densities", Op.HAS_LAW)
@_on_claim
def by_mixing(claim: _Claim) -> bool:
    given = _mixed_law(claim)
    if not (given and all(is_continuous(law, claim.context) for law in (given, claim.law))):
        return False
    point = claim.context.fresh("x")
    mixed, claimed = (apply(Op.DENSITY, law, point) for law in (given, claim.law))
    return solver_on(claim.law, point, claim.context).context.equal(expectation(mixed), claimed)


@strategy("a law is fixed by its distribution function", Op.HAS_LAW)
@_on_claim
def by_distribution_function(claim: _Claim) -> bool:
    """It is enough to agree on the support: that accounts for all the mass."""
    law = scalar_law(claim.law)
    if law is None or not is_continuous(claim.law, claim.context) or _mixed_law(claim):
        return False
    point = claim.context.fresh("x")
    context = solver_on(claim.law, point, claim.context).context
    chance = context.simplify(apply(Op.PROBABILITY, le(claim.subject, point), *claim.conditions))
    if cdf := law.cdf(point):
        return context.equal(chance, cdf)
    smooth = not has_operation(chance, Op.EXPECTATION, Op.FLOOR, *KINKS)
    return smooth and context.equal(derivative(chance, point), law.density(point))


@strategy("a law on the integers is fixed by its masses", Op.HAS_LAW)
@_on_claim
def by_masses(claim: _Claim) -> bool:
    """A condition that is a whole number is taken at each of its values."""
    context, law = claim.context, claim.law
    terms = (part for part in claim.conditions if not is_statement(part))
    counts = [part for part in terms if context.holds(apply(Op.INTEGER, part))]
    values = {part: context.fresh("n") for part in counts}
    conditions = [eq(part, values[part]) if part in values else part for part in claim.conditions]
    law = Apply(law.op, tuple(replaced(part, dict(values.items())) for part in law.args), law.shape)
    scalar, point = scalar_law(law), context.fresh("k")
    if scalar is None or not scalar.discrete or model_of(context.givens).unknown(law, conditions):
        return False
    whole = [apply(Op.INTEGER, value) for value in values.values()]
    context = context.assuming(*whole, *requirements(law), *in_support(law, point))
    mass = eq(apply(Op.PROBABILITY, eq(claim.subject, point), *conditions), scalar.density(point))
    points = (ZERO, ONE) if law.op == Op.BERNOULLI_LAW else (point,)
    return all(context.holds(substitute(mass, {point: each})) for each in points)


@strategy("a law is fixed by its moment generating function", Op.HAS_LAW)
@_on_claim
def by_generating_function(claim: _Claim) -> bool:
    """It is enough to agree on an interval, here the arguments just below 0."""
    law, rate = scalar_law(claim.law), claim.context.fresh("t")
    moment = law.moment(Kernel(rate=rate)) if law else None
    if moment is None:
        return False
    context = claim.context.assuming(lt(rate, ZERO), *moment.exists_if)
    return context.equal(
        expectation(exp(mul(rate, claim.subject)), *claim.conditions), moment.value
    )
