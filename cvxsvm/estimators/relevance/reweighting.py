"""Sparse Bayesian learning as a sequence of weighted-ℓ1 problems: the RVM's outer loop.

Each weight of f = Φw has a Gaussian prior with a variance γⱼ of its own, and γ is chosen to
maximise the marginal likelihood. That problem is not convex, but a stationary point of it is a
fixed point of these updates, of which the first is convex:

    w  = argmin  loss(Φw) + Σ √zⱼ |wⱼ|
    γⱼ = |wⱼ| / √zⱼ
    zⱼ = φⱼᵀ (B⁻¹ + Φ diag(γ) Φᵀ)⁻¹ φⱼ

φⱼ is column j of Φ, and B is the loss's Hessian in f. Regression also re-estimates its noise level
in each round, with Σ γⱼzⱼ as the fit's effective degrees of freedom. The residual is the largest
relative violation of the fixed-point conditions.

References
----------
Wipf and Nagarajan (2007), A new view of automatic relevance determination.
Tipping and Faul (2003), Fast marginal likelihood maximisation for sparse Bayesian models.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from ..._base import Dense, Rows, Vector
from ..._progress import report
from .likelihoods import Likelihood
from .qr import thin_qr
from .weighted_l1 import WeightedLasso

# Solves a step from a starting w, to a tolerance on its optimality conditions.
StepSolver = Callable[[WeightedLasso, Vector, float], Vector]

_CANDIDATES = 100  # unused columns in a working set; fewer need more passes over all of Φ
_PROGRESS = 0.1  # a working set, and each step in it, ends once the residual falls by this factor
_STEPS_PER_WORKING_SET = 50
_FULL_STEP_TOL = 1e-11  # enough for a duality gap of 1e-9, with room for rounding
_LEAST_RANGE = 1e-4  # times a column's first entry, so that a constant column too has a penalty
_CANCELLED = 1e-8  # a difference this small, relative to its terms, has lost half of its digits


@dataclass(frozen=True)
class Posterior:
    """The Gaussian posterior of the weights, with mean w, under the prior variances γ.

    For the logistic loss it is the Laplace approximation.
    """

    Phi: Dense
    likelihood: Likelihood
    w: Vector
    gamma: Vector

    @cached_property
    def kept(self) -> Rows:
        """The columns of Φ that have a weight."""
        return self.w.nonzero()[0]

    @cached_property
    def next_step(self) -> WeightedLasso:
        return WeightedLasso(self.Phi, self.likelihood, self._z())

    @cached_property
    def violations(self) -> Vector:
        """How far each column is from the fixed point, where w also solves the next step."""
        return self.next_step.violations(self.w, self.next_step.gradient(self.w))

    @property
    def residual(self) -> float:
        return max(0.0, float(self.violations.max()))

    @cached_property
    def reducible_residual(self) -> float:
        """The residual without the violations that rounding in f = Φw could explain."""
        terms = np.abs(self.Phi[:, self.kept]) @ np.abs(self.w[self.kept])
        error_in_f = np.finfo(float).eps * np.linalg.norm(self._root_curvature * terms)
        rounding = error_in_f * np.sqrt(self._squared_lengths / self.next_step.z)
        return float(self.violations[self.violations > rounding].max(initial=0))

    def covariance_factor(self) -> Dense:
        """Return F, with FFᵀ = (ΦᵀBΦ + diag(γ)⁻¹)⁻¹ the covariance of the kept weights."""
        _, R = self._factors()
        return np.asarray(solve_triangular(R, np.eye(len(R))))

    @cached_property
    def _root_curvature(self) -> Vector:
        return np.sqrt(self.likelihood.curvature(self.Phi[:, self.kept] @ self.w[self.kept]))

    @cached_property
    def _squared_lengths(self) -> Vector:
        """φⱼᵀBφⱼ for every column."""
        return np.asarray(np.einsum("i,ij,ij->j", self._root_curvature**2, self.Phi, self.Phi))

    def _factors(self) -> tuple[Dense, Dense]:
        """Return the QR factors of [√B Φ; diag(γ)^−½], on the kept columns."""
        data = self._root_curvature[:, None] * self.Phi[:, self.kept]
        prior = np.diag(self.gamma[self.kept] ** -0.5)
        return thin_qr(np.vstack([data, prior]))

    def _z(self) -> Vector:
        """By Woodbury's identity, zⱼ is the squared distance of [√B φⱼ; 0] from the span of Q."""
        Phi, root, N = self.Phi, self._root_curvature[:, None], len(self.Phi)
        Q, _ = self._factors()
        projections = (root * Q[:N]).T @ Phi
        z: Vector = self._squared_lengths - np.einsum("ij,ij->j", projections, projections)

        # For a column that is nearly in the span, subtract the vectors and not their squares.
        near = np.flatnonzero(z < _CANCELLED * self._squared_lengths)
        remainders = Q @ projections[:, near]
        remainders[:N] -= root * Phi[:, near]
        z[near] = np.einsum("ij,ij->j", remainders, remainders)
        z[z == 0] = 1  # a column of zeros stays out under any penalty, but needs one
        return z


