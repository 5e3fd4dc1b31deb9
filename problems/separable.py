"""The optimal separating hyperplane, in the three forms that lecture A derives in turn."""

import cvxpy as cp

from .checks import Matrix, Vector, checked
from .formulation import Primal, builder


@builder
def max_margin(X: Matrix, y: Vector) -> Primal:
    """The widest margin M between separable classes.

    maximise    M
    subject to  yᵢ(βᵀxᵢ + β₀) ≥ M
                ‖β‖ ≤ 1

    The slide divides by ‖β‖, which is not convex.
    Bounding ‖β‖ has the same optimum.
    """
    X, y = checked(X, y)
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")
    M = cp.Variable(name="M")

    objective = cp.Maximize(M)
    margins = cp.multiply(y, X @ beta + beta0) >= M

    problem = cp.Problem(objective, [margins, cp.norm(beta) <= 1])
    return Primal(problem, X, y, beta, beta0, margins=margins)


@builder
def min_norm(X: Matrix, y: Vector) -> Primal:
    """The same hyperplane, scaled so that M = 1/‖β‖.

    minimise    ‖β‖
    subject to  yᵢ(βᵀxᵢ + β₀) ≥ 1
    """
    X, y = checked(X, y)
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")

    objective = cp.Minimize(cp.norm(beta))
    margins = cp.multiply(y, X @ beta + beta0) >= 1

    problem = cp.Problem(objective, [margins])
    return Primal(problem, X, y, beta, beta0, margins=margins)


@builder
def hard_margin(X: Matrix, y: Vector) -> Primal:
    """The separable SVM as a quadratic program.

    minimise    ½‖β‖²
    subject to  yᵢ(βᵀxᵢ + β₀) ≥ 1
    """
    X, y = checked(X, y)
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")

    objective = cp.Minimize(cp.sum_squares(beta) / 2)
    margins = cp.multiply(y, X @ beta + beta0) >= 1

    problem = cp.Problem(objective, [margins])
    return Primal(problem, X, y, beta, beta0, margins=margins)
