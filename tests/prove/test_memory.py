"""A proof frees its tables itself, since the cycle collector would take a tenth of the time."""

import gc

from derive.interpret.plain import problem
from derive.prove.algebra.polynomial import Atom, Poly
from derive.prove.proof import prove
from derive.prove.prover import Prover


def count_of_parts():
    return sum(isinstance(each, Atom | Poly | Prover) for each in gc.get_objects())


def test_a_proof_leaves_nothing_for_the_cycle_collector():
    givens = [r"A, B \in \mathbb{R}^{n \times n}"]
    step = problem("(I + A B)^{-1} A = A (I + B A)^{-1}", givens).unfolded()
    gc.collect()
    gc.disable()
    try:
        before = count_of_parts()
        assert prove(step)
        assert count_of_parts() == before
    finally:
        gc.enable()
