"""The private parts of problems/ that the layers above it use.

In a checkout, type checkers know that folder only as `problems`, and Python only as
`cvxsvm.problems`. This is the one place that has to say both.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from . import problems

if TYPE_CHECKING:
    from problems import auxiliary, big_m, checks, gram
else:
    from .problems import auxiliary, big_m, checks, gram

Vector: TypeAlias = checks.Vector
Dense: TypeAlias = checks.Dense
Matrix: TypeAlias = checks.Matrix
Mask: TypeAlias = checks.Mask
Rows: TypeAlias = checks.Rows
Labels: TypeAlias = checks.Labels
Points: TypeAlias = checks.Points
KernelFunction: TypeAlias = checks.KernelFunction
Builder: TypeAlias = Callable[..., problems.Primal | problems.Dual]
dense = checks.dense

_IN_LECTURE_ORDER = """misclassification least_squares huberized logistic max_margin min_norm
    hard_margin soft_margin hinge dual kernel_dual nu_dual"""
BUILDERS = {name: getattr(problems, name) for name in _IN_LECTURE_ORDER.split()}

__all__ = [
    "BUILDERS",
    "Builder",
    "Dense",
    "KernelFunction",
    "Labels",
    "Mask",
    "Matrix",
    "Points",
    "Rows",
    "Vector",
    "auxiliary",
    "big_m",
    "checks",
    "dense",
    "gram",
]
