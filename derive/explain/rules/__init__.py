"""The rewrites that a textbook would name, by subject."""

from derive.explain.rules import algebra, calculus, chance, matrices

RULES = (*algebra.RULES, *matrices.RULES, *calculus.RULES, *chance.RULES)
