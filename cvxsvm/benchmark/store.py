"""A benchmark's folder: run.json, and the CSV files that grow by a row at a time.

Format 2 added the column `reproduce`, and to run.json "finished", "solvers" (each label's
spelling), "builders" and "problems" (fingerprints of code and of matrices), and "kinds".
Format 3 added the columns `seed`, `instance` and `nonzeros`, and to run.json "left_out".
"""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import filelock
import pandas as pd

from .._files import atomically, csv_line

ResultRow: TypeAlias = dict[str, str | float | None]
RunDescription: TypeAlias = dict[str, Any]  # run.json

RESULTS_FORMAT, RESULTS_VERSION = "cvxsvm benchmark", 3
DATA_SET = ["family", "size", "features", "C"]  # which its random instances share
DRAW = ["seed", "instance"]
PROBLEM = [*DATA_SET, "formulation", *DRAW]
KEY = [*PROBLEM, "mode", "solver", "tol"]
COLUMNS = [
    *[*DATA_SET, "formulation", "mode", "solver", "tol"],
    *["status", "error", "seconds", "seconds_min", "seconds_max", "build_seconds"],
    *["compile_seconds", "iterations", "peak_mb", "repeats", "solver_status", "options", "note"],
    *["time_limit", "reproduce", *DRAW, "nonzeros"],
]
# For each older format, what the columns that it lacks are taken to hold.
_LACKING_IN_FORMAT_2: ResultRow = {"seed": 0, "instance": 1, "nonzeros": float("nan")}
_LACKING_COLUMNS = {1: _LACKING_IN_FORMAT_2 | {"reproduce": ""}, 2: _LACKING_IN_FORMAT_2}
CONDITIONS = "settings", "machine", "versions", "data", "solvers", "builders", "problems"
_PARTS = *CONDITIONS, "kinds"
_TEXT_COLUMNS = [
    *["family", "formulation", "mode", "solver", "status", "solver_status", "options", "note"],
    "reproduce",
]
_RESULT_FILES = "results.csv", "sweep.csv", "report.md", "report.tex"
_FORMAT_1_DEFAULTS: RunDescription = {
    "solvers": {},
    "builders": {},
    "problems": {},
    "kinds": dict.fromkeys(["soft_margin", "hinge", "dual"], "svm"),
    "finished": True,
}


def load(out: str | os.PathLike[str], *, sweep: bool = False) -> pd.DataFrame:
    """Read the results of a benchmark, in any format that cvxsvm has written.

    Parameters
    ----------
    out : str or path
        The folder that `run` or `cvxsvm bench` wrote.
    sweep : bool, default=False
        Read the rows of the sweep over C, in place of the cold solves.

    Returns
    -------
    pandas.DataFrame
        A row for each problem, solver and accuracy. Its `attrs` hold the run's versions, machine
        and settings.

    Examples
    --------
    >>> from cvxsvm import benchmark, problems
    >>> data = {"line": ([[0], [1], [3]], [-1, -1, 1])}
    >>> _ = benchmark.run("mine", [problems.hinge], data=data, solvers=["SCS"], tols=[1e-6])
    >>> rows = benchmark.load("mine")
    >>> rows.status.tolist(), rows.attrs["settings"]["repeats"]
    (['solved'], 3)
    """
    description = description_of(Path(out))
    types = dict.fromkeys(COLUMNS, float) | dict.fromkeys(_TEXT_COLUMNS, object)
    path = _file(Path(out), sweep)
    try:
        # Read as text, so that every number comes back to the last bit.
        cells = pd.read_csv(path, dtype=object, keep_default_na=False, na_values=[""])
        cells = cells.assign(**_LACKING_COLUMNS.get(description["version"], {}))
        rows = cells[COLUMNS].astype(types | dict.fromkeys(["size", "features", *DRAW], int))
    except (KeyError, ValueError) as error:
        raise ValueError(f"{path} is damaged. Restore it, or run into another folder.") from error
    # Undo the quote that keeps a spreadsheet from running a cell.
    rows[_TEXT_COLUMNS] = (
        rows[_TEXT_COLUMNS].fillna("").map(lambda text: re.sub(r"^'(?=\s*[-+=@])", "", text))
    )
    rows.attrs = description
    return rows


