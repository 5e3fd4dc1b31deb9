"""Two runs side by side: what was gained, lost, faster or slower, and what could not be paired."""

import os
from collections.abc import Iterator

import numpy as np
import pandas as pd

from .._phrases import counted, listed
from . import statistics, store, tables
from .configurations import parts_of_label
from .intervals import uncertain_sum

CHANGES = "gained", "lost", "faster", "slower", "noise", "unsolved"
MOST_CHANGES = 20  # to list; comparison.csv has them all
_PAIRED_ON = [*store.PROBLEM, "solver", "tol"]
_OF_EACH_SIDE = "status", "seconds", "low", "high", "iterations"
_FINGERPRINTED = "builders", "problems", "data"  # their values are digests, and say nothing
# An unpaired row is explained by the first of these in which the other run has nothing like it.
_REASONS = {
    **{"solver": "solver", "formulation": "formulation", "family": "family", "tol": "accuracy"},
    **{"seed": "seed", "instance": "instance", "size": "size", "features": "features", "C": "C"},
}


def compare(old: str | os.PathLike[str], new: str | os.PathLike[str]) -> pd.DataFrame:
    """Pair the rows of two runs, and say how each has changed.

    Rows pair if they have the same problem, solver and accuracy. If each run has just one
    configuration of a solver that the other lacks, such as "SCS" and "SCS:normalize=false", those
    two are paired as well.

    Parameters
    ----------
    old, new : str or path
        The folders of two runs, in any format.

    Returns
    -------
    pandas.DataFrame
        `change` is "gained" or "lost" if only one run solved the problem, "faster" or "slower" if
        the ranges of the timings lie apart, and "noise" if they meet. Otherwise it is "unsolved",
        or "not run" if the solver was absent or cannot take the problem. `ratio` is the new time
        over the old. The columns that end in `_old` and `_new` give each side.

        `attrs["differences"]` has an (old, new) pair for whatever else differs, under "versions",
        "machine", "settings", "solvers", "builders", "problems" and "data". `attrs["left_out"]`
        has a sentence for each group of rows that found no partner.

    Examples
    --------
    >>> from cvxsvm import benchmark, problems
    >>> small = {"quick": True, "only": ["gaussian-30x5-*"], "tols": [1e-6]}
    >>> _ = benchmark.run("old", [problems.hinge], solvers=["SCS"], **small)
    >>> _ = benchmark.run("new", [problems.hinge], solvers=["SCS:max_iters=2"], **small)
    >>> benchmark.compare("old", "new")[["solver_old", "solver", "change"]]
      solver_old           solver change
    0        SCS  SCS:max_iters=2   lost
    """
    before, after = store.load(old), store.load(new)
    renamed = _paired_configurations(set(before.solver), set(after.solver))
    differences = _differences(before.attrs, after.attrs, renamed)
    left_out = [f"The data {name} differ, so are left out." for name in differences.get("data", ())]
    before, after = (
        _with_ranges(side[~side.family.isin(differences.get("data", ()))])
        for side in (before, after)
    )
    before = before.assign(solver_old=before.solver, solver=before.solver.replace(renamed))
    left_out += [*_unpaired(before, after, "old"), *_unpaired(after, before, "new")]
    if len(store.load(old, sweep=True)) or len(store.load(new, sweep=True)):
        left_out.append("The sweep over C is not compared.")

    rows = before.merge(after, on=_PAIRED_ON, suffixes=("_old", "_new"))
    was_solved, is_solved = rows.status_old == "solved", rows.status_new == "solved"
    statuses = rows[["status_old", "status_new"]]
    is_absent = (statuses == "not_installed").any(axis=1)
    first_that_holds = {
        "not run": is_absent | statuses.isin(statistics.NOT_RUN).all(axis=1),
        "unsolved": ~was_solved & ~is_solved,
        "gained": ~was_solved,
        "lost": ~is_solved,
        "faster": rows.high_new < rows.low_old,
        "slower": rows.low_new > rows.high_old,
    }
    rows["change"] = np.select(list(first_that_holds.values()), list(first_that_holds), "noise")
    rows["ratio"] = (rows.seconds_new / rows.seconds_old).where(was_solved & is_solved)
    sides = [f"{name}_{side}" for name in _OF_EACH_SIDE for side in ("old", "new")]
    problem = [name for name in _PAIRED_ON if name not in store.DRAW]
    rows = rows[[*problem, "change", "ratio", *sides, *store.DRAW, "solver_old"]]
    rows.attrs = {"differences": differences, "left_out": left_out}
    return rows


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each solver's changes, and its geometric mean ratios over what both runs solved."""

    def cells(own: pd.DataFrame) -> tables.Cells:
        counts = {change: str((own.change == change).sum()) for change in CHANGES}
        both = own.dropna(subset="ratio")
        if both.empty:
            return counts
        ratios = [both.ratio, both.low_new / both.high_old, both.high_new / both.low_old]
        log_mean = uncertain_sum(both, np.log(np.column_stack(ratios)) / len(both)).estimate()
        time = [f"{value:.2f}" for value in np.exp(log_mean)]
        iterations = np.exp(np.mean(np.log1p(both.iterations_new) - np.log1p(both.iterations_old)))
        columns = dict(zip(["time ratio", "low", "high"], time, strict=True))
        return counts | columns | {"it. ratio": f"{iterations:.2f}"}

    return tables.tabulated(rows, ["solver"], cells)


