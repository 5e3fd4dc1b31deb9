"""Plots that evaluate models: a cross-validation grid, test errors, and a confusion matrix."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
import pandas as pd
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike
from sklearn.base import is_regressor
from sklearn.model_selection import GridSearchCV

from .._base import Vector
from ..estimators.tuning import Tuning
from . import style

_METRIC_NAMES = {"neg_root_mean_squared_error": "RMSE", "r2": "R²"}


def tuning_grid(search: GridSearchCV | Tuning, *, ax: Axes | None = None) -> Axes:
    """Draw the cross-validated result of each setting of a search, and outline the best.

    Accuracy is drawn as the error in percent. A score such as "neg_root_mean_squared_error" is
    drawn as the error that it negates, and any other score as it is.

    Parameters
    ----------
    search : sklearn.model_selection.GridSearchCV
        A fitted search in which two parameters vary.
    ax : matplotlib.axes.Axes, optional
        Where to draw.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from sklearn.model_selection import GridSearchCV
    >>> from cvxsvm import SVC, plot
    >>> search = GridSearchCV(SVC(), {"C": [1, 10], "gamma": [0.1, 1, 10]}, cv=2)
    >>> ax = plot.tuning_grid(search.fit(*make_moons(20, random_state=0)))
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('C', 'gamma')
    """
    if not hasattr(search, "cv_results_"):
        raise ValueError("search must be a fitted GridSearchCV. Fit it first.")
    settings = search.cv_results_["params"]
    scores, metric = _scores(search)
    if metric == "accuracy":
        values, title, form = 100 * (1 - scores), "error, %", ".1f"
    else:
        values = -scores if metric.startswith("neg_") else scores
        title, form = (
            _METRIC_NAMES.get(metric, metric.removeprefix("neg_").replace("_", " ")),
            ".3g",
        )
    names = dict.fromkeys(name for setting in settings for name in setting)
    axes = {name: _positions([setting.get(name, "-") for setting in settings]) for name in names}
    varied = [name for name, (_, ticks) in axes.items() if len(ticks) > 1]
    if len(varied) != 2:
        raise ValueError(f"The search must vary two parameters, and it varies {len(varied)}.")
    (columns, across), (rows, up) = (axes[name] for name in varied)
    grid = np.full((len(up), len(across)), np.nan)
    grid[rows, columns] = values

    ax = style.axes_or_new(ax)
    is_error = metric == "accuracy" or metric.startswith("neg_")
    colormap = style.colormap("cividis_r" if is_error else "cividis")  # the best is the brightest
    cells = ax.imshow(grid, cmap=colormap, origin="lower", aspect="auto")
    _write_in(ax, cells, form, ~np.isnan(grid))
    best = np.nanargmax(scores)
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * 0.46 + (columns[best], rows[best])
    edge = style.legible_on(tuple(cells.to_rgba(values)[best]))
    ax.fill(*corners.T, fill=False, edgecolor=edge, linewidth=style.line_width(ax, 1.2))
    for axis, name, ticks in (ax.xaxis, varied[0], across), (ax.yaxis, varied[1], up):
        axis.set_ticks(range(len(ticks)), ticks)
        axis.set_label_text(style.plain(name))
    widest_tick = max(map(len, across)) * 0.8 * rcParams["font.size"]
    if len(across) * widest_tick > style.room(ax)[0]:
        for tick in ax.get_xticklabels():
            tick.set(rotation=30, horizontalalignment="right", rotation_mode="anchor")
    ax.figure.colorbar(cells, ax=ax, label=f"cross-validated {style.plain(title)}")
    return ax


def errors_by_method(ax: Axes, errors: dict[str, float]) -> None:
    """Draw each method's test error as a bar, with the least in another colour."""
    least, (usual, best) = min(errors.values()), style.class_colors(2)
    colors = [best if error == least else usual for error in errors.values()]
    ax.bar_label(ax.barh(list(errors), list(errors.values()), color=colors), fmt="%.1f", padding=4)
    ax.set(xlabel=style.plain("test error, %"), xlim=(0, 1.15 * max(errors.values()) or 1))
    ax.invert_yaxis()


def confusion(ax: Axes, counts: ArrayLike, classes: list[str]) -> None:
    """Draw a confusion matrix, whose rows are the true classes."""
    counts = np.asarray(counts)
    size = _write_in(ax, ax.imshow(counts, cmap=style.colormap("Blues"), vmin=0), ".0f", counts > 0)
    names = [style.plain(name) for name in classes]
    ax.set_xticks(range(len(names)), names, rotation=45, ha="right", size=size)
    ax.set_yticks(range(len(names)), names, size=size)
    ax.set(xlabel="predicted", ylabel="true")


def _scores(search: GridSearchCV | Tuning) -> tuple[Vector, str]:
    """Return each setting's score, where higher is better, and scikit-learn's name for it."""
    results = search.cv_results_
    if "mean_test_score" not in results:
        chosen = str(getattr(search, "refit", ""))
        if f"mean_test_{chosen}" not in results:
            raise ValueError("The search has several scores. Name the one to draw with refit=.")
        return np.asarray(results[f"mean_test_{chosen}"]), chosen
    metric = getattr(search, "metric", None) or getattr(search, "scoring", None)
    if metric is None:
        metric = "r2" if hasattr(search, "estimator") and is_regressor(search) else "accuracy"
    return np.asarray(results["mean_test_score"]), metric if isinstance(metric, str) else "score"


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
