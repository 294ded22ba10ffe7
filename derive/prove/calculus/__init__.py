"""Rules and strategies for calculus."""

from derive.prove.calculus import derivatives
from derive.prove.context import Rule, Strategy

RULES: tuple[Rule, ...] = (derivatives.differentiate_at_point,)
STRATEGIES: tuple[Strategy, ...] = (derivatives.symmetric_hessians,)
