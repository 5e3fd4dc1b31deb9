"""A process that can be killed, so that a hang or a crash costs one row."""

from concurrent.futures import BrokenExecutor
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from .. import problems
from ..solving.solvers import installed
from .plan import SOLVERS, Case, Data, gaussian
from .trial import Trial, trial

THREAD_VARIABLES = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS RAYON_NUM_THREADS"


class Worker:
    def __init__(self, threads: int) -> None:
        self.environment = dict.fromkeys(THREAD_VARIABLES.split(), str(threads))
        self.pool: Any = None

    def trial(self, case: Case, solver: str, options: dict[str, Any], seconds: float) -> Trial:
        if self.pool is None:
            self.pool = ProcessPoolExecutor(1, env=self.environment)
            self.pool.submit(_warm_up).result()
        try:
            result: Trial = self.pool.submit(trial, case, solver, options).result(seconds)
        except TimeoutError:
            result = Trial("timed_out", f"It was stopped after {seconds:g} s.")
        except (BrokenExecutor, SystemExit):
            result = Trial("failed", "The worker process crashed.", crashed=True)
        else:
            return result
        self.close()
        return result

    def close(self) -> None:
        if self.pool is not None:
            self.pool.shutdown(kill_workers=True)
        self.pool = None


def _warm_up() -> None:
    """Keep the imports out of the first timing."""
    case = Case(Data("", *gaussian(10, 2)), "", problems.soft_margin)
    for solver in set(SOLVERS) & set(installed()):
        trial(case, solver, {})
