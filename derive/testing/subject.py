"""The function under test: which symbol fills each parameter, and what a call gives back."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

import numpy as np

from derive.api.arrays import Array, by_python_name
from derive.terms.term import Symbol
from derive.testing.differences import shown
from derive.testing.points import plain

Values = Mapping[Symbol, Any]
Shape = tuple[int, ...]

_GENERATOR = "rng"
_NUMPY = (np.ndarray, np.floating)


class Misbehaved(Exception):
    """The function raised, or gave something that cannot be compared."""


class Subject:
    def __init__(self, function: Callable[..., Any], symbols: Set[Symbol], needed: Set[Symbol]):
        """`needed` are those of `symbols` that the formula depends on."""
        self._function, self.calls = function, 0
        parameters = inspect.signature(function).parameters
        self._positional = [p.name for p in parameters.values() if p.kind == p.POSITIONAL_ONLY]
        self.arguments = _filled(parameters, by_python_name(symbols), needed)
        self.takes_generator = _GENERATOR in parameters

    def output(self, values: Values, shape: Shape) -> Array:
        """One result, from a generator that is always in the same state."""
        return self.outputs([values], np.random.default_rng(0), shape).reshape(shape)

    def outputs(
        self, inputs: Iterable[Values], generator: np.random.Generator, shape: Shape
    ) -> Array:
        """The results, along a first axis."""
        found = np.array([self._called(values, generator, shape) for values in inputs])
        if not (is_finite := np.isfinite(found).reshape(len(found), -1).all(axis=1)).all():
            raise Misbehaved(f"the code gives {shown(found[is_finite.argmin()])}")
        return found

    def _called(self, values: Values, generator: np.random.Generator, shape: Shape) -> Array:
        self.calls += 1
        inputs = {name: _own(values[symbol]) for name, symbol in self.arguments.items()}
        if self.takes_generator:
            inputs[_GENERATOR] = generator
        leading = [inputs.pop(name) for name in self._positional if name in inputs]
        try:
            found = np.array(self._function(*leading, **inputs), dtype=float)
        except Exception as error:
            raise Misbehaved(f"the code raises {error!r}") from error
        if found.shape == shape:
            return found
        if found.squeeze().shape != tuple(n for n in shape if n != 1):
            raise Misbehaved(f"the formula has shape {shape}, the code's result {found.shape}")
        return found.reshape(shape)


def _filled(
    parameters: Mapping[str, inspect.Parameter], symbols: dict[str, Symbol], needed: Set[Symbol]
) -> dict[str, Symbol]:
    found = {name: symbols[name] for name in parameters if name in symbols}
    strangers = [
        name
        for name, each in parameters.items()
        if name not in (*symbols, _GENERATOR) and each.default is each.empty
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]
    sizes = {size for symbol in symbols.values() for size in symbol.free - {symbol}}
    unused = needed - sizes - set(found.values())
    if len(strangers) == len(unused) == 1:  # such as `lam` for λ
        return found | {strangers[0]: next(iter(unused))}
    if strangers:
        raise TypeError(f"no symbol is called {strangers[0]}; there are {', '.join(symbols)}")
    takes_all = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    return symbols if takes_all else found


def _own(value: Any) -> Any:
    """The function may overwrite its arguments."""
    return plain(value) if isinstance(value, _NUMPY) else value
