"""Tighten each solver's tolerance on one problem until the certificate is met, then time them."""

import json
import statistics
from dataclasses import dataclass

from .._worker import CrashError, Worker
from ..solving import solvers
from .contestants import Contestant, Value
from .plan import Case
from .store import Row
from .trial import SWEPT_C, Trial, trial

RUNGS = [float(f"1e-{digits}") for digits in range(3, 14)]
GRACE = 2.0  # seconds beyond the limit, for building, compiling and certifying
SLOW = 0.2  # seconds; a solve that takes longer varies little, and is timed once less
_AT_THE_LIMIT = 0.99  # a solver's own clock starts a little after ours


@dataclass(eq=False)
class Rung:
    """One set of options and its trials, which every accuracy that stops there shares."""

    options: dict[str, Value]
    trials: list[Trial]


class Ladder:
    def __init__(self, worker: Worker, case: Case, contestant: Contestant, limit: float) -> None:
        self.worker, self.case, self.contestant, self.limit = worker, case, contestant, limit
        self.rungs: dict[str, Rung] = {}

    def climb(self, tol: float) -> tuple[str, Rung]:
        """The status at this accuracy, and the rung that met it or came closest."""
        climbed: list[Rung] = []
        for tolerance in [tol] * (tol > RUNGS[0]) + RUNGS:
            climbed.append(rung := self._rung(tolerance))
            last = rung.trials[0]
            if not last.failure and last.error <= tol:
                return "solved", rung
            # A solver can break down at one tolerance and not at the next, so go on.
            if last.failure not in ("", "failed") or last.crashed:
                break
        answers = [rung for rung in climbed if rung.trials[0].solver_status]
        closest = min(answers, key=lambda rung: rung.trials[0].error, default=climbed[-1])
        return "inaccurate" if answers and last.failure in ("", "failed") else last.failure, closest

    def trial(self, options: dict[str, Value]) -> Trial:
        limit = self.limit * (1 if self.case.mode == "cold" else len(SWEPT_C) / 2)
        solver = self.contestant.solver
        # One that stops itself is killed later, so that a slow certificate is not held against it.
        seconds = limit * (2 if solvers.settings_of(solver).time_limit else 1) + GRACE
        try:
            result = self.worker.call(seconds, trial, self.case, solver, options)
        except TimeoutError as error:
            return Trial("timed_out", str(error))
        except CrashError as error:
            return Trial("failed", str(error), crashed=True)
        if not result.failure and result.seconds["solver"] >= _AT_THE_LIMIT * limit:
            result.failure = "timed_out"
        return result

    def _rung(self, tolerance: float) -> Rung:
        options = self.contestant.options(tolerance, self.limit)
        if (key := json.dumps(options)) not in self.rungs:
            self.rungs[key] = Rung(options, [self.trial(options)])
        return self.rungs[key]


def contest(entries: list[tuple[Ladder, float]], repeats: int) -> list[Row]:
    """A row for each contestant's ladder and accuracy, all on one problem.

    The repeats go round the contestants, so that a busy moment on the machine is not one's alone.
    """
    reached = [
        ladder.climb(tol) if ladder.contestant.is_installed else None for ladder, tol in entries
    ]
    timed = {
        found[1]: ladder
        for (ladder, _), found in zip(entries, reached, strict=True)
        if found and found[0] == "solved"
    }
    for turn in range(2, repeats + 1):
        for rung, ladder in timed.items():
            if not (turn == repeats > 2 and rung.trials[0].seconds["solver"] > SLOW):
                rung.trials.append(ladder.trial(rung.options))
    return [
        _row(*found, tol) if found else {"status": "not_installed"}
        for (_, tol), found in zip(entries, reached, strict=True)
    ]


def _row(status: str, rung: Rung, tol: float) -> Row:
    trials = rung.trials
    if bad := [each for each in trials if each.failure or each.error > tol]:
        trials = bad[:1]
        status = (bad[0].failure or "inaccurate") if status == "solved" else status
    first = trials[0]
    row: Row = {"status": status, "options": json.dumps(rung.options), "note": first.note}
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
