"""The slips in which a part is lost, or is there by mistake."""

from collections.abc import Iterator
from itertools import pairwise

from derive.read.syntax import Command, Group, Scripted, scripted
from derive.repair.draft import Edit, Span
from derive.repair.edits.side import Kind, Side, Summand, is_conditional, is_number
from derive.repair.edits.writing import Vocabulary, superscript


def stray_parts(side: Side, _: Vocabulary) -> Iterator[Edit]:
    for summand in side.summands:
        for first, second in pairwise(summand.factors):
            for stray, kept in ((first, second), (second, first)):
                size = 1 if is_number(stray) else 2
                yield side.put(first, side.typed(kept), size, second)
    for summands in side.sums:
        for before, summand in pairwise(summands):
            yield Edit(Span(side.span(before.body).end, side.span(summand.body).end), "", 2)
        if len(summands) > 1:
            yield _without_first(side, *summands[:2])
    for node in side.nodes:
        match node:
            case Command(name=r"\sqrt", args=(inner,)):
                yield side.put(node, side.typed(inner), 1.25)
            case Command(name=r"\frac", args=(inner, _)):
                yield side.put(node, side.typed(inner), 2)
            case Group(opening=r"\left|", body=inner) | Scripted(base=inner, upper=None):
                yield side.put(node, side.typed(inner), 2)


def _without_first(side: Side, first: Summand, second: Summand) -> Edit:
    start = first.sign.start if first.sign else side.span(first.body).start
    return Edit(Span(start, side.span(second.body).start), "-" * second.is_negative, 2)


def lost_factors(side: Side, words: Vocabulary) -> Iterator[Edit]:
    scalars, arrays = words.of_kind(Kind.SCALAR), words.of_kind(Kind.ARRAY)
    for factor in ("-", "2", r"\frac{1}{2} ") if len(side.sums[0]) > 1 else ():
        yield side.put(side.root, f"{factor}({side.typed(side.root)})", 2)
    for summand in side.summands:
        body, text = summand.body, side.typed(summand.body)
        if not is_number(summand.factors[0]):
            yield side.put(body, f"2{text}", 1.25)
            yield side.put(body, rf"\frac{{1}}{{2}} {text}", 2.5)
            for name in scalars:
                yield side.put(body, f"{name} {text}", 2.25)
                yield side.put(body, rf"\frac{{1}}{{{name}}} {text}", 3.5)
                yield side.put(body, f"{name}^2 {text}", 3.5)
        places = [factor for factor in summand.factors if side.has_array(factor)]
        for script, size in (("", 2.25), (superscript(words.transpose), 3)):
            for name in (each + script for each in arrays):
                yield from (side.put(at, f"{name} {side.typed(at)}", size) for at in places)
                yield from (side.put(at, f"{side.typed(at)} {name}", size) for at in places[-1:])


def lost_summands(side: Side, words: Vocabulary) -> Iterator[Edit]:
    """In a count or an exponent. What is lost from a whole side is solved for."""
    for *_, last in (summands for summands in side.sums[1:] if summands[1:]):
        for name in () if side.has_array(last.body) else words.of_kind(Kind.SCALAR):
            yield from (side.put(last.body, f"{side.typed(last.body)}{s}{name}", 2.1) for s in "-+")


def conditions(side: Side, words: Vocabulary) -> Iterator[Edit]:
    """`E[Y]` for `E[Y | X]`, or the reverse."""
    for summand in side.summands:
        for operator, group in pairwise(scripted(factor).base for factor in summand.factors):
            if not isinstance(group, Group) or not side.is_average(operator):
                continue
            if is_conditional(group.body):
                yield side.put(group.body, side.typed(group.body.parts[0]), 1.75)
            else:
                inside = side.typed(group.body)
                yield from (side.put(group.body, inside + each, 1.75) for each in words.conditions)