def changes(rows: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the largest changes: first those lost or gained, then by the size of the ratio."""
    rows = rows[rows.change.isin(("gained", "lost", "faster", "slower"))]
    rows = rows.assign(weight=np.abs(np.log(rows.ratio)).fillna(np.inf))
    lines = []
    for _, row in rows.sort_values("weight", ascending=False, kind="stable").iterrows():
        problem = f"{row.formulation}, {row.family} {row['size']}×{row.features}, C = {row.C:g}"
        line = {"problem": problem, "instance": str(row.instance), "solver": row.solver}
        line |= {"accuracy": tables.accuracy_text(row.tol), "change": row.change}
        for side in "old", "new":
            is_solved = row[f"status_{side}"] == "solved"
            line[f"{side}, ms"] = tables.milliseconds(row[f"seconds_{side}"]) if is_solved else ""
            line[f"{side} it."] = tables.count(row[f"iterations_{side}"]) if is_solved else ""
        lines.append(line)
    return pd.DataFrame(lines[:MOST_CHANGES])


def remarks(rows: pd.DataFrame) -> Iterator[str]:
    """Yield the sentences that a reader needs beside the summary."""
    yield (
        "Ratios are new over old, of time and of iterations (it.). A time ratio whose interval, "
        "low to high, includes 1 is inconclusive. Load on the machine that lasts for a whole run "
        "looks like a real change."
    )
    timed = rows[rows.change.isin(("faster", "slower"))]
    if len(timed) and (timed.iterations_old == timed.iterations_new).all():
        yield "Times changed, but iteration counts did not. Was the machine as idle both times?"
    differences = rows.attrs["differences"]
    for part, pairs in differences.items():
        if part in _FINGERPRINTED:
            said = list(pairs)
        elif part == "solvers":
            said = [f"{old} → {new}" for old, new in pairs.values()]
        else:
            said = [f"{name} {old} → {new}" for name, (old, new) in pairs.items()]
        yield f"Changed {part}: {', '.join(said)}."
    if not differences:
        yield "For the rows that are paired, the versions, machine and settings are the same."
    yield from rows.attrs["left_out"]


def _with_ranges(rows: pd.DataFrame) -> pd.DataFrame:
    _, low, high = statistics.ranges(rows).T
    return rows.assign(low=low, high=high)[[*_PAIRED_ON, *_OF_EACH_SIDE]]


def _paired_configurations(old: set[str], new: set[str]) -> dict[str, str]:
    """Map an old label to a new one, where they are the only unmatched labels of one solver."""
    pairs = {}
    for solver in sorted({parts_of_label(label)[0] for label in old}):
        only_old = [label for label in old - new if parts_of_label(label)[0] == solver]
        only_new = [label for label in new - old if parts_of_label(label)[0] == solver]
        if len(only_old) == len(only_new) == 1:
            pairs[only_old[0]] = only_new[0]
    return pairs


def _unpaired(rows: pd.DataFrame, others: pd.DataFrame, side: str) -> Iterator[str]:
    """Yield sentences that account for every row of one run that has no partner in the other."""
    merged = rows.merge(others[_PAIRED_ON].drop_duplicates(), how="left", indicator=True)
    rest = merged[merged["_merge"] == "left_only"]
    for column, noun in _REASONS.items():
        is_unknown = ~rest[column].isin(others[column])
        if is_unknown.any():
            values = rest[column][is_unknown].unique()
            names = listed(map(tables.accuracy_text, values) if column == "tol" else values, 20)
            rows_text = counted(int(is_unknown.sum()), "row")
            yield f"Left out, since only the {side} run has it: {noun} {names} ({rows_text})."
            rest = rest[~is_unknown]
    if len(rest):
        names, rows_text = listed(rest.solver.unique(), 20), counted(len(rest), "row")
        yield f"Left out, since only the {side} run has them: {rows_text} more of {names}."


def _differences(
    old: store.RunDescription, new: store.RunDescription, renamed: dict[str, str]
) -> dict[str, dict[str, tuple[object, object]]]:
    found: dict[str, dict[str, tuple[object, object]]] = {
        part: {
            name: (value, new[part][name])
            for name, value in old[part].items()
            if new[part].get(name, value) != value
        }
        for part in store.CONDITIONS
    }
    found["solvers"] |= {after: (before, after) for before, after in renamed.items()}
    if old["version"] != new["version"]:
        found["versions"]["benchmark format"] = old["version"], new["version"]
    return {part: pairs for part, pairs in found.items() if pairs}
