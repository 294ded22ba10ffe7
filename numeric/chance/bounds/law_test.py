"""Tests by simulation whether a term has a continuous law, perhaps a conditional one.

If it has, then the law's distribution function at the term is uniform, whatever the conditions.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from numeric.chance.bounds.batch import Batch, Mask
from numeric.chance.bounds.confidence import is_too_many, share_margin
from numeric.chance.bounds.distributions import DISTRIBUTIONS
from numeric.chance.formulas import (
    HALF,
    ONE,
    height,
    over,
    quadratic_form,
    squared_length,
    stack,
    transpose,
)
from numeric.chance.formulas import product as times
from numeric.chance.model import is_event
from numeric.chance.sources import standard_form
from numeric.graph import Node, Symbol
from numeric.ops import Op
from numeric.truth import Undecided

_TINY = np.array([1e-250])  # a draw below it may have become 0 on the way
_LEVELS = (0.001, 0.004, 0.015, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
_MOST_CONDITIONS = 6


@dataclass(frozen=True)
class View:
    """A scalar that has a standard law if the claim is true."""

    name: str
    term: Node
    law: Node


@dataclass(frozen=True)
class Rejection:
    found: str
    expected: str
    remark: str


def views(term: Node, law: Node) -> list[View]:
    if not law.shape and law.op not in (Op.BALL_LAW, Op.WISHART_LAW):
        return [_view("it", term, law)]
    i, size = Symbol("i"), height(law)
    found: list[View] = []
    for name, weight in (("the sum", ONE), ("an uneven sum", (-ONE) ** i * i * i / 3)):
        direction = stack(i, weight, size)
        found.extend(_along(name, term, law, direction))
    if law.op == Op.BALL_LAW:
        found.append(
            _view("its squared length", squared_length(term), Node(Op.BETA_LAW, size / 2, ONE))
        )
    if law.op == Op.UNIFORM_LAW:
        low, high = law.args
        share = (Node(Op.ROW, term, i) - low) / (high - low)
        largest, smallest = (over(op, i, share, 1, size) for op in (Op.LARGEST, Op.SMALLEST))
        found.append(_view("its largest entry", largest, Node(Op.BETA_LAW, size, ONE)))
        found.append(_view("its smallest entry", smallest, Node(Op.BETA_LAW, ONE, size)))
    return found


def _along(name: str, term: Node, law: Node, direction: Node) -> Iterator[View]:
    name = f"{name} of its entries"
    if law.op == Op.NORMAL_LAW:
        mean, variance = (
            times(transpose(direction), law.args[0]),
            quadratic_form(direction, law.args[1]),
        )
        yield _view(name, times(transpose(direction), term), Node(law.op, mean, variance))
    elif law.op == Op.WISHART_LAW:
        rate = 1 / (2 * quadratic_form(direction, law.args[0]))
        yield _view(
            name, quadratic_form(direction, term), Node(Op.GAMMA_LAW, law.args[1] / 2, rate)
        )
    elif law.op == Op.BALL_LAW:
        coordinate = times(transpose(direction), term) * squared_length(direction) ** -HALF
        shape = (height(law) + 1) / 2
        yield _view(name, (coordinate + 1) / 2, Node(Op.BETA_LAW, shape, shape))


def _view(name: str, term: Node, law: Node) -> View:
    standard, location, scale = standard_form(law)
    centred = term - location if location else term
    return View(name, centred / scale if scale else centred, standard)


def rejection(
    batch: Batch, view: View, conditions: tuple[Node, ...], kept: Mask
) -> Rejection | None:
    law, count = DISTRIBUTIONS[view.law.op], batch.sample.count
    value, parameters = batch.value(view.term), [batch.thin(arg) for arg in view.law.args]
    least, most = (
        law.below(
            np.clip(np.broadcast_to(end[0, 0], count + 1)[1:], law.least, law.most), *parameters
        )
        for end in (value.low, value.high)
    )
    if np.isnan(least).any() or (most - least).mean() > 0.01:
        raise Undecided("the quantity or its law is not defined well enough at each draw")
    if law.inverse_below and law.least == 0 and np.any(law.below(_TINY, *parameters) > 1e-6):
        raise Undecided("its draws are too small for floating point")
    for where, chosen in _subsets(batch, conditions, kept):
        size = int(chosen.sum())
        for level in _LEVELS if size else ():
            for side, beyond, within in (("below", most, least), ("above", 1 - least, 1 - most)):
                hits, misses = (beyond[chosen] < level).sum(), (within[chosen] > level).sum()
                if is_too_many(hits, size, level) or is_too_many(misses, size, 1 - level):
                    remark = (
                        f"{where}{view.name} lies {side} the point that should leave {level:.1%} "
                        f"of its law {side} in {hits:,} of {size:,} draws"
                    )
                    return Rejection(f"a chance near {hits / size:.3g}", f"{level}", remark)
    return None


def resolution(batch: Batch) -> float:
    """About the largest error in the distribution function that the test can miss."""
    return share_margin(batch.sample.count)


def _subsets(batch: Batch, conditions: tuple[Node, ...], kept: Mask) -> Iterator[tuple[str, Mask]]:
    """Groups of draws that are chosen by the conditions alone."""
    chosen = kept.copy()
    for event in filter(is_event, conditions):
        chosen &= batch.thin(event) > 0
    if not chosen.any():
        raise Undecided("no draw met the condition")
    yield "", chosen
    terms = (batch.value(condition) for condition in conditions if not is_event(condition))
    entries = [entry[1:] for term in terms for row in term.middle for entry in row]
    for entry in entries[:_MOST_CONDITIONS]:
        if len(entry) and np.isfinite(entry).all():
            # Just off the quantile, so that rounding does not split a tie.
            low, high = np.quantile(entry, (0.3, 0.7))
            offset = 1e-6 * (abs(low) + abs(high) + entry.std())
            yield "where the condition is low, ", chosen & (entry < low + offset)
            yield "where the condition is high, ", chosen & (entry > high - offset)
