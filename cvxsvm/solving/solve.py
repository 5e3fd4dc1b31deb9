"""Solve a formulation as it is written, and certify the answer."""

import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .. import problems
from .._base import checks
from ..problems import Dual, Primal
from . import diagnosis, solvers
from .errors import AccuracyWarning, SolveError, UnsupportedError
from .extract import Formulation, answer_in, builder_of, cost, is_unedited, option, training_of
from .judge import judged
from .rescale import Rescaled, rescalings
from .run import values_of
from .solution import Solution

AIM = 1e-9  # by default, keep trying until the error is this small,
ACCEPT = 1e-7  # and call the answer optimal if it gets this small
MIXED_INTEGER_SECONDS = 30.0


def solve(
    formulation: Primal | Dual,
    *,
    solver: str | None = None,
    tol: float | None = None,
    polish: bool = True,
    time_limit: float | None = None,
    solver_options: dict[str, Any] | None = None,
) -> Solution:
    """Solve a formulation and certify the answer from the data.

    solver          a CVXPY solver's name, which is never swapped for another; None picks one
    tol             the largest gap to call optimal; by default aim for 1e-9 and accept 1e-7
    polish          False gives the solver's own answer, untouched
    time_limit      in seconds; by default none, or 30 for a mixed-integer problem
    solver_options  passed to the solver, over ours; may hold `warm_start` and `verbose`

    An answer that cannot be certified comes with an AccuracyWarning.
    """
    solution = solve_silently(formulation, solver, tol, polish, time_limit, solver_options)
    if solution.status != "optimal":
        warnings.warn(solution.note, AccuracyWarning, stacklevel=2)
    elif _is_arbitrary(formulation, solution):
        note = (
            "The classes are separable and lam = 0, so every hyperplane with a wide enough margin "
            "has zero loss, and this one is arbitrary. Set lam > 0, or use hard_margin."
        )
        warnings.warn(note, AccuracyWarning, stacklevel=2)
        return replace(solution, note=note)
    return solution


def solve_silently(
    formulation: Formulation,
    solver: str | None = None,
    tol: float | None = None,
    polish: bool = True,
    time_limit: float | None = None,
    solver_options: dict[str, Any] | None = None,
) -> Solution:
    """As `solve`, for callers that read the status and need no warning."""
    if not isinstance(formulation, Primal | Dual):
        raise ValueError(
            f"formulation must be a Primal or a Dual, not {type(formulation).__name__}. "
            "Build one with cvxsvm.problems, for example soft_margin(X, y)."
        )
    for name, value in ("tol", tol), ("time_limit", time_limit):
        if value is not None:
            checks.check_positive(name, value)
    mixed_integer = formulation.problem.is_mixed_integer()
    name = solvers.installed_name(solver or ("HIGHS" if mixed_integer else "CLARABEL"))
    if time_limit is None and mixed_integer and name == "HIGHS":
        time_limit = MIXED_INTEGER_SECONDS

    polishable = polish and is_unedited(formulation) and option(formulation, "lam") != 0
    started, left = time.perf_counter(), time_limit
    timings = {"compile": 0.0, "solver": 0.0}
    best: Solution | None = None
    failure: SolveError | None = None
    for rescaled in _attempts(formulation, retry=polish or solver is None):
        # A solver's tolerance is not the gap, so ask for a tenth of it.
        options = solvers.options_for(name, (tol or AIM) / 10, left, polish=polishable)
        options |= solver_options or {}
        try:
            found = _attempt(formulation, rescaled, name, options, polish)
        except UnsupportedError:
            raise
        except SolveError as error:
            failure = failure or error
        else:
            timings = {part: timings[part] + found.timings[part] for part in timings}
            best = found if best is None or found.error < best.error else best
            if best.error <= (tol or AIM) or best.status != "inaccurate":
                break
        if not rescaled and _needs_separation(formulation, best):
            diagnosis.require_separable(training_of(formulation, cost(formulation)))
        if time_limit and (left := time_limit - (time.perf_counter() - started)) <= 0:
            break

    if best is None:
        raise SolveError(f"{failure} {_cause(formulation, '', polish)}")
    total = time.perf_counter() - started
    timings |= {"certify": total - sum(timings.values()), "total": total}
    best = replace(best, formulation=formulation.name, timings=timings)
    if best.status != "inaccurate" or best.error <= (tol or ACCEPT):
        return replace(best, status="optimal") if best.status == "inaccurate" else best
    cause = _cause(formulation, best.solver_status, polish)
    return replace(best, note=best.note or not_certified(best, tol, cause))


def not_certified(solution: Solution, tol: float | None, cause: str) -> str:
    measure = "KKT residual" if solution.gap is None else "duality gap"
    return (
        f"The answer is not certified: its {measure} is {solution.error:.1e}, "
        f"above {tol or ACCEPT:g}. {cause}"
    )


def _attempts(formulation: Formulation, retry: bool) -> Iterator[Rescaled | None]:
    yield None  # the literal problem comes first
    if retry and is_unedited(formulation) and not formulation.problem.is_mixed_integer():
        yield from rescalings(formulation)


def _attempt(
    formulation: Formulation,
    rescaled: Rescaled | None,
    solver: str,
    options: dict[str, Any],
    polish: bool,
) -> Solution:
    solved = rescaled.formulation if rescaled else formulation
    run = values_of(solved.problem, solver, options)
    with np.errstate(all="ignore"):  # a solver that stops early can leave wild values
        answer = rescaled.answer() if rescaled else answer_in(solved)
        solution = judged(formulation, solved, answer, run, polish)
    if np.isnan(solution.error):
        raise SolveError(f"{solver} gave no usable answer.")
    return replace(
        solution,
        solver=solver,
        solver_status=run.status,
        iterations=run.iterations,
        timings=run.timings,
    )


def _needs_separation(formulation: Formulation, found: Solution | None) -> bool:
    """Is this a hard margin that no answer so far has shown to exist?"""
    forms = problems.max_margin, problems.min_norm, problems.hard_margin
    if formulation.C is None and builder_of(formulation) not in forms:
        return False
    hard = np.isinf(cost(formulation))
    return bool(hard.any() and (found is None or (found.y * found.scores)[hard].min() <= 0))


def _is_arbitrary(formulation: Formulation, solution: Solution) -> bool:
    flat = builder_of(formulation) in (problems.hinge, problems.huberized)
    unpenalised = flat and is_unedited(formulation) and option(formulation, "lam") == 0
    return unpenalised and bool((solution.y * solution.scores).min() > 0.5)


def _cause(formulation: Formulation, solver_status: str, polish: bool) -> str:
    if not solver_status and not is_unedited(formulation):
        return "Check that the constraints can all hold, and that the objective is bounded."
    data = training_of(formulation, cost(formulation))
    if builder_of(formulation) is problems.nu_dual and not diagnosis.scaling_trouble(data.X):
        return "The likely cause is a nu so small that the margin is noise. Raise nu."
    return diagnosis.likely_cause(data, solver_status, polish)
