"""Rules and strategies for calculus: derivatives, integrals, sums, limits and minima."""

from derive.prove.calculus import (
    derivatives,
    differentiation,
    divergence,
    duplication,
    fubini,
    harmonics,
    induction,
    integrals,
    limits,
    minima,
    objectives,
    primitives,
    proportion,
    rounding,
    summations,
)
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
