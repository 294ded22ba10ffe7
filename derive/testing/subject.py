"""The function under test: which symbol fills each parameter, and what a call gives back."""

import inspect
from collections.abc import Callable, Mapping, Set
from typing import Any

import numpy as np

from derive.api.arrays import Array, by_python_name
from derive.terms.term import Symbol
from derive.testing.differences import shown

_GENERATOR = "rng"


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

    def output(
        self, values: Mapping[Symbol, Any], generator: np.random.Generator, shape: tuple[int, ...]
    ) -> Array:
        self.calls += 1
        inputs = {name: _copied(values[symbol]) for name, symbol in self.arguments.items()}
        inputs |= {_GENERATOR: generator} if self.takes_generator else {}
        leading = [inputs.pop(name) for name in self._positional if name in inputs]
        try:
            found = np.asarray(self._function(*leading, **inputs), dtype=float)
        except Exception as error:
            raise Misbehaved(f"the code raises {error!r}") from error
        if found.shape != shape and found.squeeze().shape != tuple(n for n in shape if n != 1):
            raise Misbehaved(f"the formula has shape {shape}, the code's result {found.shape}")
        if not np.isfinite(found).all():
            raise Misbehaved(f"the code gives {shown(found)}")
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


def _copied(value: Any) -> Any:
    """The function may overwrite its arguments."""
    return value.copy() if isinstance(value, np.ndarray) else value
