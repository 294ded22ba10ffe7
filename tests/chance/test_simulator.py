import threading

import numpy as np
import pytest
from scipy import stats

from numeric.results import (
    bias_variance,
    edge_length,
    hat_matrix,
    learning_curves,
    least_squares,
    nearest_distance,
    prediction_error,
)
from numeric.results.measurement import Histogram, Measurement, Moments
from numeric.results.simulator import Simulator
from numeric.results.source import Source

QUICK = Simulator(effort=0.02)


@pytest.mark.parametrize(
    ("draw", "law"), [("normal", stats.norm), ("uniform", stats.uniform(-1, 2))]
)
def test_draws_have_their_law(draw, law):
    values = getattr(Source(1, 0), draw)(3, 33_333).ravel()
    assert stats.kstest(values, law.cdf).pvalue > 1e-3


def test_streamed_summaries_match_those_of_the_whole_sample():
    values = np.random.default_rng(0).beta(2, 5, 10_000)
    moments, histogram = Moments(), Histogram()
    for block in np.split(values, 10):
        moments.add(block)
        histogram.add(block)
    assert moments.mean().value == pytest.approx(values.mean())
    assert moments.variance().value == pytest.approx(values.var())
    assert histogram.quantile(0.3).value == pytest.approx(np.quantile(values, 0.3), abs=1e-3)
    assert histogram.quantile(0.3).covers(stats.beta(2, 5).ppf(0.3))
    assert not histogram.quantile(0.3).covers(stats.beta(2, 5).ppf(0.35))


def test_the_seed_changes_a_result_and_the_number_of_threads_does_not():
    one, three = (learning_curves.simulate(Simulator(effort=0.02, threads=n)) for n in (1, 3))
    assert one == three != learning_curves.simulate(Simulator(seed=1, effort=0.02))


def test_progress_counts_up_to_the_total():
    seen = []
    nearest_distance.simulate(Simulator(effort=0.02, progress=lambda *at: seen.append(at)))
    assert seen == sorted(set(seen))
    assert seen[-1][0] == seen[-1][1]


def test_an_interrupt_stops_a_long_run_and_leaves_no_thread():
    def interrupt(_done, _total):
        raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        bias_variance.simulate(Simulator(effort=1e6, progress=interrupt))
    assert threading.active_count() == before


def test_descent_finds_the_weights_that_a_solver_finds():
    found = least_squares.simulate(QUICK, points=30, features=12)
    solved = np.linalg.lstsq(found.inputs, found.labels, rcond=None)[0]
    assert all(map(Measurement.covers, found.best_weights, solved))


@pytest.mark.parametrize(
    ("module", "sizes", "message"),
    [
        (edge_length, {"share": 1.5}, "between 0 and 1"),
        (nearest_distance, {"points": 0}, "must be positive"),
        (hat_matrix, {"points": 10**6}, "the limit is"),
        (prediction_error, {"points": 6, "dimension": 5}, "at least 13 points"),
    ],
)
def test_bad_sizes_are_refused(module, sizes, message):
    with pytest.raises(ValueError, match=message):
        module.simulate(QUICK, **sizes)
