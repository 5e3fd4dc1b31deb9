"""The certificate for least squares, Huberized and logistic loss: the gradient must vanish."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.special import expit

from .._base import Vector, dense
from ..svm.data import Point, TrainingSet

_MAX_NEWTON_FEATURES = 2_000


@dataclass(frozen=True)
class SmoothLoss:
    """Σ ℓ(yᵢŷᵢ) + (λ/2)‖β‖², for the builder of this name."""

    name: str
    lam: float
    M: float

    def derivatives(self, margins: Vector) -> tuple[Vector, Vector]:
        """ℓ′ and ℓ″."""
        shortfall = 1 - margins
        if self.name == "least_squares":
            return -2 * shortfall, np.full(len(margins), 2.0)
        if self.name == "huberized":
            return -2 * np.clip(shortfall, 0, self.M), 2.0 * (shortfall > 0) * (shortfall < self.M)
        return -expit(-margins), expit(margins) * expit(-margins)

    def gradient(self, data: TrainingSet, point: Point) -> Vector:
        """With respect to (β, b)."""
        assert point.beta is not None
        pull = data.y * self.derivatives(data.y * point.f)[0]
        return np.append(data.features.T @ pull + self.lam * point.beta, pull.sum())

    def gradient_size(self, data: TrainingSet, point: Point) -> float:
        """The largest component of the gradient, each in the units of its own feature."""
        return float(np.abs(self.gradient(data, point) / _column_sizes(data)).max())

    def polished(self, data: TrainingSet, point: Point) -> Point:
        """Take Newton steps for as long as they shrink the gradient."""
        if data.X.shape[1] > _MAX_NEWTON_FEATURES:
            return point
        sizes, ones = _column_sizes(data), np.ones((len(data.y), 1))
        stack = sp.hstack if sp.issparse(data.features) else np.hstack
        design = stack([data.features, ones]) * (1 / sizes)
        penalty = np.diag(np.append(np.full(data.X.shape[1], self.lam), 0) / sizes**2)
        for _ in range(5):
            assert point.beta is not None
            curvature = self.derivatives(data.y * point.f)[1]
            hessian = dense((design.T * curvature) @ design) + penalty
            step = np.linalg.lstsq(hessian, self.gradient(data, point) / sizes)[0] / sizes
            better = data.point(None, point.b - step[-1], point.beta - step[:-1])
            if not self.gradient_size(data, better) < self.gradient_size(data, point):
                break
            point = better
        return point


def _column_sizes(data: TrainingSet) -> Vector:
    sizes = abs(data.features).sum(axis=0)
    constant = sizes <= 1e-12 * len(data.y) * np.abs(data.centre)
    return np.append(np.where(constant, len(data.y), sizes), len(data.y))
