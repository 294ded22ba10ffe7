"""The first cases of each fuzzer, and planted faults that the fuzzers must notice."""

from dataclasses import replace
from unittest.mock import patch

import pytest
from mpmath import mp

from derive.judge.judge import judge
from derive.prove.calculus.differential.slopes import SLOPES
from derive.terms.ops import Op
from derive.terms.walk import apply
from tests.fuzz.campaign import Campaign, Fault
from tests.fuzz.claims import OWN, Claim, Seed, seeds_in
from tests.fuzz.counterexamples import flaw_in
from tests.fuzz.fuzzers import CASES
from tests.fuzz.reference import DIGITS
from tests.fuzz.soundness import mutants, rules


@pytest.mark.parametrize("fuzzer", CASES)
def test_the_first_cases_show_no_fault(fuzzer):
    campaign, count = Campaign(list(seeds_in(OWN))), CASES[fuzzer][0]
    for number in range(count):
        campaign.run(fuzzer, number)
    assert campaign.tally["confirmed"] >= count // 10


@pytest.mark.parametrize("fuzzer", [rules, mutants])
def test_a_wrong_rule_is_noticed(fuzzer):
    claim = Claim(r"\frac{d}{dx} \cos x = -\sin x", (r"x \in \mathbb{R}",))
    campaign = Campaign([Seed("planted", claim, holds=True)])
    with patch.dict(SLOPES, {Op.COS: lambda u: apply(Op.SIN, u)}), pytest.raises(Fault):
        for number in range(200):
            campaign.run(fuzzer, number)


@pytest.mark.parametrize(
    ("change", "flaw"),
    [
        ({}, None),
        ({"values": (("x", "1"),)}, "the claim holds"),
        ({"values": (("x", "-2"),)}, "a given fails"),
        ({"left": "17"}, "the sides are not those shown"),
    ],
)
def test_a_wrong_counterexample_is_noticed(change, flaw):
    problem = Claim("x^2 = x", ("x > 0",)).problem()
    with mp.workdps(DIGITS):
        assert flaw_in(replace(judge(problem).counterexample, **change), problem) == flaw
