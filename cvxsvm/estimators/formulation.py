"""Any builder as a scikit-learn classifier."""

import copy
import functools
import warnings
from typing import Any, Self

import numpy as np
from scipy.special import log_expit, softmax
from sklearn.utils.metaestimators import available_if

from .. import statement
from .._base import Builder, Dense, Labels, Matrix, Points, Vector
from ..solving.errors import AccuracyWarning
from ..solving.solution import Solution
from ..solving.solve import solve_silently
from .base import Classifier, complaint, rows_of
from .committee import committee_of


class FormulationClassifier(Classifier):
    """Solve `formulation(X, y, **params)`, literally, for each binary problem.

    `formulation` is a builder from cvxsvm.problems, or your own function that returns a Primal or
    a Dual. `solver`, `tol` and `time_limit` go to `solve`; `multiclass` and `n_jobs` are as in SVC.
    """

    def __init__(
        self,
        formulation: Builder,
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

    def fit(self, X: Points, y: Labels) -> Self:
        if not callable(self.formulation):
            raise ValueError(
                "formulation must be a builder such as cvxsvm.problems.hinge, "
                f"not {self.formulation!r}."
            )
        X, y = self._training_data(X, y)
        build = functools.partial(self.formulation, **self.params or {})
        limits = {"solver": self.solver, "tol": self.tol, "time_limit": self.time_limit}
        classes = np.unique(y)
        problems = self._binary_problems(y, classes)
        jobs = (
            functools.partial(_solved, build, rows_of(X, rows), signs, limits)
            for rows, signs in problems
        )
        solutions = list(self._solutions(jobs, len(problems)))

        self.classes_, self.solutions_ = classes, solutions
        self._predictors = copy.deepcopy(solutions)  # the caller may change the arrays of those
        self._rows = rows = [own for own, _ in problems]
        self._logistic: bool = statement.is_logistic(build(rows_of(X, rows[0]), problems[0][1]))
        self._committee = committee_of(self.multiclass, len(classes), X, solutions, rows)
        self.intercept_ = self._committee.intercepts.copy()
        self.__dict__.pop("coef_", None)
        if all(solution._is_linear for solution in solutions):
            self.coef_ = self._committee.weights.T.copy()
        if doubtful := [solution for solution in solutions if solution.status != "optimal"]:
            warnings.warn(complaint(doubtful, len(solutions)), AccuracyWarning, stacklevel=2)
        return self

    def _has_probabilities(self) -> bool:
        if self.multiclass == "ovo":
            return False
        if hasattr(self, "_logistic"):
            return self._logistic
        # Pipelines and searches ask before any fit, so ask the builder about a few made-up rows.
        X, y = np.arange(1.0, 9).reshape(4, 2) ** 2, np.array([1.0, -1, -1, 1])
        try:
            return statement.is_logistic(self.formulation(X, y, **self.params or {}))
        except Exception:  # its options may suit only the real data; the fit will tell
            return False

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Points) -> Dense:
        """The logistic model's 1/(1 + exp(−f(x))) for each class, scaled to sum to 1.

        It exists if the problem states the logistic loss, whichever builder wrote it.
        """
        return np.asarray(softmax(log_expit(self._class_scores(X)), axis=1))

    def _scores(self, X: Matrix) -> Dense:
        # A user's builder may give each binary problem a kernel, or a feature map, of its own.
        return np.column_stack([solution.decision_function(X) for solution in self._predictors])


def _solved(build: Builder, X: Matrix, y: Vector, limits: dict[str, Any]) -> Solution:
    solution = solve_silently(build(X, y), **limits)
    if solution.beta0 is None:
        raise ValueError(f"This formulation gives no classifier. {solution.note}")
    return solution
