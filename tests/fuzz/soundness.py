"""The prover by itself, with no numeric trial before it to hide what it would prove."""

from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from unittest.mock import patch

from derive.prove import basics, calculus, matrices, order, probability
from derive.prove.context import OutOfBudget, Sign, TimedOut
from derive.prove.proof import prove
from derive.prove.prover import Prover
from derive.prove.session import Session
from derive.read.errors import ReadError
from derive.terms import build
from derive.terms.givens import Problem
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import is_statement
from derive.terms.walk import apply, children
from numeric.search.finding import Effort
from tests.fuzz import terms
from tests.fuzz.campaign import Fault, described
from tests.fuzz.mutations import mutated

_SUBJECTS = (matrices, calculus, probability, order)
RULES = [rule for subject in _SUBJECTS for rule in subject.RULES]
STRATEGIES = [strategy for subject in (basics, *_SUBJECTS) for strategy in subject.STRATEGIES]

_BUDGET = 12_000  # a false claim runs to the end of it, and few proofs need more
_THOROUGH_SHARE = 0.05  # that search finds boundary cases, at ten times the cost
_GIVENS = terms.SCOPE.givens


def mutants(rng, campaign):
    """A true claim is edited, or a given weakened. What is still proved must be true."""
    claim = mutated(rng, rng.choice(campaign.true_claims))
    with suppress(ReadError, TimedOut):
        problem = claim.problem()
        campaign.tally["read"] += 1
        if prove(problem, _BUDGET):
            campaign.tally["proved"] += 1
            campaign.evaluate(
                f"{claim}\nproved", problem.statement, problem.givens, Effort.THOROUGH
            )


def rules(rng, campaign):
    """Each rewrite by a rule, statement by a strategy, normal form and sign must be true."""
    try:
        problem = rng.choice(_INPUTS)(rng, campaign)
    except ReadError:
        return
    with _recording() as record, suppress(OutOfBudget, TimedOut):
        if is_statement(problem.statement):
            prove(problem, _BUDGET)
        else:
            record.extend(_normal_form_and_sign(rng, problem))
    effort = Effort.THOROUGH if rng.random() < _THOROUGH_SHARE else Effort.CONFIRM
    _evaluate(record, problem, effort, campaign)


def proofs(_, campaign):
    """As `rules`, on each true claim in turn. Between them these should reach every rule."""
    problem = campaign.true_claims[campaign.number % len(campaign.true_claims)].problem()
    with _recording() as record, suppress(TimedOut):
        prove(problem)
    _evaluate(record, problem, Effort.CONFIRM, campaign)


def _evaluate(record, problem, effort, campaign):
    for name, statement, givens in record:
        campaign.reached[name] += 1
        try:
            campaign.evaluate(name, statement, givens, effort)
        except Fault as fault:
            raise Fault(f"{fault}\nmet in {described(problem)}") from None


def _posed(draw):
    def pose(rng, _):
        term = draw(rng)
        problem = Problem(term, _GIVENS).unfolded()
        return Problem(problem.statement, problem.givens.bearing_on(problem.statement))

    return pose


def _mutant(rng, campaign):
    return mutated(rng, rng.choice(campaign.true_claims)).problem()


def _side_of_mutant(rng, campaign):
    """A rule answers whatever it is asked, so no right side has to be guessed for it."""
    problem = _mutant(rng, campaign)
    if problem.statement.op != Op.EQ:
        return problem
    return Problem(children(problem.statement)[0], problem.givens)


_INPUTS = [
    *map(_posed, (terms.random_term, terms.random_calculus, terms.random_comparison)),
    *(_mutant, _mutant, _side_of_mutant, _side_of_mutant),
]


def _normal_form_and_sign(rng, problem):
    term, givens = problem.statement, problem.givens
    prover, zero = Prover(givens, Session(_BUDGET)), build.zeros(term.shape)
    # A test for zero completes the rewrite rules, and the normal form then uses those too.
    is_zero = rng.random() < 0.5 and prover.equal(term, zero)
    if (form := zero if is_zero else prover.simplify(term)) != term:
        yield "the normal form", build.eq(term, form), givens
    sign = prover.sign(term)
    if Sign.NEGATIVE not in sign:
        yield "the sign", build.le(zero, term), givens
    if Sign.POSITIVE not in sign:
        yield "the sign", build.le(term, zero), givens
    if Sign.ZERO not in sign and term.shape == SCALAR:
        yield "the sign", apply(Op.NE, term, zero), givens


@contextmanager
def _recording():
    """Gives a list that fills with (name, statement, givens) for each rule that answers."""
    record = []

    def rewrite(name, original, term, context):
        if (result := original(term, context)) not in (None, term):
            record.append((name, build.eq(term, result), context.givens))
        return result

    def shows(name, original, statement, context):
        if is_shown := original(statement, context):
            record.append((name, statement, context.givens))
        return is_shown

    with ExitStack() as stack:
        for entries, field, spy in ((RULES, "rewrite", rewrite), (STRATEGIES, "shows", shows)):
            for entry in entries:
                watched = partial(spy, entry.name, getattr(entry, field))
                stack.enter_context(patch.dict(vars(entry), {field: watched}))
        yield record
