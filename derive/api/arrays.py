"""How symbols appear in Python: their names, and the arrays that stand for their values."""

import keyword
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive.terms.size import UNIT, Size
from derive.terms.term import Symbol, Term

Array = NDArray[Any]

_FONTS = re.compile(r"\\(?:math[a-z]+|text[a-z]*|operatorname|boldsymbol)")


def python_name(symbol: Symbol) -> str:
    r"""`\sigma` is `sigma`, `\hat{y}` is `hat_y`, `x'` is `x_prime`, `\lambda` is `lambda_`."""
    spelt = _FONTS.sub("", symbol.name).replace("'", " prime ").replace("*", " star ")
    name = "_".join(re.findall(r"[^\W_]+", spelt))
    return f"{name}_" if keyword.iskeyword(name) else name


def by_python_name(symbols: Iterable[Symbol]) -> dict[str, Symbol]:
    named: dict[str, Symbol] = {}
    for symbol in sorted(symbols, key=python_name):
        if (other := named.setdefault(python_name(symbol), symbol)) != symbol:
            raise ValueError(f"{other.name} and {symbol.name} have one name in Python; rename one")
    return named


def axes(term: Term) -> list[Size]:
    """A family has an axis for each index; then a vector has one axis and a matrix two."""
    rows, columns = term.shape
    own = [rows, columns] if columns != UNIT else [rows] if rows != UNIT else []
    ranges = term.ranges if isinstance(term, Symbol) else ()
    return [high - low + UNIT for low, high in ranges] + own


def bound_values(
    needed: Collection[Symbol], known: Collection[Symbol], arguments: Mapping[str, Any]
) -> dict[Symbol, Any]:
    """The value of each needed symbol. Sizes that are not passed are read off the arrays."""
    symbols = by_python_name(known) | by_python_name(needed)
    values = {
        symbol: _as_array(symbol, arguments[name])
        for name, symbol in symbols.items()
        if name in arguments
    }
    values |= _sizes(values)
    if missing := sorted(python_name(symbol) for symbol in needed if symbol not in values):
        raise TypeError(f"missing a value for {', '.join(missing)}")
    return values


def size_value(size: Size, values: Mapping[Symbol, Any]) -> int:
    letters = {letter: Size.of(whole(values[Symbol(letter)])) for letter in size.letters}
    return size.replaced(letters).constant or 0


def whole(value: Any) -> int:
    number = np.asarray(value).item()
    if not float(number).is_integer():
        raise ValueError(f"{number} stands where a whole number is needed")
    return int(number)


def _as_array(symbol: Symbol, value: Any) -> Any:
    if symbol.parameters:
        return value
    array, wanted = np.asarray(value, dtype=float), len(axes(symbol))
    if array.ndim != wanted:
        raise ValueError(f"{python_name(symbol)} must have {wanted} axes, not shape {array.shape}")
    return array


def _sizes(values: Mapping[Symbol, Any]) -> dict[Symbol, Any]:
    """Solves each length for its one unknown letter, until all are known; then checks them all."""
    lengths = [
        (symbol, size, length)
        for symbol, array in values.items()
        if not symbol.parameters
        for size, length in zip(axes(symbol), array.shape, strict=True)
    ]
    found = dict(values)
    for symbol, size, length in lengths * len(lengths):
        unknown = [letter for letter in map(Symbol, size.letters) if letter not in found]
        if len(unknown) == 1:
            at_zero, at_one = (size_value(size, {**found, unknown[0]: trial}) for trial in (0, 1))
            found[unknown[0]] = np.float64((length - at_zero) // (at_one - at_zero or 1))
        if len(unknown) <= 1 and (expected := size_value(size, found)) != length:
            raise ValueError(f"{python_name(symbol)} has length {length} where {size} = {expected}")
    return found
