"""Solve a formulation as it is written, and certify the answer.

One pass serves every record: compile it, see what it states, run the solver, read the answer,
polish and certify it. If that falls short, the pass is made again in other units.
"""

import contextlib
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._base import Formulation, checks
from ..problems import Dual, Primal
from ..statement import Kind, Statement, statement_of
from . import diagnosis, solvers
from .accept import ACCEPT, AIM, best_of, not_certified
from .errors import AccuracyWarning, SolveError, UnsupportedError
from .judge import ARBITRARY, judged
from .rescale import Rescaled, rescalings
from .run import answered, compiled_for, run
from .solution import Solution, with_note
from .solvers import Solver

MIXED_INTEGER_SECONDS = 30.0
_IN_TURN = "CLARABEL", "ECOS", "SCS"  # when no solver is named


def solve(
    formulation: Primal | Dual,
    *,
    solver: Solver | None = None,
    tol: float | None = None,
    polish: bool = True,
    time_limit: float | None = None,
    solver_options: dict[str, Any] | None = None,
) -> Solution:
    """Solve a formulation and certify the answer from the data.

    solver          a CVXPY solver's name or object, which is never swapped for another; None
                    tries Clarabel, ECOS and SCS in turn, or HiGHS for integer variables
    tol             the largest error to call optimal; by default aim for 1e-9 and accept 1e-7
    polish          False gives the solver's own answer, untouched
    time_limit      in seconds; by default none, or 30 for a mixed-integer problem
    solver_options  passed to the solver, over ours; may hold `warm_start` and `verbose`

    An answer that cannot be certified, or that is arbitrary, comes with an AccuracyWarning.
    """
    solution = solve_silently(formulation, solver, tol, polish, time_limit, solver_options)
    if solution.status != "optimal" or ARBITRARY in solution.note:
        warnings.warn(solution.note, AccuracyWarning, stacklevel=2)
    return solution


def solve_silently(
    formulation: Formulation,
    solver: Solver | None = None,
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
    named = solver is not None
    if formulation.problem.is_mixed_integer():
        solver = solver or "HIGHS"
        if solvers.family(solvers.resolved(solver)) == "HIGHS":
            time_limit = time_limit or MIXED_INTEGER_SECONDS

    search = _Search(formulation, tol, polish, time_limit, solver_options or {})
    best = best_of(search.answers(solver), tol)
    if best is None:
        cause = diagnosis.why_unsolved(search.statement, search.status, polish, named)
        raise SolveError(f"{search.failure} {cause}")
    total = time.perf_counter() - search.started
    timings = search.timings | {"certify": total - sum(search.timings.values()), "total": total}
    best = replace(best, formulation=formulation.name, timings=timings)
    if best.status == "inaccurate" and search.statement.kind is not Kind.ERROR_COUNT:
        cause = diagnosis.why_inaccurate(search.statement, best.solver_status, polish, named)
        return replace(best, note=f"{not_certified(best, tol, cause)} {best.note}".strip())
    return best


@dataclass
class _Search:
    """The attempts at one formulation, and what they have cost and shown so far."""

    formulation: Formulation
    tol: float | None
    polish: bool
    time_limit: float | None
    options: dict[str, Any]
    started: float = field(default_factory=time.perf_counter)
    timings: dict[str, float] = field(default_factory=lambda: {"compile": 0.0, "solver": 0.0})
    failure: SolveError | None = None  # the first
    status: str = ""  # the first solver's claim
    least_error: float = np.inf
    _statement: Statement | None = None

    @property
    def statement(self) -> Statement:
        """The first attempt leaves it here, unless that could not even compile."""
        self._statement = self._statement or statement_of(self.formulation)
        return self._statement

    def answers(self, solver: Solver | None) -> Iterator[Solution]:
        first = solvers.resolved(solver or _IN_TURN[0])
        literal = list(self._attempt(first, self.time_limit))
        diagnosis.require_an_answer(self.statement, literal)
        yield from literal
        if solver is None or self.polish:
            for rescaled in rescalings(self.statement, isinstance(self.formulation, Dual)):
                yield from self._attempt(first, self._time_left(), rescaled)
        # Options are one solver's own, so they name it as surely as `solver` does.
        for other in _IN_TURN[1:] if solver is None and not self.options else ():
            if self.least_error > (self.tol or ACCEPT):
                with contextlib.suppress(UnsupportedError):
                    for found in self._attempt(solvers.resolved(other), self._time_left()):
                        note = f"{first} gave no certified answer, so this one is {other}'s."
                        yield with_note(found, note)

    def _time_left(self) -> float | None:
        return self.time_limit and self.time_limit - (time.perf_counter() - self.started)

    def _attempt(
        self, solver: Solver, seconds: float | None, rescaled: Rescaled | None = None
    ) -> Iterator[Solution]:
        """The one answer of this attempt, if it gives any."""
        if seconds is not None and seconds <= 0:
            return
        try:
            found = self._one_pass(solver, seconds, rescaled)
        except UnsupportedError:
            raise
        except SolveError as error:
            self.failure = self.failure or error
        else:
            self.least_error = min(self.least_error, found.error)
            yield found

    def _one_pass(
        self, solver: Solver, seconds: float | None, rescaled: Rescaled | None
    ) -> Solution:
        record = rescaled.formulation if rescaled else self.formulation
        compiled = compiled_for(record.problem, solver, self.options)
        statement = statement_of(record, compiled)
        if rescaled:
            statement = rescaled.restated(self.statement, statement)
        else:
            self._statement = statement

        # A solver's tolerance is not the gap, so ask for a tenth of it.
        brief = self.polish and statement.kind is not Kind.OTHER and not statement.unpenalised
        options = solvers.options_for(solver, (self.tol or AIM) / 10, seconds, polish=brief)
        result = run(compiled, solver, options | self.options)
        self.status = self.status or result.reply.status
        for part, spent in result.timings.items():
            self.timings[part] += spent

        with np.errstate(all="ignore"):  # a solver that stops early can leave wild values
            return judged(record, statement, answered(result), self.polish)
