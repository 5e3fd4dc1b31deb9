"""The measures of qpbenchmark and of Dolan and Moré, each with an interval from the repeats.

A run that fails is charged the time limit. Timing noise is neither normal nor independent, so an
interval is no confidence interval: it spans the values that the rows' own ranges allow.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from .._base import Vector
from .store import PROBLEM

SHIFT = 0.01  # seconds; keeps the quickest problems from ruling a mean
NOT_RUN = "unsupported", "not_installed", "infeasible"
FAILED = "inaccurate", "timed_out", "failed", "unverified"
# A few repeats can agree by chance, and one timing shows no spread at all. So a row's range
# reaches at least this factor to either side of its median.
LEAST_SPREAD, SPREAD_OF_ONE = 1.1, 1.5
_WIDEST_EXPONENT = 1.0  # an interval this wide cannot tell linear growth from quadratic


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def attempted(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[~rows.status.isin(NOT_RUN)]


def solved(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.status == "solved"]


def common(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the problems that every solver attempted, on which solvers can be compared."""
    return _shared(attempted(rows), attempted(rows).solver.nunique())


def solved_by_all(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the problems that were solved by every solver that solved any."""
    return _shared(solved(rows), solved(rows).groupby("tol").solver.transform("nunique"))


def ranges(rows: pd.DataFrame) -> pd.DataFrame:
    """Each row's time, as the fields of an Estimate."""
    least = np.where(rows.repeats > 1, LEAST_SPREAD, SPREAD_OF_ONE)
    low = np.fmin(rows.seconds_min, rows.seconds / least)
    high = np.fmax(rows.seconds_max, rows.seconds * least)
    return pd.DataFrame({"value": rows.seconds, "low": low, "high": high})


def mean_time(rows: pd.DataFrame) -> Estimate:
    """The shifted geometric mean."""
    seconds = ranges(rows).where(rows.status == "solved", rows.time_limit, axis=0)
    return Estimate(*(np.exp(np.log(seconds + SHIFT).mean()) - SHIFT))


def mean_iterations(rows: pd.DataFrame) -> float:
    """The geometric mean, shifted by 1, over the solved rows; NaN if there are none."""
    return float(np.expm1(np.log1p(solved(rows).iterations).mean()))


def performance_ratios(rows: pd.DataFrame) -> dict[str, Vector]:
    """Each solver's times over the best time on the same problem, in order; ∞ if it failed."""
    rows = rows.assign(seconds=rows.seconds.where(rows.status == "solved", np.inf))
    ratios = (rows.seconds / rows.groupby(PROBLEM).seconds.transform("min")).fillna(np.inf)
    return {solver: np.sort(own) for solver, own in ratios.groupby(rows.solver, sort=False)}


def exponent(sizes: pd.Series, values: pd.DataFrame) -> Estimate:
    """The p that best fits value = c·Nᵖ, and the least and greatest that the ranges allow."""
    centred = np.log(sizes) - np.log(sizes).mean()
    terms = np.log(values).mul(centred / (centred @ centred), axis=0)
    return Estimate(terms.value.sum(), terms.min(axis=1).sum(), terms.max(axis=1).sum())


def shows_growth(p: Estimate) -> bool:
    return p.low > 0 and p.high - p.low < _WIDEST_EXPONENT


def leaders(rows: pd.DataFrame, by: list[str]) -> list[pd.DataFrame]:
    """The group with the highest success rate and then the lowest mean time, followed by each
    that is as successful and whose interval meets the first's.
    """
    groups = [own for _, own in attempted(rows).groupby(by) if len(solved(own))]
    best = max(map(success_rate, groups), default=0)
    timed = [(mean_time(own), own) for own in groups if success_rate(own) == best]
    timed.sort(key=lambda pair: pair[0])
    return [own for time, own in timed if time.low <= timed[0][0].high]


def success_rate(rows: pd.DataFrame) -> float:
    return len(solved(rows)) / len(rows)


def _shared(rows: pd.DataFrame, solvers: int | pd.Series) -> pd.DataFrame:
    return rows[rows.groupby([*PROBLEM, "tol"]).solver.transform("nunique") == solvers]
