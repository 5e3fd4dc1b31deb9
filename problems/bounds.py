"""The terms that hold C. Solvers take no infinite coefficient, so C = ∞ is written apart."""

import cvxpy as cp
import numpy as np

from .checks import Cost


def priced(C: Cost, xi: cp.Variable) -> cp.Expression:
    """Σ Cᵢξᵢ over the rows with finite C."""
    return cp.sum(cp.multiply(C if _all_finite(C) else np.where(np.isinf(C), 0, C), xi))


def no_slack_if_infinite(C: Cost, xi: cp.Variable) -> list[cp.Constraint]:
    """ξᵢ = 0 on the rows with C = ∞."""
    return [] if _all_finite(C) else [xi[np.isinf(C)] == 0]


def at_most(alpha: cp.Variable, C: Cost) -> list[cp.Constraint]:
    """αᵢ ≤ Cᵢ on the rows with finite C."""
    if _all_finite(C):
        return [alpha <= C]
    finite = np.isfinite(C)
    return [alpha[finite] <= C[finite]] if finite.any() else []


def _all_finite(C: Cost) -> bool:
    return isinstance(C, cp.Parameter) or bool(np.isfinite(C).all())
