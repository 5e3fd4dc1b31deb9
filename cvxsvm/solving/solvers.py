"""What each solver calls its options, and which problems it takes."""

import functools
from dataclasses import dataclass, field
from typing import Any

import cvxpy as cp

from .errors import UnsupportedError


@dataclass(frozen=True)
class Settings:
    tolerances: tuple[str, ...] = ()
    time_limit: str | None = None
    fixed: dict[str, Any] = field(default_factory=dict)
    before_polish: dict[str, Any] = field(default_factory=dict)  # the last digits are slow to come


SETTINGS = {
    "SCS": Settings(
        ("eps_abs", "eps_rel"), "time_limit_secs", {"max_iters": 100_000}, {"max_iters": 10_000}
    ),
    "OSQP": Settings(
        ("eps_abs", "eps_rel"), "time_limit", {"max_iter": 100_000}, {"max_iter": 10_000}
    ),
    "ECOS": Settings(("abstol", "reltol", "feastol"), None, {"max_iters": 200}),
    "CLARABEL": Settings(
        ("tol_gap_abs", "tol_gap_rel", "tol_feas"),
        "time_limit",
        # At its default thresholds Clarabel calls a bounded dual with a huge C unbounded.
        {"tol_infeas_abs": 1e-16, "tol_infeas_rel": 1e-16},
    ),
    "HIGHS": Settings(
        ("primal_feasibility_tolerance", "dual_feasibility_tolerance"),
        "time_limit",
        # Big-M multiplies this tolerance; at the default it can excuse a row for free.
        {"mip_feasibility_tolerance": 1e-8},
    ),
}


def settings_of(solver: str) -> Settings:
    return SETTINGS.get(solver, Settings())


@functools.cache
def installed() -> tuple[str, ...]:
    return tuple(cp.installed_solvers())


def installed_name(solver: str) -> str:
    """Return CVXPY's spelling of a solver's name."""
    name = str(solver).upper()
    if name not in installed():
        raise UnsupportedError(
            f"The solver {solver} is not installed. "
            f"Choose one of {', '.join(known for known in SETTINGS if known in installed())}."
        )
    return name


def options_for(
    solver: str, tol: float, time_limit: float | None = None, *, polish: bool = False
) -> dict[str, Any]:
    """Translate a tolerance and a time limit into the solver's own options."""
    settings = settings_of(solver)
    if solver == "HIGHS":
        tol = max(tol, 1e-10)  # it rejects anything smaller
    options = dict.fromkeys(settings.tolerances, tol) | settings.fixed
    if polish:
        options |= settings.before_polish
    if time_limit is not None:
        if settings.time_limit is None:
            raise UnsupportedError(
                f"{solver} takes no time_limit. Leave it out, or use SCS, OSQP or CLARABEL."
            )
        options[settings.time_limit] = float(time_limit)
    return options


def refusal(problem: cp.Problem, solver: str) -> UnsupportedError:
    """The error for a problem outside the solver's class, naming the solvers that can take it."""
    kind = "quadratic program" if problem.is_qp() else "conic program, not a QP"
    kind = "mixed-integer program" if problem.is_mixed_integer() else kind
    able = [name for name in SETTINGS if name in installed() and _takes(problem, name)]
    remedy = f"Use {' or '.join(able)}." if able else "Install a solver for it."
    return UnsupportedError(f"{solver} cannot take this problem: it is a {kind}. {remedy}")


def _takes(problem: cp.Problem, solver: str) -> bool:
    try:
        problem.get_problem_data(solver)
    except cp.SolverError:
        return False
    return True
