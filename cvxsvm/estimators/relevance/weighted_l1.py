"""The RVM's convex step, a weighted lasso: a proximal Newton method, and the duality gap.

    minimise  loss(Φw) + Σ √zⱼ |wⱼ|

`problems.rvc_step` and `problems.rvr_step` state it in CVXPY. With g the gradient of the loss in
w, the optimality conditions are gⱼ = −√zⱼ sign(wⱼ) where wⱼ ≠ 0, and |gⱼ| ≤ √zⱼ elsewhere.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve
from scipy.optimize import nnls

from ..._base import ROUNDING, Dense, Vector
from .likelihoods import Likelihood
from .qr import triangular_factor

_NEWTON_STEPS = 100  # it takes under ten, unless rounding prevents convergence
_HALVINGS = 30
_ENTERING = 30  # columns that may join the working set in one step


@dataclass(frozen=True)
class WeightedLasso:
    """The problem in this module's docstring, for one z."""

    Phi: Dense
    likelihood: Likelihood
    z: Vector

    @cached_property
    def penalties(self) -> Vector:
        return np.sqrt(self.z)

    def fitted_values(self, w: Vector) -> Vector:
        kept = w.nonzero()[0]
        return self.Phi[:, kept] @ w[kept]

    def objective(self, w: Vector) -> float:
        return self.likelihood.loss(self.fitted_values(w)) + float(self.penalties @ np.abs(w))

    def gradient(self, w: Vector) -> Vector:
        """Return the gradient of the loss in w."""
        return self.likelihood.gradient(self.fitted_values(w)) @ self.Phi

    def violations(self, w: Vector, gradient: Vector) -> Vector:
        """Return how far each column is from its optimality condition, relative to √zⱼ.

        It is negative where wⱼ = 0 and |gⱼ| < √zⱼ.
        """
        relative = gradient / self.penalties
        return np.where(w != 0, np.abs(relative + np.sign(w)), np.abs(relative) - 1)

    def duality_gap(self, w: Vector) -> float:
        """Bound how far the objective at w is above the minimum, relative to the objective.

        The dual maximises −loss*(θ) subject to |φⱼᵀθ| ≤ √zⱼ. If w is optimal, so is the θ that is
        the loss's gradient in f. Rounding in f = Φw can spoil that θ, so a second one is tried,
        corrected to satisfy φⱼᵀθ = −√zⱼ sign(wⱼ) on the kept columns.
        """
        f, kept = self.fitted_values(w), w.nonzero()[0]
        theta, root = self.likelihood.gradient(f), np.sqrt(self.likelihood.curvature(f))
        excess = theta @ self.Phi[:, kept] + (self.penalties * np.sign(w))[kept]
        correction = root * np.linalg.lstsq(self.Phi[:, kept].T * root, excess)[0]
        dual = max(self._dual_objective(theta), self._dual_objective(theta - correction))
        primal = self.objective(w)
        return abs(primal - dual) / primal if primal else 0.0

    def _dual_objective(self, theta: Vector) -> float:
        """Scale θ down until it is feasible, and return the lower bound that it gives."""
        overshoot = (np.abs(theta @ self.Phi) / self.penalties).max()
        return -self.likelihood.conjugate(theta / max(1, overshoot))


def proximal_newton(lasso: WeightedLasso, w: Vector, tol: float) -> Vector:
    """Solve the problem from the start w, until no violation exceeds `tol`.

    Each step replaces the loss by its second-order expansion, minimises that with the penalty over
    a working set of columns, and searches along the line to the minimiser. The working set holds
    the nonzero weights and the worst violators of |gⱼ| ≤ √zⱼ.

    References
    ----------
    Lee, Sun and Saunders (2014), Proximal Newton-type methods for minimizing composite functions.
    """
    objective, least_violation = lasso.objective(w), np.inf
    for _ in range(_NEWTON_STEPS):
        gradient = lasso.gradient(w)
        violations = lasso.violations(w, gradient)
        if violations.max() <= tol:
            break
        direction = _newton_direction(lasso, w, gradient, violations - tol)
        w_new, objective_new = _backtracked(lasso, w, direction, objective)
        stalled = objective_new >= objective * (1 - ROUNDING)
        if stalled and violations.max() >= least_violation:
            break
        w, objective = w_new, objective_new
        least_violation = violations.max() if stalled else np.inf
    return w


def _newton_direction(lasso: WeightedLasso, w: Vector, gradient: Vector, excess: Vector) -> Vector:
    violators = np.flatnonzero((w == 0) & (excess > 0))
    entering = violators[np.argsort(-excess[violators])[:_ENTERING]]
    working = np.concatenate([w.nonzero()[0], entering])

    # With its sign fixed, each weight is sⱼuⱼ for some uⱼ ≥ 0, and the penalty is linear in u.
    signs = np.where(w != 0, np.sign(w), -np.sign(gradient))[working]
    u = np.abs(w[working])
    slope = signs * gradient[working] + lasso.penalties[working]
    root_curvature = np.sqrt(lasso.likelihood.curvature(lasso.fitted_values(w)))
    columns = root_curvature[:, None] * lasso.Phi[:, working] * signs
    R = triangular_factor(columns)  # RᵀR is the Hessian in u

    direction = np.zeros(len(w))
    direction[working] = signs * (_nonnegative_minimiser(R, slope, u) - u)
    return direction


def _nonnegative_minimiser(R: Dense, slope: Vector, u: Vector) -> Vector:
    """Minimise slopeᵀ(v − u) + ½‖R(v − u)‖² over v ≥ 0.

    If the unconstrained minimiser is not feasible, the problem is ½‖Rv‖² − hᵀv, for
    h = RᵀRu − slope. Its optimality conditions are those of the non-negative least-squares problem
    ‖Rt‖² + (hᵀt − 1)², with v = t/(1 − hᵀt). This form needs no inverse of R, which is singular if
    two columns are alike.

    References
    ----------
    Lawson and Hanson (1974), Solving least squares problems, chapter 23.
    """
    if len(R) == len(u) and R.diagonal().all():
        v = u - cho_solve((R, False), slope, check_finite=False)
        if (v > 0).all():
            return np.asarray(v)
    h = R.T @ (R @ u) - slope
    # 1 − hᵀt is 1/(1 + ‖Rv‖²), which would cancel if v were not in units that keep ‖Rv‖ near 1.
    unit = max(np.linalg.norm(R @ u), (np.abs(h) / np.linalg.norm(R, axis=0)).max())
    last = np.append(np.zeros(len(R)), 1)
    t, distance = nnls(np.vstack([R, h / unit]), last, maxiter=100 * len(u))
    return np.asarray(unit * t / distance**2)


def _backtracked(
    lasso: WeightedLasso, w: Vector, direction: Vector, objective: float
) -> tuple[Vector, float]:
    """Halve the step until the objective does not rise, beyond rounding."""
    for halvings in range(_HALVINGS):
        trial = w + direction / 2**halvings
        if (value := lasso.objective(trial)) <= objective * (1 + ROUNDING):
            return trial, value
    return w, objective
