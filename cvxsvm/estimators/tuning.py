"""Choose among settings by stratified cross-validation."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import KFold, ParameterGrid

from .._base import Vector
from .._progress import tracked

TOL = 1e-4  # a gap that ranks settings as well as an exact solve does

Predictor = Callable[[dict[str, float], Vector, Vector], Vector]


@dataclass(frozen=True)
class Tuning:
    settings: list[dict[str, float]]
    errors: Vector  # the share of held-out rows that each setting got wrong
    rows: int
    folds: int

    @property
    def best(self) -> dict[str, float]:
        """On a tie the earliest wins, so list the smoothest models first."""
        return self.settings[int(self.errors.argmin())]

    @property
    def cv_results_(self) -> dict[str, Any]:
        """In the form of scikit-learn's searches."""
        return {"params": self.settings, "mean_test_score": 1 - self.errors}


def tune(
    predict: Predictor,
    grid: dict[str, list[float]],
    y: Vector,
    *,
    folds: int = 5,
    max_rows: int | None = None,
    n_jobs: int | None = None,
    task: str = "Tuning",
) -> Tuning:
    """`predict(setting, train, test)` trains on the first rows and labels the second."""
    if np.sort(np.unique(y, return_counts=True)[1])[-2] < 2:
        raise ValueError("Tuning needs two classes with at least two rows each. Add more rows.")
    rows = stratified_sample(y, max_rows or len(y))
    rows = rows[np.argsort(y[rows], kind="stable")]
    folds = min(folds, len(rows))
    # Dealt out like cards, every class is spread evenly over the folds, however rare it is.
    dealt = np.concatenate([rows[start::folds] for start in range(folds)])
    splits = [(np.sort(dealt[train]), dealt[test]) for train, test in KFold(folds).split(dealt)]
    settings = list(ParameterGrid(grid))
    calls = [
        delayed(_errors)(predict, setting, train, test, y[test])
        for setting in settings
        for train, test in splits
    ]
    counts = list(tracked(task, Parallel(n_jobs, return_as="generator")(calls), len(calls)))
    return Tuning(
        settings, np.reshape(counts, (-1, folds)).sum(axis=1) / len(rows), len(rows), folds
    )


def stratified_sample(y: Vector, size: int, seed: int = 0) -> Vector:
    """`size` rows in random order, in the classes' proportions and with every class present."""
    rng = np.random.default_rng(seed)
    order, place = rng.permutation(len(y)), np.zeros(len(y))
    for label in np.unique(y):
        members = y[order] == label
        place[members] = np.arange(members.sum()) / members.sum()
    return order[np.argsort(place, kind="stable")[:size]]


def _errors(
    predict: Predictor, setting: dict[str, float], train: Vector, test: Vector, truth: Vector
) -> int:
    # The final fit has its own certificate, and repeats any other warning that matters.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return int((predict(setting, train, test) != truth).sum())
