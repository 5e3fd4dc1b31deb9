"""Tighten one solver's tolerance on one problem until the certificate is met, then time it."""

import json
import statistics
from typing import Any

from ..solving import solvers
from .plan import Case
from .trial import SWEPT_C, Trial
from .worker import Worker

RUNGS = [float(f"1e-{digits}") for digits in range(3, 14)]
_GRACE = 2.0  # seconds beyond the limit, for building, compiling and certifying
_UNBOUNDED = {"SCS": {"max_iters": 10**8}, "OSQP": {"max_iter": 10**8}}  # time alone ends them


class Ladder:
    """`solver` is a name, perhaps with its tolerance options after a colon."""

    def __init__(self, worker: Worker, case: Case, solver: str, time_limit: float) -> None:
        self.worker, self.case, self.time_limit = worker, case, time_limit
        self.solver, _, named = solver.partition(":")
        self.settings = solvers.settings_of(self.solver)
        self.named = named.split(",") if named else []
        self.tried: dict[str, list[Trial]] = {}  # by options, for every accuracy to share

    def row(self, tol: float, repeats: int) -> dict[str, Any]:
        if self.solver not in solvers.installed():
            return {"status": "not_installed"}
        attempts = []
        for setting in [tol] * (tol > RUNGS[0]) + RUNGS:
            options = self._options(setting)
            attempts.append((last := self._trials(options, 1)[0], options))
            if not last.failure and last.error <= tol:
                trials = self._trials(options, repeats)
                if bad := [again for again in trials if again.failure or again.error > tol]:
                    return _row(bad[0].failure or "inaccurate", bad[:1], options)
                return _row("solved", trials, options)
            # At a loose tolerance a solver can wrongly call the problem infeasible, so go on.
            if last.failure not in ("", "failed") or last.crashed:
                break
        answers = [attempt for attempt in attempts if attempt[0].solver_status]
        closest, options = min(answers, key=lambda a: a[0].error, default=attempts[-1])
        status = "inaccurate" if answers and last.failure in ("", "failed") else last.failure
        return _row(status, [closest], options)

    def _trials(self, options: dict[str, Any], count: int) -> list[Trial]:
        trials = self.tried.setdefault(json.dumps(options), [])
        trials += [self._trial(options) for _ in range(count - len(trials))]
        return trials

    def _trial(self, options: dict[str, Any]) -> Trial:
        limit = self.time_limit * (1 if self.case.mode == "cold" else len(SWEPT_C) / 2)
        result = self.worker.trial(self.case, self.solver, options, limit + _GRACE)
        if not result.failure and result.seconds["solver"] >= 0.99 * limit:
            result.failure = "timed_out"
        return result

    def _options(self, setting: float) -> dict[str, Any]:
        limit = self.time_limit if self.settings.time_limit else None
        options = solvers.options_for(self.solver, setting, limit)
        return options | dict.fromkeys(self.named, setting) | _UNBOUNDED.get(self.solver, {})


def _row(status: str, trials: list[Trial], options: dict[str, Any]) -> dict[str, Any]:
    first = trials[0]
    row = {"status": status, "options": json.dumps(options), "note": first.note}
    if not first.solver_status:
        return row
    times = {part: [each.seconds[part] for each in trials] for part in first.seconds}
    return row | {
        "error": max(each.error for each in trials),
        "seconds": statistics.median(times["solver"]),
        "seconds_min": min(times["solver"]),
        "seconds_max": max(times["solver"]),
        "build_seconds": statistics.median(times["build"]),
        "compile_seconds": statistics.median(times["compile"]),
        "iterations": first.iterations,
        "peak_mb": first.peak_mb,
        "repeats": len(trials),
        "solver_status": first.solver_status,
    }
