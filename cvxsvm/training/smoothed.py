"""Newton's method on a hinge with its corner rounded: a cheap guess at which rows matter."""

from collections.abc import Sequence

import numpy as np

from .._base import Matrix, Vector, dense

_BLOCK_ROWS = 4_096


def smoothed_fit(
    X: Matrix,
    y: Vector,
    C: Vector,
    widths: Sequence[Vector | float],
    converge: bool = False,
    start: Vector | None = None,
) -> tuple[Vector, Vector]:
    """Return (β, β₀) and y·f(x) for a hinge that is quadratic over each of these widths in turn."""
    point = np.zeros(X.shape[1] + 1) if start is None else start.copy()
    beta, margins = point[:-1], y * (X @ point[:-1] + point[-1])
    curved = np.flatnonzero(np.abs(1 - margins - widths[0] / 2) <= widths[0] / 2)
    for width in widths:
        for iteration in range(30 if converge else 8):
            share = (1 - margins) / width  # α/C, before clipping to [0, 1]
            pull = np.clip(share, 0, 1)
            if iteration:
                curved = np.flatnonzero((share > 0) & (share < 1))
            pull[curved] = share[curved]  # the first step takes the last corner's rows along
            pull *= C * y
            gradient = np.append(beta - X.T @ pull, -pull.sum())
            hessian = _hessian(X, curved, C / width, C.mean())
            step = -np.linalg.solve(hessian, gradient)
            change = y * (X @ step[:-1] + step[-1])
            length = _line_search(beta, step[:-1], share, change / width, C * change)
            point += length * step
            margins += length * change
            settled = (1e-5 if width is widths[-1] else 0.05) if converge else 0.5
            if iteration and np.sqrt(np.mean(change**2)) < settled * np.mean(width):
                break
    return point, margins


def _hessian(X: Matrix, rows: Vector, curvature: Vector, typical_C: float) -> Matrix:
    hessian = np.zeros((X.shape[1] + 1,) * 2)
    for block in np.array_split(rows, len(rows) // _BLOCK_ROWS + 1):
        scaled, root = dense(X[block]), np.sqrt(curvature[block])
        scaled *= root[:, None]
        hessian[:-1, :-1] += scaled.T @ scaled
        hessian[-1] += np.append(root @ scaled, root @ root)
    hessian[:, -1] = hessian[-1]
    # The last term keeps the step in β₀ finite when no row is on the curved part.
    extra = 1e-12 * hessian.diagonal() + np.append(np.ones(X.shape[1]), 1e-3 * typical_C)
    return hessian + np.diag(extra)


def _line_search(beta: Vector, step: Vector, share: Vector, rate: Vector, gain: Vector) -> float:
    """The length at which the slope turns, by bisection over only the rows that can still bend."""
    low, high, trial = 0.0, 1.0, 1.0
    slope, curvature = beta @ step, step @ step
    for _ in range(40):
        first, last = share - low * rate, share - high * rate
        straight = (first >= 1) & (last >= 1)
        bending = np.flatnonzero(~straight & ((first > 0) | (last > 0)))
        slope -= gain @ straight
        share, rate, gain = share[bending], rate[bending], gain[bending]
        if slope + trial * curvature > gain @ np.clip(share - trial * rate, 0, 1):
            high = trial
        else:
            low = trial
        trial = (low + high) / 2
        if high - low < 0.05 * high:
            break
    return 1.0 if high == 1 else trial
