"""The search for a proof of an inequality: which methods are tried, and in what order."""

from collections.abc import Iterator
from dataclasses import replace

from derive.prove.context import Context, strategy
from derive.prove.order.formula import has_head, is_algebraic, leaves, parts
from derive.prove.order.goal import Goal, Search
from derive.prove.order.knowledge import Knowledge
from derive.prove.order.matrices import forms
from derive.prove.order.numbers import (
    analysis,
    cases,
    certificate,
    enclosures,
    integers,
    monotone,
    polynomials,
)
from derive.prove.order.numbers.factoring import by_factors
from derive.prove.order.numbers.witness import fails_somewhere
from derive.prove.order.statements import alternatives, any_entry, positive
from derive.prove.order.totals import gram, jensen, outcomes, termwise
from derive.terms.build import sub
from derive.terms.ops import Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Number, Symbol, Term

_EFFORT_FOR_A_CLAIM = 160
_EFFORT_FOR_A_SIDE_CONDITION = 8
_MOST_MOVES = 4
_FEW_LEAVES = 2

# These look into the leaves, and open no further goal.
_BY_LEMMAS = (certificate.combine_products, gram.by_cauchy_schwarz, forms.by_matrix_lemmas)
# These look into the leaves, and each use of one is a move.
_ON_STRUCTURE = (
    integers.try_each_value,
    integers.by_induction,
    termwise.compare_termwise,
    forms.as_one_form,
    monotone.compare_arguments,
    gram.as_a_quadratic_form,
    jensen.by_jensen,
    cases.by_pieces,
    monotone.raise_to_a_power,
    monotone.take_logarithms,
    monotone.exponentiate,
    forms.minimise_over_a_vector,
    outcomes.average_a_product_of_givens,
    termwise.compare_pairs,
)
# These take each leaf to be any number that meets the given comparisons.
_ON_ALGEBRAIC = (
    polynomials.by_real_roots,
    polynomials.complete_the_square,
    polynomials.shift_to_bounds,
    certificate.combine_products,
    cases.by_pieces,
    monotone.raise_to_a_power,
    integers.try_each_value,
    polynomials.order_the_variables,
    analysis.by_calculus,
    enclosures.cover_with_boxes,
)
_ON_TRANSCENDENTAL = (
    cases.by_pieces,
    monotone.compare_arguments,
    certificate.combine_products,
    integers.try_each_value,
    monotone.take_logarithms,
    analysis.by_calculus,
    monotone.exponentiate,
    polynomials.complete_the_square,
    enclosures.cover_with_boxes,
    integers.by_induction,
    cases.by_boundary,
    cases.by_sign_of_a_symbol,
    monotone.raise_to_a_power,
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
    known = Knowledge(context)
    if not context.depth:
        known = Knowledge(context.assuming(*_written_signs(gap, known)))
    return _decide(Goal(gap, strict, known, Search(_decide, gap, effort)))


def _written_signs(scalar: Term, known: Knowledge) -> Iterator[Term]:
    """That what stands under a root is not negative, which multiplying out would hide."""
    for part in dict.fromkeys(parts(scalar)):
        match part:
            case Apply(Op.POWER, (base, Number(exponent))) if exponent.denominator > 1:
                for piece in dict.fromkeys((base, *leaves(base))):
                    if len(known.polynomial(piece)) > 1 and known.is_positive(piece, False):
                        yield positive(piece, strict=False)


def _decide(goal: Goal) -> bool:
    if not goal.polynomial.term.free and enclosures.evaluate_a_constant(goal):
        return True
    if not goal.above and (outcomes.compare_events(goal) or outcomes.bound_a_tail(goal)):
        return True
    if goal.known.is_random(goal.polynomial.term):
        return outcomes.at_one_outcome(goal) or _by_structure(goal)
    if cases.has_indicator(goal):
        return certificate.combine_facts(goal) or cases.by_pieces(goal)
    doubtful = goal.once(fails_somewhere)
    if doubtful and _is_plain(goal):
        return _has_open_cases(goal) and cases.by_cases_of_a_given(goal)
    if goal.once(certificate.combine_facts):
        return True
    if (settled := by_factors(goal)) is not None:
        return settled or cases.by_cases_of_a_given(goal)
    if _may_look_inside(goal) and goal.once(_by_lemmas):
        return True
    stages = [_by_structure] if doubtful else [_with_closed_leaves, _by_structure]
    if len(leaves(goal.polynomial.term)) > _FEW_LEAVES:
        stages.reverse()  # among many leaves, a witness is easily missed
    return any(stage(goal) for stage in (*stages, cases.by_cases_of_a_given))


def _with_closed_leaves(goal: Goal) -> bool:
    return goal.closing().once(_as_numbers)


def _as_numbers(goal: Goal) -> bool:
    methods = _ON_ALGEBRAIC if is_algebraic(goal.polynomial.term) else _ON_TRANSCENDENTAL
    return any(method(goal) for method in methods)


def _by_structure(goal: Goal) -> bool:
    """Short proofs first, since nothing cuts off a false subgoal here but the count of moves."""
    if not _may_look_inside(goal):
        return False
    most = 1 if goal.context.depth else _MOST_MOVES
    for moves in range(most) if goal.moves is None else [goal.moves - 1]:
        moved = replace(goal, moves=moves)
        if any(goal.has_effort and method(moved) for method in _ON_STRUCTURE):
            return True
    return False


def _may_look_inside(goal: Goal) -> bool:
    return goal.moves != 0 and not _is_plain(goal)


def _by_lemmas(goal: Goal) -> bool:
    return any(method(goal) for method in _BY_LEMMAS)


def _is_plain(goal: Goal) -> bool:
    """Whether there is nothing more to learn by looking into the leaves."""
    return all(leaf.free <= goal.closed or _is_free(leaf) for leaf in leaves(goal.polynomial.term))


def _is_free(leaf: Term) -> bool:
    """A symbol or an entry of one. The entries of a square matrix may be tied by its properties."""
    match leaf:
        case Symbol():
            return leaf.shape == SCALAR or not leaf.shape.is_square
        case Apply(Op.ROW | Op.TRANSPOSE | Op.MEMBER, (inner, *_)):
            return _is_free(inner)
    return False


def _has_open_cases(goal: Goal) -> bool:
    return any(alternatives(given) and not has_head(given, Op.NE) for given in goal.statements)
