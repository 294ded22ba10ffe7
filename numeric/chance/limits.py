"""How much work one average may take."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    work: int  # of a whole trial, in evaluated nodes
    variables: int  # random numbers in one outcome
    outcomes: int  # gone through one by one
    cells: int  # along a single driver
    dimensions: float  # that cells may span; a discrete draw counts for less than one
    draws: int
    numbers: int  # in all the draws together, unless that leaves too few draws
    seed: int = 0


QUICK = Limits(
    work=100_000,
    variables=1_000,
    outcomes=300,
    cells=1_000,
    dimensions=1.5,
    draws=3_000,
    numbers=40_000,
)
THOROUGH = Limits(
    work=1_500_000,
    variables=20_000,
    outcomes=3_000,
    cells=8_000,
    dimensions=2.25,
    draws=40_000,
    numbers=400_000,
)
