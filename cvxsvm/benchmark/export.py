"""A plan's linear and quadratic programs as MPS files, with an index of their certified optima."""

from pathlib import Path

import highspy
import numpy as np
import scipy.sparse as sp

from .._base import Mask, Vector, checks
from .._files import atomically, csv_line
from .._progress import tracked
from .._worker import CrashError, Worker
from ..solving.errors import NotSeparableError, SolveError
from ..solving.solve import solve_silently
from ..statement import standard_form
from ..statement.form import StandardForm
from . import store
from .plan import Case, Plan

SECONDS = 300.0  # for each problem, unless the user says otherwise
COLUMNS = [
    *["file", "optimum", *store.PROBLEM, "kind", "variables", "constraints", "nonzeros"],
    *["sign", "offset", "status", "error", "solver"],
]
_SMALLEST_ENTRY = 1e-12  # the least that HiGHS can be told to keep; by default it drops 1e-9


def write(out: Path, plan: Plan, limit: float | None) -> tuple[list[store.Row], dict[str, str]]:
    """Write into out/problems. Return the index's new rows, and why other cases were left out."""
    folder, seconds = out / "problems", SECONDS if limit is None else limit
    checks.check_positive("time_limit", seconds)
    rows: list[store.Row] = []
    left_out: dict[str, str] = {}
    with Worker() as worker:
        cases = [case for case in plan.cases(worker, seconds) if case.mode == "cold"]
        with store.locked(out):
            index = _index(folder)
            folder.mkdir(exist_ok=True)
            _save(folder, index)
            for case in tracked("Exporting", cases, len(cases)):
                try:
                    row = _exported(case, folder.resolve(), worker, seconds)
                except Exception as error:  # a user's builder can raise anything
                    left_out[case.name] = str(error)
                    continue
                rows.append(row)
                index[str(row["file"])] = csv_line(row.get(name) for name in COLUMNS)
                _save(folder, index)
    return rows, left_out


def _exported(case: Case, folder: Path, worker: Worker, seconds: float) -> store.Row:
    """A problem that cannot be certified is written all the same, with no optimum."""
    row = worker.call(seconds, _written, case, folder / f"{case.name}.mps")
    try:
        objective, found = worker.call(seconds, _solved, case)
    except (SolveError, TimeoutError, CrashError) as error:
        statuses = {NotSeparableError: "infeasible", TimeoutError: "timed_out"}
        return row | {"status": statuses.get(type(error), "failed")}
    if found["status"] == "optimal":
        found["optimum"] = float(row["sign"] or 0) * objective - float(row["offset"] or 0)
    return row | found


def _written(case: Case, path: Path) -> store.Row:
    form = standard_form(case.build().problem)
    if not form.is_qp:
        raise ValueError("It is neither a linear nor a quadratic program.")
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("small_matrix_value", _SMALLEST_ENTRY)
    model = _model(form, case.name)
    with atomically(path) as temporary:
        statuses = highs.passModel(model), highs.writeModel(str(temporary))
        if highspy.HighsStatus.kError in statuses:
            raise ValueError("HiGHS could not write it. Are its numbers beyond 1e15?")
    return {
        "file": path.name,
        **case.key,
        "kind": "QP" if form.P.count_nonzero() else "LP",
        "variables": highs.getNumCol(),
        "constraints": highs.getNumRow(),
        "nonzeros": highs.getNumNz() + highs.getHessianNumNz(),
        "sign": int(form.sense),
        "offset": float(form.offset) + 0.0,
    }


def _solved(case: Case) -> tuple[float, store.Row]:
    found = solve_silently(case.build())
    return found.objective, {"status": found.status, "error": found.error, "solver": found.solver}


def _model(form: StandardForm, name: str) -> highspy.HighsModel:
    """A minimisation with no constant, since readers disagree on how MPS says either."""
    lower, upper, kept = _bounds(form)
    A, model = sp.csc_array(form.A[kept]), highspy.HighsModel()
    lp, hessian = model.lp_, model.hessian_
    lp.model_name_, (lp.num_row_, lp.num_col_) = name, A.shape
    lp.col_names_ = [f"x{j}" for j in range(A.shape[1])]
    lp.row_names_ = [f"r{i}" for i in range(A.shape[0])]
    lp.col_cost_, lp.col_lower_, lp.col_upper_ = form.c, lower, upper
    lp.row_lower_, lp.row_upper_ = np.where(form.is_equality, form.b, -np.inf)[kept], form.b[kept]
    lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_ = A.indptr, A.indices, A.data
    if form.P.count_nonzero():
        P = sp.tril(form.P, format="csc")
        hessian.dim_, hessian.format_ = A.shape[1], highspy.HessianFormat.kTriangular
        hessian.start_, hessian.index_, hessian.value_ = P.indptr, P.indices, P.data
    return model


def _bounds(form: StandardForm) -> tuple[Vector, Vector, Mask]:
    """Turn rows such as ξ ≥ 0 into bounds on a variable, and say which rows remain."""
    entries = form.A.tocoo()
    entries.eliminate_zeros()
    bounding = form.is_inequality & (np.bincount(entries.row, minlength=len(form.b)) == 1)
    rows, columns, a = (each[bounding[entries.row]] for each in (*entries.coords, entries.data))
    lower, upper = np.full(len(form.c), -np.inf), np.full(len(form.c), np.inf)
    np.maximum.at(lower, columns[a < 0], (form.b[rows] / a)[a < 0])
    np.minimum.at(upper, columns[a > 0], (form.b[rows] / a)[a > 0])
    return lower, upper, ~bounding


def _index(folder: Path) -> dict[str, str]:
    """The lines of an earlier export, by file, which a later one adds to."""
    path = folder / "index.csv"
    lines = path.read_text("utf-8", "replace").splitlines(keepends=True) if path.is_file() else []
    if lines[:1] != [csv_line(COLUMNS)] and folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} holds files that are not an export's. Choose another folder.")
    return {line.partition(",")[0]: line for line in lines[1:]}


def _save(folder: Path, index: dict[str, str]) -> None:
    with atomically(folder / "index.csv") as temporary:
        temporary.write_text(csv_line(COLUMNS) + "".join(index.values()), "utf-8")
