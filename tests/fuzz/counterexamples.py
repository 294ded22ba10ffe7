"""Each counterexample, read from the text that the user sees and evaluated by `reference`."""

import math
import re
from contextlib import suppress
from itertools import product

from mpmath import mp

from derive.judge.judge import judge
from derive.read.errors import ReadError
from derive.terms import build
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Symbol
from derive.terms.walk import instance, operations, subterms
from tests.fuzz import laws
from tests.fuzz.campaign import Fault
from tests.fuzz.mutations import mutated
from tests.fuzz.reference import DIGITS, ESTIMATED, Beyond, Point, Undefined, are_close, array

_NUMBER = r"-?\d+(?:/\d+|\.\d*)?(?:e[-+]?\d+)?"
_SHORT_PROOF = 500  # a proof is of no use here
_COMPARISONS = (Op.EQ, Op.NE, Op.LT, Op.LE)
_OF_LAWS = frozenset({Op.RANDOM, Op.IID, Op.INDEPENDENT, Op.HAS_LAW})  # which the tables meet
_SMOOTH = frozenset({Op.ADD, Op.MUL, Op.POWER, Op.PI, Op.EXPECTATION, Op.COVARIANCE, *_COMPARISONS})


def counterexamples(rng, campaign):
    """The reported values must meet the givens, make the claim false, and give the sides shown."""
    claim = mutated(rng, rng.choice(campaign.seeds).claim)
    try:
        problem = claim.problem()
    except ReadError:
        return
    judgement = judge(problem, _SHORT_PROOF)
    if judgement.reason != "counterexample":
        return
    campaign.tally["refuted"] += 1
    with mp.workdps(DIGITS), suppress(Beyond):
        if flaw := flaw_in(judgement.counterexample, problem):
            raise Fault(f"{flaw}: {claim}\n{judgement.message}: {judgement.counterexample}")
        campaign.tally["confirmed"] += 1


def flaw_in(example, problem):
    """What is wrong with the counterexample, if anything. Raises `Beyond`."""
    texts = {name: str(text) for name, text in (*example.sizes, *example.values)}
    statement, facts = _with_named_index(problem)
    is_rounded = any("." in text for text in texts.values())
    is_estimated = (ESTIMATED | {Op.HAS_LAW}) & operations(statement, *facts)
    point = _point(texts, statement, facts, 1e-7 if is_estimated else 1e-40)
    try:
        flaw = _flaw_at(point, example, statement, facts)
    except Undefined:
        flaw = "a side or a given is undefined"
    if flaw and is_rounded:
        raise Beyond  # the six digits shown may not be enough
    return flaw


def _flaw_at(point, example, statement, facts):
    outcomes = [point.having(values) for _, values in point.outcomes] or [point]
    for fact in facts:
        if _OF_LAWS.isdisjoint(operations(fact)) and not all(at.holds(fact) for at in outcomes):
            return "a given fails"
    if all(at.holds(statement) for at in outcomes):
        return "the claim holds"
    if isinstance(statement, Apply) and statement.op in _COMPARISONS:
        for sides in (statement.args, statement.args[::-1]):
            shown = zip(sides, (example.left, example.right), strict=True)
            if all(_is_shown_as(point, side, text) for side, text in shown):
                return None
        return "the sides are not those shown"
    return None


def _is_shown_as(point, side, text):
    try:
        return are_close(point.value(side), _matrix(text), 1e-4)
    except Beyond:
        return True


def _with_named_index(problem):
    """A claim for every index is refuted at one, which is shown among the values."""
    statement, facts = problem.statement, list(problem.givens.facts)
    while isinstance(statement, Bind) and statement.op == Op.FOR_ALL:
        index, (low, high) = Symbol(statement.variable.name, serial=-1), statement.args
        facts += [build.le(low, index), build.le(index, high)]
        statement = instance(statement, index)
    return statement, facts


