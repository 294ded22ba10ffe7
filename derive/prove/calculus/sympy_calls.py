"""What is asked of SymPy. These functions run in the worker; their callers check the answers."""

from importlib import import_module

from derive.terms.givens import Givens
from derive.terms.ops import ENTRYWISE, Op
from derive.terms.size import SCALAR
from derive.terms.sympy_form import from_sympy, to_sympy
from derive.terms.term import Bind, Symbol, Term
from derive.terms.walk import operations, subterms

_CLOSED_UNDER_SYMPY = (ENTRYWISE | {Op.PI}) - {Op.ABS, Op.SIGN, Op.FLOOR, Op.MAXIMUM, Op.MINIMUM}


def is_elementary(term: Term) -> bool:
    """Whether it is worth starting SymPy for the term."""
    scalars = all(part.shape == SCALAR for part in subterms(term))
    return scalars and operations(term) <= _CLOSED_UNDER_SYMPY


def antiderivative(integrand: Term, variable: Symbol, givens: Givens) -> Term:
    sympy, by_hand = import_module("sympy"), import_module("sympy.integrals.manualintegrate")
    body, x = to_sympy(integrand, givens), to_sympy(variable, givens)
    if body.is_rational_function(x):
        found = sympy.integrate(body, x)
    else:
        found = by_hand.manualintegrate(body, x)
    generic = found.replace(sympy.Piecewise, lambda *pieces: pieces[0].expr)
    return from_sympy(generic, integrand.free | {variable})


def closed_form(term: Bind, givens: Givens) -> Term:
    """Of a series or a definite integral; a CASES holds SymPy's conditions of convergence."""
    options = {"meijerg": True} if term.op == Op.INTEGRAL else {}
    value = to_sympy(term, givens).doit(**options)
    return from_sympy(import_module("sympy").hyperexpand(value), term.free)
