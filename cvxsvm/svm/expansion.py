"""Kernel sums in bounded memory, on as many threads as BLAS may use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from .._base import KernelFunction, Matrix
from .threads import borrowed_from_blas

_BLOCK_ENTRIES = 2**18  # of a kernel matrix, held at once by each thread


def expansion(kernel: KernelFunction, X: Matrix, points: Matrix, weights: Matrix) -> Matrix:
    """K(X, points) @ weights."""
    sums = np.zeros((X.shape[0], *weights.shape[1:]))

    def fill(rows: slice) -> None:
        block = kernel(X[rows], points)
        sums[rows] = block @ weights.astype(np.result_type(block.dtype, np.float32), copy=False)

    _in_blocks(fill, X.shape[0], points.shape[0])
    return sums


def kernel_matrix(kernel: KernelFunction, A: Matrix, B: Matrix) -> Matrix:
    """K(A, B), without the kernel's full-sized temporaries."""
    K = np.empty((A.shape[0], B.shape[0]), dtype=kernel(A[:1], B[:1]).dtype)

    def fill(rows: slice) -> None:
        K[rows] = kernel(A[rows], B)

    _in_blocks(fill, *K.shape)
    return K


def _in_blocks(fill: Callable[[slice], None], rows: int, columns: int) -> None:
    step = max(256, _BLOCK_ENTRIES // max(columns, 1))
    blocks = [slice(start, start + step) for start in range(0, rows if columns else 0, step)]
    if len(blocks) == 1:
        fill(blocks[0])
        return
    with borrowed_from_blas() as threads, ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, blocks))
