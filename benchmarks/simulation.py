"""Times the simulations of the standard results beside plain NumPy, in CPU time on one core.

    python benchmarks/simulation.py [--runs 40] [--seed 0] [NAME...]

For each draw: the peer's time for a trial, over derive's.
At equal accuracy: the peer's time × mean squared error, over derive's. The error is taken over
independent runs, and a result's figure is the geometric mean over its quantities.

`least_squares` and `hat_matrix` average nothing, so they have no place here. The exit status is 1
if either side strays from the proved value, or if one of derive's intervals misses it.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy reads it on import

import argparse
import sys
from dataclasses import dataclass
from importlib import import_module
from statistics import geometric_mean
from time import process_time
from unittest.mock import patch

import numpy as np
from simulation_peers import PEERS

from derive.results.result import Basis
from numeric.results.simulator import Simulator

EFFORT = 0.3  # of the default, at which evenly spread draws gain more
FEWER_TRIALS = 8  # for the peer, which would otherwise take most of the time
STANDARD_ERRORS = 5


@dataclass(frozen=True)
class Run:
    seconds: tuple[float, float]  # derive's and the peer's
    estimates: dict[str, tuple[float, float]]  # likewise, less the proved value if there is one
    limits: set[str]  # the quantities that have none
    misses: int


def timed(function, *arguments, **keywords):
    start = process_time()
    return function(*arguments, **keywords), process_time() - start


def run(peer, seed):
    module = import_module(f"derive.results.{peer.__name__}")
    simulate, calls, trials = module.simulate, [], []

    def recorded(*arguments, **sizes):
        calls.append(timed(simulate, *arguments, **sizes))
        return calls[-1][0]

    def count(done, total):
        if done == total:
            trials.append(total // FEWER_TRIALS)

    with patch.object(module, "simulate", recorded):
        found = module.RESULT.run(Simulator(seed, EFFORT, threads=1, progress=count))
    ((data, seconds),) = calls
    theirs, their_seconds = timed(peer, np.random.default_rng([seed, 99]), trials, data)
    limits = {each.quantity for each in found if each.basis == Basis.LIMIT}
    estimates = {
        each.quantity: np.array([each.measurement.value, theirs[each.quantity]])
        - (0 if each.quantity in limits else each.prediction)
        for each in found
        if each.quantity in theirs
    }
    misses = sum(each.verdict == "rejected" for each in found)
    return Run((seconds, their_seconds), estimates, limits, misses)


def ratios(runs):
    """For each draw; at equal accuracy, by quantity; and the quantities on which a side strays."""
    ours, theirs = np.median([each.seconds for each in runs], axis=0)
    at_equal_accuracy, strays = {}, []
    for quantity in runs[0].estimates:
        errors = np.array([each.estimates[quantity] for each in runs])
        if quantity in runs[0].limits:
            errors -= errors[:, 0].mean()  # derive's mean is by far the closer to the truth
        our_square, their_square = np.square(errors).mean(axis=0)
        at_equal_accuracy[quantity] = theirs * their_square / (ours * our_square)
        if (
            abs(errors.mean(axis=0)) > STANDARD_ERRORS * errors.std(axis=0) / len(runs) ** 0.5
        ).any():
            strays.append(quantity)
    return FEWER_TRIALS * theirs / ours, at_equal_accuracy, strays


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    options = parser.parse_args()
    print(f"{'times as fast as NumPy':32}{'each draw':>10}{'equal accuracy':>16}  by quantity")
    figures, faults = [], []
    for peer in (each for each in PEERS if each.__name__ in (options.names or [each.__name__])):
        name = peer.__name__
        runs = [run(peer, options.seed + number) for number in range(options.runs)]
        each_draw, by_quantity, strays = ratios(runs)
        figures.append((each_draw, geometric_mean(by_quantity.values())))
        listed = ", ".join(f"{ratio:.0f}" for ratio in by_quantity.values())
        print(f"{name:32}{each_draw:10.1f}{figures[-1][1]:16.1f}  {listed}", flush=True)
        faults += [f"{name}: a side strays on `{quantity}`" for quantity in strays]
        faults += [f"{name}: an interval misses" for each in runs if each.misses]
    each_draw, at_equal_accuracy = map(geometric_mean, zip(*figures, strict=True))
    print(f"{'geometric mean':32}{each_draw:10.1f}{at_equal_accuracy:16.1f}")
    print(*faults or ["both sides agree, and no interval misses"], sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
