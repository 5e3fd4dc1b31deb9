"""Counts of right and wrong answers."""

import numpy as np
from matplotlib.axes import Axes

from .._base import Matrix
from . import style


def error_bars(ax: Axes, errors: dict[str, float]) -> None:
    least = min(errors.values())
    colors = [style.ORANGE if error == least else style.BLUE for error in errors.values()]
    ax.bar_label(ax.barh(list(errors), list(errors.values()), color=colors), fmt="%.1f", padding=4)
    ax.set(xlabel="test error, %", xlim=(0, 1.15 * max(errors.values()) or 1))
    ax.invert_yaxis()


def confusion(ax: Axes, counts: Matrix, classes: list[str]) -> None:
    ax.imshow(counts, cmap="Blues", vmin=0)
    size = min(12, 190 / len(classes))
    for row, column in np.argwhere(counts):
        ink = "white" if counts[row, column] > counts.max() / 2 else "black"
        ax.text(column, row, counts[row, column], ha="center", va="center", color=ink, size=size)
    names = [style.plain(name) for name in classes]
    ax.set_xticks(range(len(names)), names, rotation=45, ha="right", size=size)
    ax.set_yticks(range(len(names)), names, size=size)
    ax.set(xlabel="predicted", ylabel="true")
