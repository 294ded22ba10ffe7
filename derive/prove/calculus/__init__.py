"""Rules and strategies for calculus: derivatives, integrals, sums, limits and minima."""

from derive.prove.calculus import (
    derivatives,
    induction,
    integrals,
    limits,
    minima,
    proportion,
    rounding,
    smoothness,
    summations,
)
from derive.prove.context import Rule, Strategy

RULES: tuple[Rule, ...] = (
    derivatives.differentiate_at_point,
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
    smoothness.where_defined,
    derivatives.symmetric_hessians,
    limits.infinite_limit,
    integrals.divergent_integral,
    minima.claimed_minimiser,
    induction.induction,
)
