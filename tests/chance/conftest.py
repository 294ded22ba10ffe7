import pytest

from derive.interpret.plain import problem
from derive.judge.lower import Lowering
from numeric.chance.examine import examine
from numeric.search.finding import Effort


@pytest.fixture
def finding():
    """What the numeric side alone finds; the givens are separated by semicolons."""

    def find(givens, claim, effort=Effort.CONFIRM):
        posed = problem(claim, [given.strip() for given in givens.split(";") if given])
        return examine(Lowering().question(posed.unfolded()), effort)

    return find
