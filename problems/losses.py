"""Counting errors, and the three smooth stand-ins for the count that precede the SVM.

The slides have no penalty on β here: theirs is the default, λ = 0.
"""

import cvxpy as cp

from .big_m import big_m
from .checks import Matrix, Vector, checked
from .formulation import Primal, builder


@builder
def misclassification(X: Matrix, y: Vector, *, bound: float | Vector | None = None) -> Primal:
    """The 0-1 loss, as a mixed-integer program.

    minimise    Σ 1{sign(ŷᵢ) ≠ yᵢ}
    subject to  ŷᵢ = βᵀxᵢ + β₀

    A binary zᵢ excuses row i from yᵢŷᵢ ≥ 1, which
    needs a bound on each |βⱼ|: by default 1000 over
    the standard deviation of feature j.
    """
    X, y = checked(X, y)
    bound, M = big_m(X, bound)
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")
    y_hat = cp.Variable(len(y), name="ŷ")
    z = cp.Variable(len(y), name="z", boolean=True)

    objective = cp.Minimize(cp.sum(z))
    constraints = [
        y_hat == X @ beta + beta0,
        cp.multiply(y, y_hat) >= 1 - M * z,
        beta >= -bound,
        beta <= bound,
    ]

    problem = cp.Problem(objective, constraints)
    return Primal(problem, X, y, beta, beta0)


@builder
def least_squares(X: Matrix, y: Vector, *, lam: float = 0.0) -> Primal:
    """Linear regression on the labels.

    minimise    Σ (ŷᵢ − yᵢ)² + (λ/2)‖β‖²
    subject to  ŷᵢ = βᵀxᵢ + β₀
    """
    X, y = checked(X, y, lam=lam)
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")
    y_hat = cp.Variable(len(y), name="ŷ")

    loss = cp.square(y_hat - y)
    objective = cp.Minimize(cp.sum(loss) + lam / 2 * cp.sum_squares(beta))

    problem = cp.Problem(objective, [y_hat == X @ beta + beta0])
    return Primal(problem, X, y, beta, beta0, loss=loss)


@builder
def huberized(X: Matrix, y: Vector, *, M: float = 2.0, lam: float = 0.0) -> Primal:
    """The one-sided Huber loss.

    minimise    Σ φ([1 − yᵢŷᵢ]⁺) + (λ/2)‖β‖²
    subject to  ŷᵢ = βᵀxᵢ + β₀

    φ(x) is x² up to M, and M(2x − M) beyond.
    """
    X, y = checked(X, y, M=M, lam=lam)
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")
    y_hat = cp.Variable(len(y), name="ŷ")

    loss = cp.huber(cp.pos(1 - cp.multiply(y, y_hat)), M)
    objective = cp.Minimize(cp.sum(loss) + lam / 2 * cp.sum_squares(beta))

    problem = cp.Problem(objective, [y_hat == X @ beta + beta0])
    return Primal(problem, X, y, beta, beta0, loss=loss)


@builder
def logistic(X: Matrix, y: Vector, *, lam: float = 0.0) -> Primal:
    """Logistic regression by maximum likelihood.

    minimise    Σ log(1 + exp(−yᵢŷᵢ)) + (λ/2)‖β‖²
    subject to  ŷᵢ = βᵀxᵢ + β₀
    """
    X, y = checked(X, y, lam=lam)
    beta = cp.Variable(X.shape[1], name="β")
    beta0 = cp.Variable(name="β₀")
    y_hat = cp.Variable(len(y), name="ŷ")

    loss = cp.logistic(-cp.multiply(y, y_hat))
    objective = cp.Minimize(cp.sum(loss) + lam / 2 * cp.sum_squares(beta))

    problem = cp.Problem(objective, [y_hat == X @ beta + beta0])
    return Primal(problem, X, y, beta, beta0, loss=loss)
