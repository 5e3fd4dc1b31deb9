"""The dual problems, where the points appear only through inner products."""

import cvxpy as cp

from .bounds import at_most
from .checks import Cost, KernelFunction, Matrix, Vector, check_nu, checked, checked_with_cost
from .formulation import Dual, builder
from .gram import gram_matrix


@builder
def dual(X: Matrix, y: Vector, *, C: Cost = 1.0) -> Dual:
    """The dual of the soft margin.

    maximise    Σ αᵢ − ½ Σᵢ Σⱼ αᵢαⱼyᵢyⱼ xᵢᵀxⱼ
    subject to  0 ≤ αᵢ ≤ C
                Σ αᵢyᵢ = 0

    The double sum is ‖β‖², with β = Σ αᵢyᵢxᵢ.
    """
    X, y, C = checked_with_cost(X, y, C)
    alpha = cp.Variable(len(y), name="α")

    beta = X.T @ cp.multiply(y, alpha)
    objective = cp.Maximize(cp.sum(alpha) - cp.sum_squares(beta) / 2)
    balance = y @ alpha == 0
    constraints = [alpha >= 0, *at_most(alpha, C), balance]

    problem = cp.Problem(objective, constraints)
    return Dual(problem, X, y, alpha, balance=balance, C=C)


@builder
def kernel_dual(
    X: Matrix,
    y: Vector,
    kernel: KernelFunction,
    *,
    C: Cost = 1.0,
    indefinite: str = "raise",
) -> Dual:
    """The dual with a kernel for the inner product.

    maximise    Σ αᵢ − ½ Σᵢ Σⱼ αᵢαⱼyᵢyⱼ K(xᵢ, xⱼ)
    subject to  0 ≤ αᵢ ≤ C
                Σ αᵢyᵢ = 0

    K must be positive semidefinite. "clip" makes it
    so, by setting negative eigenvalues to zero.
    """
    X, y, C = checked_with_cost(X, y, C)
    K, projector = gram_matrix(X, kernel, indefinite)
    alpha = cp.Variable(len(y), name="α")

    Q = cp.psd_wrap(y[:, None] * K * y)
    objective = cp.Maximize(cp.sum(alpha) - cp.quad_form(alpha, Q) / 2)
    balance = y @ alpha == 0
    constraints = [alpha >= 0, *at_most(alpha, C), balance]

    problem = cp.Problem(objective, constraints)
    return Dual(
        problem, X, y, alpha, balance=balance, C=C, kernel=kernel, gram=K, projector=projector
    )


@builder
def nu_dual(X: Matrix, y: Vector, kernel: KernelFunction, *, nu: float = 0.5) -> Dual:
    """The ν-SVM, with a share ν in place of C.

    maximise    −½ Σᵢ Σⱼ αᵢαⱼyᵢyⱼ K(xᵢ, xⱼ)
    subject to  0 ≤ αᵢ ≤ 1/N
                Σ αᵢyᵢ = 0
                Σ αᵢ ≥ ν

    At most ν of the rows are margin errors, and at
    least ν of them are support vectors.
    """
    X, y = checked(X, y)
    check_nu(nu, y)
    K, _ = gram_matrix(X, kernel)
    alpha = cp.Variable(len(y), name="α")

    Q = cp.psd_wrap(y[:, None] * K * y)
    objective = cp.Maximize(-cp.quad_form(alpha, Q) / 2)
    balance = y @ alpha == 0
    constraints = [alpha >= 0, alpha <= 1 / len(y), balance, cp.sum(alpha) >= nu]

    problem = cp.Problem(objective, constraints)
    return Dual(problem, X, y, alpha, balance=balance, kernel=kernel, gram=K)
