"""Restates a claim as cases in which a failure is one point that can be drawn."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from numeric.graph import Node, Number, Symbol, inner, parts, rewrite, substitute, without_minus
from numeric.ops import Op
from numeric.rules.binders import as_limit
from numeric.rules.minima import Programme
from numeric.sampling.roles import conjuncts

_NEARBY = Fraction(1, 10**6)


@dataclass(frozen=True)
class Case:
    claim: Node
    facts: tuple[Node, ...]
    remark: str = ""  # what a failure of this case means for the whole claim
    sides: tuple[Node, Node] | None = None  # to show, if not those of `claim`
    required: bool = True  # the claim is not tested until this case has been

    def about(self, claim: Node, *more: Node) -> "Case":
        return replace(self, claim=claim, facts=(*self.facts, *more))


def cases(case: Case) -> Iterator[Case]:
    claim = case.claim
    match claim.op:
        case Op.FOR_ALL if claim.variable:
            body, low, high = claim.args
            index = claim.variable.twin(claim.variable.name)
            within = [Node(Op.INTEGER, index)]
            within += [Node(Op.LE, low, index), Node(Op.LE, index, high)]
            yield from cases(case.about(substitute(body, {claim.variable: index}), *within))
        case Op.IMPLIES:
            left, right = claim.args
            yield from _implication(case, left, right, "the premise holds and the conclusion fails")
        case Op.IFF:
            left, right = claim.args
            yield from _implication(case, left, right, "the left holds and the right fails")
            yield from _implication(case, right, left, "the right holds and the left fails")
        case Op.PROPORTIONAL:
            yield _proportional(case)
        case Op.ASYMPTOTIC:
            remark = "the ratio of the sides, whose limit is on the left, does not tend to 1"
            yield replace(case, claim=as_limit(claim), remark=remark)
        case Op.EQ | Op.LE | Op.LT:
            yield from _comparison(case)
        case _:
            yield case


def _implication(case: Case, premise: Node, conclusion: Node, remark: str) -> Iterator[Case]:
    """Points are drawn from the premise, which a point drawn blindly would almost never meet."""
    for branch in premise.args if premise.op == Op.OR else (premise,):
        narrowed = replace(case.about(conclusion, branch), remark=remark)
        yield from cases(replace(narrowed, required=case.required and branch is premise))


def _proportional(case: Case) -> Case:
    """The ratio is the same, and not zero, at a second value of the symbols."""
    left, right, *symbols = case.claim.args
    twins: dict[Symbol, Node] = {s: s.twin(f"{s.name}'") for s in symbols if isinstance(s, Symbol)}
    again = [substitute(fact, twins) for fact in case.facts if not fact.free.isdisjoint(twins)]
    top, bottom = inner(left, right), inner(right, right)
    ratio = top / bottom if left.shape else left / right
    moved = substitute(ratio, twins)
    checks = [Node(Op.EQ, ratio, moved), Node(Op.NE, ratio, Number(0))]
    if left.shape:
        checks.append(Node(Op.EQ, left, right * ratio))
    remark = "the ratio of the sides, shown here at both points, is zero or not constant"
    return replace(case.about(Node(Op.AND, *checks), *again), remark=remark, sides=(ratio, moved))


def _comparison(case: Case) -> Iterator[Case]:
    """A claimed minimiser or minimum is refuted by any better point."""
    left, right = case.claim.args
    for side, other in ((left, right), (right, left)):
        binder, negated = without_minus(side)
        if binder.op not in (Op.MINIMISE, Op.ARGMIN) or Programme.of(binder).is_quadratic:
            continue
        if binder.op == Op.ARGMIN and case.claim.op == Op.EQ and not negated:
            yield from _rivals(case, binder, other)
            return
        if binder.op == Op.MINIMISE and (case.claim.op == Op.EQ or negated == (side is left)):
            yield _beaten(case, binder, other, negated)
    yield case


def _at(binder: Node, point: Node) -> tuple[Node, Node]:
    """The objective and the constraint at a point."""
    assert binder.variable
    objective, condition = substitute(binder.args[0], {binder.variable: point}).args
    return objective, condition


def _rival(binder: Node) -> Symbol:
    assert binder.variable
    return binder.variable.twin(f"{binder.variable.name}'")


def _beaten(case: Case, binder: Node, claimed: Node, negated: bool) -> Case:
    objective, feasible = _at(binder, _rival(binder))
    claim = Node(Op.LE, -claimed if negated else claimed, objective)
    remark = "the objective, on the left, passes the claimed extreme, on the right"
    sides = (-objective if negated else objective, claimed)
    return replace(case.about(claim, feasible), remark=remark, sides=sides, required=False)


def _rivals(case: Case, binder: Node, claimed: Node) -> Iterator[Case]:
    rival = _rival(binder)
    (at_claimed, allowed), (_, feasible) = _at(binder, claimed), _at(binder, rival)
    remark = "the claimed point is not the one best point; shown are the objective there and at "

    # On an open boundary the formula says that no minimiser exists, so that side is undefined.
    closure = rewrite(allowed, lambda node: Node(Op.LE, *node.args) if node.op == Op.LT else node)
    strict = [fact for fact in conjuncts(allowed) if any(p.op == Op.LT for p in parts(fact))]
    inside = Node(Op.CASES, Node(Op.AND), Node(Op.AND, *strict))

    def against(point: Node, name: str, required: bool) -> Case:
        height, possible = _at(binder, point)
        excuses = Node(Op.EQ, point, claimed), Node(Op.NOT, possible)
        better = Node(Op.OR, *excuses, Node(Op.LT, at_claimed, height))
        contest = case.about(Node(Op.AND, closure, inside, better), feasible)
        return replace(contest, remark=remark + name, sides=(at_claimed, height), required=required)

    yield against(rival, rival.name, case.required)
    if not Programme.of(binder).is_discrete:
        step = claimed + (rival - claimed) * _NEARBY
        yield against(step, f"a millionth of the way from there to {rival.name}", False)
    yield against(-claimed, "its negative", False)
