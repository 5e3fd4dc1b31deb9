"""Lecture B, the kernel: K(x, z) = h(x)ᵀh(z) makes the map h needless."""

import cvxpy as cp
from numpy.typing import ArrayLike

from .support.arrays import Cost, KernelFunction, Points
from .support.checks import checked_with_cost, rows_in_use
from .support.gram import gram_matrix
from .support.records import Dual, builder


@builder
def kernel_dual(
    X: Points,
    y: ArrayLike,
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
    K, projector = gram_matrix(X, kernel, indefinite, rows_in_use(C))
    alpha = cp.Variable(len(y), name="α")

    Q = cp.psd_wrap(y[:, None] * K * y)
    objective = cp.Maximize(cp.sum(alpha) - cp.quad_form(alpha, Q) / 2)
    balance = y @ alpha == 0
    constraints = [alpha >= 0, alpha <= C, balance]

    problem = cp.Problem(objective, constraints)
    return Dual(
        problem, X, y, alpha, balance=balance, C=C, kernel=kernel, gram=K, projector=projector
    )
