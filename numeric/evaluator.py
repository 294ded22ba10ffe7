"""The one evaluator: a scope over the tables of rules."""

from collections.abc import Mapping

from numeric.graph import Symbol
from numeric.ops import Op
from numeric.rules import algebra, binders, minima, statements
from numeric.scope import Rule, Run, Scope
from numeric.values import Value

PRECISION = 256  # bits, for `flint.ctx.workprec`; at any precision a ball holds the true value
WORK = 200_000  # evaluated nodes, each about a microsecond or two

RULES: Mapping[Op, Rule] = algebra.RULES | statements.RULES | binders.RULES | minima.RULES


def evaluator(
    values: Mapping[Symbol, Value], extra_rules: Mapping[Op, Rule] | None = None, work: int = WORK
) -> Scope:
    return Scope(Run({**RULES, **extra_rules} if extra_rules else RULES, work), values)
