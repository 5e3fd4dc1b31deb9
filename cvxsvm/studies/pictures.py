"""Lecture A's two tables: nearest neighbours and five SVMs, on histograms of pictures."""

import functools
from dataclasses import dataclass, field

import numpy as np

from .. import _distances
from .._base import Matrix, Vector, dense
from ..estimators import tuning
from ..estimators.svc import SVC

MAX_PICTURES = 5_000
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
    predictions: Vector
    error: float  # in percent of the test pictures
    chosen: dict[str, float] = field(default_factory=dict)
    cv_error: float | None = None
    gap: float | None = None


def split(y: Vector, seed: int) -> tuple[Vector, Vector]:
    """Two thirds of each class to train on, and the rest to test on."""
    train = np.sort(tuning.stratified_sample(y, round(2 * len(y) / 3), seed))
    return train, np.setdiff1d(np.arange(len(y)), train)


def study(
    X: Matrix, y: Vector, train: Vector, test: Vector, n_jobs: int | None
) -> dict[str, Result]:
    X = dense(X[:, np.flatnonzero(X.sum(axis=0))])
    products = _distances.inner_products(X, X)
    distances = {
        "gaussian": _distances.squared_euclidean(X, X),
        "laplacian": _distances.manhattan(X, X),
        "chi2": _distances.chi_squared(X, X),
    }

    def error(predictions: Vector) -> float:
        return float(100 * np.mean(predictions != y[test]))

    results = {}
    for name, D in ("knn_l2", distances["gaussian"]), ("knn_chi2", distances["chi2"]):
        nearest = y[train][D[np.ix_(test, train)].argmin(axis=1)]
        results[name] = Result(nearest, error(nearest))
    for name, matrix in ({"linear": products, "poly2": (1 + products) ** 2} | distances).items():
        seen = matrix[np.ix_(train, train)]
        grid = {"C": [1.0, 10.0, 100.0, 1000.0]}
        if name in distances:
            typical = seen.mean() if seen.mean() > 1e-12 else 1.0
            rhos = [float(f"{width / typical:.2g}") for width in (0.5, 1, 2, 4)]
            grid = {"C": [1.0, 10.0, 100.0], "rho": rhos}
        predict = functools.partial(_predicted, seen, y[train])
        task = f"Tuning {NAMES[name]}"
        search = tuning.tune(predict, grid, y[train], folds=3, n_jobs=n_jobs, task=task)
        model, predictions = _fitted(matrix, y, search.best, train, test, None)
        gap = max(solution.error for solution in model.solutions_)
        cv_error = 100 * search.errors.min()
        results[name] = Result(predictions, error(predictions), search.best, cv_error, gap)
    return results


def _predicted(
    matrix: Matrix, y: Vector, setting: dict[str, float], train: Vector, test: Vector
) -> Vector:
    return _fitted(matrix, y, setting, train, test, tuning.TOL)[1]


def _fitted(
    matrix: Matrix,
    y: Vector,
    setting: dict[str, float],
    train: Vector,
    test: Vector,
    tol: float | None,
) -> tuple[SVC, Vector]:
    """`matrix` holds distances if there is a ρ, and otherwise the kernel itself."""
    K = matrix[:, train]
    if "rho" in setting:
        K = np.exp(-setting["rho"] * K)
    model = SVC(C=setting["C"], kernel="precomputed", multiclass="ovr", tol=tol)
    return model.fit(K[train], y[train]), model.predict(K[test])
