"""Each file in claims/ has blocks: a `given` line, then true (+) and false (-) claims."""

import pytest

from derive.interpret.plain import problem
from derive.prove.proof import prove
from tests.fuzz.claims import OWN, seeds_in


@pytest.mark.parametrize("seed", list(seeds_in(OWN)), ids=lambda seed: seed.place)
def test_a_claim_is_proved_exactly_if_it_holds(seed):
    posed = problem(seed.claim.says, seed.claim.given).unfolded()
    assert (prove(posed) is not None) == seed.holds
