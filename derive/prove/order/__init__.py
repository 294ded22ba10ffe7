"""Strategies for inequalities, matrix properties and logic."""

from derive.prove.context import Rule, Strategy
from derive.prove.order import equations, inequalities, logic
from derive.prove.order.matrices import blocks, properties
from derive.prove.order.totals import gibbs

RULES: tuple[Rule, ...] = ()
STRATEGIES: tuple[Strategy, ...] = (
    gibbs.by_gibbs,
    inequalities.by_search,
    properties.by_definition,
    blocks.by_minors,
    blocks.by_blocks,
    properties.by_structure,
    properties.by_quadratic_form,
    properties.is_injective,
    logic.assume_and_show,
    logic.both_ways,
    logic.one_alternative,
    logic.opposite,
    logic.differs,
    equations.by_cases,
    equations.by_solving,
    equations.by_two_bounds,
    equations.by_constancy,
)
