"""Support vector machines that read like the slides and prove their own answers."""

from . import kernels, problems
from .problems import IndefiniteKernelError
from .solving.compare import Comparison, compare
from .solving.errors import AccuracyWarning, NotSeparableError, SolveError
from .solving.solution import Solution
from .solving.solve import solve

__all__ = [
    "AccuracyWarning",
    "Comparison",
    "IndefiniteKernelError",
    "NotSeparableError",
    "Solution",
    "SolveError",
    "compare",
    "kernels",
    "problems",
    "solve",
]
