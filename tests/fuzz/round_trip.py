"""Both engines trust the reader, so it is tested by itself: terms are printed and read again."""

from random import Random

from mpmath import mp

from derive.interpret.readings import readings
from derive.read.errors import ReadError
from derive.read.tokens import tokenize
from derive.terms.latex import to_latex
from derive.terms.term import Symbol
from tests.fuzz.campaign import Fault
from tests.fuzz.reference import DIGITS, Beyond, Point, Undefined, are_close, array
from tests.fuzz.spellings import respelt
from tests.fuzz.terms import SCOPE, SYMBOLS, random_term


def _generic_point():
    """The reader does no algebra, so the values need not meet the givens."""
    rng = Random(0)
    point = Point({Symbol(name): array(mp.mpf(n)) for name, n in (("n", 3), ("m", 4), ("d", 2))})
    for symbol in SYMBOLS:
        rows, columns = point.lengths(symbol.shape)
        entries = [[mp.mpf(rng.uniform(0.2, 1.2)) for _ in range(columns)] for _ in range(rows)]
        point.values.setdefault(symbol, array(entries))
    return point


_POINT = _generic_point()


def round_trip(rng, campaign):
    term = random_term(rng)
    latex = respelt(rng, to_latex(term))
    try:
        statement = readings(SCOPE, tokenize(f"{latex} = 0"), is_lenient=False)[0].problem.statement
    except ReadError as error:
        raise Fault(f"{latex}\nis not read: {error.message}") from None
    again = statement.args[0]
    try:
        if again != term and not _have_one_value(term, again):
            raise Fault(f"{latex}\nis read as\n{to_latex(again)}")
    except Beyond:
        return
    campaign.tally["confirmed"] += 1


@mp.workdps(DIGITS)
def _have_one_value(term, again):
    try:
        expected = _POINT.value(term)
    except Undefined:
        raise Beyond from None
    try:
        return are_close(_POINT.value(again), expected, 1e-12)
    except Undefined:
        return False
