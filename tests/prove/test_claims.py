"""Each file in claims/ has blocks: a `given` line, then true (+) and false (-) claims."""

from pathlib import Path

import pytest

from derive.interpret.plain import problem
from derive.prove.proof import prove


def claims():
    for path in sorted((Path(__file__).parent / "claims").glob("*/*.txt")):
        given = []
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            mark, _, text = line.partition(" ")
            if mark == "given":
                given = text.split(" ;; ") if text else []
            elif mark:
                yield pytest.param(
                    text, given, mark == "+", id=f"{path.parent.name}/{path.stem}:{number}"
                )


@pytest.mark.parametrize(("claim", "given", "holds"), list(claims()))
def test_a_claim_is_proved_exactly_if_it_holds(claim, given, holds):
    assert (prove(problem(claim, given).unfolded()) is not None) == holds
