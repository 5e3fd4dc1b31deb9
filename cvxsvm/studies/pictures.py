"""Lecture A's two tables: nearest neighbours and five SVMs, on histograms of pictures."""

import functools
from dataclasses import dataclass, field

import numpy as np

from .. import _distances
from .._base import Dense, Labels, Matrix, Rows, dense
from ..estimators import tuning
from ..estimators.svc import SVC, fits_along_C

MAX_PICTURES = 5_000
_ALL_ALIKE = 1e-12  # a mean distance that is only rounding
NAMES = {
    "knn_l2": "1-NN, ℓ2",
    "knn_chi2": "1-NN, χ²",
    "linear": "linear",
    "poly2": "degree 2",
    "gaussian": "Gaussian",
    "laplacian": "Laplacian",
    "chi2": "χ²",
}


@dataclass(frozen=True)
class Result:
    predictions: Rows
    error: float  # in percent of the test pictures
    chosen: dict[str, float] = field(default_factory=dict)
    cv_error: float | None = None
    gap: float | None = None


def split(y: Rows, seed: int) -> tuple[Rows, Rows]:
    """Two thirds of each class to train on, and the rest to test on."""
    train = np.sort(tuning.stratified_sample(y, round(2 * len(y) / 3), seed))
    return train, np.setdiff1d(np.arange(len(y)), train)


def study(X: Matrix, y: Rows, train: Rows, test: Rows, n_jobs: int | None) -> dict[str, Result]:
    X = dense(X[:, np.flatnonzero(X.sum(axis=0))])
    products = _distances.inner_products(X, X)
    distances = {
        "gaussian": _distances.squared_euclidean(X, X),
        "laplacian": _distances.manhattan(X, X),
        "chi2": _distances.chi_squared(X, X),
    }

    def error(predictions: Labels) -> float:
        return float(100 * np.mean(predictions != y[test]))

    results = {}
    for name, D in ("knn_l2", distances["gaussian"]), ("knn_chi2", distances["chi2"]):
        nearest = y[train][D[np.ix_(test, train)].argmin(axis=1)]
        results[name] = Result(nearest, error(nearest))
    for name, matrix in ({"linear": products, "poly2": (1 + products) ** 2} | distances).items():
        seen = matrix[np.ix_(train, train)]
        grid = {"C": [1.0, 10.0, 100.0, 1000.0]}
        if name in distances:
            typical = seen.mean() if seen.mean() > _ALL_ALIKE else 1.0
            rhos = [float(f"{width / typical:.2g}") for width in (0.5, 1, 2, 4)]
            grid = {"C": [1.0, 10.0, 100.0], "rho": rhos}
        predict = functools.partial(_predicted, seen, y[train])
        task = f"Tuning {NAMES[name]}"
        search = tuning.cross_validate(predict, grid, y[train], folds=3, n_jobs=n_jobs, task=task)
        K = _kernel(matrix, search.best, train)
        model = SVC(C=search.best["C"], kernel="precomputed", multiclass="ovr")
        predictions = model.fit(K[train], y[train]).predict(K[test]).astype(np.intp)
        gap = max(solution.error for solution in model.solutions_)
        cv_error = 100 * search.errors.min()
        results[name] = Result(predictions, error(predictions), search.best, cv_error, gap)
    return results


def _predicted(
    matrix: Dense, y: Rows, settings: list[dict[str, float]], train: Rows, test: Rows
) -> list[Labels]:
    K = _kernel(matrix, settings[0], train)
    machine = SVC(kernel="precomputed", multiclass="ovr", tol=tuning.TOL)
    fits = fits_along_C(machine, K[train], y[train], [setting["C"] for setting in settings])
    return [fit.predict(K[test]) for fit in fits]


def _kernel(matrix: Dense, setting: dict[str, float], train: Rows) -> Dense:
    """`matrix` holds distances if there is a ρ, and otherwise the kernel itself."""
    return np.exp(-setting["rho"] * matrix[:, train]) if "rho" in setting else matrix[:, train]