def _point(texts, statement, facts, tolerance):
    symbols = {symbol.name: symbol for term in (statement, *facts) for symbol in term.free}
    point, tables = Point({}), []
    for name, text in texts.items():  # the sizes come first, and the families need them
        if "chance" in text or text.endswith(" always"):
            tables += _shown_laws(name, text, symbols)
        elif symbol := symbols.get(name.removeprefix("the outcome ")):
            point = point.having({symbol: _value(text, symbol, point)})
    tables += _named_laws(statement, facts, point)
    outcomes = [
        (math.prod(chance for chance, _ in rows), {s: x for _, row in rows for s, x in row.items()})
        for rows in (product(*tables) if tables else ())
    ]
    return Point(point.values, tolerance, tuple(outcomes))


def _named_laws(statement, facts, point):
    """The tables of one random scalar, or of two independent ones."""
    named = [fact for fact in facts if Op.HAS_LAW in operations(fact)]
    groups = [set(fact.args) for fact in facts if fact.op == Op.INDEPENDENT]
    if any(fact.op != Op.HAS_LAW for fact in named):
        raise Beyond
    named = [fact for fact in named if fact.args[0].free & statement.free]
    symbols = {fact.args[0] for fact in named}
    if len(named) > 2 or (len(named) == 2 and not any(symbols <= group for group in groups)):
        raise Beyond
    is_discrete = all(operations(fact) & laws.DISCRETE.keys() for fact in named)
    if not is_discrete and not all(map(_suits_quadrature, subterms(statement))):
        raise Beyond
    return [laws.table(fact, point) for fact in named]


def _suits_quadrature(part):
    match part:
        case Apply(Op.EXPECTATION, (_, _, *_)) | Apply(Op.COVARIANCE, (_, _, _, *_)):
            return False  # a condition
        case Apply(op) | Bind(op):
            return op in _SMOOTH
    return True


def _shown_laws(names, text, symbols):
    """The table of one random symbol, or of several scalars together."""
    rows = re.findall(r"[{;] ?([^{;]+?) with chance ([\d/]+)", text)
    rows = rows or [(text.removesuffix(" always"), "1")]
    own = [symbols.get(name) for name in names.strip("()").split(", ")]
    if "independently" in text or any(not symbol or symbol.ranges for symbol in own):
        raise Beyond
    table = []
    for shown, chance in rows:
        value = _matrix(shown)
        parts = [value] if len(own) == 1 else list(map(array, value.flat))
        if len(parts) != len(own):
            raise Beyond
        table.append((mp.mpf(chance), dict(zip(own, parts, strict=True))))
    return [table]


def _value(text, symbol, point):
    if symbol.parameters:
        return _polynomial(text)
    shape = point.lengths(symbol.shape)
    if not symbol.ranges:
        return _matrix(text).reshape(shape)
    spans = [range(low, high + 1) for low, high in map(point.lengths, symbol.ranges)]
    members = _matrix(f"[{re.sub('[][()]', '', text).replace(';', ',')}]").reshape(-1, *shape)
    return dict(zip(product(*spans), members, strict=True))


def _matrix(text):
    """From `1/2`, the column `(1, 2)` or the matrix `[1, 2; 3, 4]`."""
    rows = [row.split(", ") for row in text.strip("[]()").split("; ")]
    if not all(re.fullmatch(_NUMBER, entry) for row in rows for entry in row):
        raise Beyond
    entries = array([[mp.mpf(entry) for entry in row] for row in rows])
    return entries.T if text.startswith("(") else entries


def _polynomial(text):
    """From `t ↦ 2 t1^2 t2 - t2`, where the t are the entries of the arguments."""
    monomials = []
    for monomial in text.removeprefix("t ↦ ").replace(" - ", " + -").split(" + "):
        coefficient = _matrix(monomial.partition("t")[0].strip() or "1")
        powers = re.findall(r"t(\d*)\^?(\d*)", monomial)
        monomials.append((coefficient, [(int(at or 1) - 1, int(n or 1)) for at, n in powers]))

    def function(*arguments):
        entries = [entry for argument in arguments for entry in argument.flat]
        return sum(c * math.prod(entries[at] ** n for at, n in powers) for c, powers in monomials)

    return function
