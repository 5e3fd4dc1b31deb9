"""One call of one solver. These are the steps of `Problem.solve`, taken apart so that we can time
them, see an interrupt, and keep the raw answer for checking.
"""

import contextlib
import functools
import io
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np

from .errors import SolveError
from .solvers import refusal

# These solvers catch Ctrl-C themselves and report it as a status.
_WAS_INTERRUPTED: dict[str, Callable[[Any], bool]] = {
    "SCS": lambda raw: raw["info"]["status_val"] == -5,
    "OSQP": lambda raw: raw.info.status_val == 10,
    "ECOS": lambda raw: raw["info"]["exitFlag"] == -4,
}
_process_wide = threading.Lock()  # guards warning filters, signal handlers and standard output


@dataclass(frozen=True)
class Run:
    solver: str
    status: str  # the solver's claim, in CVXPY's words
    iterations: int | None
    timings: dict[str, float]
    data: dict[str, Any]  # the problem as the solver got it
    raw: Any  # the answer as the solver gave it
    read: Callable[[], Any]  # the same, as CVXPY's interface to the solver reads it


def run(problem: cp.Problem, solver: str, options: dict[str, Any]) -> Run:
    """Solve, cold unless the options say `warm_start`, and leave the values in the variables."""
    options = dict(options)
    warm_start, verbose = options.pop("warm_start", False), options.pop("verbose", False)
    started = time.perf_counter()
    try:
        with _process_wide, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Forming a nonconvex expression")
            data, chain, inverse = problem.get_problem_data(solver, solver_opts=options)
    except cp.SolverError:
        raise refusal(problem, solver) from None
    except cp.DCPError as error:
        raise ValueError(f"The problem is not convex by CVXPY's rules. {error}") from None
    except ValueError as error:  # CVXPY factors a Gram matrix for ECOS, and rounding can fail it
        raise SolveError(f"CVXPY could not put the problem in {solver}'s form.") from error
    compiled = time.perf_counter()

    def call() -> Any:
        return chain.solve_via_data(problem, data, warm_start, verbose, options)

    try:
        raw = _quietly(call, verbose) if solver in _WAS_INTERRUPTED else _interruptibly(call)
    except (cp.SolverError, TypeError, ValueError) as error:
        raise SolveError(f"{solver} rejected the problem or an option ({error}).") from error
    if solver in _WAS_INTERRUPTED and _WAS_INTERRUPTED[solver](raw):
        raise KeyboardInterrupt
    timings = {"compile": compiled - started, "solver": time.perf_counter() - compiled}

    with np.errstate(all="ignore"):
        answer = chain.invert(raw, inverse)
        if answer.status in cp.settings.SOLUTION_PRESENT:
            problem.unpack(answer)
    read = functools.partial(chain.solver.invert, raw, inverse[-1])
    return Run(solver, answer.status, answer.attr.get("num_iters"), timings, data, raw, read)


def values_of(problem: cp.Problem, solver: str, options: dict[str, Any]) -> Run:
    """As `run`, but an error unless the variables now hold this run's finite values."""
    result = run(problem, solver, options)
    present = result.status in cp.settings.SOLUTION_PRESENT
    if not (present and all(np.isfinite(v.value).all() for v in problem.variables())):
        raise SolveError(f'{solver} gave no answer: it reports "{result.status}".')
    return result


def _quietly(call: Callable[[], Any], verbose: bool) -> Any:
    # SCS and OSQP can print despite verbose=False.
    muted = contextlib.nullcontext() if verbose else contextlib.redirect_stdout(io.StringIO())
    with _process_wide, muted:
        return call()


def _interruptibly(call: Callable[[], Any]) -> Any:
    """Clarabel and HiGHS never look at signals, so wait for them from a thread that does."""
    result: Future[Any] = Future()

    def work() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return result.result()
