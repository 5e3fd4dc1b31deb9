"""Time solvers on formulations, at accuracies that our own certificate confirms."""

from .runner import run
from .store import load

__all__ = ["load", "run"]
