"""Rules and strategies for calculus."""

from derive.prove.context import Rule, Strategy

RULES: tuple[Rule, ...] = ()
STRATEGIES: tuple[Strategy, ...] = ()
