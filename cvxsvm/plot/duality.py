"""The multipliers α."""

import numpy as np
from matplotlib.axes import Axes

from .._base import Vector
from ..solving.compare import compare
from ..solving.solution import Solution
from . import style


def primal_vs_dual(primal: Solution, dual: Solution, *, ax: Axes | None = None) -> Axes:
    """Each row's multiplier in the primal against its α in the dual."""
    ax, distance = style.axes_or_new(ax), compare(primal, dual).alpha_distance
    ax.axline((0, 0), slope=1, color="0.75", linewidth=1.2, zorder=0)
    _by_kind(ax, dual, _alpha(primal), _alpha(dual))
    ax.set(xlabel=r"$\alpha$, multiplier in the primal", ylabel=r"$\alpha$, variable of the dual")
    ax.set(title=f"largest relative difference {distance:.0e}", aspect="equal")
    return style.legend(ax)


def kkt_staircase(solution: Solution, *, ax: Axes | None = None) -> Axes:
    """α against y·f(x). At the optimum every row lies on a step at y·f(x) = 1."""
    ax, alpha, margins = style.axes_or_new(ax), _alpha(solution), solution.y * solution.scores
    top = alpha.max()
    left = min(margins.min(), 0.5) if len(solution.bounded_support) else 1
    corners = [left, 1, 1, max(margins.max(), 1.5)]
    ax.plot(corners, [top, top, 0, 0], color="0.8", linewidth=2, zorder=0)
    _by_kind(ax, solution, margins, alpha)
    ax.set(xlabel=r"$y\,f(x)$", ylabel=r"$\alpha$")
    return style.legend(ax)


def _alpha(solution: Solution) -> Vector:
    if getattr(solution, "alpha", None) is None:
        raise ValueError("This needs a Solution with multipliers α. Solve one of the SVM's forms.")
    return solution.alpha


def _by_kind(ax: Axes, solution: Solution, across: Vector, up: Vector) -> None:
    idle = np.setdiff1d(np.arange(len(solution.y)), solution.support)
    for rows, look, name in [
        (idle, {"marker": ".", "color": style.GREEN}, r"$\alpha = 0$"),
        (solution.free_support, style.FREE, r"free, $0 < \alpha < C$"),
        (solution.bounded_support, style.BOUNDED, r"bounded, $\alpha = C$"),
    ]:
        if len(rows):
            ax.scatter(across[rows], up[rows], s=110, label=f"{name} ({len(rows)})", **look)
