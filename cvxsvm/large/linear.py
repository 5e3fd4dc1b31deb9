"""A big linear soft margin as a small one: the rows near the margin, and four mean rows.

Rows on one side of the margin all pay the same linear loss, so their weighted mean can stand in
for them. That only relaxes the problem, and is exact if none of them ends on the other side.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from .. import problems
from .._base import Vector
from .._distances import squared_norms
from .._progress import report
from ..solving.solve import solve_silently
from ..solving.training import Point, Training
from .smoothed import smoothed_margins

_MAX_ROUNDS = 30


def improving_points(data: Training, solver: str | None) -> Iterator[tuple[Point, str]]:
    y, used = data.y, data.C > 0
    size = squared_norms(data.features).mean() or 1.0
    weight = np.minimum(data.C, 1e6 / size) if np.isinf(data.C).any() else data.C
    # The fewer rows there are to each feature, the sooner a narrow corner holds none of them.
    narrowest = min(0.01, 3 * data.X.shape[1] / len(y))
    widths = np.geomspace(2, narrowest, int(np.log(2 / narrowest) / np.log(4)) + 1)
    excess = smoothed_margins(data.features, y, weight, list(widths)) - 1 + narrowest / 2

    distance = np.where(used, np.abs(excess), np.inf)
    count = 100 + 2 * data.X.shape[1] + 2 * int((distance < narrowest / 2).sum())
    inside = excess < 0
    kept = used & inside & np.isinf(data.C)
    kept[_smallest(distance, count)] = True
    for done in range(_MAX_ROUNDS):
        report("Solving", done, None, "small primals")
        groups = [
            used & ~kept & (y == label) & side for label in (-1, 1) for side in (inside, ~inside)
        ]
        groups = [np.flatnonzero(group) for group in groups if group.any()]
        point = _solve_reduced(data, np.flatnonzero(kept), groups, weight, solver)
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


def _solve_reduced(
    data: Training, kept: Vector, groups: list[Vector], weight: Vector, solver: str | None
) -> Point:
    shares = [weight[group] / weight[group].sum() for group in groups]
    averaging = sp.csr_array(
        (
            np.concatenate([np.ones(len(kept)), *shares]),
            np.concatenate([kept, *groups]),
            np.cumsum([0, *[1] * len(kept), *map(len, groups)]),
        ),
        shape=(len(kept) + len(groups), len(data.y)),
    )
    X, y = averaging @ data.features, np.sign(averaging @ data.y)
    C = np.append(data.C[kept], [data.C[group].sum() for group in groups])
    small = solve_silently(problems.soft_margin(X, y, C=C), solver)

    alpha = np.minimum(averaging.T @ small.alpha, data.C)
    at_bound = averaging.T @ (small.alpha == C) > 0
    return data.point(np.where(at_bound, data.C, alpha), small.beta0, small.beta)


def _smallest(values: Vector, count: int) -> Vector:
    rows = np.argpartition(values, min(count, len(values) - 1))[:count]
    return rows[values[rows] < np.inf]
