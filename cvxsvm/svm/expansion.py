"""Kernel values and sums in bounded memory, on as many threads as BLAS may use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from .._base import Dense, KernelFunction, Matrix, dense
from .threads import borrowed_from_blas

_BLOCK_ENTRIES = 2**18  # of a kernel matrix, held at once by each thread
_BLOCK_ROWS = 256  # at least, since a kernel prepares all the columns at every call
_ENTRIES_FOR_THREADS = 2**19


def expansion(kernel: KernelFunction, X: Matrix, points: Matrix, weights: Dense) -> Dense:
    """K(X, points) @ weights."""
    sums = np.zeros((X.shape[0], *weights.shape[1:]))

    def fill(rows: slice) -> None:
        block = dense(kernel(X[rows], points))
        sums[rows] = block @ weights.astype(np.result_type(block.dtype, np.float32), copy=False)

    _in_blocks(fill, X.shape[0], points.shape[0])
    return sums


def kernel_matrix(kernel: KernelFunction, A: Matrix, B: Matrix, out: Dense | None = None) -> Dense:
    """K(A, B), without the kernel's full-sized temporaries."""
    K = np.empty((A.shape[0], B.shape[0])) if out is None else out

    def fill_rows(rows: slice) -> None:
        K[rows] = dense(kernel(A[rows], B))

    def fill_columns(columns: slice) -> None:
        K[:, columns] = dense(kernel(A, B[columns]))

    _in_blocks(fill_rows if len(K) >= K.shape[1] else fill_columns, max(K.shape), min(K.shape))
    return K


def _in_blocks(fill: Callable[[slice], None], rows: int, columns: int) -> None:
    step = max(_BLOCK_ROWS, _BLOCK_ENTRIES // max(columns, 1))
    blocks = [slice(start, start + step) for start in range(0, rows if columns else 0, step)]
    if rows * columns >= _ENTRIES_FOR_THREADS:
        with borrowed_from_blas() as threads:
            if threads > 1:
                with ThreadPoolExecutor(threads) as pool:
                    list(pool.map(fill, blocks))
                return
    for block in blocks:
        fill(block)
