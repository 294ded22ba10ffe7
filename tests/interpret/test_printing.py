from derive.terms import build
from derive.terms.latex import printer, spellings, to_latex
from derive.terms.ops import BINDERS, Op
from derive.terms.term import Symbol
from derive.terms.walk import substitute


def test_every_operation_can_be_printed():
    tables = {*spellings.CALLS, *spellings.TEMPLATES, *spellings.BINDERS, *printer._PRINTERS}
    assert set(Op) - tables == {Op.DERIVATIVE, Op.MINIMISE, Op.ARGMIN} <= BINDERS


def test_a_bound_letter_gives_way_to_a_free_one():
    index, scale = Symbol("i"), Symbol("c")
    total = build.summation(index, build.ONE, build.TWO, build.mul(scale, index))
    assert to_latex(substitute(total, {scale: index})) == r"\sum_{u_0=1}^2 i u_0"


def test_a_symbol_called_e_is_not_the_constant():
    assert to_latex(build.mul(Symbol("e"), build.exp(Symbol("x")))) == r"e \exp(x)"
