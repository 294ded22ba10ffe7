"""Non-negative solutions of linear equations, in exact rationals."""

from collections.abc import Callable, Sequence

from flint import fmpq, fmpq_mat


def mixture(
    system: Sequence[Sequence[fmpq]], spend: Callable[[int], None]
) -> dict[int, fmpq] | None:
    """Positive weights for a few columns that add up to the last; early columns are preferred.

    This is the first phase of the simplex method, with Bland's rule, which never cycles.
    """
    height, width = len(system), len(system[0]) - 1
    lines = [[-entry for entry in line] if line[-1] < 0 else list(line) for line in system]
    shortfall = [sum(column) for column in zip(*lines, strict=True)]
    tableau = fmpq_mat([*lines, shortfall])
    basis = list(range(-height, 0))  # at first, a slack for each equation
    while tableau[height, width] != 0:
        column = next((j for j in range(width) if tableau[height, j] > 0), None)
        if column is None:
            return None
        spend(height * width * (32 + tableau[height, width].height_bits()) // 128)
        entries = [tableau[i, column] for i in range(height + 1)]
        candidates = (i for i in range(height) if entries[i] > 0)
        _, _, row = min((tableau[i, width] / entries[i], basis[i], i) for i in candidates)
        pivot = fmpq_mat([[tableau[row, j] / entries[row] for j in range(width + 1)]])
        entries[row] -= 1
        tableau -= fmpq_mat(height + 1, 1, entries) * pivot
        basis[row] = column
    weights = ((column, tableau[row, width]) for row, column in enumerate(basis))
    return dict(sorted((column, weight) for column, weight in weights if weight))
