"""A big linear soft margin as a small one: the rows near the margin, and four mean rows.

Rows on one side of the margin all pay the same linear loss, so their weighted mean can stand in
for them. That only relaxes the problem, and is exact if none of them ends on the other side.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from .. import problems
from .._base import Matrix, Vector
from .._distances import squared_norms
from .._progress import report
from ..solving.solve import solve_silently
from ..svm.data import Point, TrainingSet
from .smoothed import smoothed_fit

_MAX_ROUNDS = 30
_SAMPLE = 1_000  # rows to each feature that are enough to find β roughly


def improving_points(data: TrainingSet, solver: str | None) -> Iterator[tuple[Point, str]]:
    y, used = data.y, data.C > 0
    size = squared_norms(data.features).mean() or 1.0
    weight = np.minimum(data.C, 1e6 / size) if np.isinf(data.C).any() else data.C
    # The fewer rows there are to each feature, the sooner a narrow corner holds none of them.
    narrowest = min(0.01, 3 * data.X.shape[1] / len(y))
    widths = np.geomspace(2, narrowest, int(np.log(2 / narrowest) / np.log(4)) + 1)
    excess = _guessed_margins(data, weight, list(widths)) - 1 + narrowest / 2

    distance = np.where(used, np.abs(excess), np.inf)
    count = 100 + 2 * data.X.shape[1] + 2 * int((distance < narrowest / 2).sum())
    inside = excess < 0
    kept = used & inside & np.isinf(data.C)
    kept[_smallest(distance, count)] = True
    for done in range(_MAX_ROUNDS):
        report("Solving", done, None, "small primals")
        averaging, C = _merging(y, data.C, weight, kept, inside)
        small = problems.soft_margin(averaging @ data.features, np.sign(averaging @ y), C=C)
        found = solve_silently(small, solver)
        alpha = np.minimum(averaging.T @ found.alpha, data.C)
        at_bound = averaging.T @ (found.alpha == C) > 0
        point = data.point(np.where(at_bound, data.C, alpha), found.beta0, found.beta)
        yield point, solver or "CLARABEL"
        excess = y * point.f - 1
        wrong = used & ~kept & np.where(inside, excess > 0, excess < 0)
        if not wrong.any():
            return
        # If many rows crossed, this answer is far off and the guess is the better guide.
        count = int(kept.sum())
        kept[_smallest(np.where(wrong, -np.abs(excess), np.inf), count // 2)] = True
        if wrong.sum() > count // 2:
            kept[_smallest(np.where(kept, np.inf, distance), count // 2)] = True


def _guessed_margins(data: TrainingSet, weight: Vector, widths: list[float]) -> Vector:
    """With very many rows, wide corners need only a sample, and narrow ones only the nearest."""
    X, y = data.features, data.y
    count = max(_SAMPLE * X.shape[1], len(y) // 10)
    rows = np.random.default_rng(0).integers(len(y), size=min(count, len(y)))
    represented = min(weight[rows][y[rows] == c].sum() / weight[y == c].sum() for c in (-1, 1))
    if len(y) < 4 * count or represented < 0.05:
        return smoothed_fit(X, y, weight, widths)[1]
    guess, _ = smoothed_fit(X[rows], y[rows], weight[rows] * (len(y) / count), widths[:4])
    guess, margins = smoothed_fit(X, y, weight, widths[3:4], start=guess)
    near = np.zeros(len(y), dtype=bool)
    near[_smallest(np.abs(margins - 1), count)] = True
    averaging, C = _merging(y, weight, weight, near, margins < 1)
    guess, _ = smoothed_fit(averaging @ X, np.sign(averaging @ y), C, widths[3:], start=guess)
    return y * (X @ guess[:-1] + guess[-1])


def _merging(
    y: Vector, C: Vector, weight: Vector, kept: Vector, inside: Vector
) -> tuple[Matrix, Vector]:
    """The matrix that keeps some rows and averages the rest by class and side; and the new C."""
    sides = [
        (C > 0) & ~kept & (y == label) & side for label in (-1, 1) for side in (inside, ~inside)
    ]
    groups, rows = [np.flatnonzero(side) for side in sides if side.any()], np.flatnonzero(kept)
    shares = [weight[group] / weight[group].sum() for group in groups]
    averaging = sp.csr_array(
        (
            np.concatenate([np.ones(len(rows)), *shares]),
            np.concatenate([rows, *groups]),
            np.cumsum([0, *[1] * len(rows), *map(len, groups)]),
        ),
        shape=(len(rows) + len(groups), len(y)),
    )
    return averaging, np.append(C[rows], [C[group].sum() for group in groups])


def _smallest(values: Vector, count: int) -> Vector:
    rows = np.argpartition(values, min(count, len(values) - 1))[:count]
    return rows[values[rows] < np.inf]
