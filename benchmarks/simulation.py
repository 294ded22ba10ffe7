"""Times the simulations of the standard results beside plain NumPy, in CPU time on one core.

    python benchmarks/simulation.py [--runs 32] [--seed 0] [NAME...]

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

from derive.results.result import Basis, Comparison
from numeric.results.simulator import Simulator

EFFORT = 0.5  # of the default; evenly spread draws gain more the longer they run
FEWER_TRIALS = 8  # for the peer, which would otherwise take most of the time
STANDARD_ERRORS = 5


@dataclass(frozen=True)
class Run:
    seconds: tuple[float, float]  # derive's, then the peer's
    ours: dict[str, Comparison]
    theirs: dict[str, float]


def timed(function, *arguments, **keywords):
    start = process_time()
    return function(*arguments, **keywords), process_time() - start


def run(peer, seed):
    """Only the simulation is timed, and not the formulas that it is held against."""
    module = import_module(f"derive.results.{peer.__name__}")
    simulate, calls, trials = module.simulate, [], []

    def timed_simulate(*arguments, **sizes):
        calls.append(timed(simulate, *arguments, **sizes))
        return calls[-1][0]

    def count(done, total):
        if done == total:
            trials.append(total // FEWER_TRIALS)

    with patch.object(module, "simulate", timed_simulate):
        ours = module.RESULT.run(Simulator(seed, EFFORT, threads=1, progress=count))
    ((data, seconds),) = calls
    theirs, their_seconds = timed(peer, np.random.default_rng([seed, 2]), trials, data)
    return Run((seconds, their_seconds), {each.quantity: each for each in ours}, theirs)


def errors(runs, quantity):
    """Indexed (run, side). Where no exact value is proved, derive's mean stands in for it."""
    found = [each.ours[quantity] for each in runs]
    values = np.array(
        [(each.ours[quantity].measurement.value, each.theirs[quantity]) for each in runs]
    )
    if found[0].basis == Basis.LIMIT:
        return values - values[:, 0].mean()
    return values - [[each.prediction] for each in found]


def faults(runs):
    for quantity in runs[0].theirs:
        own = errors(runs, quantity)
        if any(abs(own.mean(axis=0)) > STANDARD_ERRORS * own.std(axis=0) / len(runs) ** 0.5):
            yield f"a side strays on `{quantity}`"
        if any(each.ours[quantity].verdict == "rejected" for each in runs):
            yield f"an interval misses `{quantity}`"


def ratios(runs):
    """For each draw, and at equal accuracy for each quantity."""
    ours, theirs = np.min([each.seconds for each in runs], axis=0)
    squares = [np.square(errors(runs, quantity)).mean(axis=0) for quantity in runs[0].theirs]
    at_equal_accuracy = [theirs * their_square / (ours * own) for own, their_square in squares]
    return FEWER_TRIALS * theirs / ours, at_equal_accuracy


def main():
    peers = {peer.__name__: peer for peer in PEERS}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help=", ".join(peers))
    parser.add_argument("--runs", type=int, default=32)
    parser.add_argument("--seed", type=int, default=0, help="of the first run")
    options = parser.parse_args()
    print(f"{'times as fast as NumPy':32}{'each draw':>10}{'equal accuracy':>16}  by quantity")
    figures, complaints = [], []
    for name in options.names or peers:
        runs = [run(peers[name], options.seed + number) for number in range(options.runs)]
        each_draw, by_quantity = ratios(runs)
        figures.append((each_draw, geometric_mean(by_quantity)))
        listed = ", ".join(f"{ratio:.0f}" for ratio in by_quantity)
        print(f"{name:32}{each_draw:10.1f}{figures[-1][1]:16.1f}  {listed}", flush=True)
        complaints += [f"{name}: {fault}" for fault in faults(runs)]
    each_draw, at_equal_accuracy = map(geometric_mean, zip(*figures, strict=True))
    print(f"{'geometric mean':32}{each_draw:10.1f}{at_equal_accuracy:16.1f}")
    print(*complaints or ["both sides agree, and no interval misses"], sep="\n")
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
