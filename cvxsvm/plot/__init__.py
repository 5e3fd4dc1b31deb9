"""Drawing, in the active Matplotlib style.

Each function takes `ax=None` and returns the Axes, and none calls `show()`. `picture` gives a
Figure to draw on, and saves it.
"""

from .curves import losses
from .decisions import boundaries, boundary, points, regions
from .duality import kkt_staircase, primal_vs_dual
from .paths import c_path
from .saving import picture
from .tallies import tuning_grid

__all__ = [
    "boundaries",
    "boundary",
    "c_path",
    "kkt_staircase",
    "losses",
    "picture",
    "points",
    "primal_vs_dual",
    "regions",
    "tuning_grid",
]
