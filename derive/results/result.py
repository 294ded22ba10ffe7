"""What a standard result consists of, and how it is held against its simulation."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np

from derive import Derivation, Formula
from numeric.results.measurement import Measurement
from numeric.results.simulator import Simulator, require

Formulas = Mapping[str, Formula]
Sizes = Mapping[str, float]


class Basis(StrEnum):
    """What a prediction is."""

    EXACT = "exact"
    QUADRATURE = "quadrature"  # an exact formula in moments that are integrated numerically
    LIMIT = "limit"  # the value for very many points, which a finite sample only nears


@dataclass(frozen=True)
class Comparison:
    quantity: str
    formula: Formula
    prediction: float
    measurement: Measurement
    basis: Basis = Basis.EXACT

    @property
    def verdict(self) -> str:
        if self.basis == Basis.LIMIT:
            return "not compared"
        return "confirmed" if self.measurement.covers(self.prediction) else "rejected"


def comparisons(
    formulas: Formulas,
    measured: Mapping[str, Measurement],
    basis: Basis = Basis.EXACT,
    /,
    **values: Any,
) -> Iterator[Comparison]:
    """Each measurement beside the formula of the same name, worked out at `values`."""
    for name, measurement in measured.items():
        with np.errstate(all="ignore"):
            prediction = float(formulas[name].to_numpy()(**values))
        require(isfinite(prediction), f"the formula for `{name}` overflows at these sizes")
        yield Comparison(name, formulas[name], prediction, measurement, basis)


@dataclass(frozen=True)
class Result:
    """`compare` takes the formulas and a simulator, then sizes as keywords with defaults."""

    title: str
    script: Callable[[Derivation], None]  # adds the steps of the proof
    compare: Callable[..., Iterator[Comparison]]
    cases: tuple[Sizes, ...] = ({},)  # the changes to the defaults that are shown

    @cached_property
    def derivation(self) -> Derivation:
        proof = Derivation(self.title)
        self.script(proof)
        return proof

    @property
    def defaults(self) -> Sizes:
        parameters = inspect.signature(self.compare).parameters.values()
        return {each.name: each.default for each in parameters if each.kind == each.KEYWORD_ONLY}

    def cases_with(self, chosen: Sizes) -> list[Sizes]:
        """The distinct cases, once the chosen sizes that this result has are put in."""
        defaults = self.defaults
        own = {name: value for name, value in chosen.items() if name in defaults}
        cases = [{**defaults, **case, **own} for case in self.cases]
        return [case for position, case in enumerate(cases) if case not in cases[:position]]

    def expressions(self) -> dict[str, Any]:
        """The conclusions of the derivation, as SymPy expressions."""
        return {name: formula.to_sympy() for name, formula in self.derivation.formulas.items()}

    def run(self, simulator: Simulator | None = None, **sizes: float) -> list[Comparison]:
        return list(self.compare(self.derivation.formulas, simulator or Simulator(), **sizes))
