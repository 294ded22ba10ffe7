"""The promises that a refutation rests on."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from numeric.chance.bounds.confidence import is_too_many, least_mean
from numeric.chance.bounds.intervals import Interval
from numeric.chance.densities import written_out
from numeric.chance.exact.moments import Marginal, polynomial_rule
from numeric.chance.setting.simplex import mixture
from numeric.evaluator import evaluator
from numeric.graph import Node, Number
from numeric.ops import Op
from numeric.search.finding import Outcome
from numeric.truth import Undefined

QUARTER = fmpq(1, 4)


def law(op, *parameters):
    return Node(op, *(Number(parameter) for parameter in parameters))


def value(node):
    return float(arb(evaluator({}).value(written_out(node))))


@pytest.mark.parametrize(
    ("op", "parameters", "reference"),
    [
        (Op.NORMAL_LAW, (), stats.norm()),
        (Op.UNIFORM_LAW, (), stats.uniform()),
        (Op.LAPLACE_LAW, (), stats.laplace()),
        (Op.STUDENT_LAW, (9,), stats.t(9)),
        (Op.GAMMA_LAW, (QUARTER,), stats.gamma(0.25)),
        (Op.BETA_LAW, (2, 5), stats.beta(2, 5)),
        (Op.POISSON_LAW, (3,), stats.poisson(3)),
        (Op.BINOMIAL_LAW, (70, QUARTER), stats.binom(70, 0.25)),
        (Op.GEOMETRIC_LAW, (QUARTER,), stats.geom(0.25)),
    ],
)
def test_the_sparse_grid_gives_every_mixed_moment(op, parameters, reference):
    rule = polynomial_rule([Marginal(op, tuple(map(fmpq, parameters)))] * 3, degree=4, most=100)
    for powers in ((4, 0, 0), (0, 1, 3), (2, 0, 2), (1, 2, 1)):
        found = sum(w * x ** powers[0] * y ** powers[1] * z ** powers[2] for w, (x, y, z) in rule)
        expected = np.prod([reference.moment(power) for power in powers])
        assert float(found) == pytest.approx(expected, abs=1e-9)


FAMILIES = [
    (Op.NORMAL_LAW, (1, 4), (0, 2), lambda mean, variance: stats.norm(mean, variance**0.5)),
    (Op.GAMMA_LAW, (3, 2), (2, 5), lambda shape, rate: stats.gamma(shape, scale=1 / rate)),
    (Op.BETA_LAW, (2, 3), (4, 2), stats.beta),
    (Op.LAPLACE_LAW, (1, 2), (0, 3), stats.laplace),
    (Op.UNIFORM_LAW, (0, 1), (-1, 3), lambda low, high: stats.uniform(low, high - low)),
]


@pytest.mark.parametrize(("op", "first", "second", "reference"), FAMILIES)
def test_densities_and_divergences_match_a_library(op, first, second, reference):
    p, q = reference(*first), reference(*second)
    assert value(Node(Op.DENSITY, law(op, *first), Number(1) / 4)) == pytest.approx(p.pdf(0.25))
    expected, _ = integrate.quad(
        lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), *p.interval(1 - 1e-9)
    )
    divergence = Node(Op.DIVERGENCE, law(op, *first), law(op, *second))
    assert value(divergence) == pytest.approx(expected, rel=1e-5)


def test_a_density_is_zero_off_the_support_and_undefined_for_bad_parameters():
    assert value(Node(Op.DENSITY, law(Op.POISSON_LAW, 2), Number(1) / 2)) == 0
    with pytest.raises(Undefined):
        value(Node(Op.DENSITY, law(Op.POISSON_LAW, -2), Number(1)))


RATIONALS = st.fractions(-50, 50, max_denominator=1000).map(
    lambda x: fmpq(x.numerator, x.denominator)
)


@settings(derandomize=True, deadline=None)
@given(RATIONALS, RATIONALS, RATIONALS.filter(bool))
def test_intervals_hold_the_exact_value(a, b, c):
    x, y, z = map(Interval.of, (a, b, c))
    with np.errstate(all="ignore"):
        found = (x * y + -(x * x)).power(fmpq(3)) * z.reciprocal()
    low, high = (fmpq(*end.item().as_integer_ratio()) for end in (found.low, found.high))
    assert low <= (a * b - a * a) ** 3 / c <= high


def test_the_inverse_of_an_interval_matrix_holds_the_inverse_of_each_member():
    middle = np.random.default_rng(0).normal(size=(3, 3, 50))
    found = Interval(middle - 1e-4, middle + 1e-4).inverse()
    member = np.moveaxis(np.linalg.inv(np.moveaxis(middle + 1e-4, 2, 0)), 0, 2)
    assert (found.low <= member).all() and (member <= found.high).all()
    assert np.median(found.high - found.low) < 0.1


@pytest.mark.parametrize(
    "reference", [stats.lognorm(3), stats.pareto(1.2), stats.gamma(0.02), stats.bernoulli(0.01)]
)
def test_the_bound_on_a_mean_errs_no_more_often_than_it_says(reference):
    samples = reference.rvs((1000, 200), random_state=0).astype(float)
    bounds = np.array([least_mean(draws, false_alarm=0.05) for draws in samples])
    assert (bounds > reference.mean()).mean() <= 0.05
    assert least_mean(samples.ravel()) > reference.mean() / 4


def test_the_bound_on_a_count_is_no_bolder_than_the_exact_binomial_test():
    first = next(hits for hits in range(2000) if is_too_many(hits, 2000, 0.01, false_alarm=1e-6))
    assert 1e-9 < stats.binom(2000, 0.01).sf(first - 1) < 1e-6


def test_a_mixture_is_exact_or_absent():
    points = list(map(fmpq, (-2, 0, 1, 3)))
    moments = [[x**power for x in points] for power in range(3)]
    spent = []
    weights = mixture(
        [[*row, fmpq(t)] for row, t in zip(moments, (1, 0, 2), strict=True)], spent.append
    )
    assert [sum(w * row[k] for k, w in weights.items()) for row in moments] == [1, 0, 2]
    assert min(weights.values()) > 0
    assert not mixture(
        [[*row, fmpq(t)] for row, t in zip(moments, (1, 0, 7), strict=True)], spent.append
    )


def test_no_claim_of_the_calibration_is_refuted():
    calibration = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "calibration.py"))
    outcomes = [
        calibration["run"](seed).outcome for seed in range(4 * len(calibration["TEMPLATES"]))
    ]
    assert Outcome.FAILS not in outcomes
    assert outcomes.count(Outcome.HOLDS) > 0.7 * len(outcomes)
