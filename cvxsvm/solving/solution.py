"""The answer to a formulation."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._base import KernelFunction, Matrix, Vector, checks
from ..svm import certificate
from ..svm.data import Point, TrainingSet
from ..svm.expansion import expansion


@dataclass(frozen=True)
class Expansion:
    """The sum Σ weightsᵢ K(x, pointsᵢ), where the points are these training rows."""

    kernel: KernelFunction
    rows: Vector
    points: Matrix
    weights: Vector


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solution:
    """A snapshot of a solved problem, in the slides' sign and scale.

    beta, beta0      f(x) = βᵀx + β₀; beta is None for a nonlinear kernel
    beta0_interval   the optimal values of β₀; a single one unless no support vector is free
    alpha            one multiplier ≥ 0 per row, or None if the problem has none
    y, scores        each training row's label and f(x)
    margin           1/‖β‖
    support          row indices of the support vectors: free_support and bounded_support
    objective        the formulation's own objective
    gap              the relative duality gap, or None if the SVM's certificate does not apply
    kkt              the relative defect in each optimality condition
    error            the figure that decides the status: the gap, or else the largest defect
    status           "optimal" only if certified; else "inaccurate", "unverified",
                     "no_minimiser" or "time_limit", and `note` says why
    solver_status    what the solver itself claimed
    timings          seconds in "compile", "solver", "certify" and "total"
    """

    beta: Vector | None
    beta0: float
    beta0_interval: tuple[float, float]
    alpha: Vector | None
    y: Vector
    scores: Vector
    margin: float
    support: Vector
    free_support: Vector
    support_vectors: Matrix
    objective: float
    gap: float | None
    kkt: dict[str, float]
    formulation: str = ""
    status: str = "inaccurate"
    note: str = ""
    solver: str = ""
    solver_status: str = ""
    iterations: int | None = None
    timings: dict[str, float] = field(default_factory=dict)
    _bounds: certificate.Bounds | None = None
    _expansion: Expansion | None = None
    _fingerprint: Vector = None  # enough of X to tell other data from it

    @property
    def slack(self) -> Vector:
        """ξ = [1 − y·f(x)]⁺ for each training row."""
        return np.maximum(0, 1 - self.y * self.scores)

    @property
    def bounded_support(self) -> Vector:
        return np.setdiff1d(self.support, self.free_support)

    @property
    def error(self) -> float:
        return self.gap if self.gap is not None else max(self.kkt.values())

    def decision_function(self, X: Matrix) -> Vector:
        """f(x) for each row of X."""
        X, features = checks.checked_points(X), self.support_vectors.shape[1]
        if X.shape[1] != features:
            raise ValueError(f"X has {X.shape[1]} features, but training had {features}.")
        if (terms := self._expansion) is None:
            return X @ self.beta + self.beta0
        return expansion(terms.kernel, X, terms.points, terms.weights) + self.beta0

    def predict(self, X: Matrix) -> Vector:
        """+1 where f(x) > 0, and −1 elsewhere."""
        return np.where(self.decision_function(X) > 0, 1, -1)

    def __repr__(self) -> str:
        measure = "KKT residual" if self.gap is None else "gap"
        lines = [
            f"{self.formulation} on {self.solver}: {self.status}",
            f"objective {self.objective:.10g}, {measure} {self.error:.1e}",
        ]
        if self.beta is not None:
            shown = np.array2string(self.beta, precision=6, threshold=6, suppress_small=False)
            lines.append(f"β = {shown}")
        low, high = self.beta0_interval
        interval = f" (any value in [{low:.6g}, {high:.6g}] is optimal)" if high > low else ""
        lines.append(f"β₀ = {self.beta0:.6g}{interval}, margin {self.margin:.6g}")
        if len(self.support):
            lines.append(
                f"{len(self.support)} support vectors in {len(self.y)} rows: "
                f"{len(self.free_support)} free, {len(self.bounded_support)} bounded"
            )
        return "\n  ".join([*lines, self.note] if self.note else lines)


def snapshot(
    data: TrainingSet, point: Point, free: Vector, bounded: Vector, **rest: Any
) -> Solution:
    """Record a classifier, given masks of its support vectors and what its certificate found."""
    support, beta0 = np.flatnonzero(free | bounded), data.beta0(point)
    alpha = None if point.alpha is None else np.maximum(point.alpha, 0)
    terms = None
    if data.kernel is not None:
        weights = point.alpha * data.y
        if data.projector is not None:  # predict with the clipped kernel that was trained
            weights = data.projector @ weights
        rows = np.flatnonzero(weights)
        terms = Expansion(data.kernel, rows, data.X[rows], weights[rows])
    squared_norm = data.squared_norm(point)
    return Solution(
        beta=None if point.beta is None else point.beta.copy(),
        beta0=beta0,
        beta0_interval=rest.pop("beta0_interval", (beta0, beta0)),
        alpha=alpha,
        y=data.y.copy(),
        scores=point.f,
        margin=squared_norm**-0.5 if squared_norm > 0 else np.inf,
        support=support,
        free_support=np.flatnonzero(free),
        support_vectors=data.X[support],
        _expansion=terms,
        _fingerprint=data.X[:: max(1, len(data.y) // 100)].sum(axis=1),
        **rest,
    )


def certified(data: TrainingSet, point: Point, total: float | None = None) -> Solution:
    """Record an SVM with its certificate. The objective is the soft margin's."""
    bounds = certificate.bounds(data, point, total)
    free, bounded = certificate.partition(data, point)
    beta0 = data.beta0(point)
    low, high = (1.0, 0.0) if free.any() else certificate.intercept_range(data, point, bounded)
    pinned = high - low < 1e-9
    return snapshot(
        data,
        point,
        free,
        bounded,
        beta0_interval=(beta0, beta0)
        if pinned
        else (low + beta0 - point.b, high + beta0 - point.b),
        objective=bounds.primal,
        gap=bounds.gap,
        kkt=certificate.kkt_residuals(data, point),
        _bounds=bounds,
    )
