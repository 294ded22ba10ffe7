from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from derive.prove.order.numbers.simplex import cancels

COLUMN = st.tuples(st.lists(st.integers(-3, 3), min_size=3, max_size=3), st.booleans())


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(COLUMN, min_size=1, max_size=7))
def test_feasibility_agrees_with_a_floating_point_solver(drawn):
    entries, marked = zip(*drawn, strict=True)
    columns = [{row: Fraction(x) for row, x in enumerate(column) if x} for column in entries]
    matrix = np.vstack([np.transpose(entries), marked])
    reference = linprog(np.zeros(len(drawn)), A_eq=matrix, b_eq=[0, 0, 0, 1])
    assert cancels(columns, marked, lambda: None) == reference.success
