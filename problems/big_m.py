"""The constants of the mixed-integer 0-1 problem."""

import numpy as np

from .checks import Matrix, Vector, dense


def big_m(X: Matrix, bound: float | Vector | None) -> tuple[Vector, float]:
    """Return the bound on each |βⱼ|, and an M that excuses any row under that bound."""
    X = dense(X)
    spread = np.ptp(X, axis=0)
    if bound is None:
        bound = 1000 / np.where(spread > 0, X.std(axis=0), 1)
    bound = np.asarray(bound, dtype=float)
    if bound.shape not in ((), spread.shape) or not (np.isfinite(bound) & (bound > 0)).all():
        raise ValueError("bound must be a finite number above 0, or one for each feature.")
    bound = np.broadcast_to(bound, spread.shape)
    # Some optimum has |ŷ| ≤ 1 at a point among the data, and ŷ varies by at most bound·spread.
    return bound, float(2 + bound @ spread)
