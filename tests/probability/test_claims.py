"""Each block of a file in `claims` is givens, then true claims (+) and their false twins (-)."""

from pathlib import Path

import pytest

from derive.interpret.plain import problem
from derive.prove.proof import prove


def cases():
    for path in sorted(Path(__file__).with_name("claims").glob("*.txt")):
        given = []
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line[:2] in ("+ ", "- "):
                yield pytest.param(line[2:], given, line[0] == "+", id=f"{path.stem}:{number}")
            else:
                given = [*given, line] if line else []


@pytest.mark.parametrize(("claim", "given", "holds"), list(cases()))
def test_exactly_the_true_claims_are_proved(claim, given, holds):
    assert (prove(problem(claim, given).unfolded()) is not None) == holds
