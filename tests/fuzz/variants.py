"""A true claim in other letters, another order and other spellings keeps its verdict."""

from dataclasses import replace
from functools import lru_cache

from derive.judge.judge import judge
from derive.read.errors import ReadError
from derive.terms.givens import Givens, Problem
from derive.terms.ops import Op
from derive.terms.term import Apply, Bind, Symbol
from derive.terms.walk import resize, rewrite, size_letters, subterms
from tests.fuzz.campaign import Fault, described
from tests.fuzz.spellings import respelt

_COMMUTING = {Op.ADD, Op.MUL, Op.MAXIMUM, Op.MINIMUM, Op.EQ, Op.NE, Op.IFF, Op.INDEPENDENT}
_NAMES = [*"abcfghjklmnopqrsuvwxyzACDFGHJKLMNOQRSUVWXYZ", r"\alpha", r"\beta", r"\mu", r"\tau"]


def variants(rng, campaign):
    claim = rng.choice(campaign.true_claims)
    other = replace(claim, says=respelt(rng, claim.says))
    try:
        problem = _reordered(rng, _renamed(rng, other.problem()))
    except ReadError as error:
        raise Fault(f"{other}\nis not read: {error.message}") from None
    before, after = _judgement(claim), judge(problem)
    if "timeout" in (before.reason, after.reason):
        return
    if before.verdict != after.verdict:
        raise Fault(f"{other}\nwas {before.verdict}, but {after.message}:\n{described(problem)}")
    campaign.tally["confirmed"] += 1


@lru_cache(maxsize=4096)
def _judgement(claim):
    return judge(claim.problem())


def _renamed(rng, problem):
    """Symbols of one name keep one name, as a bound variable stands for its namesake."""
    terms = [problem.statement, *problem.givens.facts]
    parts = [part for term in terms for part in subterms(term)]
    symbols = {s for part in parts for s in part.free}
    symbols |= {part.variable for part in parts if isinstance(part, Bind)}
    old = sorted({symbol.name for symbol in symbols})
    names = dict(zip(old, rng.sample([n for n in _NAMES if n not in old], len(old)), strict=True))

    def rename(part):
        if isinstance(part, Bind):
            return replace(part, variable=rename(part.variable))
        if isinstance(part, Symbol):
            return replace(part, name=names.get(part.name, part.name))
        return part

    sizes = {Symbol(size): Symbol(names[size]) for term in terms for size in size_letters(term)}
    statement, *facts = (rewrite(resize(term, sizes), rename) for term in terms)
    return Problem(statement, Givens(tuple(facts)))


def _reordered(rng, problem):
    def shuffled(part):
        is_negation = isinstance(part, Apply) and Op.INFINITY in map(_head, part.args)
        if isinstance(part, Apply) and part.op in _COMMUTING and not is_negation:
            return replace(part, args=tuple(rng.sample(part.args, len(part.args))))
        return part

    facts = rng.sample(problem.givens.facts, len(problem.givens.facts))
    return Problem(rewrite(problem.statement, shuffled), Givens(tuple(facts)))


def _head(term):
    return term.op if isinstance(term, Apply) else None
