"""The multipliers α."""

import numpy as np
from matplotlib.axes import Axes

from .._base import Vector
from ..solving.compare import compare
from ..solving.solution import Solution
from . import style
from .legends import legend
from .models import training_margins


def primal_vs_dual(primal: Solution, dual: Solution, *, ax: Axes | None = None) -> Axes:
    """Each row's multiplier in the primal against its α in the dual."""
    across, up, distance = _alpha(primal), _alpha(dual), compare(primal, dual).alpha_distance
    ax = style.axes_or_new(ax)
    ax.axline((0, 0), slope=1, **_guide(ax))
    _by_kind(ax, dual, across, up)
    ax.set(xlabel=r"$\alpha$, multiplier in the primal", ylabel=r"$\alpha$, variable of the dual")
    ax.set(title=f"largest relative difference {distance:.0e}", aspect="equal")
    return legend(ax)


def kkt_staircase(solution: Solution, *, ax: Axes | None = None) -> Axes:
    """α against y·f(x). At the optimum every row lies on a step at y·f(x) = 1."""
    alpha, margins, ax = _alpha(solution), training_margins(solution), style.axes_or_new(ax)
    top = alpha.max()
    left = min(margins.min(), 0.5) if len(solution.bounded_support) else 1
    ax.plot([left, 1, 1, max(margins.max(), 1.5)], [top, top, 0, 0], **_guide(ax))
    _by_kind(ax, solution, margins, alpha)
    ax.set(xlabel=r"$y\,f(x)$", ylabel=r"$\alpha$")
    return legend(ax)


def _alpha(solution: Solution) -> Vector:
    if not isinstance(solution, Solution) or solution.alpha is None:
        raise ValueError("This needs a Solution with multipliers α. Solve one of the SVM's forms.")
    return solution.alpha


def _guide(ax: Axes) -> style.Keywords:
    return {"color": style.ink(), "alpha": 0.3, "linewidth": style.line_width(ax, 0.7), "zorder": 1}


def _by_kind(ax: Axes, solution: Solution, across: Vector, up: Vector) -> None:
    idle = np.setdiff1d(np.arange(len(solution.y)), solution.support)
    rest = r"$\alpha = 0$" if len(solution.support) else "all rows"
    for rows, look, name in [
        (idle, {"marker": ".", "color": style.themed(style.GREEN)}, rest),
        (solution.free_support, style.ring(ax, free=True), r"free, $0 < \alpha < C$"),
        (solution.bounded_support, style.ring(ax, free=False), r"bounded, $\alpha = C$"),
    ]:
        if len(rows):
            area, label = style.marker_area(ax, 3), f"{name} ({len(rows)})"
            ax.scatter(across[rows], up[rows], s=area, zorder=2, label=label, **look)
