"""The report's tables, as DataFrames of text. A cell holds one number, or one name."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pandas as pd

from . import families, statistics
from .intervals import Estimate
from .option_sweeps import OptionSweep
from .statistics import attempted, solved
from .store import DATA_SET

Cells: TypeAlias = dict[str, str]  # part of a table's line, by the names of its columns

FEWEST_SIZES = 3  # through two points any power fits
_WIDEST_INTERVAL = 1.0  # of an exponent; a wider one cannot tell linear growth from quadratic
_MOST_NAMED = 4  # of the solvers that are too close to call


def success(rows: pd.DataFrame) -> pd.DataFrame:
    def cells(own: pd.DataFrame) -> Cells:
        tried = attempted(own)
        share = f"{100 * statistics.success_rate(tried):.0f}" if len(tried) else ""
        return _solved_cells(own) | {"%": share}

    return tabulated(rows, ["solver", "tol"], cells)


def outcomes(rows: pd.DataFrame) -> pd.DataFrame:
    def cells(own: pd.DataFrame) -> Cells:
        counts = {spelled(name): str((own.status == name).sum()) for name in rows.status.unique()}
        misled = (own.solver_status == "optimal") & (own.status == "inaccurate")
        return counts | {"inaccurate, yet claimed optimal": str(misled.sum())}

    return tabulated(rows, ["solver"], cells)


def performance(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Tabulate each solver's mean time, iterations and successes, within groups of problems."""
    return tabulated(attempted(rows), [*by, "tol", "solver"], _performance_cells)


def option_sweep(sweep: OptionSweep) -> pd.DataFrame:
    """Tabulate the values of one option, and mark the best at each accuracy."""
    rows = pd.concat([sweep.rows[sweep.rows.solver == label] for label in sweep.values])
    best = {tol: statistics.leaders(own, ["solver"]) for tol, own in rows.groupby("tol")}

    def cells(own: pd.DataFrame) -> Cells:
        leading = [group.solver.iloc[0] for group in best[own.tol.iloc[0]]]
        verdict = "the best" if len(leading) == 1 else "too close to call"
        return _performance_cells(own) | {"verdict": verdict * (own.solver.iloc[0] in leading)}

    return tabulated(rows, ["tol", "solver"], cells)


def recommendations(rows: pd.DataFrame) -> pd.DataFrame:
    if rows.formulation.nunique() > 1:
        overall = statistics.common(rows).assign(formulation="all shared problems")
        rows = pd.concat([rows, overall], ignore_index=True)
    return tabulated(rows, ["formulation", "tol"], lambda own: _winner_cells(own, ["solver"]))


