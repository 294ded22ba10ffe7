"""Rules and strategies for probability."""

from derive.prove.context import Rule, Strategy
from derive.prove.probability import concentration, conditioning, densities, events, facts, limits
from derive.prove.probability.derived import distributions
from derive.prove.probability.facts import implied_facts
from derive.prove.probability.means import expectation

__all__ = ["RULES", "STRATEGIES", "implied_facts"]

RULES: tuple[Rule, ...] = (
    densities.density,
    densities.gaussian_divergence,
    densities.divergence,
    events.all_of_a_sample,
    events.rank_of_a_member,
    events.undo_exponential,
    events.probability,
    expectation.covariance,
    conditioning.condition_on_events,
    conditioning.condition_on_argument,
    expectation.mean_as_written,
    expectation.mean,
    limits.limit_of_probability,
    distributions.median,
    distributions.median_by_solving,
)
STRATEGIES: tuple[Strategy, ...] = (
    facts.full_rank,
    distributions.by_named_law,
    distributions.by_bayes,
    distributions.by_distribution_function,
    distributions.by_generating_function,
    distributions.by_mixing,
    distributions.by_masses,
    concentration.exponential_bound,
)
