"""The kinds of array, and of function, that the package passes around."""

from collections.abc import Callable
from typing import TypeAlias

import cvxpy as cp
import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray

Vector: TypeAlias = NDArray[np.float64]
Dense: TypeAlias = NDArray[np.float64]  # with two axes
Matrix: TypeAlias = Dense | sp.csr_array
Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = NDArray[np.intp]
Labels: TypeAlias = NDArray[np.generic]  # a user's classes: numbers or text
Points: TypeAlias = ArrayLike | sp.sparray  # X as a caller may give it
Cost: TypeAlias = ArrayLike | cp.Expression  # a number, one for each row, or a cvxpy.Parameter
KernelFunction: TypeAlias = Callable[[Matrix, Matrix], Matrix]
FeatureMap: TypeAlias = Callable[[Matrix], Matrix]


def dense(X: Matrix) -> Dense:
    return X.toarray() if isinstance(X, sp.sparray | sp.spmatrix) else X


def tidy_sparse(X: Points, *, copy: bool = False) -> sp.csr_array:
    """X with sorted indices and no repeats. SciPy would otherwise sort the caller's in place."""
    X = sp.csr_array(X, dtype=float, copy=copy)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X
