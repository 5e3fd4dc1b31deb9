"""Run a benchmark, or what is left of it."""

import functools
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import scipy.sparse as sp

from .._base import KernelFunction, checks, dense
from .._progress import tracked
from .._worker import CrashError, Worker
from ..solving.run import check_options
from . import environment, plan, report, store
from .contestants import Contestant, Entry, entered
from .families import Data
from .ladder import GRACE, RUNGS, Ladder, contest
from .reproduce import Origin
from .statistics import FAILED
from .survey import code_fingerprint
from .trial import warm_up


def run(
    out: str | os.PathLike[str],
    formulations: plan.Formulations | None = None,
    *,
    data: plan.OwnData | None = None,
    C: float = 1.0,
    kernel: KernelFunction | None = None,
    solvers: Sequence[Entry] = plan.SOLVERS,
    tols: Sequence[float] = plan.TOLS,
    repeats: int = 3,
    time_limit: float | None = None,
    threads: int = 1,
    quick: bool = False,
    only: Sequence[str] = (),
    _words: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Write rows and a report into the folder `out`, and return the rows. A second call resumes.

    formulations  builders, in a list or by name. Each is called as `build(X, y)`, with C (or
                  else lam = 1/C) and kernel if it takes them and no `functools.partial` sets them
    data          (X, y) by name, in place of the seeded families; y is ±1
    C, kernel     what the builders get for `data`; by default an RBF
    solvers       CVXPY's names or solver objects. "OSQP:rho=0.1" sets an option,
                  "OSQP:rho=0.1,1,10" sweeps it, and "COPT:FeasTol" names a tolerance. For an
                  object, give a pair: (solver, "rho=0.1")
    tols          the certificate's figures to reach
    time_limit    seconds for each solve: 5, or 0.5 if quick
    only          names of problems, or patterns such as "gaussian-100x20-*"
    """
    out, limit = Path(out), (0.5 if quick else 5.0) if time_limit is None else time_limit
    settings = {"repeats": repeats, "time_limit": limit, "threads": threads}
    for name, value in [*settings.items(), *(("tol", tol) for tol in tols)]:
        checks.check_positive(name, value)
    if not (isinstance(solvers, list | tuple) and solvers and len(tols)):
        raise ValueError("solvers and tols must each be a list of at least one.")
    contestants, settings = entered(solvers), settings | {"quick": quick}
    asked = plan.planned(formulations, data, C, kernel, quick, only)
    origin = Origin(out, asked, settings, _words)
    ordered = sorted(set(map(float, tols)), reverse=True)
    store.check_free(out)

    with Worker(threads, functools.partial(warm_up, contestants)) as worker:
        for contestant in contestants:
            _vet(contestant, worker, limit)
        cases = asked.cases(worker, 2 * (limit + GRACE))  # a survey compiles more than once
        with store.opened(out, _description(origin, cases, contestants)) as done:
            for case in tracked("Benchmarking", cases, len(cases)):
                ladders = [Ladder(worker, case, contestant, limit) for contestant in contestants]
                entries = [
                    (ladder, tol)
                    for ladder in ladders
                    for tol in (ordered if case.mode == "cold" else [ordered[len(ordered) // 2]])
                    if (*case.key.values(), ladder.contestant.label, tol) not in done
                ]
                for (ladder, tol), row in zip(entries, contest(entries, repeats), strict=True):
                    store.append(out, _completed(row, ladder, tol, origin))
            report.write(out)
    return store.load(out)


def _vet(contestant: Contestant, worker: Worker, limit: float) -> None:
    """Refuse options that the solver does not take, before they cost a run of failed rows."""
    if contestant.is_installed and (contestant.settings or contestant.tolerances):
        options = contestant.options(RUNGS[0], limit)
        try:
            worker.call(limit + GRACE, check_options, contestant.solver, options)
        except (ValueError, TimeoutError, CrashError) as error:
            raise ValueError(f"{contestant.spelling} cannot be run. {error}") from None


def _completed(row: store.Row, ladder: Ladder, tol: float, origin: Origin) -> store.Row:
    case, contestant = ladder.case, ladder.contestant
    if not (case.takes_C or case.traits.C or case.C == 1 or row.get("note")):
        row["note"] = "This builder takes no C, so the run's C played no part."
    if row["status"] in FAILED:
        row["reproduce"] = origin.command(case, contestant, tol)
    return {**case.key, "solver": contestant.label, "tol": tol, "time_limit": ladder.limit, **row}


def _description(
    origin: Origin, cases: list[plan.Case], contestants: list[Contestant]
) -> store.Description:
    def key(case: plan.Case) -> str:
        return case.formulation + f" on {case.data.family}" * bool(origin.plan.own)

    return {
        "settings": origin.settings,
        "machine": environment.machine(),
        "versions": environment.versions(contestants),
        "data": {data.family: _fingerprint(data) for data in origin.plan.own},
        "solvers": {contestant.label: contestant.spelling for contestant in contestants},
        "builders": {case.formulation: code_fingerprint(case.builder) for case in cases},
        "problems": {key(c): c.traits.fingerprint for c in cases if c.traits.fingerprint},
        "kinds": {case.formulation: case.traits.kind for case in cases},
    }


def _fingerprint(data: Data) -> str:
    X = sp.csr_array(data.X)
    digest = hashlib.sha256(X.data.tobytes() + X.indices.tobytes() + data.y.tobytes())
    if data.kernel is not None:
        digest.update(dense(data.kernel(data.X[:5], data.X[:5])).tobytes())
    return digest.hexdigest()[:16]
