"""Formulas and givens as callers pass them, LaTeX or SymPy, put to a session as LaTeX."""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from derive.document.session import Session
from derive.interpret.scope import Variable
from derive.report.tally import fails
from derive.terms.latex import to_latex
from derive.terms.ops import Op
from derive.terms.size import SCALAR, Shape
from derive.terms.sympy_form import from_sympy, sympy_name
from derive.terms.term import Apply, Named, Symbol, Term
from derive.terms.walk import children, operations, rewrite

Maths: TypeAlias = Any  # LaTeX in a str, or a SymPy expression, which has no static type
Given: TypeAlias = str | Iterable[Maths]

_DELIMITED = re.compile(r"(\s*(?:\$\$?|\\\[|\\\())([^$]*?)(?:\$\$?|\\\]|\\\))\s*", re.DOTALL)
_BUILT_IN_NAMES = {Op.PI: r"\pi", Op.GAMMA: r"\Gamma", Op.NORMAL_CDF: r"\Phi", Op.IDENTITY: "I"}
# The first of SymPy's assumptions that a symbol has, as a given.
_SIGNS = {
    "is_positive": "> 0",
    "is_negative": "< 0",
    "is_nonnegative": r"\ge 0",
    "is_nonpositive": r"\le 0",
    "is_nonzero": r"\ne 0",
}


def statements(given: Given) -> tuple[Maths, ...]:
    """A text holds one given a line; a SymPy relation may stand alone too."""
    items = [given] if isinstance(given, str) or _is_sympy(given) else given
    lines = (item.splitlines() if isinstance(item, str) else [item] for item in items)
    return tuple(
        line for part in lines for line in part if not isinstance(line, str) or line.strip()
    )


def as_latex(formula: Maths, session: Session) -> str:
    """The symbols of a SymPy expression that the session lacks are declared in it."""
    if isinstance(formula, str):
        delimited = _DELIMITED.fullmatch(formula)
        return re.sub(r"\S", " ", delimited[1]) + delimited[2] if delimited else formula
    if not _is_sympy(formula):
        raise TypeError(f"a formula is LaTeX or a SymPy expression, not {type(formula).__name__}")
    sympy = sys.modules["sympy"]
    if formula is sympy.true or formula is sympy.false:
        raise ValueError(f"SymPy has already made this {formula}; build it with evaluate=False")
    known = declared_in(session)
    originals = sympy_symbols(formula)
    greek = [Symbol(f"\\{name}") for name, each in originals.items() if _is_greek_scalar(each)]
    term = from_sympy(formula, (*greek, *known))
    for symbol in sorted(term.free - known, key=lambda each: (each.shape != SCALAR, each.name)):
        for declaration in _declarations(symbol, originals.get(sympy_name(symbol))):
            if any(fails(step, strict=True) for step in session.give(declaration)):
                raise ValueError(f"`{symbol.name}` cannot be read as the name of a symbol")
    names = {symbol.name for symbol in known | term.free}
    if clashes := names & {_BUILT_IN_NAMES.get(op, "") for op in operations(term)}:
        raise ValueError(f"{min(clashes)} is both a symbol and a built-in here; rename the symbol")
    return to_latex(rewrite(term, _without_the_letter_e))


def sympy_symbols(formula: Maths) -> dict[str, Any]:
    """The free symbols of a SymPy expression by name; none for LaTeX."""
    return {each.name: each for each in formula.free_symbols} if _is_sympy(formula) else {}


def declared_in(session: Session) -> frozenset[Symbol]:
    scope = session.scope
    named = (meaning.symbol for meaning in scope.meanings.values() if isinstance(meaning, Variable))
    return frozenset[Symbol]().union(*(term.free for term in (*named, *scope.givens.facts)))


def _is_sympy(value: object) -> bool:
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(value, sympy.Basic | sympy.MatrixBase)


def _is_greek_scalar(symbol: Any) -> bool:
    return not symbol.is_Matrix and sys.modules["sympy"].latex(symbol) == f"\\{symbol.name}"


def _without_the_letter_e(term: Term) -> Term:
    """`e` may be declared as a symbol."""
    is_exponential = isinstance(term, Apply) and term.op == Op.EXP
    return Named(r"\exp(#0)", children(term), term) if is_exponential else term


def _declarations(symbol: Symbol, original: Any) -> Iterator[str]:
    name = to_latex(symbol)
    if symbol.parameters:
        domain = r" \times ".join(map(_space, symbol.parameters))
        yield rf"{name}: {domain} \to {_space(symbol.shape)}"
    elif symbol.shape != SCALAR or original is None:
        yield rf"{name} \in {_space(symbol.shape)}"
    else:
        yield rf"{name} \in \mathbb{{{'Z' if original.is_integer else 'R'}}}"
        yield from [f"{name} {sign}" for test, sign in _SIGNS.items() if getattr(original, test)][
            :1
        ]


def _space(shape: Shape) -> str:
    power = "" if shape == SCALAR else rf"^{{({shape.rows}) \times ({shape.columns})}}"
    return r"\mathbb{R}" + power
