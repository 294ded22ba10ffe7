"""Each result is proved, agrees with its simulation, and is told from a slightly wrong one."""

import json
import pkgutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import numeric.results
from derive.cli import main
from derive.results import NAMES, result
from derive.results.nearest_point import nearest_point
from derive.results.result import Basis
from derive.terms import build
from numeric.results.simulator import Simulator

NOISE, FEW = st.floats(0.5, 2), st.integers(1, 4)
SIZES = {
    "least_squares": {"points": st.integers(13, 30), "features": FEW},
    "hat_matrix": {"points": st.integers(6, 30), "features": FEW},
    "learning_curves": {"points": st.integers(14, 24), "features": FEW, "noise": NOISE},
    "edge_length": {
        "dimension": st.integers(2, 9),
        "share": st.floats(0.1, 0.9),
        "points": st.integers(2, 20),
    },
    "nearest_distance": {"points": st.integers(1, 12), "dimension": st.integers(3, 8)},
    "bias_variance": {"points": FEW, "noise": NOISE, "correlation": st.floats(-0.9, 0.9)},
    "nearest_neighbour": {
        "points": st.integers(2, 9),
        "dimension": FEW,
        "radius": st.floats(0.3, 1),
    },
    "prediction_error": {"points": st.integers(14, 24), "dimension": FEW, "noise": NOISE},
    "neighbour_versus_least_squares": {
        "points": st.integers(14, 40),
        "dimension": FEW,
        "noise": NOISE,
    },
}


def compared(name, formulas, effort, seed=0, **sizes):
    found = result(name).compare(formulas, Simulator(seed, effort, threads=1), **sizes)
    return [each for each in found if each.basis != Basis.LIMIT]


def slightly_wrong(formula):
    """Off by 4%, and by a little more so that a zero is off too."""
    scaled = build.mul(build.number(104, 100), formula.term)
    offset = build.mul(build.number(1, 10**6), build.ones(formula.term.shape))
    return replace(formula, term=build.add(scaled, offset))


def test_every_result_has_a_simulation_and_the_reverse():
    modules = pkgutil.iter_modules(numeric.results.__path__, "numeric.results.")
    simulated = [m.name for m in modules if hasattr(pkgutil.resolve_name(m.name), "simulate")]
    assert sorted(simulated) == sorted(f"numeric.results.{name}" for name in NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_every_step_is_proved(name):
    assert {step.verdict for step in result(name).derivation.steps} - {"given"} == {"proved"}


@pytest.mark.parametrize("name", NAMES)
@given(data=st.data())
@settings(derandomize=True, deadline=None, max_examples=5)
def test_the_simulation_confirms_the_formulas_and_rejects_slightly_wrong_ones(name, data):
    sizes = data.draw(st.fixed_dictionaries(SIZES[name] | {"seed": st.integers(0, 99)}))
    formulas = result(name).derivation.formulas
    assert {each.verdict for each in compared(name, formulas, 0.05, **sizes)} == {"confirmed"}
    wrong = {quantity: slightly_wrong(formula) for quantity, formula in formulas.items()}
    assert "rejected" in {each.verdict for each in compared(name, wrong, 0.05, **sizes)}


def test_the_limit_of_least_squares_is_neared_with_many_points():
    name = "neighbour_versus_least_squares"
    simulator = Simulator(effort=0.01, threads=1)
    found = result(name).compare(
        result(name).derivation.formulas, simulator, points=2000, dimension=2
    )
    limits = [each for each in found if each.basis == Basis.LIMIT]
    assert len(limits) == 4
    assert all(each.measurement.covers(each.prediction) for each in limits)


@pytest.mark.parametrize(
    ("points", "dimension", "second_moment"),
    [
        (1, 7, 1 / 3),
        (5, 1, 2 / (6 * 7)),
        (1000, 1, 2 / (1001 * 1002)),
        (1000, 2, 2 / 3.14159 / 1001),
    ],
)
def test_quadrature_meets_the_closed_forms_that_exist(points, dimension, second_moment):
    moments = nearest_point(points, dimension).coordinate_moments
    assert moments["m_2"] == pytest.approx(second_moment, rel=5e-3)


def test_the_command_takes_sizes(capsys):
    assert main(["results", "hat_matrix", "--set", "points=9", "--format", "json"]) == 0
    trace = json.loads(capsys.readouterr().out)["results"][0]["comparisons"][0]
    assert (trace["prediction"], trace["verdict"]) == (9 - 5, "confirmed")


def test_the_command_fails_if_a_simulation_disagrees(monkeypatch, capsys):
    from derive.results import hat_matrix

    simulate = hat_matrix.simulate
    monkeypatch.setattr(
        hat_matrix, "simulate", lambda simulator, **_: simulate(simulator, points=7)
    )
    assert main(["results", "hat_matrix"]) == 1
    assert "rejected" in capsys.readouterr().out


@pytest.mark.parametrize(
    "call", [["nothing"], ["--set", "size=3"], ["--set", "points=2.5"], ["--set", "points=-1"]]
)
def test_the_command_refuses_what_it_cannot_run(call, capsys):
    assert main(["results", "hat_matrix", *call]) == 2
    assert capsys.readouterr().err.startswith("derive: ")