def best_forms(rows: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the quickest formulation and solver for each data set."""
    by = ["formulation", "solver"]
    return tabulated(rows, [*DATA_SET, "tol"], lambda own: _winner_cells(own, by))


def exponents(rows: pd.DataFrame) -> pd.DataFrame:
    def cells(group: pd.DataFrame) -> Cells:
        own = statistics.at_solved_sizes(group)
        blank = dict.fromkeys(["largest N", "time", "low", "high", "iterations", "note"], "")
        if own["size"].nunique() < FEWEST_SIZES:
            return blank | {"note": "too few solved"}
        found = blank | {"largest N": str(own["size"].max())}
        if own.iterations.any():  # some solvers report none
            counts = own.iterations.clip(lower=1).to_numpy()[:, None]
            found["iterations"] = f"{statistics.growth_exponent(own, counts).value:z.1f}"
        p = statistics.growth_exponent(own, statistics.ranges(own))
        if p.high - p.low >= _WIDEST_INTERVAL:
            return found | {"note": "too noisy to tell"}
        if p.low <= 0:
            return found | {"note": "no clear growth"}
        return found | {"time": f"{p.value:.1f}", "low": f"{p.low:.1f}", "high": f"{p.high:.1f}"}

    return tabulated(attempted(rows), ["formulation", "solver"], cells)


def costs(rows: pd.DataFrame) -> pd.DataFrame:
    def cells(own: pd.DataFrame) -> Cells:
        spread = ((own.seconds_max - own.seconds_min) / own.seconds)[own.repeats > 1]
        return {
            "build, ms": milliseconds(own.build_seconds.median()),
            "compile, ms": milliseconds(own.compile_seconds.median()),
            "solve, ms": milliseconds(own.seconds.median()),
            "spread, %": count(100 * spread.median()) if len(spread) else "",
            "iterations": count(own.iterations.median()),
            "largest peak, MB": count(own.peak_mb.max()),
        }

    return tabulated(solved(rows), ["solver"], cells)


def sweeps_over_C(rows: pd.DataFrame) -> pd.DataFrame:
    def cells(own: pd.DataFrame) -> Cells:
        done = solved(own)
        return {
            "status": spelled(own.status.iloc[0]) if done.empty else "solved",
            "build and compile, ms": milliseconds(
                (done.build_seconds + done.compile_seconds).mean()
            ),
            "solve, ms": milliseconds(done.seconds.mean()),
            "iterations": count(done.iterations.mean()),
        }

    return tabulated(rows, ["family", "seed", "formulation", "tol", "solver", "mode"], cells)


def data_sets(rows: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the seed, the number of instances and the nonzeros of each size of each family."""

    def cells(own: pd.DataFrame) -> Cells:
        instances = own.drop_duplicates("instance")
        return {"instances": str(len(instances)), "nonzeros": count(instances.nonzeros.mean())}

    return tabulated(rows, ["family", "seed", "size", "features", "C"], cells)


def generators(rows: pd.DataFrame, own_data: list[str]) -> pd.DataFrame:
    built_in = [*families.families(quick=False), families.osqp_paper_family(quick=False)]
    known = {family.name: family.description for family in built_in}
    known |= dict.fromkeys(own_data, "Your own data.")
    return tabulated(rows, ["family"], lambda own: {"generator": known.get(own.family.iloc[0], "")})


def tabulated(
    rows: pd.DataFrame, keys: list[str], cells: Callable[[pd.DataFrame], Cells]
) -> pd.DataFrame:
    """Make a line for each group of rows. Sizes rise, and other keys keep their order."""
    ranks = [pd.factorize(rows[key], sort=key in ("size", "features"))[0] for key in keys]
    lines = []
    for values, group in rows.iloc[np.lexsort(ranks[::-1])].groupby(keys, sort=False):
        line = dict(map(_key_cell, keys, values))
        lines.append(line | cells(group))
    return pd.DataFrame(lines).fillna("")


def milliseconds(seconds: float) -> str:
    """Return three significant digits, or nothing for NaN."""
    if np.isnan(seconds):
        return ""
    return np.format_float_positional(1000 * seconds, 3, unique=False, fractional=False, trim="-")


def count(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.0f}"


def accuracy_text(tol: float) -> str:
    return np.format_float_scientific(tol, trim="-", exp_digits=1)


def spelled(status: str) -> str:
    return status.replace("_", " ")


def _key_cell(key: str, value: str | float) -> tuple[str, str]:
    if key == "tol":
        return "accuracy", accuracy_text(float(value))
    return key, f"{value:g}" if key == "C" else str(value)


def _solved_cells(rows: pd.DataFrame) -> Cells:
    return {"solved": str(len(solved(rows))), "of": str(len(attempted(rows)))}


def _time_cells(time: Estimate) -> Cells:
    return dict(zip(["mean, ms", "low", "high"], map(milliseconds, time), strict=True))


def _performance_cells(rows: pd.DataFrame) -> Cells:
    errors = rows.error.dropna()
    return {
        **_time_cells(statistics.mean_time(rows)),
        "iterations": count(statistics.mean_iterations(rows)),
        "median error": f"{errors.median():.0e}" if len(errors) else "",
        **_solved_cells(rows),
    }


def _winner_cells(rows: pd.DataFrame, by: list[str]) -> Cells:
    leaders = statistics.leaders(rows, by)
    if not leaders:
        return {"use": "none solved it" if len(attempted(rows)) else spelled(rows.status.iloc[0])}
    names = [" on ".join(own[by].iloc[0]) for own in leaders]
    use = "; ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        use += f" and {len(names) - _MOST_NAMED} more"
    if len(names) > 1:
        use = f"too close to call: {use}"
    return {"use": use} | _time_cells(statistics.mean_time(leaders[0])) | _solved_cells(leaders[0])
