"""Points, and what a classifier makes of the plane around them.

A model is a Solution or a fitted classifier. `features` picks two columns of X to draw, and
`colors` has one entry per class. Limits that are set on the Axes beforehand are kept.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator
from scipy.ndimage import gaussian_filter

from .._base import Matrix, Vector
from ..solving.solution import Solution
from . import style
from .plane import Features, Plane

Colors = Sequence[Any] | None


def points(
    X: Matrix,
    y: Vector,
    *,
    features: Features = None,
    colors: Colors = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows of X, with a colour and a shape for each class."""
    ax = style.axes_or_new(ax)
    _scatter(ax, Plane(X, features), y, colors)
    return style.legend(ax)


def boundary(
    model: Any,
    X: Matrix,
    y: Vector,
    *,
    margins: bool = True,
    slack: bool = False,
    heat: bool = False,
    features: Features = None,
    colors: Colors = None,
    resolution: int = 300,
    ax: Axes | None = None,
) -> Axes:
    """The curve f(x) = 0 of a two-class model.

    margins  draw an SVM's f = ±1, and ring its support vectors if X is what it was trained on
    slack    draw an arrow from each violator to its margin
    heat     colour the plane by f
    """
    ax, solution = style.axes_or_new(ax), _solution_in(model)
    f = _scores(model, X)
    plane = Plane(X, features, _beta(model))
    size = _scatter(ax, plane, y, colors, classes := _classes(model, y))
    u, v, F = plane.sampled(model.decision_function, ax, resolution)
    sides = style.class_colors(2, colors)
    if heat:
        _heat(ax, u, v, F, sides)
    else:
        far = np.abs(F).max() + 1
        ax.contourf(u, v, F, [-far, 0, far], colors=[style.tint(c) for c in sides], zorder=0)
    _contour(ax, u, v, F, [0], "$f(x) = 0$", style.INK, "solid", 2.4)
    if margins and (solution is None or len(solution.support)):
        _contour(ax, u, v, F, [-1, 1], r"$f(x) = \pm 1$", style.INK, "dashed", 1.3)
    trained_on = solution and len(f) == len(solution.y) and np.allclose(f, solution.scores, 0, 1e-3)
    if margins and solution and trained_on:
        across, up = plane.shadows.T
        for rows, look, name in [
            (solution.free_support, style.FREE, "free support vector"),
            (solution.bounded_support, style.BOUNDED, "bounded support vector"),
        ]:
            if len(rows):
                look = look | {"linewidths": look["linewidths"] * min(1, size / 40 + 0.2)}
                ax.scatter(across[rows], up[rows], s=3.8 * size, zorder=1.5, label=name, **look)
    if slack:
        _arrows(ax, plane, u, v, F, f, np.where(np.asarray(y) == classes[1], 1, -1))
    return style.legend(ax, below=heat)


def boundaries(
    models: Mapping[str, Any],
    X: Matrix,
    y: Vector,
    *,
    features: Features = None,
    colors: Colors = None,
    ax: Axes | None = None,
) -> Axes:
    """The curves f(x) = 0 of several two-class models, named by their keys."""
    ax = style.axes_or_new(ax)
    plane = Plane(X, features, _beta(next(iter(models.values()), None)))
    _scatter(ax, plane, y, colors)
    spare = [style.INK, style.RED, style.GREEN, style.PINK, style.SKY, style.GREY]
    drawn: list[Matrix] = []
    for name, model in models.items():
        _scores(model, X)
        color = style.LOSS_COLORS.get(getattr(_solution_in(model), "formulation", ""))
        color = color if color in spare else spare[0]
        spare.append(spare.pop(spare.index(color)))
        u, v, F = plane.sampled(model.decision_function, ax, 300)
        hides = any(np.mean((F > 0) != other) < 0.005 for other in drawn)
        _contour(ax, u, v, F, [0], name, color, (0, (2, 2)) if hides else "solid", 2.6)
        drawn.append(F > 0)
    return style.legend(ax)


def regions(
    model: Any,
    X: Matrix,
    y: Vector,
    *,
    features: Features = None,
    colors: Colors = None,
    resolution: int = 500,
    ax: Axes | None = None,
) -> Axes:
    """The part of the plane that each class gets. One-vs-one's tied votes are hatched."""
    ax, plane = style.axes_or_new(ax), Plane(X, features)
    classes = _classes(model, np.append(y, model.predict(X)))
    _scatter(ax, plane, y, colors, classes)
    u, v, codes = plane.sampled(lambda Z: classes.get_indexer(model.predict(Z)), ax, resolution)
    for code, color in enumerate(style.class_colors(len(classes), colors)):
        if (codes == code).any():
            inside = gaussian_filter(1.0 * (codes == code), 1.5)  # or the grid's steps would show
            ax.contourf(u, v, inside, [0.5, 2], colors=[style.tint(color, 0.2)], zorder=0)
            ax.contour(u, v, inside, [0.5], colors=style.INK, linewidths=1.2, zorder=1)
    if getattr(model, "multiclass", None) == "ovo":
        tied = plane.sampled(lambda Z: np.diff(np.sort(model.votes(Z)))[:, -1], ax, resolution)[2]
        if (tied == 0).any():
            ax.contourf(u, v, tied, [-1, 0.5], colors="none", hatches=["////"], zorder=1)
            ax.fill([], [], facecolor="none", edgecolor=style.INK, hatch="////", label="tied votes")
    return style.legend(ax)


