"""What `cvxsvm bench` prints in the terminal."""

from pathlib import Path

import pandas as pd

from .._phrases import counted, listed
from ..benchmark import comparison, report, statistics, store, tables
from . import terminal
from .terminal import say


def print_results(rows: pd.DataFrame, out: Path) -> None:
    """Print the successes, the mean times and the solver to use, and say where the files are."""
    files = []
    if len(rows):
        problems = counted(len(rows.drop_duplicates(store.PROBLEM)), "problem")
        say(f"{problems}, of {listed(rows.formulation.unique(), 12)}.", wrap=True)
        success = tables.tabulated(rows, ["solver", "tol"], _solved_or_why_not)
        _print_by_accuracy(
            "Solved, of the problems that the solver takes", success, "solver", success.solved
        )
        _print_times(rows)
        files.append(f"the cold solves are in {out / 'results.csv'}")
    if len(store.load(out, sweep=True)):
        files.append(f"the sweep over C is in {out / 'sweep.csv'}")
    say(f"The report is {out / 'report.md'}; {'; '.join(files) or 'nothing was run'}.")


def print_comparison(rows: pd.DataFrame, old: Path, new: Path) -> None:
    """Print what changed between two runs."""
    _print_table(f"{new} against {old}", comparison.summary(rows))
    _print_table("The largest changes", comparison.changes(rows))
    for remark in comparison.remarks(rows):
        say(remark)


def _solved_or_why_not(rows: pd.DataFrame) -> tables.Cells:
    if len(tried := statistics.attempted(rows)):
        return {"solved": f"{len(statistics.solved(tried))}/{len(tried)}"}
    return {"solved": ", ".join(map(tables.spelled, rows.status.unique()))}


def _print_times(rows: pd.DataFrame) -> None:
    means = tables.performance(statistics.common(rows), [])
    if len(means):
        cells = means["mean, ms"] + " ms (" + means.low + "–" + means.high + ")"
        cells += (", " + means.iterations + " it.").where(means.iterations != "", "")
        title = "Mean time and iterations, on the problems that every solver takes"
        _print_by_accuracy(title, means, "solver", cells)
        say(
            "Each mean is geometric, and a failure is charged the time limit of "
            f"{rows.time_limit.max():g} s. In brackets is {report.meaning_of_intervals(rows)}.",
            wrap=True,
        )
        say()
    if statistics.attempted(rows).solver.nunique() > 1:
        best = tables.recommendations(rows)
        _print_by_accuracy("The solver to use", best, "formulation", best.use)


def _print_by_accuracy(title: str, table: pd.DataFrame, down: str, cells: pd.Series) -> None:
    """Print a table with a column for each accuracy."""
    lines: dict[str, dict[str, str]] = {}
    for name, accuracy, cell in zip(table[down], table.accuracy, cells, strict=True):
        lines.setdefault(name, {down: name})[f"accuracy {accuracy}"] = cell
    _print_table(title, pd.DataFrame(lines.values()).fillna(""))


def _print_table(title: str, table: pd.DataFrame) -> None:
    if len(table):
        say(title)
        terminal.table(list(table.columns), table.to_numpy(), left=len(table.columns))
