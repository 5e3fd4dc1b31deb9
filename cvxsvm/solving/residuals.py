"""The certificate for an edited or hand-built problem: the KKT conditions of its standard form,

minimise ½xᵀPx + cᵀx  subject to  Ax + s = b,  s in a cone,  with multipliers z.
"""

import cvxpy as cp
import numpy as np
import scipy.sparse as sp

from .._base import Matrix, Vector
from .run import Run

_Form = tuple[Matrix | None, Vector, Matrix, Vector, Vector, Vector, Vector]  # P, c, A, b, x, s, z


def conic_residuals(run: Run) -> dict[str, float] | None:
    """Relative residuals, or None if the solver's multipliers cannot be read."""
    form = _conic_form(run) if run.solver in ("SCS", "CLARABEL", "ECOS") else _quadratic_form(run)
    if form is None:
        return None
    P, c, A, b, x, s, z = form
    Px = np.zeros_like(x) if P is None else P @ x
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


def _conic_form(run: Run) -> _Form:
    data, raw = run.data, run.raw
    if run.solver == "ECOS":
        A = sp.vstack([data[name] for name in "AG" if data[name] is not None])
        b = np.concatenate([data[name] for name in "bh" if data[name] is not None])
        s, z = np.append(0 * raw["y"], raw["s"]), np.append(raw["y"], raw["z"])
        return None, data["c"], A, b, raw["x"], s, z
    answer = [raw[name] for name in "xsy"] if run.solver == "SCS" else [raw.x, raw.s, raw.z]
    x, s, z = map(np.array, answer)
    return data.get("P"), data["c"], data["A"], data["b"], x, s, z


def _quadratic_form(run: Run) -> _Form | None:
    """For an LP or a QP on any solver that gives CVXPY its multipliers."""
    program, answer = run.data.get("param_prob"), run.read()
    if program is None or program.is_mixed_integer():
        return None
    if not all(
        isinstance(each, cp.Zero | cp.NonNeg) and each.id in (answer.dual_vars or {})
        for each in program.constraints
    ):
        return None
    P, x = run.data.get("P"), np.ravel(*answer.primal_vars.values())
    *_, c, _, A, b = program.apply_parameters(quad_obj=P is not None)
    z = np.concatenate([[], *(np.ravel(answer.dual_vars[k.id]) for k in program.constraints)])
    inequality = np.arange(len(b)) >= program.cone_dims.zero
    sign = np.where(inequality | program.formatted, 1.0, -1.0)  # formatting negates equalities
    A, b, z = sp.diags_array(-sign) @ A, sign * b, np.where(inequality, np.maximum(z, 0), z)

    # Some solvers take bounds apart. Their multipliers are what is left of the gradient.
    gradient = c + A.T @ z + (0 if P is None else P @ x)
    for side, bounds in (-1, program.lower_bounds), (1, program.upper_bounds):
        if bounds is not None:
            finite = np.flatnonzero(np.isfinite(bounds))
            A = sp.vstack([A, side * sp.eye_array(len(x), format="csr")[finite]])
            b = np.append(b, side * bounds[finite])
            z = np.append(z, np.maximum(-side * gradient[finite], 0))
    s = np.maximum(b - A @ x, 0) * (np.arange(len(b)) >= program.cone_dims.zero)
    return P, c, A, b, x, s, z


def _relative(residual: Vector, *terms: Vector) -> float:
    size = max(np.max(np.abs(term), initial=1.0) for term in terms)
    return float(np.max(np.abs(residual), initial=0.0) / size)
