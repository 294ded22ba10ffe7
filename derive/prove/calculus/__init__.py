"""Rules and strategies for calculus: derivatives, integrals, sums, limits and minima."""

from derive.prove.calculus import divergence, limits, proportion, rounding
from derive.prove.calculus.differential import derivatives, differentiation
from derive.prove.calculus.integration import fubini, integrals, primitives
from derive.prove.calculus.optimisation import minima, objectives
from derive.prove.calculus.sums import duplication, harmonics, induction, summations
from derive.prove.context import Rule, Strategy

RULES: tuple[Rule, ...] = (
    differentiation.differentiate_at_point,
    integrals.integrate,
    summations.closed_sum,
    summations.closed_product,
    limits.finite_limit,
    minima.minimise,
)
STRATEGIES: tuple[Strategy, ...] = (
    rounding.rounds_to,
    limits.asymptotic,
    proportion.proportional,
    derivatives.symmetric_hessians,
    differentiation.other_branch,
    limits.infinite_limit,
    divergence.infinite_total,
    objectives.same_minimiser,
    minima.claimed_minimiser,
    primitives.from_one_origin,
    fubini.other_order,
    duplication.duplication,
    harmonics.harmonic_sums,
    induction.induction,
)
