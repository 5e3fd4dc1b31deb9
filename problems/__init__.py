"""The lectures' optimisation problems, each written literally in CVXPY.

Rows of X are the points xᵢ, and y holds their labels, ±1. A builder builds and never solves.
"""

from .a01_misclassification import misclassification
from .a02_least_squares import least_squares
from .a03_huberized import huberized
from .a04_logistic import logistic
from .a05_max_margin import max_margin
from .a06_min_norm import min_norm
from .a07_hard_margin import hard_margin
from .a08_soft_margin import soft_margin
from .a09_hinge import hinge
from .a10_dual import dual
from .b01_feature_primal import feature_primal
from .b02_kernel_dual import kernel_dual
from .c01_nu_dual import nu_dual
from .support.gram import IndefiniteKernelError
from .support.records import Dual, Primal

__all__ = [
    "Dual",
    "IndefiniteKernelError",
    "Primal",
    "dual",
    "feature_primal",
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
