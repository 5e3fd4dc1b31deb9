"""The report's tables, as text."""

from collections.abc import Callable

import pandas as pd

from . import plan, statistics
from .statistics import attempted, shifted_geometric_mean


def success(rows: pd.DataFrame) -> pd.DataFrame:
    return _crossed(rows, ["solver"], "tol", _solved)


def outcomes(rows: pd.DataFrame) -> pd.DataFrame:
    counts = _crossed(rows, ["solver"], "status", lambda own: str(len(own)))
    misled = (rows.solver_status == "optimal") & (rows.status == "inaccurate")
    by_solver = misled.groupby(rows.solver, sort=False).sum().astype(str)
    return counts.assign(**{"inaccurate, yet claimed optimal": by_solver.to_numpy()})


def mean_times(rows: pd.DataFrame) -> pd.DataFrame:
    return _crossed(statistics.common(rows), ["solver"], "tol", _mean)


def by_formulation(rows: pd.DataFrame) -> pd.DataFrame:
    def cell(own: pd.DataFrame) -> str:
        return f"{_mean(own)}, {_solved(own)}" if len(attempted(own)) else _solved(own)

    return _crossed(rows, ["formulation", "tol"], "solver", cell)


def recommendations(rows: pd.DataFrame) -> pd.DataFrame:
    return _crossed(rows, ["formulation"], "tol", lambda own: _winner(own, ["solver"]))


def best_forms(rows: pd.DataFrame) -> pd.DataFrame:
    """For each set of data, the quickest way to the linear SVM."""
    rows = rows[rows.formulation.isin(plan.LINEAR_SVM)]
    data = ["family", "size", "features", "C"]
    return _crossed(rows, data, "tol", lambda own: _winner(own, ["formulation", "solver"]))


def exponents(rows: pd.DataFrame) -> pd.DataFrame:
    def cell(own: pd.DataFrame) -> str:
        return "" if (p := statistics.exponent(own)) is None else f"{p:.1f}"

    return _crossed(rows, ["formulation"], "solver", cell)


def costs(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "solver": solver,
            "build": duration(own.build_seconds.median()),
            "CVXPY compile": duration(own.compile_seconds.median()),
            "solve": duration(own.seconds.median()),
            "spread": f"{((own.seconds_max - own.seconds_min) / own.seconds).median():.0%}",
            "iterations": f"{own.iterations.median():,.0f}",
            "largest peak, MB": f"{own.peak_mb.max():,.0f}",
        }
        for solver, own in rows[rows.status == "solved"].groupby("solver", sort=False)
    )


def sweeps(rows: pd.DataFrame) -> pd.DataFrame:
    def cell(own: pd.DataFrame) -> str:
        row = own.iloc[0]
        if row.status != "solved":
            return str(row.status).replace("_", " ")
        overhead = duration(row.build_seconds + row.compile_seconds)
        return f"{overhead} + {duration(row.seconds)}, {row.iterations:,.0f} it."

    return _crossed(rows, ["family", "formulation", "solver"], "mode", cell)


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def heading(value: object) -> str:
    return f"{value:.0e}".replace("e-0", "e-") if isinstance(value, float) else str(value)


def _crossed(
    rows: pd.DataFrame, down: list[str], across: str, cell: Callable[[pd.DataFrame], str]
) -> pd.DataFrame:
    lines = [
        {name: _text(name, value) for name, value in zip(down, key, strict=True)}
        | {_text(across, value): cell(own) for value, own in group.groupby(across, sort=False)}
        for key, group in rows.groupby(down, sort=False)
    ]
    return pd.DataFrame(lines).fillna("")


def _text(column: str, value: object) -> str:
    return heading(value) if column == "tol" else f"{value:g}" if column == "C" else str(value)


def _solved(rows: pd.DataFrame) -> str:
    tried = attempted(rows)
    if tried.empty:
        return str(rows.status.iloc[0]).replace("_", " ")
    solved = (tried.status == "solved").sum()
    return f"{solved}/{len(tried)} ({solved / len(tried):.0%})"


def _mean(rows: pd.DataFrame) -> str:
    return duration(shifted_geometric_mean(rows))


def _winner(rows: pd.DataFrame, by: list[str]) -> str:
    best = statistics.winner(rows, by)
    if best is None:
        return "none solved it" if len(attempted(rows)) else _solved(rows)
    solved = (best.status == "solved").sum()
    caveat = "" if solved == len(best) else f" ({solved}/{len(best)})"
    return f"{' on '.join(best[by].iloc[0])}, {_mean(best)}{caveat}"
