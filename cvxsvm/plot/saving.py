"""Pictures as files: of exactly the size asked for, legible, and the same from run to run."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import matplotlib.style
import numpy as np
from matplotlib import rcParams, rcsetup
from matplotlib.figure import Figure

from .._files import atomically
from . import legends, titles
from .style import Keywords, is_set, palette

StyleChoice: TypeAlias = str | Path | Keywords | None

_LOOK: Keywords = {
    "axes.titlesize": "medium",
    "xtick.labelsize": "small",
    "ytick.labelsize": "small",
    "legend.frameon": False,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.6,
    "legend.columnspacing": 1.3,
    "svg.hashsalt": "cvxsvm",
    "pdf.fonttype": 42,
}
# These hold at full size, and shrink with the picture.
_LENGTHS = {
    "font.size": 14,
    "lines.linewidth": 2.4,
    "lines.markersize": 6,
    "hatch.linewidth": 1,
    "axes.linewidth": 0.9,
    "axes.labelpad": 4,
    "axes.titlepad": 7,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "xtick.major.size": 3.5,
    "ytick.major.size": 3.5,
    "xtick.major.pad": 3.5,
    "ytick.major.pad": 3.5,
    "xtick.major.width": 0.9,
    "ytick.major.width": 0.9,
}
# The scale of those lengths, by the side in inches of a square of the picture's area. A picture of
# 4.2 × 2.6, which suits a Beamer slide, gets type of 7.5 points.
_SIDES, _SCALES = (0, 3.3, 6.4), (0, 7.5 / 14, 1)
_DPI = 130
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@contextlib.contextmanager
def picture(
    path: str | os.PathLike[str], size: tuple[float, float] = (9, 5.2), *, style: StyleChoice = None
) -> Iterator[Figure]:
    """Give a Figure to draw on in a `with` block, and save it at the end of the block.

    Type and lines are scaled to the size, unless a style sets them. Before saving, the legends
    are merged into one and the titles are fitted to their panels.

    Parameters
    ----------
    path : str or path
        The file to write. Its ending, such as .png, .pdf or .svg, decides the format.
    size : pair of float, default=(9, 5.2)
        The width and the height, in inches.
    style : str, path or dict, optional
        A Matplotlib style, laid over the active one for this picture only.

    Yields
    ------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from pathlib import Path
    >>> from cvxsvm import plot
    >>> with plot.picture("points.pdf", (4.2, 2.6), style="ggplot") as figure:
    ...     ax = plot.points([[0, 0], [2, 1]], [-1, 1], ax=figure.subplots())
    >>> Path("points.pdf").read_bytes()[:4]
    b'%PDF'
    """
    path = Path(path)
    kind = path.suffix[1:].lower()
    with _styled(style, size):
        figure = Figure(size, layout="compressed")
        if kind not in figure.canvas.get_supported_filetypes():
            raise ValueError(f"{path} is no kind of picture. End its name in .png, .pdf or .svg.")
        yield figure
        legends.merge_legends(figure)
        if figure.axes:
            legends.settle_layout(figure.axes[0])
        titles.fit_titles(figure)
        with atomically(path) as temporary, matplotlib.rc_context({"savefig.bbox": None}):
            figure.savefig(temporary, format=kind, metadata=_UNDATED.get(kind))


@contextlib.contextmanager
def _styled(style: StyleChoice, size: tuple[float, float]) -> Iterator[None]:
    """Lay the style, and our defaults for all that it leaves unset, over the active settings."""
    with matplotlib.style.context(style or {}), matplotlib.style.context(_defaults(size)):
        if isinstance(style, dict):  # it may ask for a value that happens to be the default
            matplotlib.style.use({key: style[key] for key in style.keys() - {"axes.prop_cycle"}})
        try:
            yield
        except RuntimeError as error:
            if not (rcParams["text.usetex"] and "tex" in str(error)):
                raise
            cause = re.search(r"^! (.*)", str(error), re.MULTILINE)  # LaTeX's own line
            raise ValueError(
                f"LaTeX could not set the picture's text ({cause[1] if cause else error}). "
                "Set `text.usetex: False` in your style or matplotlibrc."
            ) from error


def _defaults(size: tuple[float, float]) -> Keywords:
    """Our settings for a picture of this size, except those that the active style sets."""
    if not (np.shape(size) == (2,) and all(0 < inches < np.inf for inches in size)):
        raise ValueError(f"size must be a width and a height in inches, not {size!r}.")
    side = min(np.sqrt(np.prod(size)), 1.6 * min(size))  # a thin strip has less room than area
    scale = float(np.interp(side, _SIDES, _SCALES))
    ours = _LOOK | {key: scale * length for key, length in _LENGTHS.items()}
    ours["savefig.dpi"] = 10 * round(_DPI / scale / 10)
    colors = {"axes.prop_cycle": rcsetup.cycler(color=palette())}  # so that "C0" is a class's
    return {key: value for key, value in ours.items() if not is_set(key)} | colors
