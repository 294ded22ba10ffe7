"""Whether the givens settle the joint law of what a claim averages over.

Small tables can take any joint law. Draws of named laws and iid families are tried in only a few
of theirs, so that trials of them say little where the givens leave it open.
"""

from collections.abc import Iterator

from numeric.chance.model import ABOUT_LAWS, Model
from numeric.graph import Node, Symbol, op_bits, parts
from numeric.ops import Op

_HINT = r"if they are independent, say so with `\perp` or `iid`"
_GROUPING = op_bits(Op.SYMBOL, Op.ABOVE, Op.BESIDE, Op.TRANSPOSE)


def open_dependence(model: Model) -> str | None:
    """What is left open, in words."""
    for part in parts(model.question.claim):
        together = part.free.intersection(model.random)
        if part.op in ABOUT_LAWS and not _is_settled(model, together):
            names = [source.symbol.name for source in model.sources if source.symbol in together]
            subject = " and ".join(names) if names[1:] else f"the members of {names[0]}"
            return f"the givens leave open how {subject} depend on each other; {_HINT}"
    if any(arg.op_bits & ~_GROUPING for fact in _independences(model) for arg in fact.args):
        return "few laws were found that make the given terms independent"
    return None


def _is_settled(model: Model, symbols: frozenset[Symbol]) -> bool:
    sources = [model.random[symbol] for symbol in symbols]
    if not any(source.law or source.iid for source in sources):
        return True
    for source in sources:
        parents = source.mentions.intersection(model.random)
        is_whole = source.iid or not source.binders
        if is_whole and symbols - {source.symbol} <= parents and _is_settled(model, parents):
            return True
    for fact in _independences(model):
        blocks = [block for arg in fact.args if (block := symbols & arg.free)]
        is_split = len(blocks) > 1 and symbols not in blocks
        if is_split and symbols == frozenset().union(*blocks):
            return all(_is_settled(model, block) for block in blocks)
    return False


def _independences(model: Model) -> Iterator[Node]:
    return (fact for fact in parts(*model.facts) if fact.op == Op.INDEPENDENT)
