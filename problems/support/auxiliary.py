"""Problems that are on no slide, but that solving the ones on the slides calls for."""

import cvxpy as cp

from .arrays import Matrix, Vector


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


def dual_step(K: Matrix, residual: Vector, low: Vector, high: Vector, total: float) -> cp.Problem:
    """The kernel dual over a few rows, with every other α held fixed.

    maximise    Σ dᵢrᵢ − ½ Σᵢ Σⱼ dᵢdⱼ K(xᵢ, xⱼ)
    subject to  lowᵢ ≤ dᵢ ≤ highᵢ
                Σ dᵢ = total

    dᵢ is the change in αᵢyᵢ and rᵢ = yᵢ − f(xᵢ). The limits keep 0 ≤ αᵢ ≤ C and Σ αᵢyᵢ = 0.
    """
    d = cp.Variable(len(K), name="d")

    objective = cp.Maximize(residual @ d - cp.quad_form(d, cp.psd_wrap(K)) / 2)
    constraints = [d >= low, d <= high, cp.sum(d) == total]

    return cp.Problem(objective, constraints)
