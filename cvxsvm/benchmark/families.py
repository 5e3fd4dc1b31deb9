"""The seeded data of a benchmark, and the kinds of formulation that each set is for."""

from collections.abc import Iterator
from dataclasses import dataclass

import cvxpy as cp
import numpy as np
import scipy.sparse as sp
from sklearn import datasets

from .. import problems, samples
from .._base import KernelFunction, Matrix, Vector

OSQP_PAPER = "osqp paper"
SCALING = "gaussian", "separable", OSQP_PAPER  # the families that grow with N

# The kinds are those of survey.py.
_OVERLAPPING = "svm", "kernel", "logistic", "smooth", "integer", "other"
_LINEAR = "svm", "other"


@dataclass(frozen=True, eq=False)
class Data:
    family: str
    X: Matrix
    y: Vector
    C: float = 1.0
    kernel: KernelFunction | None = None
    kinds: tuple[str, ...] = _OVERLAPPING


def families(quick: bool) -> Iterator[Data]:
    for N in (30, 60, 120) if quick else (100, 300, 1000, 3000, 10_000):
        yield Data("gaussian", *gaussian(N, 5 if quick else 20))
        yield Data("separable", *separable(N, 5 if quick else 20), kinds=("hard",))
    if quick:
        return
    with_logistic = *_LINEAR, "logistic"
    for n in 5, 200:
        yield Data("features", *gaussian(1000, n), kinds=_LINEAR)
    for C in 1e-3, 1e3:
        yield Data("cost", *gaussian(500, 20), C, kinds=(*_LINEAR, "kernel"))
    X, y = gaussian(500, 20)
    for condition in 1e2, 1e4:
        stretched = X * np.geomspace(1, condition, 20)
        yield Data(f"condition {condition:.0e}", stretched, y, kinds=with_logistic)
    yield Data("sparse", *sparse(1500, 1000), kinds=with_logistic)
    yield Data("breast cancer", *samples.breast_cancer())
    X, digits = datasets.load_digits(return_X_y=True)
    yield Data("digits", X / 16, np.where(digits < 5, -1.0, 1.0), kinds=with_logistic)


def gaussian(N: int, n: int) -> tuple[Matrix, Vector]:
    """Two standard normal clouds whose centres are 2 apart."""
    y = np.resize([-1.0, 1.0], N)
    return np.random.default_rng([N, n]).normal(size=(N, n)) + y[:, None] / np.sqrt(n), y


def separable(N: int, n: int) -> tuple[Matrix, Vector]:
    """One cloud, cut by a hyperplane, with the halves moved 0.2 apart."""
    X = np.random.default_rng([N, n]).normal(size=(N, n))
    y = np.where(X.sum(axis=1) > 0, 1.0, -1.0)
    return X + 0.1 * y[:, None] / np.sqrt(n), y


def sparse(N: int, n: int) -> tuple[Matrix, Vector]:
    """1% of the features are not zero, and the labels come from a noisy linear rule."""
    rng = np.random.default_rng([N, n])
    X = sp.csr_array(rng.normal(size=(N, n)) * (rng.random((N, n)) < 0.01))
    return X, np.where(X @ rng.normal(size=n) + rng.normal(size=N) > 0, 1.0, -1.0)


def osqp_paper(quick: bool) -> Iterator[Data]:
    """After Stellato et al. (2020): 100 rows a feature, and 15% of the entries from N(±1/n, 1/n).

    C = ½ gives the minimiser of ‖β‖² + Σ ξᵢ.
    """
    for n in (10,) if quick else (10, 20, 50, 100, 200):
        rng, y = np.random.default_rng(n), np.repeat([1.0, -1.0], 50 * n)
        entries = rng.normal(y[:, None] / n, 1 / np.sqrt(n), (100 * n, n))
        yield Data(OSQP_PAPER, sp.csr_array(entries * (rng.random(entries.shape) < 0.15)), y, 0.5)


def no_intercept(X: Matrix, y: Vector, *, C: float = 1.0) -> problems.Primal:
    """That paper's SVM, which is the soft margin with no β₀."""
    beta = cp.Variable(X.shape[1], name="β")
    xi = cp.Variable(len(y), name="ξ")

    objective = cp.Minimize(cp.sum_squares(beta) / 2 + C * cp.sum(xi))
    margins = cp.multiply(y, X @ beta) >= 1 - xi

    problem = cp.Problem(objective, [margins, xi >= 0])
    return problems.Primal(problem, X, y, beta, cp.Constant(0.0), margins=margins, C=C)
