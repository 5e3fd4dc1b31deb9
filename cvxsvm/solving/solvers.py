"""What each solver calls its options, which problems it takes, and how to run it on one."""

import functools
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

import cvxpy as cp

from ..conic.compiler import CVXPY_SOLVERS, Compiled, UnsetParameterError, has_integers
from ..conic.output_capture import output_captured
from ..conic.run import Run, SolverRaisedError, call_solver
from .errors import SolveError, UnsupportedError

# At their usual thresholds solvers call a bounded problem unbounded, if C or the data is large.
_HARDLY_EVER = 1e-16
_FINEST_FOR_HIGHS = 1e-10  # it rejects any smaller tolerance


class SolverObject(Protocol):
    """An instance of one of CVXPY's solver interfaces, or of a subclass."""

    def name(self) -> str: ...


Solver: TypeAlias = str | SolverObject


@dataclass(frozen=True)
class SolverSettings:
    """The names of a solver's tolerances and time limit, and the options that we always set."""

    tolerances: tuple[str, ...] = ()
    time_limit: str | None = None
    fixed: dict[str, Any] = field(default_factory=dict)
    before_polish: dict[str, Any] = field(default_factory=dict)  # the last digits are slow to come
    passed_on: str = ""  # if CVXPY silently drops every option but these


SETTINGS = {
    "SCS": SolverSettings(
        ("eps_abs", "eps_rel"),
        "time_limit_secs",
        {"max_iters": 100_000, "eps_infeas": _HARDLY_EVER},
        {"max_iters": 10_000},
    ),
    "OSQP": SolverSettings(
        ("eps_abs", "eps_rel"),
        "time_limit",
        {"max_iter": 100_000, "eps_prim_inf": _HARDLY_EVER, "eps_dual_inf": _HARDLY_EVER},
        {"max_iter": 10_000},
    ),
    "ECOS": SolverSettings(("abstol", "reltol", "feastol"), None, {"max_iters": 200}),
    "CLARABEL": SolverSettings(
        ("tol_gap_abs", "tol_gap_rel", "tol_feas"),
        "time_limit",
        {"tol_infeas_abs": _HARDLY_EVER, "tol_infeas_rel": _HARDLY_EVER},
    ),
    "HIGHS": SolverSettings(
        ("primal_feasibility_tolerance", "dual_feasibility_tolerance", "mip_rel_gap"),
        "time_limit",
        {
            "mip_feasibility_tolerance": 1e-8,  # at the default, big-M can relax a row for free
            "mip_abs_gap": 0.0,
            "qp_iteration_limit": 100_000,  # its QP method can cycle
        },
    ),
    "PIQP": SolverSettings(("eps_abs", "eps_rel", "eps_duality_gap_abs", "eps_duality_gap_rel")),
    "DAQP": SolverSettings(
        ("primal_tol", "dual_tol", "eta_prox"),
        passed_on="primal_tol dual_tol zero_tol pivot_tol progress_tol cycle_tol iter_limit "
        "fval_bound eps_prox eta_prox",
    ),
    "PROXQP": SolverSettings(
        ("eps_abs", "eps_rel"), passed_on="backend eps_abs eps_rel max_iter rho mu_eq mu_in"
    ),
}


@functools.cache
def installed() -> tuple[str, ...]:
    """Return the names of the solvers that CVXPY can find."""
    return tuple(cp.installed_solvers())


def family(solver: Solver) -> str:
    """Return the name of the solver, or of the interface that an object's class extends."""
    if isinstance(solver, str):
        return solver
    return next((k.__name__ for k in type(solver).__mro__ if k.__name__ in SETTINGS), solver.name())


def settings_of(solver: Solver) -> SolverSettings:
    """Return what we know of a solver's options, which for an unknown solver is nothing."""
    return SETTINGS.get(family(solver), SolverSettings())


def resolved(solver: Solver) -> Solver:
    """Return the solver as CVXPY takes it: its own by their names, and any other as an object."""
    if not isinstance(solver, str) and hasattr(solver, "solve_via_data"):
        if not type(solver).__module__.startswith("cvxpy."):
            return solver
        solver = solver.name()
    if (name := str(solver).upper()) in installed():
        return name
    raise UnsupportedError(not_installed(str(solver)))


def not_installed(name: str) -> str:
    """Say that a solver is missing, and what to do about it."""
    remedy = ""
    if name.upper() == "ECOS":
        remedy = " `pip install ecos` adds it; on a new Python that needs a C compiler."
    return (
        f"The solver {name} is not installed.{remedy} "
        f"Installed are {', '.join(known for known in SETTINGS if known in installed())}."
    )


