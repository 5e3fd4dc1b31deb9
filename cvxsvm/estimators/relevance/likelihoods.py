"""The RVM's two likelihoods. Each is a loss of the fitted values f = Φw, summed over the rows."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self, TypeAlias

import numpy as np
from scipy.special import entr, expit, log_expit

from ... import problems
from ..._base import Dense, Formulation, Vector
from .qr import triangular_factor

# The least σ, for targets of variance 1. On noiseless data σ would fall to 0, and 1/σ² overflow.
LEAST_NOISE = 1e-3


@dataclass(frozen=True)
class BernoulliLikelihood:
    """The loss Σ log(1 + exp(−yᵢfᵢ)), for labels y = ±1."""

    y: Vector
    task: ClassVar[str] = "classification"
    formulation: ClassVar[str] = "rvc_step"

    def loss(self, f: Vector) -> float:
        return float(-log_expit(self.y * f).sum())

    def gradient(self, f: Vector) -> Vector:
        return np.asarray(-self.y * expit(-self.y * f))

    def curvature(self, f: Vector) -> Vector:
        """Return the diagonal of the loss's Hessian B, which is pᵢ(1 − pᵢ)."""
        return np.asarray(expit(f) * expit(-f))

    def conjugate(self, theta: Vector) -> float:
        """Return the loss's convex conjugate at θ: a negative binary entropy."""
        p = -self.y * theta
        return float(-(entr(p) + entr(1 - p)).sum())

    def with_noise_estimated(self, f: Vector, degrees_of_freedom: float) -> Self:
        """Return this likelihood, which has no noise level."""
        return self

    def compressed(self, Phi: Dense) -> tuple[Dense, Self]:
        """Return the problem as it is: this loss needs every row."""
        return Phi, self

    def step(self, Phi: Dense, z: Vector) -> Formulation:
        """State the weighted-ℓ1 step in CVXPY. The first column of Φ is the intercept's."""
        return problems.rvc_step(Phi[:, 1:], self.y, z=z[1:], z0=z[0])


@dataclass(frozen=True)
class GaussianLikelihood:
    """The loss ‖y − f‖²/(2σ²), for N measurements of variance 1. Once compressed, y is shorter."""

    y: Vector
    N: int
    sigma: float = 1.0
    task: ClassVar[str] = "regression"
    formulation: ClassVar[str] = "rvr_step"

    def loss(self, f: Vector) -> float:
        residual = f - self.y
        return float(residual @ residual) / (2 * self.sigma**2)

    def gradient(self, f: Vector) -> Vector:
        return (f - self.y) / self.sigma**2

    def curvature(self, f: Vector) -> Vector:
        """Return the diagonal of the loss's Hessian B, which is 1/σ²."""
        return np.full(len(f), self.sigma**-2)

    def conjugate(self, theta: Vector) -> float:
        """Return the loss's convex conjugate at θ."""
        return float(theta @ self.y + self.sigma**2 * (theta @ theta) / 2)

    def with_noise_estimated(self, f: Vector, degrees_of_freedom: float) -> Self:
        """Return the likelihood with σ² = ‖y − f‖² / (N − degrees_of_freedom)."""
        residual = f - self.y
        left_over = max(self.N - degrees_of_freedom, np.finfo(float).eps)
        sigma = float(residual @ residual / left_over) ** 0.5
        return replace(self, sigma=max(sigma, LEAST_NOISE))

    def compressed(self, Phi: Dense) -> tuple[Dense, Self]:
        """Return the same problem with about as many rows as columns.

        If [Φ, y] = QR, then ‖Φw − y‖ = ‖R (w, −1)‖ for every w.
        """
        R = triangular_factor(np.column_stack([Phi, self.y]))
        return np.asfortranarray(R[:, :-1]), replace(self, y=R[:, -1])

    def step(self, Phi: Dense, z: Vector) -> Formulation:
        """State the weighted-ℓ1 step in CVXPY. The first column of Φ is the intercept's."""
        return problems.rvr_step(Phi[:, 1:], self.y, z=z[1:], z0=z[0], sigma=self.sigma)


Likelihood: TypeAlias = BernoulliLikelihood | GaussianLikelihood
