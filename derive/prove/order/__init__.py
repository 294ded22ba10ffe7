"""Rules and strategies for order."""

from derive.prove.context import Rule, Strategy

RULES: tuple[Rule, ...] = ()
STRATEGIES: tuple[Strategy, ...] = ()
