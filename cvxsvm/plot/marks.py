"""The marks that stand for rows of data: a point for each, and a ring around support vectors."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.typing import ColorType
from numpy.typing import ArrayLike

from .._base import Dense, Labels, Rows
from . import style
from .models import BOUNDED, RELEVANT

_RING_AREA = 3.8  # in areas of the point inside it
_FULL_SIZE_ROWS = 177  # so many rows get the style's own marker size; more get smaller marks
_POINT_AREAS = 0.14, 1.5  # the least and the most, in areas of the style's markers
_POINTED_MARKERS = "^v<>*"  # these look smaller than they are, and are enlarged


class DrawnPoints(Artist):
    """Where the rows are drawn and how large. It stays on the Axes, for labels to find."""

    def __init__(self, ax: Axes, places: Dense) -> None:
        super().__init__()
        crowding = np.sqrt(_FULL_SIZE_ROWS / len(places))
        self.places = places
        self.area = style.marker_area(ax, np.clip(crowding, *_POINT_AREAS))
        self.ring_area = _RING_AREA * self.area
        self.set(visible=False, in_layout=False)
        ax.add_artist(self)


def one_per_row(y: ArrayLike | None, rows: int) -> Labels:
    """Return y as an array, or refuse it if it does not fit X."""
    labels = np.asarray(y)
    if labels.shape != (rows,):
        given = "None" if y is None else f"shape {labels.shape}"
        raise ValueError(f"y must have one label per row of X, not {given}.")
    return labels


def scatter_classes(
    ax: Axes, places: Dense, y: Labels, classes: pd.Index, colors: style.ClassColors
) -> DrawnPoints:
    """Draw each row in the colour and the shape of its class."""
    drawn = DrawnPoints(ax, places)
    are_signs = set(classes) <= {-1, 1}
    for k, color in enumerate(style.class_colors(len(classes), colors)):
        if (members := y == classes[k]).any():
            label = f"$y = {int(classes[k]):+d}$" if are_signs else style.plain(classes[k])
            marker = style.MARKERS[k % len(style.MARKERS)]
            scatter(ax, places[members], drawn.area, color, marker, label)
    return drawn


def scatter(
    ax: Axes, places: Dense, area: float, color: ColorType, marker: str, label: str
) -> None:
    """Draw points of one kind, with a thin edge that parts those that overlap."""
    ax.scatter(
        places[:, 0],
        places[:, 1],
        s=1.5 * area if marker in _POINTED_MARKERS else area,
        marker=marker,
        color=color,
        edgecolors=style.paper(),
        linewidths=np.sqrt(area) / 13,
        zorder=3,
        label=label,
    )


def ring_rows(ax: Axes, drawn: DrawnPoints, kinds: Mapping[str, Rows]) -> None:
    """Ring support vectors with a circle, or a square if bounded; relevance vectors, a diamond."""
    weight = min(1, drawn.area / style.marker_area(ax) + 0.2)  # finer lines on smaller points
    for label, rows in kinds.items():
        if len(rows):
            look = style.ring(ax, free=label != BOUNDED, weight=weight)
            if label == RELEVANT:
                look["marker"] = "D"
            across, up = drawn.places[rows].T
            ax.scatter(across, up, s=drawn.ring_area, zorder=1.5, label=label, **look)