def installed_name(solver: Solver) -> str:
    """Return CVXPY's spelling of a solver's name."""
    return found if isinstance(found := resolved(solver), str) else found.name()


def options_for(
    solver: Solver, tol: float, time_limit: float | None = None, *, polish: bool = False
) -> dict[str, Any]:
    """Translate a tolerance and a time limit into the solver's own options."""
    settings = settings_of(solver)
    if family(solver) == "HIGHS":
        tol = max(tol, _FINEST_FOR_HIGHS)
    options = dict.fromkeys(settings.tolerances, tol) | settings.fixed
    if polish:
        options |= settings.before_polish
    if time_limit is not None:
        if settings.time_limit is None:
            raise UnsupportedError(
                f"{family(solver)} takes no time limit. Leave it out, or use SCS, OSQP or CLARABEL."
            )
        options[settings.time_limit] = float(time_limit)
    return options


def compile_for(problem: cp.Problem, solver: Solver, options: dict[str, Any]) -> Compiled:
    """Put a problem in a solver's form, or raise an error that names the remedy."""
    try:
        with output_captured():
            return Compiled(problem, solver, options)
    except cp.SolverError:
        if problem.constraints:
            raise _refusal(problem, solver) from None
        # CVXPY wants a constraint for SCS, though it makes its own for `pos`.
        return compile_for(cp.Problem(problem.objective, [cp.Constant(0) <= 1]), solver, options)
    except cp.DCPError as error:
        raise ValueError(f"The problem is not convex by CVXPY's rules. {error}") from None
    except UnsetParameterError:
        raise
    except ValueError as error:  # CVXPY factors a Gram matrix for ECOS, and rounding can fail it
        name = installed_name(solver)
        raise SolveError(f"CVXPY could not put the problem in {name}'s form.") from error


def run_solver(problem: cp.Problem | Compiled, solver: Solver, options: dict[str, Any]) -> Run:
    """Run a solver once, with exactly these options, and leave its values in the variables."""
    compiled = problem if isinstance(problem, Compiled) else compile_for(problem, solver, options)
    name = installed_name(solver)
    try:
        return call_solver(compiled, name, family(solver), options)
    except SolverRaisedError as error:
        raise SolveError(f"{name} rejected the problem or an option ({error}).") from error


def check_options(solver: Solver, options: dict[str, Any]) -> None:
    """Raise unless the solver knows these options, by trying them on a problem of one variable."""
    known = settings_of(solver).passed_on.split()
    if known and (unknown := sorted(options.keys() - set(known))):
        name = installed_name(solver)
        raise ValueError(f"CVXPY passes no option {unknown[0]} to {name}, only {', '.join(known)}.")
    try:
        run_solver(_tiny_problem(), solver, options)
    except SolveError as error:
        raise ValueError(f"{error} Check the option's name and value in its manual.") from None


def scs_linear_solver() -> str:
    """Name SCS's linear solver. It picks one by platform, and its times depend on which."""
    raw = compile_for(_tiny_problem(), "SCS", {}).call(False, False, {})
    return str(raw["info"].get("lin_sys_solver", "unknown"))


def can_take(name: str, problem: cp.Problem) -> bool:
    """Tell whether CVXPY can put the problem in this solver's form."""
    try:
        with output_captured():
            Compiled(cp.Problem(problem.objective, problem.constraints), name, {})
    except (cp.SolverError, cp.DCPError, ValueError):
        return False
    return True


def _refusal(problem: cp.Problem, solver: Solver) -> UnsupportedError:
    """Return the error for a problem outside the solver's class, naming those that can take it."""
    if not isinstance(solver, str) and solver.name() in CVXPY_SOLVERS:
        return UnsupportedError(f"CVXPY has a solver {solver.name()}. Give yours another name().")
    kind = "quadratic program" if problem.is_qp() else "conic program, not a QP"
    kind = "mixed-integer program" if has_integers(problem) else kind
    able = [name for name in SETTINGS if name in installed() and can_take(name, problem)]
    remedy = f"Use {' or '.join(able)}." if able else "Install a solver for it."
    return UnsupportedError(
        f"{installed_name(solver)} cannot take this problem: it is a {kind}. {remedy}"
    )


def _tiny_problem() -> cp.Problem:
    x = cp.Variable()
    return cp.Problem(cp.Minimize(x), [x >= 1])
