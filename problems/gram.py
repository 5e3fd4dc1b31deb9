"""The Gram matrix of a kernel, checked to be what `psd_wrap` promises CVXPY that it is."""

import numpy as np

from .checks import KernelFunction, Matrix, dense

MAX_DENSE_ROWS = 5_000  # CVXPY and the solver each hold several copies of the N × N matrix
_ROUNDING = 1e-10  # relative size up to which a defect in K is put down to rounding


class IndefiniteKernelError(ValueError):
    """The kernel is not positive semidefinite on these points, so the dual is not convex."""


def gram_matrix(
    X: Matrix, kernel: KernelFunction, indefinite: str = "raise"
) -> tuple[Matrix, Matrix | None]:
    """Return K(xᵢ, xⱼ) and, if it had to be clipped, the projector that clipped it."""
    N = X.shape[0]
    if not callable(kernel):
        raise ValueError(
            f"kernel must be a callable such as cvxsvm.kernels.Gaussian(1.0), not {kernel!r}."
        )
    if N > MAX_DENSE_ROWS:
        raise ValueError(
            f"X has {N:,} rows, and a dense kernel dual is limited to {MAX_DENSE_ROWS:,}. "
            "Take a sample, or use cvxsvm.SVC (cvxsvm fit), which solves it in pieces."
        )
    K = np.asarray(dense(kernel(X, X)), dtype=float)
    if K.shape != (N, N):
        raise ValueError(
            f"kernel(A, B) must return a matrix with a row per row of A and a column per row "
            f"of B: expected shape {(N, N)}, got {K.shape}."
        )
    return semidefinite(K, indefinite, trusted=getattr(kernel, "positive_semidefinite", False))


def semidefinite(
    K: Matrix, indefinite: str = "raise", *, trusted: bool = False
) -> tuple[Matrix, Matrix | None]:
    if indefinite not in ("raise", "clip"):
        raise ValueError(f'indefinite must be "raise" or "clip", not {indefinite!r}.')
    if not np.isfinite(K).all():
        raise ValueError("kernel gave NaN or infinity. Scale the features, or lower its degree.")
    if np.abs(K - K.T).max() > 1e-6 * np.abs(K).max():
        raise ValueError("kernel is not symmetric: K(x, z) must equal K(z, x).")
    K = (K + K.T) / 2
    if trusted or _has_cholesky_factor(K):
        return K, None
    values, vectors = np.linalg.eigh(K)
    if indefinite == "raise":
        raise IndefiniteKernelError(
            f"The kernel is indefinite on these points (smallest eigenvalue {values[0]:.3g}), so "
            'the dual is not convex. Choose another kernel, or set indefinite="clip".'
        )
    values, vectors = values[values > 0], vectors[:, values > 0]
    factor = vectors * np.sqrt(values)
    return factor @ factor.T, vectors @ vectors.T


def gram_factor(K: Matrix) -> Matrix:
    """Return H with HHᵀ = K: its rows are the features h(xᵢ) that the kernel leaves implicit."""
    values, vectors = np.linalg.eigh(K)
    kept = values >= values[-1] * 1e-15
    return vectors[:, kept] * np.sqrt(values[kept])


def _has_cholesky_factor(K: Matrix) -> bool:
    jitter = _ROUNDING * (np.linalg.norm(K) or 1.0)
    try:
        np.linalg.cholesky(K + jitter * np.eye(len(K)))
    except np.linalg.LinAlgError:
        return False
    return True
