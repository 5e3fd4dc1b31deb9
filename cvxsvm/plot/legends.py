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
_EDGE_PIXELS = 4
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
    place = _below(ax) if plan.below else _beside(ax)
    key = ax.legend(entries.values(), entries, fontsize=plan.fontsize, ncols=plan.columns, **place)
    _even_marks(key, plan.fontsize)
    engine = (root := ax.get_figure(root=True)) and root.get_layout_engine()
    if not isinstance(engine, ConstrainedLayoutEngine | TightLayoutEngine):
        _make_room(ax, plan.below)
    elif not plan.below:  # at equal aspect, a layout misjudges what hangs out of a centred Axes
        ax.set_anchor("E")
    return ax


def gather(figure: Figure) -> None:
    """Replace a finished figure's legends by one, with the marks that were added since."""
    keys = {ax: key for ax in figure.axes if (key := ax.get_legend())}
    entries = _entries(figure.axes)
    for ax, key in keys.items():
        key.remove()
        ax.set_anchor("C")
    if keys and len(figure.axes) == 1 and not figure.axes[0].child_axes:
        legend(figure.axes[0], below=figure.get_figheight() > figure.get_figwidth())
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
    em = trial.prop.get_size_in_points()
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


def _beside(ax: Axes) -> style.Keywords:
    """Past the colour bar, if there is one. Its labels keep their size, and the bar its share."""
    edge, labels = 1.0, 0.0
    for bar in ax.child_axes:
        box = bar.get_tightbbox() or bar.bbox
        edge, labels = (bar.bbox.x1 - ax.bbox.x0) / ax.bbox.width, box.x1 - bar.bbox.x1
    return _anchored(ax, "center left", (edge, 0.5), (labels, 0))


def _below(ax: Axes) -> style.Keywords:
    labels = ax.xaxis.get_tightbbox() or ax.bbox
    return _anchored(ax, "upper center", (0.5, 0), (0, labels.y0 - ax.bbox.y0))


def _anchored(
    ax: Axes, loc: str, at: tuple[float, float], pixels: tuple[float, float]
) -> style.Keywords:
    across, up = np.divide(pixels, ax.figure.dpi)
    shifted = ax.transAxes + ScaledTranslation(across, up, ax.figure.dpi_scale_trans)
    return {"loc": loc, "bbox_to_anchor": at, "bbox_transform": shifted}


def _make_room(ax: Axes, below: bool) -> None:
    """Shrink the Axes, as a colour bar does, where the figure has no layout that would."""
    spec, whole = ax.get_subplotspec(), (ax.get_tightbbox() or ax.bbox).padded(_EDGE_PIXELS)
    cell = style.cell(ax)
    hanging = np.abs(whole.get_points() - ax.bbox.get_points()) / ax.figure.bbox.size
    (left, bottom), (right, _) = hanging
    # Towards the figure's edge the legend may use the margin; towards a neighbour it may not.
    floor = cell.y0 if below and spec and not spec.is_last_row() else 0
    wall = cell.x1 if not below and spec and not spec.is_last_col() else 1
    corner = max(cell.x0, left), max(cell.y0, floor + bottom)
    ax.set_position(Bbox([corner, (min(cell.x1, wall - right), cell.y1)]))
    ax.set_in_layout(True)  # set_position would keep it out of a later tight_layout
