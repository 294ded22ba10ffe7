"""Rules and strategies for probability."""

from derive.prove.context import Rule, Strategy

RULES: tuple[Rule, ...] = ()
STRATEGIES: tuple[Strategy, ...] = ()