def description_of(out: Path) -> RunDescription:
    """Read and check run.json."""
    path = out / "run.json"
    if not path.is_file():
        raise ValueError(f"{out} holds no benchmark: it has no run.json. Check the path.")
    try:
        description: RunDescription = json.loads(path.read_bytes())
        if description["format"] != RESULTS_FORMAT:
            raise ValueError("foreign")
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a benchmark's. Choose another folder.") from error
    version = description.get("version")
    if isinstance(version, int) and version > RESULTS_VERSION:
        raise ValueError(f"{out} was written by a newer cvxsvm. Upgrade cvxsvm.")
    if version == 1:
        description |= json.loads(json.dumps(_FORMAT_1_DEFAULTS))  # a copy, since callers get it
    required = {"version": int, "finished": bool} | dict.fromkeys(_PARTS, dict)
    if version == RESULTS_VERSION:
        required["left_out"] = dict
    for key, kind in required.items():
        if not isinstance(description.get(key), kind):
            raise ValueError(
                f'{path} is damaged: it lacks "{key}". Restore it, or run into another folder.'
            )
    return description


def holds_a_finished_run(out: Path) -> bool:
    return (out / "run.json").exists() and description_of(out)["finished"]


def check_free(out: Path) -> None:
    """Refuse a folder that a run cannot start in or go on in."""
    if out.exists() and not out.is_dir():
        raise ValueError(f"{out} is a file. Name a folder.")
    if not (out / "run.json").exists():
        if taken := [name for name in _RESULT_FILES if (out / name).exists()]:
            raise ValueError(
                f"{out} already has a {taken[0]} of another kind. Choose another folder."
            )
    elif description_of(out)["version"] < RESULTS_VERSION:
        raise ValueError(
            f"{out} holds a run of an earlier cvxsvm, in another format. Choose another "
            f"folder, and compare the two with benchmark.compare (--against {out})."
        )


@contextlib.contextmanager
def locked(out: Path) -> Iterator[None]:
    """Keep other runs out of the folder. The system frees the lock if this process is killed."""
    out.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(out / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(
            f"Another run is writing into {out}. Wait for it to end, or choose another folder."
        ) from None
    with held:
        yield


@contextlib.contextmanager
def opened(out: Path, now: RunDescription) -> Iterator[set[tuple[object, ...]]]:
    """Start a run, or check that it is the one in the folder. Yield the keys of its rows."""
    with locked(out):
        if (out / "run.json").exists():
            now = _merged(out, description_of(out), now)
        _describe(out, now, finished=False)
        done: set[tuple[object, ...]] = set()
        for sweep in False, True:
            with _file(out, sweep).open("a+b") as file:
                file.seek(0)
                whole_lines = file.read().rfind(b"\n") + 1  # the last row may have been cut short
                file.truncate(whole_lines)
                if not whole_lines:
                    file.write(csv_line(COLUMNS).encode())
            done.update(load(out, sweep=sweep)[KEY].itertuples(index=False, name=None))
        yield done
        _describe(out, now, finished=True)


def key_of(row: ResultRow) -> tuple[object, ...]:
    """Return what identifies a row, as `opened` yields it."""
    return tuple(row[name] for name in KEY)


def append(out: Path, row: ResultRow) -> None:
    with _file(out, row["mode"] != "cold").open("ab") as file:
        file.write(csv_line(row.get(name) for name in COLUMNS).encode())


def _merged(out: Path, before: RunDescription, now: RunDescription) -> RunDescription:
    for part in CONDITIONS:
        # Every run writes all of its settings, so one that is absent counts as changed.
        known = before[part] if part in ("settings", "machine") else now[part] | before[part]
        if changed := [key for key, value in now[part].items() if known.get(key) != value]:
            raise ValueError(
                f"{out} holds a run with other {part} ({changed[0]}), whose times would not "
                "compare. Choose another folder."
            )
    return {part: before[part] | now[part] for part in [*_PARTS, "left_out"]}


def _describe(out: Path, parts: RunDescription, finished: bool) -> None:
    description = {
        "format": RESULTS_FORMAT,
        "version": RESULTS_VERSION,
        "finished": finished,
    } | parts
    with atomically(out / "run.json") as temporary:
        temporary.write_text(json.dumps(description, indent=2) + "\n")


def _file(out: Path, sweep: bool) -> Path:
    return out / ("sweep.csv" if sweep else "results.csv")
