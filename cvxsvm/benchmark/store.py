"""A benchmark's folder: run.json, and the CSV files that grow by a row at a time.

Format 2 added the column `reproduce`, and to run.json "finished", "solvers" (each label's
spelling), "builders" and "problems" (fingerprints of code and of matrices), and "kinds".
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

Row: TypeAlias = dict[str, str | float | None]
Description: TypeAlias = dict[str, Any]  # run.json

FORMAT, VERSION = "cvxsvm benchmark", 2
PROBLEM = ["family", "size", "features", "C", "formulation"]
KEY = [*PROBLEM, "mode", "solver", "tol"]
COLUMNS = [
    *KEY,
    *["status", "error", "seconds", "seconds_min", "seconds_max", "build_seconds"],
    *["compile_seconds", "iterations", "peak_mb", "repeats", "solver_status", "options", "note"],
    *["time_limit", "reproduce"],
]
CONDITIONS = "settings", "machine", "versions", "data", "solvers", "builders", "problems"
_PARTS = *CONDITIONS, "kinds"
_TEXT = [
    *["family", "formulation", "mode", "solver", "status", "solver_status", "options", "note"],
    "reproduce",
]
_WRITTEN = "results.csv", "sweep.csv", "report.md", "report.tex"
_SINCE_FORMAT_1: Description = {
    "solvers": {},
    "builders": {},
    "problems": {},
    "kinds": dict.fromkeys(["soft_margin", "hinge", "dual"], "svm"),
    "finished": True,
}


def load(out: str | os.PathLike[str], *, sweep: bool = False) -> pd.DataFrame:
    """A benchmark's rows or, with `sweep`, those of its sweep over C.

    `attrs` holds the run's versions, machine and settings.
    """
    description = description_of(Path(out))
    types = dict.fromkeys(COLUMNS, float) | dict.fromkeys(_TEXT, object)
    path = _file(Path(out), sweep)
    try:
        # Read as text, so that every number comes back to the last bit.
        cells = pd.read_csv(path, dtype=object, keep_default_na=False, na_values=[""])
        cells = cells.assign(reproduce="") if description["version"] == 1 else cells
        rows = cells[COLUMNS].astype(types | {"size": int, "features": int})
    except (KeyError, ValueError) as error:
        raise ValueError(f"{path} is damaged. Restore it, or run into another folder.") from error
    rows[_TEXT] = rows[_TEXT].fillna("").map(lambda text: re.sub(r"^'(?=\s*[-+=@])", "", text))
    rows.attrs = description
    return rows


def description_of(out: Path) -> Description:
    path = out / "run.json"
    if not path.is_file():
        raise ValueError(f"{out} holds no benchmark: it has no run.json. Check the path.")
    try:
        description: Description = json.loads(path.read_bytes())
        if description["format"] != FORMAT:
            raise ValueError("foreign")
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a benchmark's. Choose another folder.") from error
    version = description.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(f"{out} was written by a newer cvxsvm. Upgrade cvxsvm.")
    if version == 1:
        description |= json.loads(json.dumps(_SINCE_FORMAT_1))  # a copy, since callers get it
    for key, kind in ({"version": int, "finished": bool} | dict.fromkeys(_PARTS, dict)).items():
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
        if taken := [name for name in _WRITTEN if (out / name).exists()]:
            raise ValueError(
                f"{out} already has a {taken[0]} of another kind. Choose another folder."
            )
    elif description_of(out)["version"] < VERSION:
        raise ValueError(
            f"{out} holds a run of an earlier cvxsvm, whose method differed. Choose another "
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
def opened(out: Path, now: Description) -> Iterator[set[tuple[object, ...]]]:
    """Start a run, or check that it is the one in the folder. Yield the keys of its rows."""
    with locked(out):
        if (out / "run.json").exists():
            now = _merged(out, description_of(out), now)
        _describe(out, now, finished=False)
        done: set[tuple[object, ...]] = set()
        for sweep in False, True:
            with _file(out, sweep).open("a+b") as file:
                file.seek(0)
                if not file.truncate(file.read().rfind(b"\n") + 1):  # a row may have been cut short
                    file.write(csv_line(COLUMNS).encode())
            done.update(load(out, sweep=sweep)[KEY].itertuples(index=False, name=None))
        yield done
        _describe(out, now, finished=True)


def append(out: Path, row: Row) -> None:
    with _file(out, row["mode"] != "cold").open("ab") as file:
        file.write(csv_line(row.get(name) for name in COLUMNS).encode())


def _merged(out: Path, before: Description, now: Description) -> Description:
    for part in CONDITIONS:
        # Every run writes all of its settings, so one that is absent counts as changed.
        known = before[part] if part in ("settings", "machine") else now[part] | before[part]
        if changed := [key for key, value in now[part].items() if known.get(key) != value]:
            raise ValueError(
                f"{out} holds a run with other {part} ({changed[0]}), whose times would not "
                "compare. Choose another folder."
            )
    return {part: before[part] | now[part] for part in _PARTS}


def _describe(out: Path, parts: Description, finished: bool) -> None:
    description = {"format": FORMAT, "version": VERSION, "finished": finished} | parts
    with atomically(out / "run.json") as temporary:
        temporary.write_text(json.dumps(description, indent=2) + "\n")


def _file(out: Path, sweep: bool) -> Path:
    return out / ("sweep.csv" if sweep else "results.csv")
