"""Rules and strategies for probability."""

from derive.prove.context import Rule, Strategy
from derive.prove.probability import densities

RULES: tuple[Rule, ...] = (densities.density, densities.gaussian_divergence)
STRATEGIES: tuple[Strategy, ...] = ()
