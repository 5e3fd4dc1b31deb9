"""The SVM for classes that overlap: with slack variables, and as a penalised loss."""

import cvxpy as cp

from .bounds import no_slack_if_infinite, priced
from .checks import Cost, Matrix, Vector, checked, checked_with_cost
from .formulation import Primal, builder


@builder
def soft_margin(X: Matrix, y: Vector, *, C: Cost = 1.0) -> Primal:
    """The SVM with slack variables ξ.

    minimise    ½‖β‖² + C Σ ξᵢ
    subject to  yᵢ(βᵀxᵢ + β₀) ≥ 1 − ξᵢ
                ξᵢ ≥ 0
    """
    X, y, C = checked_with_cost(X, y, C)
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")
    xi = cp.Variable(len(y), name="ξ")

    objective = cp.Minimize(cp.sum_squares(beta) / 2 + priced(C, xi))
    margins = cp.multiply(y, X @ beta + beta0) >= 1 - xi
    constraints = [margins, xi >= 0, *no_slack_if_infinite(C, xi)]

    problem = cp.Problem(objective, constraints)
    return Primal(problem, X, y, beta, beta0, margins=margins, C=C)


@builder
def hinge(X: Matrix, y: Vector, *, lam: float = 1.0) -> Primal:
    """The SVM as a penalised loss, with λ = 1/C.

    minimise    Σ [1 − yᵢŷᵢ]⁺ + (λ/2)‖β‖²
    subject to  ŷᵢ = βᵀxᵢ + β₀
    """
    X, y = checked(X, y, lam=lam)
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")
    y_hat = cp.Variable(len(y), name="ŷ")

    loss = cp.pos(1 - cp.multiply(y, y_hat))
    objective = cp.Minimize(cp.sum(loss) + lam / 2 * cp.sum_squares(beta))

    problem = cp.Problem(objective, [y_hat == X @ beta + beta0])
    return Primal(problem, X, y, beta, beta0, loss=loss)
