"""Each result's SymPy expression, against plain SymPy's own working at small sizes."""

from itertools import product

import sympy
from sympy import Matrix, Rational, eye, integrate, symbols

from derive.results import result

INPUTS = Matrix([[1, 0], [1, 2], [1, -1], [1, 5]])
HAT = INPUTS * INPUTS.pinv()
sigma, t = symbols("sigma t", positive=True)


def at(name, quantity, **values):
    expression = result(name).expressions()[quantity]
    symbols = expression.atoms(sympy.Symbol, sympy.MatrixSymbol)
    known = {each: sympy.S(values[each.name]) for each in symbols if each.name in values}
    return expression.xreplace(known).doit()


def same(first, second):
    difference = sympy.simplify(first - second)
    return difference.is_zero_matrix if difference.is_Matrix else difference == 0


def mean(quadratic, noises):
    """Over independent noises of ±σ, which have the two moments that a quadratic can see."""
    outcomes = list(product([sigma, -sigma], repeat=len(noises)))
    values = (quadratic.xreplace(dict(zip(noises, each, strict=True))) for each in outcomes)
    return sympy.expand(sum(values) / len(outcomes))


def mean_square(vector):
    return vector.dot(vector) / len(vector)


def test_least_squares():
    w, y = Matrix(symbols("w:2")), Matrix(symbols("y:4"))
    error = sum((INPUTS.row(n).dot(w) - y[n]) ** 2 for n in range(4)) / 4
    slopes = Matrix([error.diff(weight) for weight in w])
    data = {"X": INPUTS, "w": w, "y": y, "N": 4, "d": 1}
    assert same(at("least_squares", "error", **data), error)
    assert same(at("least_squares", "gradient", **data), slopes)
    assert same(at("least_squares", "best weights", **data), w.subs(sympy.solve(slopes, list(w))))


def test_hat_matrix():
    def count(quantity):
        return at("hat_matrix", quantity, N=4, d=1)

    assert count("residual trace") == (eye(4) - HAT).trace()
    assert count("asymmetry") == (HAT - HAT.T).norm()
    assert count("change on refitting") == (HAT * HAT - HAT).norm()
    assert HAT.eigenvals() == {1: count("unit eigenvalues"), 0: count("zero eigenvalues")}


def test_learning_curves():
    old, new = Matrix(symbols("e:4")), Matrix(symbols("f:4"))
    inside = mean(mean_square(old - HAT * old), list(old))
    outside = mean(mean_square(new - HAT * old), [*old, *new])
    for quantity, value in {
        "in sample": inside,
        "same inputs": outside,
        "gap": outside - inside,
    }.items():
        assert same(at("learning_curves", quantity, N=4, d=1, sigma=sigma), value)


def mean_reciprocal_of_chi_squared(degrees):
    weight = t ** (Rational(degrees, 2) - 1) * sympy.exp(-t / 2)
    return integrate(weight / t, (t, 0, sympy.oo)) / integrate(weight, (t, 0, sympy.oo))


def test_learning_curve_on_new_inputs():
    spread = 1 + Rational(1, 7)  # the variance of a new input less the mean of seven
    expected = sigma**2 * (1 + Rational(1, 7) + spread * mean_reciprocal_of_chi_squared(6))
    assert same(at("learning_curves", "new inputs", N=7, d=1, sigma=sigma), expected)


def test_edge_length():
    def volume(edge):
        return integrate(1, *((axis, 0, edge) for axis in symbols("u:3")))

    assert same(volume(at("edge_length", "edge", p=3, r=t)), t)
    assert same(5 * volume(1 / at("edge_length", "points per axis", p=3, N=5)), 1)


def test_nearest_distance():
    median = at("nearest_distance", "median", N=3, p=2)
    within = integrate(2 * sympy.pi * t, (t, 0, median)) / sympy.pi
    assert same((1 - within) ** 3, Rational(1, 2))


def test_bias_variance():
    a, rho = symbols("a rho")
    noises = first, second, own = symbols("e:3")
    fit, noise = a * (t + (first + second) / 2), rho * first + sympy.sqrt(1 - rho**2) * own
    centre = mean(fit, noises)
    bodies = {
        "squared bias": (centre - t) ** 2,
        "variance": (fit - centre) ** 2,
        "noise": noise**2,
        "covariance": (fit - centre) * noise,
        "noiseless error": (fit - t) ** 2,
        "error": (fit - t - noise) ** 2,
    }
    for quantity, body in bodies.items():
        predicted = at("bias_variance", quantity, n=2, a=a, t=t, rho=rho, sigma=sigma)
        assert same(predicted, mean(body, noises))


def test_prediction_error():
    noises, query = Matrix(symbols("e:4")), Matrix(symbols("q:2"))
    variance = mean(query.dot(INPUTS.pinv() * noises) ** 2, list(noises))
    values = {"X": INPUTS, "x_0": query, "sigma": sigma, "n": 4, "p": 2}
    assert same(at("prediction_error", "variance at x_0", **values), variance)
    over_rows = mean(mean_square(HAT * noises), list(noises))
    assert same(at("prediction_error", "mean, X fixed", **values), over_rows)
    gaussian = at("prediction_error", "mean, X Gaussian", sigma=sigma, n=6, p=1)
    assert same(gaussian, sigma**2 * mean_reciprocal_of_chi_squared(6))


def at_the_nearer_of_two(function):
    """The mean of a function of the nearer to 0 of two uniform points in [-1, 1]."""
    return integrate(sympy.expand((function(t) + function(-t)) * (1 - t)), (t, 0, 1))


def cubic(x):
    return (x + 1) ** 3 / sympy.Integer(2)


MOMENTS = {f"m_{k}": at_the_nearer_of_two(lambda x, k=k: x**k) for k in (2, 4, 6)}


def test_nearest_neighbour():
    def bump(x):
        return sympy.exp(-8 * x**2)

    empty = at("nearest_neighbour", "no point within r", N=3, p=2, r=t)
    assert same(empty, (1 - sympy.pi * t**2 / 4) ** 3)
    for name, target in {"bump": bump, "cubic": cubic}.items():
        first, second = (at_the_nearer_of_two(lambda x, k=k, f=target: f(x) ** k) for k in (1, 2))
        values = {"a_1": first, "a_2": second, **MOMENTS}
        bias, variance = (
            at("nearest_neighbour", f"{name}: {part}", **values)
            for part in ("squared bias", "variance")
        )
        assert sympy.expand(bias - (first - target(0)) ** 2) == 0
        assert sympy.expand(variance - second + first**2) == 0


def test_neighbour_versus_least_squares():
    intercept, slope, x = symbols("a b x")
    for name, target in {"linear": lambda x: x, "cubic": cubic}.items():
        neighbour = 2 * sigma**2 + at_the_nearer_of_two(lambda x, f=target: (f(x) - f(0)) ** 2)
        risk = integrate((target(x) - intercept - slope * x) ** 2, (x, -1, 1))
        line = sympy.solve([risk.diff(intercept), risk.diff(slope)], [intercept, slope])
        fitted = sigma**2 + (line[intercept] - target(0)) ** 2
        worked = {"neighbour": neighbour, "least squares": fitted, "ratio": neighbour / fitted}
        for part, value in worked.items():
            predicted = at(
                "neighbour_versus_least_squares", f"{name}: {part}", sigma=sigma, **MOMENTS
            )
            assert same(predicted, value)
