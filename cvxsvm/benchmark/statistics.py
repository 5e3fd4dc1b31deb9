"""Measures of a solver: success rate, shifted geometric mean, performance profile, growth with N.

References
----------
Dolan and Moré (2002), Benchmarking optimization software with performance profiles.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from .._base import ROUNDING, Dense, Vector
from .intervals import Estimate, UncertainSum, uncertain_sum
from .store import PROBLEM

SHIFT_SECONDS = 0.01  # keeps the quickest problems from ruling a mean
NOT_RUN = "unsupported", "not_installed", "infeasible", "no_minimiser"
FAILED = "inaccurate", "timed_out", "failed", "unverified"
# A few repeats can agree by chance, and one timing shows no spread at all. So a row's range
# reaches at least this factor to either side of its median.
LEAST_RANGE_FACTOR, SINGLE_TIMING_RANGE_FACTOR = 1.1, 1.5


def attempted(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[~rows.status.isin(NOT_RUN)]


def solved(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.status == "solved"]


def success_rate(rows: pd.DataFrame) -> float:
    return len(solved(rows)) / len(rows)


def common(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the problems that every solver attempted, on which they compare."""
    return _shared(attempted(rows), attempted(rows).solver.nunique())


def solved_by_all(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the problems that were solved by every solver that solved any."""
    return _shared(solved(rows), solved(rows).groupby("tol").solver.transform("nunique"))


def at_solved_sizes(rows: pd.DataFrame) -> pd.DataFrame:
    """Return one solver's rows at the sizes where it solved every instance.

    Keeping only the easy instances of a size would flatter it.
    """
    return rows[~rows["size"].isin(rows["size"][rows.status != "solved"])]


def ranges(rows: pd.DataFrame) -> Dense:
    """Return each row's median time, and the two ends of its range, as three columns."""
    median = rows.seconds.to_numpy(float)
    least = np.where(rows.repeats > 1, LEAST_RANGE_FACTOR, SINGLE_TIMING_RANGE_FACTOR)
    low = np.fmin(rows.seconds_min.to_numpy(float), median / least)
    high = np.fmax(rows.seconds_max.to_numpy(float), median * least)
    return np.column_stack([median, low, high])


def mean_time(rows: pd.DataFrame) -> Estimate:
    """Return the shifted geometric mean, exp(mean log(tᵢ + s)) − s. A failure costs the limit."""
    means = np.exp(_mean_log_time(rows).estimate()) - SHIFT_SECONDS
    return Estimate(*np.maximum(means, 0))


def time_ratio(rows: pd.DataFrame, others: pd.DataFrame) -> Estimate:
    """Return one geometric mean time over another, with no shift, paired by instance."""
    difference = _mean_log_time(rows, shift=0) - _mean_log_time(others, shift=0)
    return Estimate(*np.exp(difference.estimate()))


def mean_iterations(rows: pd.DataFrame) -> float:
    """Return the geometric mean, shifted by 1, over the solved rows, or NaN if there are none."""
    return float(np.expm1(np.log1p(solved(rows).iterations).mean()))


def performance_ratios(rows: pd.DataFrame) -> dict[str, Vector]:
    """Return each solver's times over the best on the same problem, sorted; ∞ if it failed."""
    rows = rows.assign(seconds=rows.seconds.where(rows.status == "solved", np.inf))
    ratios = (rows.seconds / rows.groupby(PROBLEM).seconds.transform("min")).fillna(np.inf)
    return {solver: np.sort(own) for solver, own in ratios.groupby(rows.solver, sort=False)}


def growth_exponent(rows: pd.DataFrame, values: Dense) -> Estimate:
    """Fit value = c·Nᵖ by least squares on logarithms, and return p. `values` is as `ranges`."""
    log_sizes = np.log(rows["size"].to_numpy(float))
    centred = log_sizes - log_sizes.mean()
    coefficients = centred / (centred @ centred)
    return uncertain_sum(rows, coefficients[:, None] * np.log(values)).estimate()


def leaders(rows: pd.DataFrame, by: list[str]) -> list[pd.DataFrame]:
    """Return the best group of rows, followed by those that are too close to it to call.

    The best has the highest success rate, and then the lowest mean time. Another is too close
    unless the intervals for their differences show that it fails more often, or that it is slower.
    """
    groups = [own for _, own in attempted(rows).groupby(by) if len(solved(own))]
    groups.sort(key=lambda own: (-success_rate(own), _mean_log_time(own).value))

    def is_worse(own: pd.DataFrame, measure: Callable[[pd.DataFrame], UncertainSum]) -> bool:
        return (measure(own) - measure(groups[0])).estimate().low > ROUNDING

    return [
        own for own in groups if not (is_worse(own, _failure_rate) or is_worse(own, _mean_log_time))
    ]


def _failure_rate(rows: pd.DataFrame) -> UncertainSum:
    has_failed = (rows.status != "solved").to_numpy()[:, None]
    return uncertain_sum(rows, has_failed / len(rows))


def _mean_log_time(rows: pd.DataFrame, shift: float = SHIFT_SECONDS) -> UncertainSum:
    is_solved = (rows.status == "solved").to_numpy()[:, None]
    charged = np.where(is_solved, ranges(rows), rows.time_limit.to_numpy(float)[:, None])
    return uncertain_sum(rows, np.log(charged + shift) / len(rows))


def _shared(rows: pd.DataFrame, solvers: int | pd.Series) -> pd.DataFrame:
    return rows[rows.groupby([*PROBLEM, "tol"]).solver.transform("nunique") == solvers]
