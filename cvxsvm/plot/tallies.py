"""Counts of right and wrong answers."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike
from sklearn.model_selection import GridSearchCV

from ..estimators.tuning import Tuning
from . import style


def tuning_grid(search: GridSearchCV | Tuning, *, ax: Axes | None = None) -> Axes:
    """The error of a fitted GridSearchCV, scored by accuracy, over its two parameters."""
    if not hasattr(search, "cv_results_"):
        raise ValueError("search must be a fitted GridSearchCV. Fit it first.")
    settings = search.cv_results_["params"]
    errors = 100 * (1 - np.asarray(search.cv_results_["mean_test_score"]))
    names = dict.fromkeys(name for setting in settings for name in setting)
    axes = {name: _positions([setting.get(name, "-") for setting in settings]) for name in names}
    varied = [name for name, (_, ticks) in axes.items() if len(ticks) > 1]
    if len(varied) != 2:
        raise ValueError(f"The search must vary two parameters, and it varies {len(varied)}.")
    (columns, across), (rows, up) = (axes[name] for name in varied)
    grid = np.full((len(up), len(across)), np.nan)
    grid[rows, columns] = errors

    ax = style.axes_or_new(ax)
    cells = ax.imshow(grid, cmap=style.colormap("cividis_r"), origin="lower", aspect="auto")
    _write_in(ax, cells, ".1f", ~np.isnan(grid))
    best = np.nanargmin(errors)
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * 0.46 + (columns[best], rows[best])
    edge = style.legible_on(tuple(cells.to_rgba(errors)[best]))
    ax.fill(*corners.T, fill=False, edgecolor=edge, linewidth=style.line_width(ax, 1.2))
    for axis, name, ticks in (ax.xaxis, varied[0], across), (ax.yaxis, varied[1], up):
        axis.set_ticks(range(len(ticks)), ticks)
        axis.set_label_text(style.plain(name))
    if len(across) * max(map(len, across)) * 0.8 * rcParams["font.size"] > style.room(ax)[0]:
        for tick in ax.get_xticklabels():
            tick.set(rotation=30, horizontalalignment="right", rotation_mode="anchor")
    ax.figure.colorbar(cells, ax=ax, label=style.plain("cross-validated error, %"))
    return ax


def error_bars(ax: Axes, errors: dict[str, float]) -> None:
    least, (usual, best) = min(errors.values()), style.class_colors(2)
    colors = [best if error == least else usual for error in errors.values()]
    ax.bar_label(ax.barh(list(errors), list(errors.values()), color=colors), fmt="%.1f", padding=4)
    ax.set(xlabel=style.plain("test error, %"), xlim=(0, 1.15 * max(errors.values()) or 1))
    ax.invert_yaxis()


def confusion(ax: Axes, counts: ArrayLike, classes: list[str]) -> None:
    counts = np.asarray(counts)
    size = _write_in(ax, ax.imshow(counts, cmap=style.colormap("Blues"), vmin=0), ".0f", counts > 0)
    names = [style.plain(name) for name in classes]
    ax.set_xticks(range(len(names)), names, rotation=45, ha="right", size=size)
    ax.set_yticks(range(len(names)), names, size=size)
    ax.set(xlabel="predicted", ylabel="true")


def _positions(values: Sequence[object]) -> tuple[list[int], list[str]]:
    """Each value's place among the distinct ones, and their names. A dict or None is a value."""
    places = pd.factorize(np.array([repr(value) for value in values]))[0].tolist()
    distinct = dict(zip(places, values, strict=True)).values()
    return places, [style.plain(f"{v:.5g}" if _is_number(v) else v) for v in distinct]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _write_in(ax: Axes, cells: AxesImage, form: str, chosen: ArrayLike) -> float:
    """Write their values in the chosen cells, and return the size of type that fits there."""
    values = np.asarray(cells.get_array())
    shades, (width, height) = cells.to_rgba(values), style.room(ax)
    rows, columns = values.shape
    size = float(min(0.85 * rcParams["font.size"], width / columns / 4, height / rows / 2))
    for row, column in np.argwhere(chosen):
        color, text = style.legible_on(tuple(shades[row, column])), f"{values[row, column]:{form}}"
        ax.text(column, row, text, ha="center", va="center", color=color, size=size)
    ax.grid(False)
    return size
