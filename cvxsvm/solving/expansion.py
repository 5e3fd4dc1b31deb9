"""Kernel sums in bounded memory, on as many threads as BLAS may use."""

import functools
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from .._base import KernelFunction, Matrix

_BLOCK_ENTRIES = 2**18  # of a kernel matrix, held at once by each thread
_blas_is_ours = threading.Lock()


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
    if len(blocks) < 2 or not _blas_is_ours.acquire(blocking=False):
        for block in blocks:
            fill(block)
        return
    try:
        # Most of the work is exp, which BLAS's own threads would leave to one core.
        threads = max((library["num_threads"] for library in _blas().info()), default=1)
        with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, blocks))
    finally:
        _blas_is_ours.release()


@functools.cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
