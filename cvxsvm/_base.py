"""The private parts of problems/ that the layers above it use.

In a checkout, type checkers know that folder only as `problems`, and Python only as
`cvxsvm.problems`. This is the one place that has to say both.
"""

from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from problems import auxiliary, big_m, checks, gram
else:
    from .problems import auxiliary, big_m, checks, gram

Vector: TypeAlias = checks.Vector
Matrix: TypeAlias = checks.Matrix
KernelFunction: TypeAlias = checks.KernelFunction
dense = checks.dense

__all__ = ["KernelFunction", "Matrix", "Vector", "auxiliary", "big_m", "checks", "dense", "gram"]
