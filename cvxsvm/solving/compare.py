"""Do two solutions of the same data describe the same classifier?"""

from dataclasses import dataclass

import numpy as np

from .._base import Vector
from .solution import Solution

AGREEMENT = 1e-3  # in f(x), where the margins lie at ±1


@dataclass(frozen=True, repr=False)
class Comparison:
    """How two Solutions differ. Printing it gives the verdict.

    agree               the same classifier, up to a choice of β₀ that the problem leaves open
    objective_distance  relative, on the soft margin's scale; None unless both are SVMs
    beta_distance       ‖β − β′‖/‖β′‖; None for a nonlinear kernel
    beta0_distance      |β₀ − β₀′|
    alpha_distance      max |α − α′| / max α′; None unless both have α
    score_distance      the largest difference in f(x) on the training rows
    notes               the harmless differences, explained
    """

    agree: bool
    objective_distance: float | None
    beta_distance: float | None
    beta0_distance: float
    alpha_distance: float | None
    score_distance: float
    same_support: bool
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        distances = {
            "objective": self.objective_distance,
            "β": self.beta_distance,
            "β₀": self.beta0_distance,
            "α": self.alpha_distance,
            "f(x)": self.score_distance,
        }
        listed = ", ".join(f"{name} {d:.1e}" for name, d in distances.items() if d is not None)
        verdict = "The solutions agree." if self.agree else "The solutions differ."
        return "\n".join([f"{verdict} Distances: {listed}.", *self.notes])


def compare(a: Solution, b: Solution) -> Comparison:
    """Compare two Solutions of the same data, such as a primal's and a dual's."""
    if not (isinstance(a, Solution) and isinstance(b, Solution)):
        raise ValueError("compare takes two Solutions. Call solve on each formulation first.")
    same_kind = (a.beta is None) == (b.beta is None)  # else one may be on explicit features h(x)
    if not np.array_equal(a.y, b.y) or (
        same_kind and not np.allclose(a._fingerprint, b._fingerprint)
    ):
        raise ValueError("a and b are solutions of different data. Solve both on the same X and y.")

    objective = None
    if a._bounds and b._bounds:
        objective = relative_distance(a._bounds.primal, b._bounds.primal)
    beta = None if a.beta is None or b.beta is None else relative_distance(a.beta, b.beta)
    alpha = (
        None if a.alpha is None or b.alpha is None else relative_distance(a.alpha, b.alpha, np.inf)
    )
    difference = a.scores - b.scores
    tolerance = AGREEMENT * max(1, np.sqrt(np.mean(b.scores**2)))

    low, high = max(a.beta0_interval, b.beta0_interval, key=np.ptp)
    open_beta0 = high > low and all(low - tolerance <= s.beta0 <= high + tolerance for s in (a, b))
    unexplained = difference - difference.mean() if open_beta0 else difference
    agree = bool(np.abs(unexplained).max() <= tolerance and (objective or 0) <= AGREEMENT)

    notes = []
    if agree and open_beta0:
        notes.append(
            f"No support vector is free, so every β₀ in [{low:.6g}, {high:.6g}] is optimal."
        )
    exact = max(a.error, b.error) < 1e-6
    if agree and exact and alpha is not None and alpha > 1e-2:
        notes.append("α is not unique here: different α give the same β and the same objective.")
    return Comparison(
        agree=agree,
        objective_distance=objective,
        beta_distance=beta,
        beta0_distance=abs(a.beta0 - b.beta0),
        alpha_distance=alpha,
        score_distance=float(np.abs(difference).max()),
        same_support=np.array_equal(a.support, b.support),
        notes=tuple(notes),
    )


def relative_distance(a: Vector, b: Vector, order: float = 2) -> float:
    size = np.linalg.norm(np.atleast_1d(b), order)
    return float(np.linalg.norm(np.atleast_1d(a - b), order) / (size if size > 1e-12 else 1))
