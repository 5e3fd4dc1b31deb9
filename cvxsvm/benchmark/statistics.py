"""The measures of qpbenchmark and of Dolan and Moré. A run that fails is charged the time limit."""

import numpy as np
import pandas as pd

from .._base import Vector
from .store import PROBLEM

SHIFT = 0.01  # seconds; keeps the quickest problems from ruling a mean
NOT_RUN = "unsupported", "not_installed", "infeasible"


def attempted(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[~rows.status.isin(NOT_RUN)]


def shifted_geometric_mean(rows: pd.DataFrame) -> float:
    seconds = rows.seconds.where(rows.status == "solved", rows.time_limit)
    return float(np.exp(np.log(seconds + SHIFT).mean()) - SHIFT)


def common(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the problems that every solver attempted, on which solvers can be compared."""
    rows = attempted(rows)
    takers = rows.groupby([*PROBLEM, "tol"]).solver.transform("nunique")
    return rows[takers == rows.solver.nunique()]


def performance_ratios(rows: pd.DataFrame) -> dict[str, Vector]:
    """Each solver's times over the best time on the same problem, in order; ∞ if it failed."""
    rows = rows.assign(seconds=rows.seconds.where(rows.status == "solved", np.inf))
    ratios = (rows.seconds / rows.groupby(PROBLEM).seconds.transform("min")).fillna(np.inf)
    return {solver: np.sort(own) for solver, own in ratios.groupby(rows.solver, sort=False)}


def exponent(rows: pd.DataFrame) -> float | None:
    """The p that best fits time = c·Nᵖ, given three solved sizes."""
    solved = rows[rows.status == "solved"]
    if solved["size"].nunique() < 3:
        return None
    return float(np.polyfit(np.log(solved["size"]), np.log(solved.seconds), 1)[0])


def winner(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame | None:
    """The group of rows with the highest success rate, and among those the lowest mean time."""
    groups = [own for _, own in attempted(rows).groupby(by) if (own.status == "solved").any()]
    return min(
        groups,
        key=lambda own: (-(own.status == "solved").mean(), shifted_geometric_mean(own)),
        default=None,
    )
