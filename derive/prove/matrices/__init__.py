"""Rules and strategies for matrices."""

from derive.prove.context import Rule, Strategy

RULES: tuple[Rule, ...] = ()
STRATEGIES: tuple[Strategy, ...] = ()
