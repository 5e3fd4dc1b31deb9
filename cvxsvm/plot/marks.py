"""The marks that stand for rows of data: a point for each, and rings and notes around some."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from .._base import Dense
from ..solving.solution import Solution
from . import style
from .plane import Plane

_RING = 3.8  # a ring's area, in points' areas


class Drawn(Artist):
    """Where the rows were drawn and how large, kept on the Axes for what is drawn around them."""

    def __init__(self, places: Dense, area: float) -> None:
        super().__init__()
        self.places, self.ring_area = places, _RING * area
        self.set(visible=False, in_layout=False)


def scatter(
    ax: Axes, plane: Plane, y: ArrayLike, classes: pd.Index, colors: Sequence[ColorType] | None
) -> Drawn:
    y = np.asarray(y)
    if y.shape != (len(plane.shadows),):
        raise ValueError(f"y must have one label per row of X, not shape {y.shape}.")
    plane.frame(ax)
    area = style.marker_area(ax, np.clip(13.3 / len(y) ** 0.5, 0.14, 1.5))  # smaller in a crowd
    for k, color in enumerate(style.class_colors(len(classes), colors)):
        if (own := y == classes[k]).any():
            marker = style.MARKERS[k % len(style.MARKERS)]
            signs = set(classes) <= {-1, 1}
            ax.scatter(
                plane.shadows[own, 0],
                plane.shadows[own, 1],
                s=area * (1.5 if marker in "^v<>*" else 1),  # these look smaller than they are
                marker=marker,
                color=color,
                edgecolors=style.paper(),
                linewidths=area**0.5 / 13,
                zorder=3,
                label=f"$y = {int(classes[k]):+d}$" if signs else style.plain(classes[k]),
            )
    ax.add_artist(drawn := Drawn(plane.shadows, area))
    return drawn


def ring_support(ax: Axes, drawn: Drawn, solution: Solution) -> None:
    weight = min(1, drawn.ring_area / style.marker_area(ax, _RING) + 0.2)  # finer in a crowd
    for kind, rows in ("free", solution.free_support), ("bounded", solution.bounded_support):
        if len(rows):
            look = style.ring(ax, free=kind == "free", weight=weight)
            across, up = drawn.places[rows].T
            label = f"{kind} support vector"
            ax.scatter(across, up, s=drawn.ring_area, zorder=1.5, label=label, **look)
