"""Train one relevance vector machine, and record its last convex step as a Solution."""

import time
from dataclasses import dataclass, replace

import numpy as np

from ..._base import Dense, Vector
from ...qp.threads import borrowed_from_blas
from ...solving.accept import OPTIMAL_ERROR
from ...solving.solution import Solution
from ...solving.solve import solve_silently
from .likelihoods import Likelihood
from .reweighting import reweighted_l1
from .weighted_l1 import WeightedLasso, proximal_newton

_ACTIVE = 1e-2  # in a solver's answer, |gⱼ| is this close to √zⱼ for every column that it keeps


@dataclass
class _CvxpyStep:
    """Solves each step as its builder states it, and remembers the last answer."""

    solver: str
    last: Solution | None = None

    def __call__(self, step: WeightedLasso, start: Vector, tol: float) -> Vector:
        self.last = solve_silently(step.likelihood.step(step.Phi, step.z), solver=self.solver)
        w = np.append(self.last.beta0, np.asarray(self.last.beta))

        # A conic solver returns no exact zeros, so polish its answer on the columns that it chose.
        active = np.abs(step.gradient(w)) > (1 - _ACTIVE) * step.penalties
        active |= np.abs(w) * step.penalties > _ACTIVE
        polished = np.zeros(len(w))
        if active.any():
            chosen = WeightedLasso(step.Phi[:, active], step.likelihood, step.z[active])
            polished[active] = proximal_newton(chosen, w[active], tol=0)
        return polished


@dataclass(frozen=True)
class RelevanceFit:
    """One trained RVM, without the design matrix."""

    solution: Solution  # of the last convex step
    step_likelihood: Likelihood
    step_z: Vector
    steps: int
    residual: float
    likelihood: Likelihood  # with the noise level that follows from that step
    covariance_factor: Dense  # a row for the intercept, and one for each relevance vector


@borrowed_from_blas()  # most products are small, and BLAS's threads cost more than they save
def train_rvm(
    Phi: Dense, likelihood: Likelihood, solver: str | None, tol: float, max_steps: int
) -> RelevanceFit:
    """Run the loop on Φ = [1, K], with a CVXPY solver for its steps if one is named."""
    started = time.perf_counter()
    by_cvxpy = _CvxpyStep(solver) if solver else None
    found = reweighted_l1(Phi, likelihood, by_cvxpy or proximal_newton, tol, max_steps)
    step, posterior = found.last_step, found.posterior

    solution = _certified(step, posterior.w)
    solution = replace(solution, timings={"total": time.perf_counter() - started})
    if by_cvxpy and (last := by_cvxpy.last):
        solution = replace(
            solution,
            solver=last.solver,
            solver_status=last.solver_status,
            iterations=last.iterations,
        )
    factor = posterior.covariance_factor()
    if not posterior.w[0]:
        factor = np.vstack([np.zeros((1, len(factor))), factor])
    return RelevanceFit(
        solution,
        step.likelihood,
        step.z,
        found.steps,
        posterior.residual,
        posterior.likelihood,
        factor,
    )


def _certified(step: WeightedLasso, w: Vector) -> Solution:
    """Record the answer to a step, with its duality gap. The features are K, so β has N entries."""
    beta0, beta, gap = float(w[0]), w[1:].copy(), step.duality_gap(w)
    relevant = beta.nonzero()[0]
    note = (
        f"The last convex step is not certified: its duality gap is {gap:.1e}. "
        "Standardise the features, or choose a narrower kernel."
    )
    return Solution(
        formulation=step.likelihood.formulation,
        task=step.likelihood.task,
        solver="proximal Newton",
        status="optimal" if gap <= OPTIMAL_ERROR else "inaccurate",
        note="" if gap <= OPTIMAL_ERROR else note,
        beta=beta,
        beta0=beta0,
        beta0_interval=(beta0, beta0),
        alpha=None,
        y=step.likelihood.y.copy(),
        scores=step.fitted_values(w),
        margin=1 / float(np.linalg.norm(beta)) if len(relevant) else np.inf,
        support=relevant,
        free_support=relevant,
        support_vectors=step.Phi[relevant, 1:],
        objective=step.objective(w),
        gap=gap,
        kkt={"stationarity": max(0.0, float(step.violations(w, step.gradient(w)).max()))},
        _fingerprint=step.Phi[0, 1:].copy(),
    )