@dataclass(frozen=True)
class FixedPoint:
    """Where the loop ended: its last convex step, on every column, and the resulting posterior."""

    last_step: WeightedLasso
    posterior: Posterior
    steps: int


def reweighted_l1(
    Phi: Dense, likelihood: Likelihood, solve: StepSolver, tol: float, max_steps: int
) -> FixedPoint:
    """Iterate until the residual over all columns is at most `tol`, or is down to rounding.

    With m columns kept, updating z for all N costs O(mN²), so most steps see only a working set.
    The first and the last see every column, and the residual is measured after the last.
    """
    step, w, steps = _first_step(Phi, likelihood), np.zeros(Phi.shape[1]), 0
    while True:
        posterior = _updated(step, solve(step, w, _FULL_STEP_TOL))
        steps += 1
        if posterior.reducible_residual <= tol or steps == max_steps:
            report("Relevance vectors", steps, steps)
            return FixedPoint(step, posterior, steps)

        while posterior.reducible_residual > tol and (spare := max_steps - 1 - steps):
            report("Relevance vectors", steps, detail=f"residual {posterior.residual:.0e}")
            limit = min(_STEPS_PER_WORKING_SET, spare)
            posterior, taken = _on_working_set(posterior, solve, tol, limit)
            steps += taken
        step, w = posterior.next_step, posterior.w


def _first_step(Phi: Dense, likelihood: Likelihood) -> WeightedLasso:
    """Start from √zⱼ = √B × the range of φⱼ: for a kernel between 0 and 1, about the usual z = 1.

    The z of γ = 0 would be a poor start. Under a wide kernel every column is nearly constant, so
    none helps by itself, and w = 0 is then a fixed point.
    """
    ranges = np.maximum(np.ptp(Phi, axis=0), _LEAST_RANGE * np.abs(Phi[0]))
    ranges[ranges == 0] = 1
    curvature = likelihood.curvature(np.zeros(1))
    return WeightedLasso(Phi, likelihood, curvature * ranges**2)


def _updated(step: WeightedLasso, w: Vector) -> Posterior:
    """Update γ and the noise level, given the answer to a step."""
    gamma = np.abs(w) / step.penalties
    likelihood = step.likelihood.with_noise_estimated(step.fitted_values(w), float(gamma @ step.z))
    return Posterior(step.Phi, likelihood, w, gamma)


def _on_working_set(
    whole: Posterior, solve: StepSolver, tol: float, max_steps: int
) -> tuple[Posterior, int]:
    """Iterate on the intercept, the kept columns, and the others that come nearest to entering."""
    priority = whole.violations.copy()
    priority[0] = priority[whole.kept] = np.inf
    columns = np.sort(np.argsort(-priority, kind="stable")[: len(whole.kept) + _CANDIDATES])
    Phi, likelihood = whole.likelihood.compressed(whole.Phi[:, columns])
    part = Posterior(Phi, likelihood, whole.w[columns], whole.gamma[columns])

    target, steps = max(tol / 2, _PROGRESS * whole.residual), 0
    while steps == 0 or (steps < max_steps and part.reducible_residual > target):
        step_tol = _PROGRESS * min(part.residual, 1)
        part = _updated(part.next_step, solve(part.next_step, part.w, step_tol))
        steps += 1

    w, gamma = np.zeros((2, len(whole.w)))
    w[columns], gamma[columns] = part.w, part.gamma
    likelihood = replace(part.likelihood, y=whole.likelihood.y)
    return Posterior(whole.Phi, likelihood, w, gamma), steps
