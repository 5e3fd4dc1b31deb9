"""A training set, and a classifier on it: what the certificate and the polish work with."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from .._base import Dense, KernelFunction, Matrix, Rows, Vector, dense
from .._distances import inner_products
from ..kernels import Linear
from .expansion import expansion, kernel_matrix


@dataclass(frozen=True)
class Point:
    """A classifier f(x) = βᵀh(x) + b on the centred features, with its multipliers."""

    alpha: Vector
    beta: Vector | None  # None for a nonlinear kernel, where β = Σ αᵢyᵢh(xᵢ)
    b: float
    f: Vector  # on the training rows


class TrainingSet:
    """Rows X, labels y, a C for each row, and a kernel (None for the linear one)."""

    def __init__(
        self,
        X: Matrix,
        y: Vector,
        C: Vector,
        kernel: KernelFunction | None = None,
        gram: Matrix | None = None,
        projector: Matrix | None = None,
    ) -> None:
        self.X, self.y, self.C = X, y, C
        self.kernel = None if isinstance(kernel, Linear) else kernel
        self.gram, self.projector = gram if self.kernel else None, projector
        # Moving the origin changes only β₀, and far from it the sums below would lose digits.
        centred = self.kernel is None and not sp.issparse(X)
        self.centre = X.mean(axis=0) if centred else np.zeros(X.shape[1])
        self.features = X - self.centre if centred else X

    def point(self, alpha: Vector, b: float, beta: Vector | None = None) -> Point:
        """Evaluate a classifier. Unless it is given, β = Σ αᵢyᵢh(xᵢ)."""
        if self.kernel is not None:
            return Point(alpha, None, b, self.kernel_sums(alpha * self.y) + b)
        if beta is None:
            beta = self.features.T @ (alpha * self.y)
        return Point(alpha, beta, b, self.features @ beta + b)

    def beta0(self, point: Point) -> float:
        """The intercept in the caller's coordinates."""
        return float(point.b if point.beta is None else point.b - self.centre @ point.beta)

    def squared_norm(self, point: Point) -> float:
        """‖β‖²."""
        if point.beta is None:
            return float((point.alpha * self.y) @ (point.f - point.b))
        return float(point.beta @ point.beta)

    def kernel_sums(self, weights: Vector) -> Vector:
        """Σⱼ weightsⱼ K(xᵢ, xⱼ), for every row i."""
        if self.gram is not None:
            return (self.gram @ weights.astype(self.gram.dtype)).astype(float)
        assert self.kernel is not None
        used = np.flatnonzero(weights)
        return expansion(self.kernel, self.X, self.X[used], weights[used])

    def gram_of(self, rows: Rows, columns: Rows | None = None) -> Dense:
        """A fresh block of the Gram matrix; by default a square one."""
        columns = rows if columns is None else columns
        if self.gram is not None:
            return _block(self.gram, rows, columns)
        A, B = self.features[rows], self.features[columns]
        if self.kernel is None and A.shape[1] <= len(rows):
            A, B = dense(A), dense(B)  # no bigger than the result, and far quicker to multiply
        return kernel_matrix(self.kernel or inner_products, A, B)


def _block(K: Dense, rows: Rows, columns: Rows) -> Dense:
    """K[np.ix_(rows, columns)], several times sooner: a few whole rows at a time stay in cache."""
    if len(columns) < 8:
        return K[rows[:, None], columns]
    block, step = np.empty((len(rows), len(columns)), K.dtype), 2**15 // len(K) + 1
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        K.take(rows[part], axis=0).take(columns, axis=1, out=block[part], mode="wrap")
    return block
