"""Run a benchmark, or what is left of it."""

import contextlib
import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd
import scipy.sparse as sp

from .._base import BUILDERS, KernelFunction, Matrix, Vector, checks, dense
from .._phrases import printable
from .._progress import tracked
from . import plan, report, store
from .ladder import Ladder
from .worker import Worker


def run(
    out: str | os.PathLike[str],
    formulations: Mapping[str, plan.Builder] | Iterable[plan.Builder] | None = None,
    *,
    data: Mapping[str, tuple[Matrix, Vector]] | None = None,
    C: float = 1.0,
    kernel: KernelFunction | None = None,
    solvers: Sequence[str] = plan.SOLVERS,
    tols: Sequence[float] = plan.TOLS,
    repeats: int = 3,
    time_limit: float | None = None,
    threads: int = 1,
    quick: bool = False,
) -> pd.DataFrame:
    """Write rows and a report into the folder `out`, and return the rows. A second call resumes.

    formulations  builders, each called as `build(X, y)`, in a list or by name
    data          (X, y) by name, in place of the seeded families; y is ±1
    C, kernel     what the built-in builders get for `data`, with λ = 1/C; by default an RBF
    solvers       CVXPY's names; "PIQP:eps_abs,eps_rel" also names a new one's tolerances
    tols          the certificate's figures to reach
    time_limit    seconds for each solve: 5, or 0.5 if quick
    """
    out, limit = Path(out), (0.5 if quick else 5.0) if time_limit is None else time_limit
    numbers = {"C": C, "repeats": repeats, "time_limit": limit, "threads": threads}
    for name, value in [*numbers.items(), *(("tol", tol) for tol in tols)]:
        checks.check_positive(name, value)
    if isinstance(solvers, str) or not (solvers and tols):
        raise ValueError("solvers and tols must each be a list of at least one.")
    if data is None and (C != 1 or kernel is not None):
        raise ValueError("C and kernel apply to your own data. Pass data, or leave them out.")
    parts = [solver.partition(":") for solver in solvers]
    specs = {name.upper(): name.upper() + colon + rest for name, colon, rest in parts}
    own = [
        plan.Data(printable(name), *checks.checked(X, y), float(C), kernel)
        for name, (X, y) in (data or {}).items()
    ]
    cases = plan.cases(_named(formulations), own, quick)
    settings = {"repeats": repeats, "time_limit": limit, "threads": threads, "quick": quick}
    done = store.begin(out, settings, {d.family: _fingerprint(d) for d in own}, list(specs))

    ordered = sorted(set(tols), reverse=True)
    middle = [ordered[len(ordered) // 2]]
    work = [(case, solver) for case in cases for solver in specs]
    with contextlib.closing(Worker(threads)) as worker:
        for case, solver in tracked("Benchmarking", work, len(work)):
            ladder = Ladder(worker, case, specs[solver], limit)
            for tol in ordered if case.mode == "cold" else middle:
                key = case.key | {"solver": solver, "tol": tol}
                if tuple(key[name] for name in store.KEY) not in done:
                    store.append(out, key | ladder.row(tol, repeats) | {"time_limit": limit})
    report.write(out)
    return store.load(out)


def _named(
    formulations: Mapping[str, plan.Builder] | Iterable[plan.Builder] | None,
) -> dict[str, plan.Builder]:
    if formulations is None:
        return {name: BUILDERS[name] for name in plan.FORMULATIONS}
    if isinstance(formulations, Mapping):
        pairs = list(formulations.items())
    else:
        pairs = [(getattr(getattr(b, "func", b), "__name__", ""), b) for b in formulations]
    named = {printable(name): build for name, build in pairs}
    if not 0 < len(named) == len(pairs) or not all(map(callable, named.values())):
        raise ValueError("formulations must be builders with distinct names. Name them in a dict.")
    return named


def _fingerprint(data: plan.Data) -> str:
    X = sp.csr_array(data.X)
    digest = hashlib.sha256(X.data.tobytes() + X.indices.tobytes() + data.y.tobytes())
    if data.kernel is not None:
        digest.update(dense(data.kernel(data.X[:5], data.X[:5])).tobytes())
    return digest.hexdigest()[:16]
