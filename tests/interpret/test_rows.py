"""From tokens to links and trees, before any meaning."""

import pytest

from derive.read.chains import Tail, read_chains
from derive.read.errors import Fault, ReadError
from derive.read.parser import parse
from derive.read.spelling import canonical
from derive.read.syntax import Integral, written
from derive.read.tokens import texts_of, tokenize


def tree(latex):
    return parse(canonical(tokenize(latex)))


def test_a_comma_ends_a_relation_before_an_aligned_one():
    chains = read_chains(canonical(tokenize(r"p \ge 0, \quad \sum p &= 1")), Tail())
    assert ["".join(texts_of(link.relation)) for link in chains.links] == [r"p\ge0", r"\sump=1"]


def test_one_integral_sign_may_stand_for_two():
    outer = tree(r"\int f dx dy")
    assert isinstance(outer.body, Integral)
    assert (written(outer.body.variable), written(outer.variable)) == ("x", "y")


def test_a_size_called_d_is_no_differential():
    assert written(tree(r"\int d(d + 1) x \, dx").body) == "d(d+1)x"


@pytest.mark.parametrize("latex", ["(" * 50 + "x" + ")" * 50, "x_{" + r"\cdot" * 2000 + "}"])
def test_deep_nesting_is_refused(latex):
    with pytest.raises(ReadError) as refusal:
        tree(latex)
    assert refusal.value.reason == Fault.LIMIT
