"""Legends that never cover the data: beside the Axes or below it, in type that fits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.legend import Legend
from matplotlib.transforms import Bbox, ScaledTranslation

from . import style

# The most that a legend takes of its panel's width and height, when beside it and when below it.
_BESIDE, _BELOW = (0.36, 0.9), (0.96, 0.24)
_WORTH_MOVING = 1.4  # the gain in type size for which a legend changes sides
_WIDE = 1.4  # panels that have this much more width than height can spare the width


class _Plan(NamedTuple):
    fontsize: float
    columns: int
    below: bool


def legend(ax: Axes, *, below: bool = False) -> Axes:
    """Give the Axes a legend of its labelled marks, and make room for it."""
    entries = _entries([ax])
    if not entries:
        return ax
    plan = _plan(Legend(ax, entries.values(), entries), style.room(ax), below)
    place: style.Keywords = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
    drop = 0.0
    if plan.below:
        drop = ax.bbox.y0 - (ax.xaxis.get_tightbbox() or ax.bbox).y0
        lowered = ScaledTranslation(0, -drop / ax.figure.dpi, ax.figure.dpi_scale_trans)
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
        place["bbox_transform"] = ax.transAxes + lowered
    key = ax.legend(entries.values(), entries, fontsize=plan.fontsize, ncols=plan.columns, **place)
    _even_marks(key, plan.fontsize)
    engine = (root := ax.get_figure(root=True)) and root.get_layout_engine()
    if not isinstance(engine, ConstrainedLayoutEngine | TightLayoutEngine):
        size = key.get_window_extent().size + plan.fontsize * ax.figure.dpi / 72
        _give_up(ax, *((0, size[1] + drop) if plan.below else (size[0], 0)))
    return ax


def gather(figure: Figure) -> None:
    """Replace a finished figure's legends by one, with the marks that were added since."""
    keys = {ax: key for ax in figure.axes if (key := ax.get_legend())}
    entries = _entries(figure.axes)
    for key in keys.values():
        key.remove()
    if keys and len(figure.axes) == 1:
        legend(figure.axes[0])
    elif keys and entries:
        room = 72 * figure.get_figwidth(), 72 * figure.get_figheight()
        grid = next(iter(keys)).get_gridspec()
        rows, columns = grid.get_geometry() if grid else (1, 1)
        wide = rows > 1 and room[0] / columns > _WIDE * room[1] / rows
        plan = _plan(Legend(figure, entries.values(), entries, loc="center"), room, not wide)
        place: style.Keywords = {"ncols": plan.columns, "fontsize": plan.fontsize}
        place["loc"] = "outside lower center" if plan.below else "outside right center"
        _even_marks(figure.legend(entries.values(), entries, **place), plan.fontsize)


def _entries(axes: Sequence[Axes]) -> dict[str, Artist]:
    pairs = (zip(*ax.get_legend_handles_labels(), strict=True) for ax in axes)
    return {label: handle for some in pairs for handle, label in some}


def _plan(trial: Legend, room: tuple[float, float], below: bool) -> _Plan:
    """The side and the columns that allow the largest type, up to the style's own."""
    em = trial.get_texts()[0].get_size()
    sizes = np.array([text.get_window_extent().size for text in trial.get_texts()])
    sizes *= 72 / trial.figure.dpi
    sizes += em * np.array([trial.handlelength + trial.handletextpad, trial.labelspacing])

    def planned(count: int, below: bool) -> _Plan:
        columns = np.array_split(sizes, count)
        width = sum(part[:, 0].max() for part in columns) + em * trial.columnspacing * (count - 1)
        height = max(part[:, 1].sum() for part in columns)
        needed = np.array([width, height]) + 2 * em * trial.borderpad
        fit = np.multiply(room, _BELOW if below else _BESIDE) / needed
        return _Plan(em * min(1, *fit), count, below)

    # One count of columns for each count of rows: the fewest that will do.
    counts = sorted({-(-len(sizes) // rows) for rows in range(1, len(sizes) + 1)})
    beside = max((planned(count, False) for count in counts), key=lambda plan: plan.fontsize)
    under = max(planned(count, True) for count in counts)
    wanted, other = (under, beside) if below else (beside, under)
    return other if other.fontsize > _WORTH_MOVING * wanted.fontsize else wanted


def _even_marks(key: Legend, fontsize: float) -> None:
    """Size the legend's markers by its type, however small they are among the data."""
    for handle in key.legend_handles:
        if isinstance(handle, PathCollection):
            handle.set_sizes([(0.75 * fontsize) ** 2])


def _give_up(ax: Axes, right: float, bottom: float) -> None:
    """Shrink the Axes by these pixels, as a colour bar does where no layout makes room."""
    spec, figure = ax.get_subplotspec(), ax.figure
    cell = spec.get_position(figure) if spec else ax.get_position(original=True)  # type: ignore[arg-type]
    right, bottom = (right, bottom) / figure.bbox.size
    if spec and spec.is_last_col() and spec is spec.get_topmost_subplotspec():
        right = max(0, right - (1 - cell.x1))
    ax.set_position(Bbox([[cell.x0, cell.y0 + bottom], [cell.x1 - right, cell.y1]]))
    ax.set_in_layout(True)  # set_position would keep it out of a later tight_layout
