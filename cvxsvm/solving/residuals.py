"""The certificate for an edited or hand-built problem: the KKT conditions of its standard form,

minimise ½xᵀPx + cᵀx  subject to  Ax + s = b,  s in a cone,  with multipliers z.
"""

from typing import Any

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from .._base import Matrix, Vector
from .run import Run


def conic_residuals(run: Run) -> dict[str, float] | None:
    """Relative residuals, or None for a solver whose raw answer we cannot read."""
    if run.solver not in ("SCS", "CLARABEL", "ECOS", "OSQP"):
        return None
    c, A, b, x, s, z = _standard_form(run.solver, run.data, run.raw)
    Px = np.zeros_like(x) if run.data.get("P") is None else run.data["P"] @ x
    primal, dual = A @ x + s - b, Px + c + A.T @ z
    # Each residual weighted by what it multiplies, so that small units cannot hide it.
    gap = np.abs(z) @ np.abs(primal) + np.abs(x) @ np.abs(dual) + abs(z @ s)
    return {
        "primal_feasibility": _relative(primal, A @ x, b),
        "stationarity": _relative(dual, Px, c),
        "complementarity": _relative(gap, x @ Px / 2 + c @ x),
    }


def violation(problem: cp.Problem) -> float:
    """The largest violation of a constraint at the variables' values."""
    return max((float(np.max(each.violation())) for each in problem.constraints), default=0.0)


def _standard_form(
    solver: str, data: dict[str, Any], raw: Any
) -> tuple[Vector, Matrix, Vector, Vector, Vector, Vector]:
    if solver == "SCS":
        return data["c"], data["A"], data["b"], raw["x"], raw["s"], raw["y"]
    if solver == "CLARABEL":
        return data["c"], data["A"], data["b"], np.array(raw.x), np.array(raw.s), np.array(raw.z)
    if solver == "ECOS":
        A = sp.vstack([data[name] for name in "AG" if data[name] is not None])
        b = np.concatenate([data[name] for name in "bh" if data[name] is not None])
        s, z = np.append(0 * raw["y"], raw["s"]), np.append(raw["y"], raw["z"])
        return data["c"], A, b, raw["x"], s, z
    A, b = sp.vstack([data["A"], data["F"]]), np.append(data["b"], data["G"])
    inequality = np.arange(len(b)) >= len(data["b"])
    s = np.maximum(b - A @ raw.x, 0) * inequality
    return data["q"], A, b, raw.x, s, np.where(inequality, np.maximum(raw.y, 0), raw.y)


def _relative(residual: Vector, *terms: Vector) -> float:
    size = max(np.max(np.abs(term), initial=1.0) for term in terms)
    return float(np.max(np.abs(residual), initial=0.0) / size)
