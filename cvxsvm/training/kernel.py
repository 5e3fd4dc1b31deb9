"""A big kernel dual as a series of small ones, each over the rows that most violate KKT."""

from collections.abc import Iterator

import numpy as np

from .._base import auxiliary
from .._progress import report
from ..solving import diagnosis, solvers
from ..solving.errors import SolveError, UnsupportedError
from ..solving.run import values_of
from ..svm import active_set
from ..svm.certificate import bounds
from ..svm.data import Point, TrainingSet
from .guess import guess

# Rounds before each polish, and the rows in a round. A problem that outlasts the small rounds is
# ill-conditioned: it needs all its free rows in one piece, and an interior-point solver.
_SCHEDULE = (
    [(1, 192), (3, 192), (3, 500), (3, 1000), (3, 1000)] + [(3, 2000)] * 20 + [(40, 2000)] * 9
)


def improving_points(data: TrainingSet, solver: str | None) -> Iterator[tuple[Point, str]]:
    point, done, dual_value = guess(data), 0, -np.inf
    for rounds, size in _SCHEDULE:
        name = solver or ("OSQP" if size < 500 else "CLARABEL")
        for _ in range(rounds if size < len(data.y) else 1):
            report("Solving", done := done + 1, None, "small duals")
            try:
                point = _round(data, point, size, name)
            except UnsupportedError:
                raise
            except SolveError:
                break
        best = active_set.polished(data, point)
        yield best, name
        if (data.y * best.f)[np.isinf(data.C)].min(initial=1) <= 0:
            # If no hard margin exists, α runs off to infinity on the rows that prevent one.
            diagnosis.require_separable(data, among=np.argsort(-point.alpha)[:500])
        before, dual_value = dual_value, bounds(data, point).dual
        if size > 1000 and dual_value - before <= 1e-12 * abs(before):
            return


def _round(data: TrainingSet, point: Point, size: int, solver: str) -> Point:
    """Solve the dual over the worst violators and the free rows, or as many as fit."""
    weights, residual = point.alpha * data.y, data.y - point.f
    low, high = np.where(data.y > 0, 0, -data.C), np.where(data.y > 0, data.C, 0)
    # At the optimum no weight that can rise has a larger residual than one that can fall.
    rising = np.where(weights < high, residual, -np.inf)
    falling = np.where(weights > low, -residual, -np.inf)
    violation = max(rising.max() + falling.max(), 1e-9)
    free = (weights > low) & (weights < high)
    kept = np.random.default_rng(free.sum()).permutation(np.flatnonzero(free))[: size * 2 // 3]
    rising[kept] = falling[kept] = -np.inf
    half = (size - len(kept)) // 2
    worst = [np.argsort(-side)[:half] for side in (rising, falling)]
    rows = np.unique(np.concatenate([kept, *worst])) if size < len(free) else np.arange(len(free))

    # In these units the step and the residual are both near 1, as the solvers expect.
    K = data.gram_of(rows)
    unit = min(data.C[rows].max(), max(point.alpha.max(), 1 / (K.diagonal().mean() or 1.0)))
    down, up = (low - weights)[rows] / unit, (high - weights)[rows] / unit
    down, up = np.maximum(down, -100), np.minimum(up, 100)
    total = np.clip(-weights.sum() / unit, down.sum() / 2, up.sum() / 2)
    problem = auxiliary.dual_step((K + K.T) * (unit / 2), residual[rows], down, up, total)
    values_of(problem, solver, solvers.options_for(solver, 1e-8) | _loose(solver, violation))

    step = np.clip(problem.variables()[0].value, down, up)
    at_low, at_high, shift = (constraint.dual_value for constraint in problem.constraints)
    step = np.where(at_low > step - down, down, np.where(at_high > up - step, up, step))
    weights[rows] += unit * step
    alpha = active_set.snapped(data, weights * data.y, unit)
    return data.point(alpha, point.b + float(shift))


def _loose(solver: str, violation: float) -> dict[str, float]:
    if solver not in ("OSQP", "SCS"):
        return {}
    return {"eps_abs": violation / 300, "eps_rel": 1e-9} | solvers.SETTINGS[solver].before_polish
