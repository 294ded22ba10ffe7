"""Tests of NumPy code against formulas."""

from derive.testing.matching import assert_matches
from derive.testing.strategies import instances

__all__ = ["assert_matches", "instances"]
