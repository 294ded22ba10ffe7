"""Strategies for inequalities, matrix properties and logic."""

from derive.prove.context import Rule, Strategy
from derive.prove.order import blocks, equations, inequalities, logic, matrices

RULES: tuple[Rule, ...] = ()
STRATEGIES: tuple[Strategy, ...] = (
    inequalities.by_search,
    matrices.by_definition,
    blocks.by_minors,
    blocks.by_blocks,
    matrices.by_structure,
    matrices.by_quadratic_form,
    matrices.is_injective,
    logic.assume_and_show,
    logic.both_ways,
    logic.one_alternative,
    logic.opposite,
    logic.differs,
    equations.by_cases,
    equations.by_solving,
    equations.by_two_bounds,
)