def _classes(model: Any, y: Vector) -> pd.Index:
    """The model's classes in its own order, and then any others."""
    own, y = getattr(model, "classes_", []), np.asarray(y)
    if isinstance(model, Solution) and model.y.shape == y.shape:
        sides = [np.unique(y[model.y == side]) for side in (-1, 1)]
        own = np.concatenate(sides) if all(len(side) == 1 for side in sides) else []
    return pd.Index([*own, *np.unique(y)]).unique()


def _scatter(ax: Axes, plane: Plane, y: Vector, colors: Colors, classes: Vector = None) -> float:
    """Draw the points, and return the size of their markers."""
    y = np.asarray(y)
    if y.shape != (len(plane.shadows),):
        raise ValueError(f"y must have one label per row of X, not shape {y.shape}.")
    classes = _classes(None, y) if classes is None else classes
    plane.frame(ax)
    size, signs = float(np.clip(480 / len(y) ** 0.5, 5, 55)), set(classes) <= {-1, 1}
    for k, color in enumerate(style.class_colors(len(classes), colors)):
        if (own := y == classes[k]).any():
            marker = style.MARKERS[k % len(style.MARKERS)]
            name = f"$y = {int(classes[k]):+d}$" if signs else style.plain(classes[k])
            look: dict[str, Any] = {"marker": marker, "color": color, "edgecolors": "white"}
            area = 1.5 if marker in "^v<>*" else 1  # these look smaller than they are
            across, up = plane.shadows[own].T
            ax.scatter(across, up, s=size * area, linewidths=size / 90, zorder=3, **look)
            ax.scatter([], [], s=70 * area, label=name, **look)
    return size


def _contour(
    ax: Axes,
    u: Vector,
    v: Vector,
    F: Matrix,
    levels: list[int],
    name: str,
    color: str,
    dashes: Any,
    width: float,
) -> None:
    ax.contour(u, v, F, levels, colors=color, linestyles=[dashes], linewidths=width, zorder=2)
    ax.plot([], [], color=color, linestyle=dashes, linewidth=width, label=name)


def _heat(ax: Axes, u: Vector, v: Vector, F: Matrix, sides: list[Any]) -> None:
    shades = [style.tint(sides[0], 0.6), (1, 1, 1), style.tint(sides[1], 0.6)]
    far = np.abs(F).max() or 1.0
    levels = MaxNLocator(20, symmetric=True).tick_values(-far, far)
    colormap = LinearSegmentedColormap.from_list("f", shades)
    filled = ax.contourf(u, v, F, levels, cmap=colormap, zorder=0)
    ticks = MaxNLocator(6, integer=True)
    ax.figure.colorbar(filled, ax=ax, label="$f(x)$", ticks=ticks)


def _arrows(ax: Axes, plane: Plane, u: Vector, v: Vector, F: Matrix, f: Vector, y: Vector) -> None:
    """Each arrow ends at the nearest point of its row's own margin in the picture."""
    for side in (-1, 1):
        curves = ax.contour(u, v, F, [side], colors="none")
        if not len(margin := np.asarray(curves.get_paths()[0].vertices)):
            continue
        for start in plane.shadows[(y == side) & (y * f < 1 - 1e-6)]:
            end = margin[np.linalg.norm(margin - start, axis=1).argmin()]
            look = {"arrowstyle": "-|>", "color": style.RED, "shrinkA": 3, "shrinkB": 0, "lw": 1.6}
            ax.annotate("", tuple(end), tuple(start), arrowprops=look, zorder=2.5)
    ax.plot([], [], color=style.RED, marker=">", linewidth=1.6, label=r"slack $\xi$")


def _scores(model: Any, X: Matrix) -> Vector:
    if not hasattr(model, "decision_function"):
        raise ValueError("model must be a Solution or a fitted classifier. Solve or fit it first.")
    f = model.decision_function(X)
    if np.ndim(f) != 1:
        raise ValueError("This model has more than two classes. Draw it with plot.regions.")
    return f


def _solution_in(model: Any) -> Solution | None:
    final = model.steps[-1][1] if hasattr(model, "steps") else model
    solution = getattr(final, "solutions_", [final])[0]
    return solution if isinstance(solution, Solution) else None


def _beta(model: Any) -> Vector | None:
    """β in the units of X, which a Pipeline's last step does not work in."""
    solution = None if hasattr(model, "steps") else _solution_in(model)
    return solution and solution.beta
