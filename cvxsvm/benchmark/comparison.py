"""Two runs side by side: what was gained, lost, faster or slower."""

import os
from typing import Any

import numpy as np
import pandas as pd

from . import statistics, store, tables

CHANGES = "gained", "lost", "faster", "slower", "noise", "unsolved"
_KEY = [*store.PROBLEM, "solver", "tol"]
_SHOWN = "status", "seconds", "low", "high", "iterations"


def compare(old: str | os.PathLike[str], new: str | os.PathLike[str]) -> pd.DataFrame:
    """A row for each problem, solver and accuracy that the two result folders share.

    change        "gained" or "lost" if one run alone solved it; "faster" or "slower" if the
                  ranges of the repeats lie apart, and "noise" if they meet; else "unsolved",
                  or "not run" if the solver was absent or cannot take the problem
    ratio         the new time over the old, if both solved it
    *_old, *_new  status, seconds, its range from low to high, and iterations

    `attrs["differences"]` has an (old, new) pair for whatever else differs, under "versions",
    "machine", "settings", "solvers", "builders", "problems" and "data". Data that differ are not
    shared.
    """
    before, after = store.load(old), store.load(new)
    differences = _differences(before.attrs, after.attrs)
    before = before[~before.family.isin(differences.get("data", ()))]
    rows = _side(before).merge(_side(after), on=_KEY, suffixes=("_old", "_new"))
    was, now = rows.status_old == "solved", rows.status_new == "solved"
    statuses = rows[["status_old", "status_new"]]
    tests = {
        "not run": statuses.isin(statistics.NOT_RUN).all(axis=1)
        | (statuses == "not_installed").any(axis=1),
        "unsolved": ~was & ~now,
        "gained": ~was,
        "lost": ~now,
        "faster": rows.high_new < rows.low_old,
        "slower": rows.low_new > rows.high_old,
    }
    rows["change"] = np.select(list(tests.values()), list(tests), "noise")
    rows["ratio"] = (rows.seconds_new / rows.seconds_old).where(was & now)
    paired = [f"{name}_{side}" for name in _SHOWN for side in ("old", "new")]
    rows = rows[[*_KEY, "change", "ratio", *paired]]
    rows.attrs = {"differences": differences}
    return rows


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Each solver's changes, and its geometric mean ratios over what both runs solved."""
    lines = []
    for solver, own in rows.groupby("solver", sort=False):
        both, time, iterations = own.dropna(subset="ratio"), "", ""
        if len(both):
            low, high = _mean(both.low_new / both.high_old), _mean(both.high_new / both.low_old)
            time = f"{_mean(both.ratio):.2f} ({low:.2f}–{high:.2f})" + ", noise" * (
                low <= 1 <= high
            )
            iterations = f"{_mean((both.iterations_new + 1) / (both.iterations_old + 1)):.2f}"
        lines.append((solver, *(str((own.change == c).sum()) for c in CHANGES), time, iterations))
    return pd.DataFrame(lines, columns=["solver", *CHANGES, "time ÷ old", "iterations ÷ old"])


def changes(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that changed, as text: first those lost or gained, then by the size of the ratio."""
    rows = rows[rows.change.isin(("gained", "lost", "faster", "slower"))]
    rows = rows.assign(weight=np.abs(np.log(rows.ratio)).fillna(np.inf))
    lines = [
        (
            f"{row.formulation}, {row.family} {row['size']}×{row.features}, C = {row.C:g}",
            *(row.solver, tables.heading(row.tol), row.change),
            *(_outcome(row, side) for side in ("old", "new")),
        )
        for _, row in rows.sort_values("weight", ascending=False, kind="stable").iterrows()
    ]
    return pd.DataFrame(lines, columns=["problem", "solver", "tol", "change", "old", "new"])


def _side(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.join(statistics.ranges(rows))[[*_KEY, *_SHOWN]]


def _differences(
    old: store.Description, new: store.Description
) -> dict[str, dict[str, tuple[Any, Any]]]:
    found = {
        part: {
            name: (value, new[part][name])
            for name, value in old[part].items()
            if new[part].get(name, value) != value
        }
        for part in store.CONDITIONS
    }
    if old["version"] != new["version"]:
        found["versions"]["benchmark format"] = old["version"], new["version"]
    return {part: pairs for part, pairs in found.items() if pairs}


def _mean(ratios: pd.Series) -> float:
    return float(np.exp(np.log(ratios).mean()))


def _outcome(row: pd.Series, side: str) -> str:
    status, seconds, iterations = (row[f"{n}_{side}"] for n in ("status", "seconds", "iterations"))
    if status != "solved":
        return tables.spelled(status)
    return f"{tables.duration(seconds)}, {tables.count(iterations)} it."
