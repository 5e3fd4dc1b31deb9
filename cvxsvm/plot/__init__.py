"""Drawing. Each function takes `ax=None` and returns the Axes; none calls `show()`."""

from .curves import losses
from .decisions import boundaries, boundary, points, regions
from .duality import kkt_staircase, primal_vs_dual
from .sweeps import c_path, tuning_grid

__all__ = [
    "boundaries",
    "boundary",
    "c_path",
    "kkt_staircase",
    "losses",
    "points",
    "primal_vs_dual",
    "regions",
    "tuning_grid",
]
