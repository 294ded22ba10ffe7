"""The proof of a whole step: its domain, then the claim, then the claim with earlier steps."""

from contextlib import closing, suppress
from dataclasses import dataclass

from derive.prove.context import OutOfBudget
from derive.prove.domain import domain
from derive.prove.facts import MARGINS
from derive.prove.prover import Prover
from derive.prove.session import BUDGET, Session
from derive.terms.givens import Problem
from derive.terms.latex import to_latex
from derive.terms.ops import SQUARE_PROPERTIES, Op
from derive.terms.term import Apply, Symbol, Term
from derive.terms.walk import operations

_ARITHMETIC = (Op.ADD, Op.MUL)
_MAY_MAKE_INVERTIBLE = SQUARE_PROPERTIES | {Op.FULL_COLUMN_RANK, Op.EQ, Op.NE, Op.LT, Op.HAS_LAW}


@dataclass(frozen=True)
class Proof:
    conditions: tuple[str, ...]  # beyond the givens, in words or LaTeX
    rules: tuple[str, ...]
    needs_confirming: bool = False  # a rule took something for granted, such as SymPy's answer


def prove(problem: Problem, budget: int = BUDGET) -> Proof | None:
    """A proof of an unfolded problem, if the budget allows one. May raise `TimedOut`."""
    symbols = problem.statement.free
    lemmas = [lemma for lemma in problem.lemmas if not lemma.free.isdisjoint(symbols)]
    proof = _attempt(problem, [], budget)
    return _attempt(problem, lemmas, budget // 2) if lemmas and not proof else proof


def _attempt(problem: Problem, lemmas: list[Term], budget: int) -> Proof | None:
    session = Session(budget)
    with suppress(OutOfBudget, RecursionError), closing(Prover(problem.givens, session)) as prover:
        return _proof(problem.statement, lemmas, prover)
    return None


def _proof(statement: Term, lemmas: list[Term], prover: Prover) -> Proof | None:
    needed, session = _not_given(statement, prover), prover.session
    prover = prover.assuming(*needed)
    # A lemma was proved only where it is defined, so it serves only if that is so here.
    usable = [lemma for lemma in lemmas if not _not_given(lemma, prover)]
    if (lemmas and not usable) or not prover.assuming(*usable).holds(statement):
        return None
    conditions = (*map(to_latex, needed), *session.conditions)
    rules = tuple(dict.fromkeys(session.rules))
    return Proof(tuple(dict.fromkeys(conditions)), rules, bool(session.conditions))


def _not_given(statement: Term, prover: Prover) -> list[Term]:
    """What must be so for the statement to be defined, beyond what the givens show at once."""
    return [fact for fact in domain(statement) if not _is_evident(fact, prover)]


def _is_evident(fact: Term, prover: Prover) -> bool:
    """Only an inverse is worth a search, and only if more is given than sizes."""
    givens = prover.givens.facts
    if isinstance(fact, Apply) and fact.op in MARGINS:
        loose = _loose_symbols(fact.args).difference(*[given.free for given in givens])
        return not loose and prover.shows_aside(fact, search=False)
    is_worth_it = Op.INVERTIBLE in operations(fact) and any(
        not operations(given).isdisjoint(_MAY_MAKE_INVERTIBLE) for given in givens
    )
    return prover.shows_aside(fact, search=is_worth_it)


def _loose_symbols(operands: tuple[Term, ...]) -> set[Term]:
    """Those that stand just once, in sums and products, and so can give them any sign."""
    loose: set[Term] = set()
    seen: set[Term] = set()
    for operand in operands:
        own: set[Term] = {operand} if isinstance(operand, Symbol) else set()
        if isinstance(operand, Apply) and operand.op in _ARITHMETIC:
            own = _loose_symbols(operand.args)
        loose = (loose - operand.free) | (own - seen)
        seen |= operand.free
    return loose
