"""A value that only SymPy vouches for, taken once convergence has been shown without it."""

from derive.prove.calculus import sympy_calls
from derive.prove.calculus.conditions import Declined, need
from derive.prove.calculus.smoothness import is_defined
from derive.prove.calculus.worker import call
from derive.prove.context import Context
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Term
from derive.terms.walk import rewrite


def trusted_value(term: Bind, context: Context) -> Term:
    answer = call(sympy_calls.closed_form, term, context.givens)
    if answer is None:
        raise Declined

    def first_case(part: Term) -> Term:
        if isinstance(part, Apply) and part.op == Op.CASES:
            need(context.holds(part.args[1]))
            return part.args[0]
        return part

    value = rewrite(answer, first_case)
    need(sympy_calls.is_elementary(value) and is_defined(value, context))
    context.require("the value of a convergent sum or integral is as SymPy gives it")
    return value
