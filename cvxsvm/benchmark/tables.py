"""The report's tables, as text. Contestants go down the page, since there may be many."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from . import statistics
from .settings import Sweep
from .statistics import attempted, solved

_FEWEST_SIZES = 3  # through two points any power fits
_MOST_NAMED = 4  # of the contestants that are too close to call


def success(rows: pd.DataFrame) -> pd.DataFrame:
    return _crossed(rows, ["solver"], "tol", _solved)


def outcomes(rows: pd.DataFrame) -> pd.DataFrame:
    counts = _crossed(rows, ["solver"], "status", lambda own: str(len(own)))
    misled = (rows.solver_status == "optimal") & (rows.status == "inaccurate")
    by_solver = misled.groupby(rows.solver, sort=False).sum().astype(str)
    return counts.assign(**{"inaccurate, yet claimed optimal": by_solver.to_numpy()})


def mean_times(rows: pd.DataFrame) -> pd.DataFrame:
    return _crossed(statistics.common(rows), ["solver"], "tol", _performance)


def by_formulation(rows: pd.DataFrame) -> pd.DataFrame:
    return _crossed(_gathered(rows, "formulation"), ["formulation", "solver"], "tol", _performance)


def by_features(rows: pd.DataFrame) -> pd.DataFrame:
    return _crossed(_gathered(rows, "features"), ["features", "solver"], "tol", _performance)


def by_setting(sweep: Sweep) -> pd.DataFrame:
    rows = pd.concat([sweep.rows[sweep.rows.solver == label] for label in sweep.values])
    table = _crossed(rows, ["solver"], "tol", _performance)
    rows = rows.assign(value=rows.solver.map(sweep.values), solver=f"the best {sweep.option}")
    best = _crossed(rows, ["solver"], "tol", lambda own: _winner(own, ["value"]))
    return pd.concat([table, best], ignore_index=True)


def recommendations(rows: pd.DataFrame) -> pd.DataFrame:
    if rows.formulation.nunique() > 1:
        overall = statistics.common(rows).assign(formulation="all that every solver takes")
        rows = pd.concat([rows, overall], ignore_index=True)
    return _crossed(rows, ["formulation"], "tol", lambda own: _winner(own, ["solver"]))


def best_forms(rows: pd.DataFrame) -> pd.DataFrame:
    """For each set of data, the quickest way to the linear SVM."""
    forms = [name for name, kind in rows.attrs["kinds"].items() if kind == "svm"]
    rows, data = rows[rows.formulation.isin(forms)], ["family", "size", "features", "C"]
    return _crossed(rows, data, "tol", lambda own: _winner(own, ["formulation", "solver"]))


def exponents(rows: pd.DataFrame) -> pd.DataFrame:
    lines = []
    groups = _gathered(attempted(rows), "formulation").groupby(
        ["formulation", "solver"], sort=False
    )
    for (formulation, solver), group in groups:
        own, time, iterations = solved(group), "too few solved", ""
        if own["size"].nunique() >= _FEWEST_SIZES:
            p = statistics.exponent(own["size"], statistics.ranges(own))
            shown = f"{p.value:.1f} ({p.low:.1f} to {p.high:.1f})"
            time = shown if statistics.shows_growth(p) else "too noisy to tell"
            counts = own.iterations.clip(lower=1).to_frame("value")
            iterations = f"{statistics.exponent(own['size'], counts).value:z.1f}"
        lines.append((formulation, solver, time, iterations))
    return pd.DataFrame(lines, columns=["formulation", "solver", "time", "iterations"])


def costs(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "solver": solver,
            "build": duration(own.build_seconds.median()),
            "CVXPY compile": duration(own.compile_seconds.median()),
            "solve": duration(own.seconds.median()),
            "spread": f"{((own.seconds_max - own.seconds_min) / own.seconds).median():.0%}",
            "iterations": count(own.iterations.median()),
            "largest peak, MB": count(own.peak_mb.max()),
        }
        for solver, own in solved(rows).groupby("solver", sort=False)
    )


def sweeps(rows: pd.DataFrame) -> pd.DataFrame:
    def cell(own: pd.DataFrame) -> str:
        row = own.iloc[0]
        if row.status != "solved":
            return spelled(row.status)
        overhead = duration(row.build_seconds + row.compile_seconds)
        return f"{overhead} + {duration(row.seconds)}, {count(row.iterations)} it."

    return _crossed(rows, ["family", "formulation", "solver"], "mode", cell)


def duration(seconds: float) -> str:
    return interval(statistics.Estimate(seconds, seconds, seconds))


def interval(time: statistics.Estimate) -> str:
    """As in 12.5 ms (11.9–14.1)."""
    scale, unit = (1, "s") if round(time.value, 3) >= 1 else (1000, "ms")
    value, low, high = (f"{float(f'{scale * each:.3g}'):g}" for each in time)
    return f"{value} {unit}" + f" ({low}–{high})" * (low != high)


def count(value: float) -> str:
    return "" if np.isnan(value) else f"{value:,.0f}"


def heading(tol: float) -> str:
    return np.format_float_scientific(tol, trim="-", exp_digits=1)


def spelled(status: str) -> str:
    return status.replace("_", " ")


def _crossed(
    rows: pd.DataFrame, down: list[str], across: str, cell: Callable[[pd.DataFrame], str]
) -> pd.DataFrame:
    lines = [
        {name: _text(name, value) for name, value in zip(down, key, strict=True)}
        | {_text(across, value): cell(own) for value, own in group.groupby(across, sort=False)}
        for key, group in rows.groupby(down, sort=False)
    ]
    return pd.DataFrame(lines).fillna("")


def _gathered(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """Equal values together, also where a resumed run added a contestant at the end."""
    return rows.iloc[np.argsort(pd.factorize(rows[column])[0], kind="stable")]


def _text(column: str, value: str | float) -> str:
    if isinstance(value, str):
        return spelled(value) if column == "status" else value
    return heading(value) if column == "tol" else f"{value:g}" if column == "C" else str(value)


def _solved(rows: pd.DataFrame) -> str:
    tried = attempted(rows)
    if tried.empty:
        return spelled(rows.status.iloc[0])
    return f"{len(solved(tried))}/{len(tried)} ({len(solved(tried)) / len(tried):.0%})"


def _performance(rows: pd.DataFrame) -> str:
    tried = attempted(rows)
    if solved(rows).empty:
        return spelled(rows.status.iloc[0]) if rows.status.nunique() == 1 else "none solved"
    iterations = count(statistics.mean_iterations(tried))
    return f"{interval(statistics.mean_time(tried))}, {iterations} it.{_shortfall(tried)}"


def _shortfall(rows: pd.DataFrame) -> str:
    return "" if len(solved(rows)) == len(rows) else f", {len(solved(rows))}/{len(rows)} solved"


def _winner(rows: pd.DataFrame, by: list[str]) -> str:
    leaders = statistics.leaders(rows, by)
    if not leaders:
        return "none solved it" if len(attempted(rows)) else _solved(rows)
    names = [" on ".join(own[by].iloc[0]) for own in leaders]
    if len(leaders) == 1:
        return f"{names[0]}, {interval(statistics.mean_time(leaders[0]))}{_shortfall(leaders[0])}"
    more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    return f"too close to call: {'; '.join(names[:_MOST_NAMED])}{more}"
