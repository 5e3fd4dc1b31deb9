"""Support vector machines that read like the slides and prove their own answers."""

from . import kernels, problems
from .data.images import HSVHistogram
from .data.model import Model, load_model
from .estimators.formulation import FormulationClassifier
from .estimators.novelty import FarFieldGuard
from .estimators.svc import SVC
from .problems import IndefiniteKernelError
from .solving.compare import Comparison, compare
from .solving.errors import AccuracyWarning, NotSeparableError, SolveError
from .solving.solution import Solution
from .solving.solve import solve

__all__ = [
    "SVC",
    "AccuracyWarning",
    "Comparison",
    "FarFieldGuard",
    "FormulationClassifier",
    "HSVHistogram",
    "IndefiniteKernelError",
    "Model",
    "NotSeparableError",
    "Solution",
    "SolveError",
    "compare",
    "kernels",
    "load_model",
    "problems",
    "solve",
]
