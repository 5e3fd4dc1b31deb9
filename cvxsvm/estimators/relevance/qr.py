"""QR factorisation by LAPACK's recursive routine, dgeqrt.

NumPy and SciPy call dgeqrf, which is slower on the hundred or so columns of a working set. The RVM
spends much of its time on these factorisations.
"""

import numpy as np
from scipy.linalg import lapack

from ..._base import Dense

_BLOCK_COLUMNS = 16


def triangular_factor(A: Dense) -> Dense:
    """Return the R of A = QR, with a row for each column of Q."""
    reflectors, _ = _householder(A)
    return np.triu(reflectors[: min(A.shape)])


def thin_qr(A: Dense) -> tuple[Dense, Dense]:
    """Return Q and R for a matrix with at least as many rows as columns. Q has the shape of A."""
    if not (n := A.shape[1]):
        return A, np.zeros((0, 0))
    reflectors, blocks = _householder(A)
    identity = np.eye(len(A), n, order="F")
    Q: Dense = lapack.dgemqrt(reflectors, blocks, identity, overwrite_c=True)[0]
    return Q, np.triu(reflectors[:n])


def _householder(A: Dense) -> tuple[Dense, Dense]:
    """Return R with the Householder vectors stored below it, and their blocks' own factors."""
    reflectors, blocks, _ = lapack.dgeqrt(min(_BLOCK_COLUMNS, *A.shape), A)
    return reflectors, blocks
