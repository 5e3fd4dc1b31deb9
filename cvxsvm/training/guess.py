"""A first α for a big kernel dual. Nothing here needs to be right, only near."""

import numpy as np

from .._base import KernelFunction, Matrix, Vector
from .._distances import squared_euclidean, squared_norms
from .._progress import report
from ..kernels import Gaussian, Linear
from ..svm import active_set
from ..svm.data import Point, TrainingSet
from ..svm.expansion import expansion, kernel_matrix
from .incremental import Incremental
from .smoothed import smoothed_fit

_LANDMARKS = 384
_MAX_NEWTON_FEATURES = 1_500
_SETTLED = 40  # rows still changing sides, few enough for one small dual to take over


def guess(data: TrainingSet) -> Point:
    """Smooth the hinge: first on a low-rank kernel, then on the true one with less smoothing."""
    kernel = data.kernel or Linear()
    H, remainder = _landmark_features(data)
    size = np.mean(remainder + squared_norms(H)) or 1.0
    C = np.minimum(data.C, 1e6 / size) if np.isinf(data.C).any() else data.C
    # What H misses of K's diagonal acts exactly as a wider corner on that row.
    missed = C * remainder
    low_rank = bool(np.median(missed) < 0.003)
    corners = [2.0, 0.6, 0.2, *([0.06, 0.02, 0.006, 0.002] if low_rank else [])]
    widths = [corner + missed for corner in corners]
    _, margins = smoothed_fit(H, data.y, C, widths, low_rank)
    alpha = C * np.clip((1 - margins) / widths[-1], 0, 1)
    if low_rank:
        return data.point(alpha, 0.0)
    del H

    if False:
        kernel = _single_precision(kernel)
    free, b, damping, gram = (alpha > 0) & (alpha < C), 0.0, 1.0, data.gram
    if gram is None and data.kernel and len(C) < 1.5 * min(free.sum(), active_set.MAX_FREE):
        gram = kernel_matrix(kernel, data.X, data.X)  # every step would compute most of it
    rough = Incremental(data.X, data.y, C, kernel, gram)
    fewest, best, rng = len(C), (alpha, b), np.random.default_rng(0)
    for step in range(25):
        report("Solving", step, None, "guesses")
        # If there are too many to factor, some sit this step out.
        free[rng.permutation(np.flatnonzero(free))[active_set.MAX_FREE :]] = False
        try:
            point = active_set.on_margin(rough, alpha, b, free, damping)
        except np.linalg.LinAlgError:
            break
        alpha, wanted = active_set.reassigned(rough, point, free)
        moved = (wanted != free).sum()
        if moved < fewest or step < 3:
            fewest, best = moved, (alpha, point.b)
        if moved < _SETTLED or moved > 2 * fewest:
            break
        free, b, damping = wanted, point.b, max(0.6 * damping, 3e-3)
    return data.point(*best)


def _landmark_features(data: TrainingSet) -> tuple[Matrix, Vector]:
    """Nyström's features H, with HHᵀ ≈ K, and what they leave of K's diagonal."""
    N = len(data.y)
    if data.kernel is None and data.X.shape[1] <= min(N, _MAX_NEWTON_FEATURES):
        return data.features, np.zeros(N)
    landmarks = np.sort(np.random.default_rng(0).permutation(N)[: min(_LANDMARKS, N // 12 + 30)])
    values, vectors = np.linalg.eigh(data.gram_of(landmarks))
    kept = values > 1e-12 * abs(values[-1])
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    if data.gram is not None:
        H, diagonal = data.gram[:, landmarks] @ whitening, data.gram.diagonal()
    else:
        H = expansion(data.kernel or Linear(), data.features, data.features[landmarks], whitening)
        blocks = np.array_split(np.arange(N), N // 128 + 1)
        diagonal = np.concatenate([data.gram_of(rows).diagonal() for rows in blocks])
    return H, np.maximum(diagonal - squared_norms(H), 0)


def _single_precision(kernel: Gaussian) -> KernelFunction:
    def rough(A: Matrix, B: Matrix) -> Matrix:
        exponent = squared_euclidean(A, B, -kernel.gamma, np.float32)
        return np.exp(exponent, out=exponent)

    return rough
