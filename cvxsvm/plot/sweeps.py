"""How a model changes with its parameters."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..solving.solution import Solution
from . import style


def c_path(solutions: Mapping[float, Solution], *, ax: Axes | None = None) -> Axes:
    """The support vectors, training errors and margin of Solutions keyed by their C."""
    ax, Cs = style.axes_or_new(ax), sorted(solutions)
    path = [solutions[C] for C in Cs]
    support = [len(solution.support) for solution in path]
    errors = [(solution.y * solution.scores <= 0).sum() for solution in path]
    ax.semilogx(Cs, support, "o-", color=style.BLUE, label="support vectors")
    ax.semilogx(Cs, errors, "s-", color=style.RED, label="training errors")
    ax.set(xlabel="$C$", ylabel="rows", ylim=(0, None))

    name, right = r"margin $1/\Vert\beta\Vert$", ax.twinx()
    right.plot(Cs, [solution.margin for solution in path], "^--", color=style.GREEN)
    right.set_ylim(0, None)
    right.set_ylabel(name, color=style.GREEN)
    ax.plot([], [], "^--", color=style.GREEN, label=name)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    return ax


def tuning_grid(search: Any, *, ax: Axes | None = None) -> Axes:
    """The error of a fitted GridSearchCV, scored by accuracy, over its two parameters."""
    ax, settings = style.axes_or_new(ax), pd.DataFrame(search.cv_results_["params"])
    varied = [name for name in settings if settings[name].nunique() > 1]
    if len(varied) != 2:
        raise ValueError(f"The search must vary two parameters, and it varies {len(varied)}.")
    errors = 100 * (1 - np.asarray(search.cv_results_["mean_test_score"]))
    (columns, across), (rows, up) = (pd.factorize(settings[name]) for name in varied)
    grid = np.full((len(up), len(across)), np.nan)
    grid[rows, columns] = errors
    cells = ax.imshow(grid, cmap="cividis_r", origin="lower", aspect="auto")
    for row, column, error in zip(rows, columns, errors, strict=True):
        ink = (
            "white"
            if error - np.nanmin(errors) > 0.45 * (np.nanmax(errors) - np.nanmin(errors))
            else "black"
        )
        ax.text(column, row, f"{error:.1f}", ha="center", va="center", color=ink, size="small")
    best = np.nanargmin(errors)
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * 0.46 + (columns[best], rows[best])
    ax.fill(*corners.T, facecolor="none", edgecolor=style.RED, linewidth=3)
    for axis, name, values in (ax.xaxis, varied[0], across), (ax.yaxis, varied[1], up):
        ticks = [f"{v:.5g}" if isinstance(v, Real) else v for v in values]
        axis.set_ticks(range(len(values)), [style.plain(tick) for tick in ticks])
        axis.set_label_text(style.plain(name))
    ax.figure.colorbar(cells, ax=ax, label="cross-validated error, %")
    return ax
