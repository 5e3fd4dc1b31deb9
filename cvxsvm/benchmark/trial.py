"""One timed solve, as it runs inside the worker process."""

import contextlib
import ctypes
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cvxpy as cp
import numpy as np

from .. import problems
from .._base import Formulation
from ..solving.errors import NotSeparableError, UnsupportedError
from ..solving.solve import solve_silently
from ..solving.solvers import Solver
from .configurations import OptionValue, SolverConfiguration
from .families import Instance, gaussian
from .plan import Case
from .traits import Traits

TIMED_PARTS = "build", "compile", "solver"
SWEPT_C = np.geomspace(0.1, 10, 10)  # times the data's own C


@dataclass
class Trial:
    """`failure` is a status if there is no answer to certify. Times add up over a sweep."""

    failure: str = ""
    note: str = ""
    error: float = 0.0
    solver_status: str = ""
    iterations: int = 0
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(TIMED_PARTS, 0.0))
    longest_solve: float = 0.0
    peak_mb: float | None = None
    crashed: bool = False


def trial(case: Case, solver: Solver, options: dict[str, OptionValue]) -> Trial:
    """Build, solve and certify a problem, with the solver's answer left unpolished."""
    result, baseline = Trial(), _reset_peak()
    try:
        started = time.perf_counter()
        for formulation, warm in _formulations(case):
            result.seconds["build"] += time.perf_counter() - started
            settings = options | {"warm_start": warm}
            found = solve_silently(formulation, solver, polish=False, solver_options=settings)
            for part in "compile", "solver":
                result.seconds[part] += found.timings[part]
            result.longest_solve = max(result.longest_solve, found.timings["solver"])
            result.error, result.solver_status = max(result.error, found.error), found.solver_status
            result.iterations += found.iterations or 0
            if found.status in ("unverified", "no_minimiser"):
                result.failure, result.note = found.status, found.note
            started = time.perf_counter()
    except UnsupportedError as error:
        return Trial("unsupported", str(error))
    except NotSeparableError as error:
        return Trial("infeasible", str(error))
    except Exception as error:  # a user's builder or a solver can raise anything
        return Trial("failed", f"{type(error).__name__}: {error}")
    result.peak_mb = None if baseline is None else _megabytes("VmHWM") - baseline
    return result


def warm_up(configurations: list[SolverConfiguration]) -> None:
    """Keep the imports out of the first timing."""
    case = Case(Instance("", *gaussian(10, 2)), "", problems.soft_margin, Traits())
    for solver in {each.name: each.solver for each in configurations if each.is_installed}.values():
        trial(case, solver, {})


def _formulations(case: Case) -> Iterator[tuple[Formulation, bool]]:
    """Each problem to solve, and whether to start from the last answer."""
    if case.mode == "cold":
        yield case.build(), False
    elif case.mode == "rebuilt":
        yield from ((case.build(C=C), False) for C in case.C * SWEPT_C)
    else:
        parameter = cp.Parameter(nonneg=True, value=case.C)
        formulation = case.build(C=parameter)
        for parameter.value in case.C * SWEPT_C:
            yield formulation, case.mode == "warm"


def _reset_peak() -> float | None:
    """Return the memory now in use, and count the peak from here. Only Linux can."""
    with contextlib.suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)  # or an earlier problem's freed memory would be reused
        Path("/proc/self/clear_refs").write_text("5")
        return _megabytes("VmRSS")
    return None


def _megabytes(name: str) -> float:
    return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
