"""Works an expression out, and has the answer judged like any other step."""

from collections.abc import Iterator
from dataclasses import replace

from derive.judge.judge import judge
from derive.judge.verdict import Judgement, Verdict
from derive.prove.context import OutOfBudget, TimedOut
from derive.prove.domain import domain
from derive.prove.prover import Prover
from derive.terms import build
from derive.terms.givens import Givens, Problem
from derive.terms.latex import to_latex
from derive.terms.ops import AVERAGES, BINDERS, INDEX_BINDERS, Op
from derive.terms.size import SCALAR
from derive.terms.term import Apply, Bind, Named, Term, is_statement
from derive.terms.textbook import length, textbook_form
from derive.terms.walk import children, instance, map_children, operations, subterms, unfold

# Wherever one of these stands, the question is to be rid of it.
_ALWAYS_ASKED = AVERAGES | (BINDERS - INDEX_BINDERS) | {Op.MEDIAN, Op.DIVERGENCE}
# These may well stand in an answer, unless they are what the whole question asks for.
_ASKED_OUTERMOST = frozenset({Op.SUM, Op.PRODUCT, Op.TRACE, Op.DETERMINANT, Op.RANK})


class NoClosedForm(ValueError):
    """The message says how far the work got, or why its result was not trusted."""


def answer(term: Term, givens: Givens) -> tuple[Term, Judgement]:
    """A term without the operators asked for, and the judgement that it equals the question."""
    problem = Problem(term, givens.bearing_on(term)).unfolded()
    asked = _asked(problem.statement)
    try:
        prover = Prover(problem.givens.plus(*domain(problem.statement)))
        found = prover.simplify(problem.statement)
        layouts = [*_factorised(found, prover), found]
        spellings = _authors_spellings(term, asked, prover)
    except (OutOfBudget, TimedOut, RecursionError):
        raise NoClosedForm("working it out takes more than one step is allowed") from None
    readable = min((textbook_form(_respelt(each, spellings)) for each in layouts), key=length)
    if left := asked & operations(found):
        hint = "; give the law or the moments that it needs" if left & AVERAGES else ""
        raise NoClosedForm(f"no closed form was found beyond {to_latex(readable)}{hint}")
    for candidate in dict.fromkeys((readable, found)):
        judgement = judge(Problem(build.eq(term, candidate), givens))
        if judgement.verdict == Verdict.PROVED:
            message = f"it equals {to_latex(candidate)}"
            return candidate, replace(judgement, reason="closed-form", message=message)
    raise NoClosedForm(f"{to_latex(found)} was found, but not confirmed: {judgement.message}")


def _asked(term: Term) -> frozenset[Op]:
    outermost = {term.op} if isinstance(term, Apply | Bind) else set()
    return (operations(term) & _ALWAYS_ASKED) or (_ASKED_OUTERMOST & outermost)


def _factorised(term: Term, prover: Prover) -> Iterator[Term]:
    if term.shape == SCALAR and Op.INFINITY not in operations(term):
        powers = prover.factors(term)
        yield build.mul(*(build.power(base, build.number(exponent)) for base, exponent in powers))


def _authors_spellings(term: Term, asked: frozenset[Op], prover: Prover) -> dict[Term, Term]:
    """For the normal form of each part of the question, that part if it is shorter."""
    spellings: dict[Term, Term] = {}
    for part in subterms(_at_points(term)):
        is_usable = part.free <= term.free and asked.isdisjoint(operations(part))
        if is_usable and asked and children(part) and not _is_about(part):
            normal = prover.simplify(unfold(part))
            if length(part) < length(spellings.get(normal, normal)):
                spellings[normal] = part
    return spellings


def _is_about(part: Term) -> bool:
    """Whether the part states or constrains, and so has no value of its own."""
    return is_statement(part) or Op.WHERE in operations(part)


def _at_points(term: Term) -> Term:
    """Each derivative replaced by its body, in the symbol at which it is taken."""
    if isinstance(term, Bind) and term.op == Op.DERIVATIVE:
        return _at_points(instance(term, term.args[0]))
    if isinstance(term, Named) and Op.DERIVATIVE in operations(term):
        return _at_points(term.body)
    return term


def _respelt(term: Term, spellings: dict[Term, Term]) -> Term:
    return spellings.get(term) or map_children(term, lambda part: _respelt(part, spellings))
