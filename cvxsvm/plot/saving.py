"""Pictures as files, with text that can be read on a slide, and the same from run to run."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from .._files import atomically
from .style import share_legend

SLIDE: dict[str, Any] = {
    "font.size": 14,
    "axes.titlesize": 15,
    "axes.labelsize": 15,
    "xtick.labelsize": 12,
    "ytick.labelsize": 12,
    "axes.edgecolor": "#555555",
    "lines.linewidth": 2.4,
    "legend.handlelength": 1.8,
    "legend.columnspacing": 1.4,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "svg.hashsalt": "cvxsvm",
    "pdf.fonttype": 42,
}
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@contextlib.contextmanager
def picture(path: Path, size: tuple[float, float] = (9, 5.2)) -> Iterator[Figure]:
    """Yield a Figure to draw on, and then save it."""
    kind = path.suffix[1:].lower()
    with matplotlib.style.context(["default", SLIDE]):
        figure = Figure(size, layout="compressed")
        yield figure
        share_legend(figure)
        with atomically(path) as temporary:
            options: dict[str, Any] = {"bbox_inches": "tight", "metadata": _UNDATED.get(kind)}
            figure.savefig(temporary, format=kind, dpi=130, **options)
