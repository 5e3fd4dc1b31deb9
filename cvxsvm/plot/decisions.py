"""Points, and what a classifier makes of the plane around them.

A model is a Solution or a fitted classifier. `features` picks two columns of X to draw, and
`colors` has one entry per class. Limits that are set on the Axes beforehand are kept.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from .._base import Dense, Mask, Points, Vector
from . import marks, style
from . import models as reading
from .legends import legend
from .models import Classifier
from .plane import Features, Grid, Plane

Colors = Sequence[ColorType] | None

_SAME_CURVE = 0.005  # two curves with less of the picture between them would hide each other
_VISIBLE_SLACK = 1e-6  # less is a solver's rounding, on a row that lies on its margin


def points(
    X: Points,
    y: ArrayLike,
    *,
    features: Features = None,
    colors: Colors = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows of X, with a colour and a shape for each class."""
    plane, ax = Plane(X, features), style.axes_or_new(ax)
    marks.scatter(ax, plane, y, reading.classes(None, y), colors)
    return legend(ax)


def boundary(
    model: Classifier,
    X: Points,
    y: ArrayLike,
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
    f, classes = reading.scores(model, X), reading.classes(model, y)
    plane, ax = Plane(X, features, reading.direction(model)), style.axes_or_new(ax)
    drawn = marks.scatter(ax, plane, y, classes, colors)
    grid = plane.sampled(model.decision_function, ax, resolution)
    sides = style.class_colors(2, colors)
    if heat:
        _heat(ax, grid, sides)
    else:
        far = np.abs(grid.values).max() + 1
        ax.contourf(*grid, [-far, 0, far], colors=[style.tint(c) for c in sides], zorder=0)
    _contour(ax, grid, [0], "$f(x) = 0$", {"color": style.ink(), "linestyle": "solid"})
    solution = reading.solution_in(model)
    if margins and (solution is None or len(solution.support)):
        dashed = {"color": style.ink(), "linestyle": "dashed"}
        _contour(ax, grid, [-1, 1], r"$f(x) = \pm 1$", dashed, width=0.55)
    if margins and solution and reading.was_trained_on(solution, f):
        marks.ring_support(ax, drawn, solution)
    if slack:
        _arrows(ax, drawn.places, grid, f, np.asarray(y) == classes[1])
    return legend(ax)


def boundaries(
    models: Mapping[str, Classifier],
    X: Points,
    y: ArrayLike,
    *,
    features: Features = None,
    colors: Colors = None,
    ax: Axes | None = None,
) -> Axes:
    """The curves f(x) = 0 of several two-class models, named by their keys.

    A key that names a loss, such as "logistic" or "SVM", gives its curve that loss's colour.
    """
    for model in models.values():
        reading.scores(model, X)
    plane = Plane(X, features, reading.direction(next(iter(models.values()), None)))
    ax = style.axes_or_new(ax)
    marks.scatter(ax, plane, y, reading.classes(None, y), colors)
    positive: list[Mask] = []
    for (name, model), look in zip(models.items(), style.line_looks(map(str, models)), strict=True):
        grid = plane.sampled(model.decision_function, ax, 300)
        if any(np.mean((grid.values > 0) != other) < _SAME_CURVE for other in positive):
            look["linestyle"] = (0, (2, 2))
        _contour(ax, grid, [0], name, look)
        positive.append(grid.values > 0)
    return legend(ax)


def regions(
    model: Classifier,
    X: Points,
    y: ArrayLike,
    *,
    features: Features = None,
    colors: Colors = None,
    resolution: int = 500,
    ax: Axes | None = None,
) -> Axes:
    """The part of the plane that each class gets. One-vs-one's tied votes are hatched."""
    classes = reading.classes(model, np.append(y, model.predict(X)))
    plane, ax = Plane(X, features), style.axes_or_new(ax)
    marks.scatter(ax, plane, y, classes, colors)
    u, v, codes = plane.sampled(lambda Z: classes.get_indexer(model.predict(Z)), ax, resolution)
    width = style.line_width(ax, 0.55)
    for code, color in enumerate(style.class_colors(len(classes), colors)):
        if (codes == code).any():
            inside = gaussian_filter(1.0 * (codes == code), 1.5)  # or the grid's steps would show
            ax.contourf(u, v, inside, [0.5, 2], colors=[style.tint(color, 0.2)], zorder=0)
            ax.contour(u, v, inside, [0.5], colors=style.ink(), linewidths=width, zorder=1)
    if getattr(model, "multiclass", None) == "ovo" and hasattr(model, "votes"):
        lead = plane.sampled(lambda Z: np.diff(np.sort(model.votes(Z)))[:, -1], ax, resolution)
        if (lead.values == 0).any():
            with rc_context({"hatch.color": style.ink(), "hatch.linewidth": width / 2}):
                ax.contourf(*lead, [-1, 0.5], colors="none", hatches=["/////"], zorder=1)
                ax.fill([], [], fill=False, color=style.ink(), hatch="/////", label="tied votes")
    return legend(ax)


def _contour(
    ax: Axes, grid: Grid, levels: list[int], name: str, look: style.Keywords, width: float = 1
) -> None:
    width, dashes = style.line_width(ax, width), [look["linestyle"]]
    ax.contour(*grid, levels, colors=look["color"], linestyles=dashes, linewidths=width, zorder=2)
    ax.plot([], [], linewidth=width, label=name, **look)


def _heat(ax: Axes, grid: Grid, sides: list[ColorType]) -> None:
    # Each side fades to nothing at f = 0, in its own hue.
    stops = [(0, sides[0], 0.55), (0.5, sides[0], 0), (0.5, sides[1], 0), (1, sides[1], 0.55)]
    shades = [(at, style.tint(color, strength)) for at, color, strength in stops]
    far = np.abs(grid.values).max() or 1.0
    levels = MaxNLocator(20, symmetric=True).tick_values(-far, far)
    filled = ax.contourf(
        *grid, levels, cmap=LinearSegmentedColormap.from_list("f", shades), zorder=0
    )
    bar = ax.inset_axes((1.03, 0, 0.04, 1))
    ax.figure.colorbar(filled, cax=bar, label="$f(x)$", ticks=MaxNLocator(6, integer=True))


def _arrows(ax: Axes, places: Dense, grid: Grid, f: Vector, positive: Mask) -> None:
    """Each arrow ends at the nearest point of its row's own margin in the picture."""
    color, width = style.themed(style.RED), style.line_width(ax, 0.7)
    look: style.Keywords = {"arrowstyle": "-|>", "color": color, "linewidth": width, "shrinkB": 0}
    for side, own in (-1, ~positive), (1, positive):
        curves = ax.contour(*grid, [side])
        curves.remove()  # only its points are wanted
        if not len(margin := np.asarray(curves.get_paths()[0].vertices)):
            continue
        for start in places[own & (side * f < 1 - _VISIBLE_SLACK)]:
            end = margin[np.linalg.norm(margin - start, axis=1).argmin()]
            ax.annotate("", tuple(end), tuple(start), arrowprops=look, zorder=2.5)
    ax.plot([], [], color=color, marker=">", linewidth=width, label=r"slack $\xi$")
