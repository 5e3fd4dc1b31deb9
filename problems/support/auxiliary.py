"""Problems that are on no slide, but that solving the ones on the slides calls for."""

from collections.abc import Callable

import cvxpy as cp

from .arrays import Matrix, Vector
from .records import Primal


def separation(signed: Matrix, *, strict: bool = True) -> cp.Problem:
    """Feasible when a hyperplane separates the classes. The rows are yᵢ(xᵢ, 1), in any basis.

    find        θ = (β, β₀)
    subject to  yᵢ(βᵀxᵢ + β₀) ≥ 1

    If not strict, some of the points, but not all, may lie on the hyperplane.
    """
    theta = cp.Variable(signed.shape[1], name="θ")

    margins = signed @ theta
    constraints = [margins >= 1] if strict else [margins >= 0, cp.sum(margins) == signed.shape[0]]

    return cp.Problem(cp.Minimize(0), constraints)


def penalised(
    X: Matrix, y: Vector, loss: Callable[[cp.Expression], cp.Expression], w: Vector, lam: float
) -> Primal:
    """Any loss of the margin, with a weight for each row.

    minimise    Σ wᵢ ℓ(yᵢ(βᵀxᵢ + β₀)) + (λ/2)‖β‖²
    """
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")

    margins = cp.multiply(y, X @ beta + beta0)
    objective = cp.Minimize(w @ loss(margins) + lam / 2 * cp.sum_squares(beta))

    return Primal(cp.Problem(objective), X, y, beta, beta0)
