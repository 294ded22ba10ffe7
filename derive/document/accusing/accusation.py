"""Lets a failure stand only if no reasonable reading makes the step true."""

from derive.document.accusing.case import Case
from derive.document.accusing.excuses import excuse_for, names_a_size
from derive.document.claims import Claim
from derive.document.evidence import support
from derive.document.knowledge import spelt, transposed_in
from derive.document.prose import conventions
from derive.document.prose.cues import Cue
from derive.document.weighing import Outcome
from derive.interpret.guesses import core_letter
from derive.interpret.scope import Scope
from derive.judge.verdict import Verdict
from derive.read.alphabet import unbolded
from derive.read.errors import Fault
from derive.terms.ops import Op
from derive.terms.size import UNIT
from derive.terms.term import Apply
from derive.terms.walk import operations, subterms


def accusing(claim: Claim, outcome: Outcome) -> Outcome:
    if not outcome.fails:
        return outcome
    if outcome.reading is None:
        if claim.is_prepared and outcome.judgement.verdict == Verdict.REFUTED:
            return outcome
        message = f"{outcome.judgement.message}; declare the shapes that are meant"
        return outcome.saying(Verdict.UNCHECKED, Fault.GUESSED_SHAPE.value, message)
    case = Case(claim, outcome.reading.problem)
    if outcome.judgement.reason == "undefined" and case.unexplained:
        return outcome.saying(Verdict.UNCHECKED, "undefined", outcome.judgement.message)
    if lost := _lost_function(claim, outcome):
        return outcome.saying(Verdict.UNCHECKED, "opaque", f"it rests on what `{lost}` is")
    excuse = excuse_for(case)
    if excuse is names_a_size and outcome.scope.meanings and not claim.is_prepared:
        # Read afresh, the step itself may say which size that is.
        afresh = accusing(claim, claim.weighed(Scope()))
        if afresh.has_counterexample:
            return afresh
    if excuse:
        return outcome.saying(excuse.verdict, excuse.reason, excuse.message)
    if hint := support.doubt(claim, outcome) or _by_any_allowance(case):
        return outcome.saying(Verdict.UNCHECKED, "missing-given", hint)
    return outcome.suspected() if case.undeclared else outcome


def _by_any_allowance(case: Case) -> str | None:
    return _missing_givens(case) or _by_geometry(case) or _as_scalars(case)


def _by_geometry(case: Case) -> str | None:
    """A declaration gives a vector's shape, and leaves "a unit vector" to the prose."""
    if not case.claim.may_rest_on(Cue.GEOMETRY):
        return None
    for allowance in dict.fromkeys(conventions.geometric(sorted(case.unexplained, key=repr))):
        granted = allowance.granted(case.problem)
        if allowance.facts and case.claim.scales.judges.quick(granted).verdict == Verdict.PROVED:
            return _holding_with(allowance)
    return None


def _holding_with(allowance: conventions.Allowance) -> str:
    return f"it is false as read, but holds with the givens {allowance.quoted}"


def _lost_function(claim: Claim, outcome: Outcome) -> str | None:
    """A function of the link that the failing reading did not know, and may have multiplied by."""
    said = spelt(claim.link.tokens)
    lost = claim.knowledge.inferred.meanings.keys() - outcome.scope.meanings.keys()
    letters = (core_letter(key) for key in sorted(lost) if key.endswith(")"))
    return next((letter for letter in letters if f" {letter} ( " in said), None)


def _as_scalars(case: Case) -> str | None:
    """Where no product shows them to be matrices, the letters may now stand for numbers."""
    has_matrices = any(UNIT not in symbol.shape for symbol in case.undeclared)
    if case.claim.is_prepared or not has_matrices or Op.MATMUL in operations(case.relation):
        return None
    bare = case.claim.weighed(Scope())
    if bare.reading is None or bare.holds:
        return "it is false as read, but not if its symbols are scalars"
    return _missing_givens(Case(case.claim, bare.reading.problem))


def _missing_givens(case: Case) -> str | None:
    """Says under which unstated givens the step would hold, if there are any."""
    claim, problem = case.claim, case.problem
    # One who transposes a matrix does not take it as symmetric, unless this very step does so.
    asymmetric = claim.knowledge.transposed - transposed_in(claim.link)
    symbols = [
        symbol
        for symbol in case.undeclared
        if symbol.shape.columns == UNIT or unbolded(symbol.name) not in asymmetric
    ]
    allows_dependence = any(
        isinstance(part, Apply) and part.op == Op.COVARIANCE and part.args[0] != part.args[1]
        for part in subterms(case.relation)
    )
    is_silent = not claim.is_prepared and not allows_dependence
    independent = is_silent or claim.may_rest_on(Cue.INDEPENDENCE)
    allowances = dict.fromkeys(conventions.generous(problem, symbols, independent))
    for number, allowance in enumerate(each for each in allowances if each.facts):
        verdict = claim.scales.judges.full(allowance.granted(problem)).verdict
        if verdict in (Verdict.PROVED, Verdict.TESTED):
            return _holding_with(allowance)
        if verdict != Verdict.REFUTED and number == 0:
            return f"it is false as read, but is not decided with the givens {allowance.quoted}"
    return None
