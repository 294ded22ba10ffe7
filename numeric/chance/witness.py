"""A failure in words and small tables."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from flint import arb

from numeric.chance.setting.givens import Setting
from numeric.chance.sources import Source
from numeric.chance.world import Outcome, Steps, Table, Variable
from numeric.graph import Node, Symbol
from numeric.infinities import extended
from numeric.matrices import entries_of
from numeric.ops import Op
from numeric.rules.binders import indices
from numeric.scalars import as_float
from numeric.scope import Scope
from numeric.search.display import shown, shown_apart
from numeric.truth import NoValue, Truth
from numeric.values import Value

COMPARISONS = frozenset({Op.EQ, Op.NE, Op.LT, Op.LE, Op.ROUNDS_TO})


def tables(setting: Setting) -> Iterator[tuple[str, str]]:
    for number, table in setting.world.tables.items():
        sources = [source for source in setting.world.blocks[number] if not source.law]
        names = _tuple([_piece(source) for source in sources])
        is_iid = any(source.iid for source in sources)
        yield names, _rows(table, sources) + (", independently for each" if is_iid else "")


def _piece(source: Source) -> str:
    if not source.binders:
        return source.symbol.name
    return f"{source.symbol.name}_{{{','.join(index.name for index in source.indices)}}}"


def _tuple(texts: list[str]) -> str:
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def _rows(table: Table, sources: list[Source]) -> str:
    rows = (_tuple([shown(row[s.seeds[0].symbol]) for s in sources]) for row in table.rows)
    if len(table.rows) == 1:
        return f"{next(rows)} always"
    chances = (f"{row} with chance {shown(w)}" for row, w in zip(rows, table.weights, strict=True))
    return "{" + "; ".join(chances) + "}"


def drawn_values(setting: Setting, outcome: Outcome) -> Iterator[tuple[str, str]]:
    """The random symbols at the outcome where an almost sure claim fails."""
    scope, model = setting.space.enter(setting.scope, outcome), setting.world.model
    for source in model.sources if outcome else ():
        node = model.restated(source.symbol)
        variables = setting.world.variables(scope, node)
        if variables and all(variable in outcome for variable in variables):
            with suppress(NoValue):
                yield f"the outcome {source.symbol.name}", shown(scope.value(node))


def dependences(setting: Setting) -> Iterator[str]:
    """How the named laws were coupled, where the givens left that open."""
    world = setting.world
    if world.tilt:
        names = [_drawn(variable) for variable in world.tilt.steps]
        factors = "".join(map(_stepped, names, world.tilt.steps.values()))
        weight = f"1 + ({world.tilt.strength}) {factors}"
        yield f"the joint law of {_tuple(names)}, each in standard form, is weighted by {weight}"
    for first, *others in world.blocks:
        for source in (first, *others):
            members = list(world.layouts[source.seeds[0].symbol].members.values())
            name = source.symbol.name
            if members[1:] and members[0][0].driver == members[1][0].driver:
                yield f"the members of {name} rise and fall together"
            if source is not first and (source.law or first.law):
                way = "against" if members[0][0].flipped else "with"
                sign = f", times the sign {source.sign.name}" if source.sign else ""
                yield f"{name} rises and falls {way} {first.symbol.name}{sign}"


def _drawn(variable: Variable) -> str:
    symbol = variable.seed.symbol
    indices = (*variable.index, variable.driver.position[1] + 1) if symbol.shape else variable.index
    return f"{symbol.name}_{{{','.join(map(str, indices))}}}" if indices else symbol.name


def _stepped(name: str, steps: Steps) -> str:
    rises = (f" {as_float(rise):+.3g} [{name} > {cut}]" for cut, rise in steps.rises.items())
    return f"({as_float(steps.start):.3g}{''.join(rises)})"


def weak_comparisons(scope: Scope, claim: Node) -> Iterator[tuple[Scope, Node]]:
    """The innermost statements of the claim that are not seen to hold."""
    inner_parts = list(_parts(scope, claim))
    if not inner_parts:
        yield scope, claim
    for inner, part in inner_parts:
        if inner.truth(part) < Truth.LIKELY:
            yield from weak_comparisons(inner, part)


def sides(scope: Scope, claim: Node) -> tuple[str, str]:
    """Those of the first comparison in the claim that fails."""
    try:
        scope, claim = next(weak_comparisons(scope, claim), (scope, claim))
        if claim.op not in COMPARISONS:
            return "false", "true"
        left, right = (extended(scope, side) for side in claim.args[:2])
    except NoValue:
        return "unknown", "unknown"
    texts = shown_apart(left, right)
    return _as_range(left) or texts[0], _as_range(right) or texts[1]


def _as_range(value: Value) -> str | None:
    """For a ball too wide to be shown by its digits."""
    if not any(type(x) is arb and x.rad() > 1e-7 * abs(x.mid()) + 1e-30 for x in entries_of(value)):
        return None
    from numeric.chance.bounds.intervals import Interval

    return Interval.of(value).described()


def _parts(scope: Scope, claim: Node) -> Iterator[tuple[Scope, Node]]:
    if claim.op == Op.FOR_ALL and isinstance(claim.variable, Symbol):
        for index in indices(scope, claim):
            yield scope.bind({claim.variable: index}), claim.args[0]
    elif claim.op in (Op.AND, Op.IMPLIES, Op.IFF):
        yield from ((scope, part) for part in claim.args)
