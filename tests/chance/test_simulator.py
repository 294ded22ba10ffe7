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
    nearest_neighbour,
    prediction_error,
)
from numeric.results.fitting import fit_weights
from numeric.results.laws import normal, uniform
from numeric.results.measurement import Measurement
from numeric.results.simulator import Simulator

QUICK = Simulator(effort=0.02)


def drawn(draw, effort=0.002):
    blocks = []

    def keep(values):
        blocks.append(values)
        return {}

    Simulator(effort=effort, threads=1).moments(keep, values=draw)
    return np.concatenate(blocks)


@pytest.mark.parametrize("shape", [(), (3,), (10, 20), (2, 1000)])
@pytest.mark.parametrize(("draw", "law"), [(normal, stats.norm), (uniform, stats.uniform(-1, 2))])
def test_draws_have_their_law_and_do_not_move_together(draw, law, shape):
    values = drawn(draw(*shape))
    assert values.shape[1:] == shape
    columns = values.reshape(len(values), -1)[:, :30].T
    assert min(stats.kstest(column, law.cdf).pvalue for column in columns) > 1e-4
    assert np.abs(np.corrcoef(columns) - np.eye(len(columns))).max() < 0.15


def test_a_gaussian_draw_is_near_its_quantile_and_exact_in_the_tails():
    words = np.append(np.arange(-(2**31), 2**31, 9973), 2**31 - 1).astype(np.int32)
    values, exact = normal().law(words), stats.norm.ppf((words + 0.5) / 2**32 + 0.5)
    assert np.abs(stats.norm.cdf(values) - stats.norm.cdf(exact)).max() < 2**-15
    assert values[abs(exact) > 3.1] == pytest.approx(exact[abs(exact) > 3.1], rel=1e-6)
    assert np.mean(values.astype(float) ** 2) == pytest.approx(np.mean(exact**2), rel=1e-6)


def test_streamed_summaries_match_those_of_the_whole_sample():
    def experiment(values):
        return {"square": values**2}

    simulator, squares = Simulator(effort=0.2), drawn(uniform(3), 0.2).astype(float) ** 2
    moments = simulator.moments(experiment, values=uniform(3))["square"]
    assert moments.mean().value == pytest.approx(squares.mean())
    assert moments.variance().value == pytest.approx(squares.var())
    quantile = simulator.histograms(experiment, values=uniform(3))["square"].quantile(0.3)
    assert quantile.value == pytest.approx(np.quantile(squares, 0.3), abs=1e-4)
    assert quantile.covers(0.09) and not quantile.covers(0.095)


@pytest.mark.parametrize(("size", "gain"), [(4, 100), (300, 3)])
def test_evenly_spread_trials_beat_independent_ones(size, gain):
    def experiment(noise):
        return {"length": np.square(noise).sum(axis=1)}

    simulators = [Simulator(seed, effort=0.02, threads=1) for seed in range(10)]
    found = [each.moments(experiment, noise=normal(size))["length"].mean() for each in simulators]
    error_if_independent = 2 * size / len(drawn(normal(size), 0.02))
    assert np.mean([(each.value - size) ** 2 for each in found]) < error_if_independent / gain


@pytest.mark.parametrize(
    ("quantity", "mean"),
    [
        (lambda z: z**4, 3),
        (lambda z: np.exp(2 * z), np.exp(2)),
        (lambda z: np.exp(4 * z), np.exp(8)),
        (lambda z: z > 1e-4, stats.norm.sf(1e-4)),  # a step just inside one of the even ranges
    ],
)
def test_intervals_cover_skewed_and_stepped_quantities(quantity, mean):
    for seed in range(40):
        simulator = Simulator(seed, effort=0.001, threads=1)
        found = simulator.moments(lambda z: {"it": quantity(z)}, z=normal())
        assert found["it"].mean().covers(mean)


@pytest.mark.parametrize("dimension", [10, 20, 200])
def test_a_variance_that_rare_trials_make_up_is_covered(dimension):
    mean, mean_square = (
        (np.sqrt(np.pi / rate) * (stats.norm.cdf(np.sqrt(2 * rate)) - 0.5)) ** dimension
        for rate in (8, 16)
    )
    found = nearest_neighbour.simulate(QUICK, points=1, dimension=dimension)
    assert found.bump.variance.covers(mean_square - mean**2)


@pytest.mark.parametrize("order", "CF")
def test_a_fit_is_the_same_in_either_layout(order):
    inputs, labels = np.random.default_rng(0).normal(size=(2, 6, 3, 9))
    weights = fit_weights(inputs.copy(order), labels.copy(order))
    assert weights == pytest.approx(labels @ np.linalg.pinv(inputs))


@pytest.mark.parametrize(
    ("outcome", "message"),
    [(lambda z: z.sum(), "a row for each trial"), (lambda z: z * np.nan, "not finite")],
)
def test_a_faulty_experiment_is_refused(outcome, message):
    with pytest.raises(ValueError, match=message):
        QUICK.moments(lambda z: {"it": outcome(z)}, z=normal())["it"].mean()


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
        (learning_curves, {"noise": 1e30}, "between 1e-6 and 1e6"),
        (hat_matrix, {"points": 10**6}, "the limit is"),
        (prediction_error, {"points": 6, "dimension": 5}, "at least 13 points"),
    ],
)
def test_bad_sizes_are_refused(module, sizes, message):
    with pytest.raises(ValueError, match=message):
        module.simulate(QUICK, **sizes)
