"""Choose among settings by stratified cross-validation."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.model_selection import KFold, ParameterGrid

from .._base import Labels, Rows, Vector
from .._progress import tracked

TOL = 1e-4  # a gap that ranks settings as well as an exact solve does

Predictor = Callable[[list[dict[str, float]], Rows, Rows], Iterable[Labels]]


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


def cross_validate(
    predict: Predictor,
    grid: dict[str, list[float]],
    y: Labels,
    *,
    folds: int = 5,
    max_rows: int | None = None,
    n_jobs: int | None = None,
    task: str = "Tuning",
) -> Tuning:
    """`predict(settings, train, test)` trains on the first rows and labels the second.

    It yields labels for each setting. Those of one call differ only in C, and so can share work.
    """
    splits = splits_of(y, folds, max_rows)
    settings = list(ParameterGrid(grid))
    runs: dict[tuple[float, ...], list[int]] = {}
    for index, setting in enumerate(settings):
        runs.setdefault(tuple(setting[name] for name in setting if name != "C"), []).append(index)
    jobs = [(run, train, test) for run in runs.values() for train, test in splits]
    counts = Parallel(n_jobs, return_as="generator")(
        delayed(_errors)(predict, [settings[index] for index in run], train, test, y[test])
        for run, train, test in jobs
    )
    errors = np.zeros(len(settings))
    for count, (run, _, _) in zip(tracked(task, counts, len(jobs)), jobs, strict=True):
        errors[run] += count
    rows = sum(len(test) for _, test in splits)
    return Tuning(settings, errors / rows, rows, len(splits))


def splits_of(y: Labels, folds: int, max_rows: int | None = None) -> list[tuple[Rows, Rows]]:
    """The rows to train on and the rows to test on, for each fold."""
    if np.sort(np.unique(y, return_counts=True)[1])[-2] < 2:
        raise ValueError(
            "Cross-validation needs two classes with at least two rows each. Add more rows."
        )
    rows = stratified_sample(y, max_rows or len(y))
    rows = rows[np.argsort(y[rows], kind="stable")]
    folds = min(folds, len(rows))
    # Dealt out like cards, every class is spread evenly over the folds, however rare it is.
    dealt = np.concatenate([rows[start::folds] for start in range(folds)])
    return [(np.sort(dealt[train]), dealt[test]) for train, test in KFold(folds).split(dealt)]


def stratified_sample(y: Labels, size: int, seed: int = 0) -> Rows:
    """`size` rows in random order, in the classes' proportions and with every class present."""
    rng = np.random.default_rng(seed)
    order, place = rng.permutation(len(y)), np.zeros(len(y))
    for label in np.unique(y):
        members = y[order] == label
        place[members] = np.arange(members.sum()) / members.sum()
    return order[np.argsort(place, kind="stable")[:size]]


def _errors(
    predict: Predictor, settings: list[dict[str, float]], train: Rows, test: Rows, truth: Labels
) -> list[int]:
    # The final fit has its own certificate, and repeats any other warning that matters.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return [int((labels != truth).sum()) for labels in predict(settings, train, test)]
