"""A note beside each point of a picture of the plane."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from . import style
from .marks import Drawn

_SIDES = (1, 1), (1, -1), (-1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)


def label_points(ax: Axes, texts: Sequence[str]) -> Axes:
    """Write texts[i] beside row i of the points on the Axes, on the side where it hides least.

    An empty text is left out. Rows at one place share a note, with a line each.
    """
    drawn = [artist for artist in ax.artists if isinstance(artist, Drawn)][-1]
    notes: dict[tuple[float, float], list[str]] = {}
    for (across, up), text in zip(drawn.places, texts, strict=True):
        if text:
            notes.setdefault((across, up), []).append(text)

    if (figure := ax.get_figure(root=True)) and (engine := figure.get_layout_engine()):
        engine.execute(figure)
    ax.apply_aspect()
    radius = drawn.ring_area**0.5 / 2
    pixels = ax.transData.transform(drawn.places)
    taken = [Bbox([centre, centre]).padded(radius * ax.figure.dpi / 72) for centre in pixels]
    halo = withStroke(linewidth=style.line_width(ax, 1.3), foreground=style.paper(), alpha=0.8)
    for place, lines in notes.items():
        note = ax.annotate("\n".join(lines), place, (0, 0), textcoords="offset points")
        note.set(fontsize="small", path_effects=[halo], in_layout=False, zorder=4)
        hidden = [_hidden(_put(note, side, radius), taken, ax.bbox) for side in _SIDES]
        taken.append(_put(note, _SIDES[np.argmin(np.round(hidden))], radius))
    return ax


def _put(note: Annotation, side: tuple[int, int], radius: float) -> Bbox:
    across, up = side
    reach = 1.1 * radius
    note.set(
        position=(reach * across, reach * up),
        horizontalalignment=("center", "left", "right")[across],
        verticalalignment=("center", "bottom", "top")[up],
    )
    return note.get_window_extent()


def _hidden(box: Bbox, taken: list[Bbox], frame: Bbox) -> float:
    """The area of the box that lies over other things, or outside the frame."""

    def shared(other: Bbox) -> float:
        both = Bbox.intersection(box, other)
        return 0.0 if both is None else both.width * both.height

    near = [other for other in taken if box.overlaps(other)]
    return sum(map(shared, near)) + shared(box) - shared(frame)
