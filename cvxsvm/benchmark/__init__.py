"""Time solvers on formulations, at accuracies that our own certificate confirms."""

from .comparison import compare
from .runner import run
from .store import load

__all__ = ["compare", "load", "run"]
