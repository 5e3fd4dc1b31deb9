"""The lectures' optimisation problems, each written literally in CVXPY.

Rows of X are the points xᵢ, and y holds their labels, ±1. A builder builds and never solves.
"""

from .duals import dual, kernel_dual, nu_dual
from .formulation import Dual, Primal
from .gram import IndefiniteKernelError
from .losses import huberized, least_squares, logistic, misclassification
from .nonseparable import hinge, soft_margin
from .separable import hard_margin, max_margin, min_norm

__all__ = [
    "Dual",
    "IndefiniteKernelError",
    "Primal",
    "dual",
    "hard_margin",
    "hinge",
    "huberized",
    "kernel_dual",
    "least_squares",
    "logistic",
    "max_margin",
    "min_norm",
    "misclassification",
    "nu_dual",
    "soft_margin",
]
