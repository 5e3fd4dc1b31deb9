"""Timing at equal accuracy: tighten each solver's tolerance until our certificate is met."""

import json
import statistics
from dataclasses import dataclass

from .._worker import CrashError, Worker
from ..solving import solvers
from .configurations import OptionValue, SolverConfiguration
from .plan import Case
from .store import ResultRow
from .trial import SWEPT_C, Trial, trial

TOLERANCES = [float(f"1e-{digits}") for digits in range(3, 14)]
GRACE_SECONDS = 2.0  # beyond the limit, for building, compiling and certifying
SLOW_SECONDS = 0.2  # a solve that takes longer varies little, and gets one repeat fewer
_AT_THE_LIMIT = 0.99  # a solver's own clock starts a little after ours


@dataclass(eq=False)
class ToleranceStep:
    """One set of solver options and its trials. They serve every accuracy that it meets."""

    options: dict[str, OptionValue]
    trials: list[Trial]


class ToleranceSweep:
    """One solver configuration on one problem, at ever tighter tolerances. Results are cached."""

    def __init__(
        self, worker: Worker, case: Case, configuration: SolverConfiguration, limit: float
    ) -> None:
        self.worker, self.case, self.configuration, self.limit = worker, case, configuration, limit
        self.steps: dict[str, ToleranceStep] = {}

    def tighten_to(self, accuracy: float) -> tuple[str, ToleranceStep]:
        """Return the status at this accuracy, and the step that met it or came closest."""
        tried: list[ToleranceStep] = []
        for tolerance in [accuracy, *TOLERANCES] if accuracy > TOLERANCES[0] else TOLERANCES:
            tried.append(step := self._step(tolerance))
            last = step.trials[0]
            if not last.failure and last.error <= accuracy:
                return "solved", step
            if last.crashed:
                return "failed", step
            # A solver can break down at one tolerance and not at the next, so keep tightening.
            may_improve = last.failure in ("", "failed")
            if not may_improve:
                break
        answered = [step for step in tried if step.trials[0].solver_status]
        closest = min(answered, key=lambda step: step.trials[0].error, default=tried[-1])
        return "inaccurate" if answered and may_improve else last.failure, closest

    def run_trial(self, options: dict[str, OptionValue]) -> Trial:
        """Solve once in the worker, which is killed if the solver overruns."""
        limit = self.limit if self.case.mode == "cold" else self.limit * len(SWEPT_C) / 2
        solver = self.configuration.solver
        # A solver with its own time limit is killed later, to leave time for the certificate.
        deadline = 2 * limit if solvers.settings_of(solver).time_limit else limit
        try:
            result = self.worker.call(deadline + GRACE_SECONDS, trial, self.case, solver, options)
        except TimeoutError as error:
            return Trial("timed_out", str(error))
        except CrashError as error:
            return Trial("failed", str(error), crashed=True)
        shares_of_limits = result.seconds["solver"] / limit, result.longest_solve / self.limit
        if not result.failure and max(shares_of_limits) >= _AT_THE_LIMIT:
            result.failure = "timed_out"
        return result

    def _step(self, tolerance: float) -> ToleranceStep:
        options = self.configuration.options(tolerance, self.limit)
        if (key := json.dumps(options)) not in self.steps:
            self.steps[key] = ToleranceStep(options, [self.run_trial(options)])
        return self.steps[key]


def timed_rows(wanted: list[tuple[ToleranceSweep, float]], repeats: int) -> list[ResultRow]:
    """Return a row for each sweep and accuracy, all on one problem.

    The solvers' repeats are interleaved, so that a busy moment does not slow just one solver.
    """
    reached = {
        (sweep, accuracy): sweep.tighten_to(accuracy)
        for sweep, accuracy in wanted
        if sweep.configuration.is_installed
    }
    to_repeat = {
        step: sweep for (sweep, _), (status, step) in reached.items() if status == "solved"
    }
    for turn in range(2, repeats + 1):
        is_optional = turn == repeats and turn > 2
        for step, sweep in to_repeat.items():
            if not (is_optional and step.trials[0].seconds["solver"] > SLOW_SECONDS):
                step.trials.append(sweep.run_trial(step.options))
    absent: ResultRow = {"status": "not_installed"}
    return [_row(*reached[key], key[1]) if key in reached else dict(absent) for key in wanted]


def _row(status: str, step: ToleranceStep, accuracy: float) -> ResultRow:
    """Summarise a step's trials. If a repeat missed the accuracy, report only that repeat."""
    trials = step.trials
    if missed := [each for each in trials if each.failure or each.error > accuracy]:
        trials = missed[:1]
        if status == "solved":
            status = missed[0].failure or "inaccurate"
    first = trials[0]
    row: ResultRow = {"status": status, "options": json.dumps(step.options), "note": first.note}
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
