"""The lectures' kernels. Each is a callable K(A, B) that returns a matrix, as any of yours may be.

A kernel whose `positive_semidefinite` attribute is true is spared the check of its Gram matrix.
"""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import ClassVar, Self

import numpy as np

from . import _distances
from ._base import Dense, Matrix, checks

__all__ = ["ChiSquared", "Gaussian", "Laplacian", "Linear", "Polynomial", "Sigmoid"]


@dataclass(frozen=True)
class Linear:
    """K(x, z) = xᵀz."""

    positive_semidefinite: ClassVar[bool] = True

    def __call__(self, A: Matrix, B: Matrix) -> Dense:
        return _distances.inner_products(A, B)


@dataclass(frozen=True)
class Polynomial:
    """K(x, z) = (γ xᵀz + coef0)ᵖ, with p the degree."""

    degree: int
    _: KW_ONLY
    gamma: float = 1.0
    coef0: float = 1.0

    def __post_init__(self) -> None:
        checks.check_positive("gamma", self.gamma)
        if not isinstance(self.degree, Integral) or self.degree < 0:
            raise ValueError(f"degree must be a whole number ≥ 0, not {self.degree!r}.")

    @property
    def positive_semidefinite(self) -> bool:
        return self.coef0 >= 0

    def __call__(self, A: Matrix, B: Matrix) -> Dense:
        base = self.gamma * _distances.inner_products(A, B) + self.coef0
        K = np.ones_like(base)
        with np.errstate(over="ignore"):
            for _ in range(self.degree):  # many times faster than NumPy's general power
                K *= base
        return K


@dataclass(frozen=True)
class Sigmoid:
    """K(x, z) = tanh(γ xᵀz + coef0). It is seldom positive semidefinite."""

    gamma: float
    _: KW_ONLY
    coef0: float = 0.0
    positive_semidefinite: ClassVar[bool] = False

    def __post_init__(self) -> None:
        checks.check_positive("gamma", self.gamma)

    def __call__(self, A: Matrix, B: Matrix) -> Dense:
        return np.tanh(self.gamma * _distances.inner_products(A, B) + self.coef0)


@dataclass(frozen=True)
class _Radial:
    """K(x, z) = exp(−γ d(x, z)), which fades to zero far from the data."""

    gamma: float
    positive_semidefinite: ClassVar[bool] = True

    def __post_init__(self) -> None:
        checks.check_positive("gamma", self.gamma)


class Gaussian(_Radial):
    """K(x, z) = exp(−γ‖x − z‖²)."""

    @classmethod
    def from_sigma_a(cls, sigma: float) -> Self:
        """Lecture A's exp(−‖x − z‖²/σ²)."""
        checks.check_positive("sigma", sigma)
        return cls(1 / sigma**2)

    @classmethod
    def from_sigma_b(cls, sigma: float) -> Self:
        """Lecture B's exp(−‖x − z‖²/(2σ²))."""
        checks.check_positive("sigma", sigma)
        return cls(1 / (2 * sigma**2))

    def __call__(self, A: Matrix, B: Matrix) -> Dense:
        exponent = _distances.squared_euclidean(A, B, -self.gamma)
        return np.exp(exponent, out=exponent)


class Laplacian(_Radial):
    """K(x, z) = exp(−γ‖x − z‖₁)."""

    def __call__(self, A: Matrix, B: Matrix) -> Dense:
        return np.exp(-self.gamma * _distances.manhattan(A, B))


class ChiSquared(_Radial):
    """K(x, z) = exp(−γ Σ (xₖ − zₖ)²/(xₖ + zₖ)), for histograms and other features ≥ 0."""

    def __call__(self, A: Matrix, B: Matrix) -> Dense:
        return np.exp(-self.gamma * _distances.chi_squared(A, B))
