"""Each file in claims/ lists givens, then claims that must be proved and twins that must not."""

from pathlib import Path

import pytest

from derive.interpret.plain import problem
from derive.prove.prover import prove


def claims():
    for path in sorted(Path(__file__).with_name("claims").glob("*.txt")):
        givens = []
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            kind, _, text = line.partition(":")
            if kind == "given":
                givens = [given.strip() for given in text.split(";") if given.strip()]
            elif line:
                holds = {"true": True, "false": False}[kind]
                yield pytest.param(text.strip(), givens, holds, id=f"{path.stem}:{number}")


@pytest.mark.parametrize(("claim", "givens", "holds"), list(claims()))
def test_a_claim_is_proved_just_when_it_holds(claim, givens, holds):
    assert (prove(problem(claim, givens).unfolded()) is not None) == holds
