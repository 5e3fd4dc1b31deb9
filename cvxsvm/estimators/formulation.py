"""Any builder as a scikit-learn classifier."""

import functools
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.special import log_expit, softmax
from sklearn.utils.metaestimators import available_if

from .. import problems
from .._base import Matrix, Vector
from .._base import Formulation
from ..solving.solution import Solution
from ..solving.solve import solve_silently
from .base import Classifier


class FormulationClassifier(Classifier):
    """Solve `formulation(X, y, **params)`, literally, for each binary problem.

    `formulation` is a builder from cvxsvm.problems, or your own function that returns a Primal or
    a Dual. `solver`, `tol` and `time_limit` go to `solve`; `multiclass` and `n_jobs` are as in SVC.
    """

    def __init__(
        self,
        formulation: Callable[..., Formulation],
        *,
        params: dict[str, Any] | None = None,
        multiclass: str = "ovr",
        solver: str | None = None,
        tol: float | None = None,
        time_limit: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.formulation = formulation
        self.params = params
        self.multiclass = multiclass
        self.solver = solver
        self.tol = tol
        self.time_limit = time_limit
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: Vector) -> Self:
        if not callable(self.formulation):
            raise ValueError(
                "formulation must be a builder such as cvxsvm.problems.hinge, "
                f"not {self.formulation!r}."
            )
        X, y = self._training_data(X, y)
        build = functools.partial(self.formulation, **self.params or {})
        limits = {"solver": self.solver, "tol": self.tol, "time_limit": self.time_limit}
        self._fit_all(functools.partial(_solved, build, limits), X, y, np.unique(y))
        if self._committee.kernel is None:
            self.coef_ = self._committee.weights.T
        self.intercept_ = self._committee.intercepts
        return self

    @available_if(lambda self: self.formulation is problems.logistic and self.multiclass != "ovo")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Matrix) -> Matrix:
        """The logistic model's 1/(1 + exp(−f(x))) for each class, scaled to sum to 1."""
        return softmax(log_expit(self._class_scores(X)), axis=1)

    def _scores(self, X: Matrix) -> Matrix:
        # A user's builder may give each binary problem a kernel of its own.
        return np.column_stack([solution.decision_function(X) for solution in self.solutions_])


def _solved(
    build: Callable[..., Formulation], limits: dict[str, Any], X: Matrix, y: Vector
) -> Solution:
    return solve_silently(build(X, y), **limits)
