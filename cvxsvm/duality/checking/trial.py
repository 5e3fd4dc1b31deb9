"""One trial: a primal and a dual, built on the same data and solved."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import cvxpy as cp
import numpy as np

from ..._base import Dense, Formulation
from ...conic.optimum import certified_optimum

Built: TypeAlias = Formulation | cp.Problem

# Two optima count as equal within this, relative to 1 + |optimum|. Clarabel aims at 1e-8, and an
# optimum that is not attained, as the logistic loss's on separable data, comes out near 1e-6.
SAME_OPTIMUM = 1e-5


def problem_of(result: Built) -> cp.Problem:
    return result if isinstance(result, cp.Problem) else result.problem


def minimises(problem: cp.Problem) -> bool:
    return isinstance(problem.objective, cp.Minimize)


def optimum(problem: cp.Problem) -> float | None:
    """Return the certified optimum, ±∞ for an infeasible or unbounded problem, or else None."""
    if not problem.is_dcp() or problem.is_mixed_integer():
        return None
    return certified_optimum(problem, SAME_OPTIMUM)


def optima_agree(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return False
    return math.isclose(one, other, rel_tol=SAME_OPTIMUM, abs_tol=SAME_OPTIMUM)


@dataclass(frozen=True)
class SolvedPair:
    """The two problems on one data set and one setting of the options, with their optima."""

    primal: cp.Problem
    dual: cp.Problem
    X: Dense
    y: np.ndarray
    setting: dict[str, float]
    primal_optimum: float
    dual_optimum: float

    @property
    def negated(self) -> bool:
        """Whether both minimise, or both maximise. Many books write a dual so, negated."""
        return minimises(self.dual) == minimises(self.primal)

    @property
    def expected(self) -> float:
        """The optimum that a right dual, written this way round, would have."""
        return -self.primal_optimum if self.negated else self.primal_optimum

    @property
    def agrees(self) -> bool:
        return optima_agree(self.expected, self.dual_optimum)

    @property
    def breaks_weak_duality(self) -> bool:
        """Whether the dual's optimum is better than any right dual's could be."""
        return (self.dual_optimum < self.expected) == minimises(self.dual)
