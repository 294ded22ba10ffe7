"""The standard results as derivation scripts. `numeric.results` simulates each under its name."""

from importlib import import_module

from derive.results.result import Result

NAMES = (
    "least_squares",
    "hat_matrix",
    "learning_curves",
    "edge_length",
    "nearest_distance",
    "bias_variance",
    "nearest_neighbour",
    "prediction_error",
    "neighbour_versus_least_squares",
)


def result(name: str) -> Result:
    if name not in NAMES:
        raise ValueError(f"no result is called {name}; there are {', '.join(NAMES)}")
    found: Result = import_module(f"{__name__}.{name}").RESULT
    return found
