"""The experiments of `numeric/results` at their default sizes, as one would write them in NumPy.

Each runs the same trial as derive does, savings included, on batches that fit in the cache. It
takes a generator, the trials of each of its experiments, and derive's record of any fixed inputs.
"""

import numpy as np

BATCH_NUMBERS = 1 << 16


def batched(trial, trials, numbers):
    """What `trial` returns for batches of a good size, joined along the trials."""
    size = max(BATCH_NUMBERS // numbers, 1)
    batches = [trial(min(size, trials - start)) for start in range(0, trials, size)]
    return [np.concatenate(parts) for parts in zip(*batches, strict=True)]


def fit(X, Y):
    transposed = X.transpose(0, 2, 1)
    return np.linalg.solve(transposed @ X, transposed @ Y)


def with_ones(X):
    return np.concatenate([np.ones((*X.shape[:2], 1)), X], axis=2)


def mean_square(errors):
    return np.einsum("tij,tij->t", errors, errors) / errors[0].size


def nearest(X):
    return X[np.arange(len(X)), np.einsum("tnp,tnp->tn", X, X).argmin(axis=1)]


def cubic(x):
    shifted = x + 1
    return shifted * shifted * shifted / 2


def learning_curves(rng, trials, _, N=20, d=4):
    def trial(count):
        X, new_X = (with_ones(rng.standard_normal((count, N, d))) for _ in range(2))
        truth = rng.standard_normal((count, d + 1, 1))
        noise, test_noise = rng.standard_normal((2, count, N, 1))
        signal = X @ truth
        y = signal + noise
        w = fit(X, y)
        fitted = X @ w
        misses = (fitted - y, fitted - signal - test_noise, new_X @ (w - truth) - test_noise)
        return [mean_square(miss) for miss in misses]

    inside, same, new = map(np.mean, batched(trial, *trials, 4 * N * (d + 1)))
    return {"in sample": inside, "same inputs": same, "gap": same - inside, "new inputs": new}


def edge_length(rng, trials, _, p=10, share=0.01, N=1000):
    (edges,) = batched(lambda count: [rng.random((p, count)).max(axis=0)], *trials, p)
    edge, cell = np.quantile(edges, [share, 1 / N])
    return {"edge": edge, "points per axis": 1 / cell}


def nearest_distance(rng, trials, _, N=500, p=10):
    def trial(count):
        z = rng.standard_normal((count, p + 2, N))
        inner, outer = (np.einsum("tpn,tpn->tn", part, part) for part in (z[:, :p], z[:, p:]))
        return [np.sqrt((inner / (inner + outer)).min(axis=1))]

    return {"median": np.median(batched(trial, *trials, N * (p + 2)))}


def bias_variance(rng, trials, _, n=5, truth=2.0, shrinkage=0.8):
    def trial(count):
        noise = rng.standard_normal((n + 1, count))
        return shrinkage * (truth + noise[1:].mean(axis=0)) - truth, noise[0]

    miss, noise = batched(trial, *trials, n + 1)
    error, count = miss - noise, len(miss)
    return {
        "squared bias": miss.mean() ** 2,
        "variance": miss.var(),
        "noise": noise @ noise / count,
        "covariance": miss @ noise / count,
        "noiseless error": miss @ miss / count,
        "error": error @ error / count,
    }


def nearest_neighbour(rng, trials, _, N=1000, p=10, radius=0.5):
    (x,) = batched(lambda count: [nearest(rng.uniform(-1, 1, (count, N, p)))], *trials, N * p)
    squares = np.square(x).sum(axis=1)
    found = {"no point within r": np.mean(squares > radius**2)}
    for name, miss in (("bump", np.exp(-8 * squares) - 1), ("cubic", cubic(x) - cubic(0))):
        found |= {f"{name}: squared bias": miss.mean() ** 2, f"{name}: variance": miss.var()}
    return found


def prediction_error(rng, trials, data, n=20, p=5, label_sets=8, queries=32):
    truth, inverse = rng.standard_normal(p), np.linalg.pinv(data.inputs)

    def fixed(count):
        w = (data.inputs @ truth + rng.standard_normal((count, n))) @ inverse.T
        misses = (w - truth) @ data.inputs.T
        return w @ data.query, mean_square(misses[:, None])

    def gaussian(count):
        X = rng.standard_normal((count, n, p))
        Y = X @ truth[:, None] + rng.standard_normal((count, n, label_sets))
        return [
            mean_square(rng.standard_normal((count, queries, p)) @ (fit(X, Y) - truth[:, None]))
        ]

    predictions, errors = batched(fixed, trials[0], n)
    (drawn,) = batched(gaussian, trials[1], n * (p + label_sets) + queries * p)
    return {
        "variance at x_0": predictions.var(),
        "mean, X fixed": errors.mean(),
        "mean, X Gaussian": drawn.mean(),
    }


def neighbour_versus_least_squares(rng, trials, _, N=500, p=10, scorings=256):
    def targets(x):
        return np.stack([x, cubic(x)], axis=1)

    def trial(count):
        X = rng.uniform(-1, 1, (count, N, p))
        Y = targets(X[:, :, 0]) + rng.standard_normal((count, 1, N))
        own_noise, test_noise = rng.standard_normal((2, count, 1, scorings))
        test_labels = targets(np.zeros((1, 1))) + test_noise
        neighbour = targets(nearest(X)).take(np.arange(scorings) % p, axis=2) + own_noise
        line = fit(with_ones(X), Y.transpose(0, 2, 1))[:, 0, :, None]
        return [np.square(each - test_labels).mean(axis=2) for each in (neighbour, line)]

    neighbour, line = (each.mean(axis=0) for each in batched(trial, *trials, N * (p + 1)))
    return {
        f"{target}: {name}": values[index]
        for index, target in enumerate(("linear", "cubic"))
        for name, values in (("neighbour", neighbour), ("least squares", line))
    }


PEERS = (
    learning_curves,
    edge_length,
    nearest_distance,
    bias_variance,
    nearest_neighbour,
    prediction_error,
    neighbour_versus_least_squares,
)
