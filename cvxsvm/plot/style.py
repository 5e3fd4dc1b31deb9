"""One look for every picture. The colours are Okabe and Ito's, which colour-blind readers can
tell apart.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from .._phrases import printable, shortened

BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, RED, YELLOW, GREY, INK = "#56B4E9", "#D55E00", "#F0E442", "#777777", "#1A1A1A"
PALETTE = BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, GREY
MARKERS = "o^sDvPX<>ph*d"
LOSS_COLORS = {
    "misclassification": INK,
    "least_squares": PINK,
    "huberized": GREEN,
    "logistic": SKY,
    "hinge": RED,
    "soft_margin": RED,
    "hard_margin": RED,
}
FREE: dict[str, Any] = {"marker": "o", "facecolors": "none", "edgecolors": INK, "linewidths": 1.8}
BOUNDED: dict[str, Any] = FREE | {"marker": "s", "edgecolors": GREY, "linewidths": 1.0}


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # only here, since it picks a backend

    return pyplot.subplots(figsize=(8.5, 5), layout="constrained")[1]


def class_colors(count: int, chosen: Sequence[Any] | None = None) -> list[Any]:
    if chosen is None:
        many = count > len(PALETTE)
        return list(colormaps["turbo"](np.linspace(0.05, 0.95, count)) if many else PALETTE[:count])
    if len(chosen) < count:
        raise ValueError(f"colors has {len(chosen)} entries. Give one for each of {count}.")
    return list(chosen[:count])


def tint(color: Any, strength: float = 0.13) -> tuple[float, float, float]:
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(color))
    return red, green, blue


def plain(text: object) -> str:
    """Users' text, safe from being read as mathematics or, by a leading _, as hidden."""
    shown = shortened(printable(text), 32).replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown


def name_axes(ax: Axes, features: list[str], scaled: bool) -> None:
    """Label the axes with the features' names, if they are the features themselves."""
    if len(features) <= 2:
        for axis, name in zip((ax.xaxis, ax.yaxis), features, strict=False):
            axis.set_label_text(plain(name) + ", scaled" * scaled)


def legend(ax: Axes, below: bool = False) -> Axes:
    """Put the legend outside the Axes, if the figure's layout will make room for it."""
    entries = _entries([ax])
    figure = ax.get_figure(root=True)
    place: dict[str, Any] = {"ncols": len(entries) // 16 + 1}
    if figure and figure.get_layout_engine():
        place |= {"loc": "center left", "bbox_to_anchor": (1.02, 0.5), "frameon": False}
        if below:
            place |= {"loc": "upper center", "bbox_to_anchor": (0.5, -0.16), "ncols": 3}
    ax.legend(entries.values(), entries, **place)
    return ax


def share_legend(figure: Figure) -> None:
    """Replace the legends of several panels, or of one with a colour bar, by one below them."""
    keyed = [ax for ax in figure.axes if ax.get_legend()]
    if len(figure.axes) < 2 or not keyed:
        return
    entries = _entries(keyed)
    for ax in keyed:
        ax.legend_.remove()  # type: ignore[union-attr]
    width = max(len(label.replace("\\", "").replace("$", "")) for label in entries) + 5
    rows = -(-len(entries) // max(1, int(figure.get_figwidth() * 10 // width)))
    columns = -(-len(entries) // rows)
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False
    )


def _entries(axes: list[Axes]) -> dict[str, Any]:
    pairs = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in axes)
    return {label: handle for some in pairs for handle, label in some}
