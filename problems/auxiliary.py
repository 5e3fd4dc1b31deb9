"""Problems that are on no slide, but that solving the ones on the slides calls for."""

import cvxpy as cp

from .checks import Matrix, Vector


def separation(X: Matrix, y: Vector, *, strict: bool = True) -> cp.Problem:
    """Feasible when a hyperplane separates the classes.

    find        β, β₀
    subject to  yᵢ(βᵀxᵢ + β₀) ≥ 1

    If not strict, some of the points, but not all, may lie on the hyperplane.
    """
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")

    margins = cp.multiply(y, X @ beta + beta0)
    constraints = [margins >= 1] if strict else [margins >= 0, cp.sum(margins) == len(y)]

    return cp.Problem(cp.Minimize(0), constraints)
