"""The linear equations that put the free support vectors on the margin.

    (K + ridge·I) step + shift = residual        Σ step = total

K is the Gram matrix of those rows, `step` the change in their αᵢyᵢ, and `shift` the change in b.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.linalg import get_lapack_funcs

from .._base import Dense, Rows, Vector, dense
from .data import TrainingSet
from .threads import lent_to_blas

MAX_FREE = 9_000  # rows in the one dense system that is factored

Inverse: TypeAlias = Callable[[Vector], Vector]
Equations: TypeAlias = Callable[[Vector, float], tuple[Vector, float]]


def margin_equations(data: TrainingSet, rows: Rows, ridge: float) -> Equations:
    """Factor once, and return the function from (residual, total) to (step, shift)."""
    if len(rows) > MAX_FREE:
        raise np.linalg.LinAlgError("too many free support vectors to factor")
    K = data.gram_of(rows)
    constant = float(K.diagonal().mean()) or 1.0
    m, X = len(rows), data.features[rows]
    if data.kernel is None and m <= 2 * (X.shape[1] + 1) <= 500:
        stacked = np.vstack([dense(X).T, np.full(m, constant**0.5), ridge**0.5 * np.eye(m)])
        inverse = _substitution(np.linalg.qr(stacked).R.T)
    else:
        inverse = _factored(K + constant, max(ridge, 4 * np.finfo(K.dtype).eps * m**0.5 * constant))
    per_unit_shift = inverse(np.ones(m))

    def solve(residual: Vector, total: float) -> tuple[Vector, float]:
        step = inverse(residual)
        shift = (step.sum() - total) / per_unit_shift.sum()
        return step - shift * per_unit_shift, shift + constant * total

    return solve


def _factored(K: Dense, ridge: float) -> Inverse:
    K.flat[:: len(K) + 1] += ridge
    with lent_to_blas(len(K) > 2500):
        L, failed = get_lapack_funcs("potrf", (K,))(K.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        raise np.linalg.LinAlgError("the Gram matrix is not positive definite")
    return _substitution(L)


def _substitution(L: Dense) -> Inverse:
    potrs = get_lapack_funcs("potrs", (L,))
    return lambda right: potrs(L, right, lower=True)[0].astype(float)
