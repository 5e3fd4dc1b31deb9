"""A benchmark's folder: run.json, and the CSV files that grow by a row at a time."""

import json
import os
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from .. import problems
from .._files import atomically, csv_line
from ..solving.run import run

FORMAT, VERSION = "cvxsvm benchmark", 1
PROBLEM = ["family", "size", "features", "C", "formulation"]
KEY = [*PROBLEM, "mode", "solver", "tol"]
COLUMNS = [
    *KEY,
    *["status", "error", "seconds", "seconds_min", "seconds_max", "build_seconds"],
    *["compile_seconds", "iterations", "peak_mb", "repeats", "solver_status", "options", "note"],
    "time_limit",
]
_TEXT = ["family", "formulation", "mode", "solver", "status", "solver_status", "options", "note"]
_PACKAGES = "cvxsvm", "cvxpy", "numpy", "scipy", "scs", "osqp", "ecos", "clarabel", "highspy"


def load(out: str | os.PathLike[str], *, sweep: bool = False) -> pd.DataFrame:
    """A benchmark's rows or, with `sweep`, those of its sweep over C.

    `attrs` holds the run's versions, machine and settings.
    """
    description = _description(Path(out))
    types = dict.fromkeys(COLUMNS, float) | dict.fromkeys(_TEXT, object)
    path = _file(Path(out), sweep)
    try:
        # Read as text, so that every number comes back to the last bit.
        cells = pd.read_csv(path, dtype=object, keep_default_na=False, na_values=[""])
        rows = cells[COLUMNS].astype(types | {"size": int, "features": int})
    except (KeyError, ValueError) as error:
        raise ValueError(f"{path} is damaged. Restore it, or run into another folder.") from error
    rows[_TEXT] = rows[_TEXT].fillna("").map(lambda text: re.sub(r"^'(?=\s*[-+=@])", "", text))
    rows.attrs = description
    return rows


def begin(out: Path, settings: dict[str, Any], data: dict[str, str], names: list[str]) -> set[Any]:
    """Start a run, or check that it is the one in the folder. Return the keys of its rows."""
    out.mkdir(parents=True, exist_ok=True)
    now: dict[str, Any] = {"format": FORMAT, "version": VERSION, "settings": settings}
    now |= {"machine": _machine(), "versions": _versions(names), "data": data}
    if (out / "run.json").exists():
        before = _description(out)
        for part in "settings", "machine", "versions", "data":
            if changed := [k for k, v in now[part].items() if before[part].get(k, v) != v]:
                raise ValueError(
                    f"{out} holds a run with other {part} ({changed[0]}), whose times would not "
                    "compare. Choose another folder."
                )
            now[part] = before[part] | now[part]
    elif taken := [n for n in ("results.csv", "sweep.csv", "report.md") if (out / n).exists()]:
        raise ValueError(f"{out} already has a {taken[0]} of another kind. Choose another folder.")
    with atomically(out / "run.json") as temporary:
        temporary.write_text(json.dumps(now, indent=2) + "\n")

    done: set[Any] = set()
    for sweep in False, True:
        with _file(out, sweep).open("a+b") as file:
            file.seek(0)
            if not file.truncate(file.read().rfind(b"\n") + 1):  # a row may have been cut short
                file.write(csv_line(COLUMNS).encode())
        done.update(load(out, sweep=sweep)[KEY].itertuples(index=False, name=None))
    return done


def append(out: Path, row: dict[str, Any]) -> None:
    with _file(out, row["mode"] != "cold").open("ab") as file:
        file.write(csv_line(row.get(name) for name in COLUMNS).encode())


def _file(out: Path, sweep: bool) -> Path:
    return out / ("sweep.csv" if sweep else "results.csv")


def _description(out: Path) -> dict[str, Any]:
    try:
        description: dict[str, Any] = json.loads((out / "run.json").read_bytes())
        if description["format"] != FORMAT:
            raise ValueError("foreign")
        newer = description["version"] > VERSION
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{out}/run.json is not a benchmark's. Choose another folder.") from error
    if newer:
        raise ValueError(f"{out} was written by a newer cvxsvm. Upgrade cvxsvm.")
    return description


def _machine() -> dict[str, Any]:
    info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    return {
        "processor": models[0] if models else platform.processor(),
        "cores": joblib.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
    }


def _versions(solvers: list[str]) -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in (*_PACKAGES, *map(str.lower, solvers)):
        for found in metadata.distributions(name=package):
            versions.setdefault(package, found.version)
    return versions | {"scs linear solver": _scs_linear_solver()}


def _scs_linear_solver() -> str:
    """SCS picks one by platform, and its times depend on which."""
    problem = problems.hard_margin([[0], [1]], [-1, 1]).problem
    return str(run(problem, "SCS", {}).raw["info"].get("lin_sys_solver", "unknown"))
