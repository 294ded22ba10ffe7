"""An expression that came out of a check, in the forms that other code wants."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from derive.terms.givens import Givens
from derive.terms.latex import to_latex
from derive.terms.sympy_form import to_sympy
from derive.terms.term import Symbol, Term


@dataclass(frozen=True, repr=False)
class Formula:
    term: Term
    givens: Givens
    conditions: tuple[str, ...] = ()  # side conditions that it rests on
    declared: frozenset[Symbol] = frozenset()  # other symbols, whose arrays may tell a size
    originals: tuple[Any, ...] = ()  # the SymPy symbols that the question was written in

    @property
    def latex(self) -> str:
        return to_latex(self.term)

    def to_sympy(self) -> Any:
        """Matrices are `MatrixSymbol`s of symbolic size. Raises ValueError if SymPy has no such."""
        expression = to_sympy(self.term, self.givens)
        own = {symbol.name: symbol for symbol in self.originals}
        return expression.xreplace(
            {each: own.get(each.name, each) for each in expression.free_symbols}
        )

    def to_numpy(self) -> Callable[..., Any]:
        """A function of the symbols, by keyword. It reads sizes off arrays, and ignores extras."""
        from derive.api.arrays import bound_values
        from derive.api.numpy_form import beyond_numpy, numpy_value

        if beyond := beyond_numpy(self.term):
            raise ValueError(f"NumPy cannot compute the {min(beyond).name.lower()} in {self}")
        known = self.declared.union(*(fact.free for fact in self.givens.facts))

        def function(**arguments: Any) -> Any:
            return numpy_value(self.term, bound_values(self.term.free, known, arguments))

        return function

    def __str__(self) -> str:
        return self.latex

    def __repr__(self) -> str:
        return f"Formula({self.latex})"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex}$"
