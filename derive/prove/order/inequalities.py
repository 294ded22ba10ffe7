"""The search for a proof of an inequality: which methods are tried, and in what order."""

from derive.prove.context import Context, strategy
from derive.prove.order import (
    analysis,
    cases,
    certificate,
    enclosures,
    forms,
    gram,
    integers,
    jensen,
    monotone,
    outcomes,
    polynomials,
    termwise,
)
from derive.prove.order.factoring import by_factors
from derive.prove.order.formula import has_head, leaves
from derive.prove.order.goal import Goal, Search
from derive.prove.order.knowledge import Knowledge
from derive.prove.order.statements import alternatives, any_entry
from derive.prove.order.witness import fails_somewhere
from derive.terms.build import sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Symbol, Term

_EFFORT_FOR_A_CLAIM = 400
_EFFORT_FOR_A_SIDE_CONDITION = 12

# These assume no case, so they serve for a goal that varies with the outcome too.
_ON_TOTALS = (
    termwise.compare_termwise,
    jensen.by_jensen,
    gram.by_cauchy_schwarz,
)
# These look into the leaves, or into givens that are not comparisons.
_ON_STRUCTURE = (
    forms.as_one_form,
    monotone.compare_arguments,
    *_ON_TOTALS,
    gram.as_a_quadratic_form,
    cases.by_pieces,
    monotone.raise_to_a_power,
    certificate.combine_products,
    forms.minimise_over_a_vector,
    forms.by_matrix_lemmas,
    monotone.take_logarithms,
    monotone.exponentiate,
    termwise.compare_pairs,
    integers.try_each_value,
    cases.by_cases_of_a_given,
    integers.by_induction,
)
# These take each leaf to be any number that meets the given comparisons.
_ON_NUMBERS = (
    polynomials.by_real_roots,
    polynomials.complete_the_square,
    polynomials.shift_to_bounds,
    certificate.combine_products,
    cases.by_pieces,
    monotone.compare_arguments,
    monotone.raise_to_a_power,
    integers.try_each_value,
    polynomials.order_the_variables,
    analysis.by_calculus,
    monotone.take_logarithms,
    monotone.exponentiate,
    enclosures.cover_with_boxes,
    integers.by_induction,
    cases.by_boundary,
    cases.by_sign_of_a_symbol,
)


@strategy("the difference of the sides is bounded", Op.LT, Op.LE)
def by_search(statement: Apply, context: Context) -> bool:
    left, right = statement.args
    gap = sub(right, left)
    if gap.shape != SCALAR:
        gap, context = any_entry(gap, context)
    return shows(gap, statement.op == Op.LT, context)


def shows(gap: Term, strict: bool, context: Context) -> bool:
    effort = _EFFORT_FOR_A_SIDE_CONDITION if context.depth else _EFFORT_FOR_A_CLAIM
    return _decide(Goal(gap, strict, Knowledge(context), Search(_decide, gap, effort)))


def _decide(goal: Goal) -> bool:
    if not goal.polynomial.term.free and enclosures.evaluate_a_constant(goal):
        return True
    if goal.known.is_random(goal.polynomial.term):
        return any(method(goal) for method in (outcomes.at_one_outcome, *_ON_TOTALS))
    doubtful = fails_somewhere(goal)
    if doubtful and _is_plain(goal):
        return False
    if certificate.combine_facts(goal) or outcomes.bound_a_tail(goal):
        return True
    if (settled := by_factors(goal)) is not None:
        return settled
    methods = _ON_STRUCTURE if doubtful else dict.fromkeys((*_ON_NUMBERS, *_ON_STRUCTURE))
    return any(method(goal) for method in methods)


def _is_plain(goal: Goal) -> bool:
    """Whether the leaves are free numbers, tied by nothing but the given comparisons."""
    if any(alternatives(s) and not has_head(s, Op.NE) for s in goal.statements):
        return False
    if any(has_head(leaf, Op.PROBABILITY) for leaf in leaves(goal.term)):
        return False
    unknowns = leaves(goal.polynomial.term, *(fact.polynomial.term for fact in goal.facts))
    return all(isinstance(leaf, Symbol) for leaf in unknowns)
