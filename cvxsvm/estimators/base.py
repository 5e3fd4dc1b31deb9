"""What both classifiers share: labels, the binary problems, and prediction."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._base import Matrix, Vector
from .._progress import tracked
from ..solving.errors import AccuracyWarning
from ..solving.solution import Solution
from . import multiclass
from .committee import Committee, shared_terms


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    multiclass: str
    n_jobs: int | None

    def predict(self, X: Matrix) -> Vector:
        """The class with the most votes, or the highest score.

        A tie in votes goes to the larger sum of pairwise scores, and then to the earlier class.
        """
        winners = self._class_scores(X).argmax(axis=1)
        return self.classes_[winners]

    def decision_function(self, X: Matrix) -> Matrix:
        """f(x), positive for `classes_[1]`; with more classes, a score for each."""
        scores = self._class_scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def binary_scores(self, X: Matrix) -> Matrix:
        """f(x) with a column for each of `solutions_`."""
        check_is_fitted(self)
        return self._scores(self._validated(X))

    def votes(self, X: Matrix) -> Matrix:
        """How many of the binary classifiers claim each row for each class."""
        scores = self.binary_scores(X)
        return multiclass.votes(self._committee.scheme, len(self.classes_), scores)

    @property
    def far_field_class_(self) -> Any:
        """The class given to every point far from the data; None unless the kernel fades."""
        code = self._committee.far_field
        return None if code is None else self.classes_[code]

    def _scores(self, X: Matrix) -> Matrix:
        return self._committee.scores(X)

    def _class_scores(self, X: Matrix) -> Matrix:
        scores = self.binary_scores(X)
        return self._committee.class_scores(scores)

    def _validated(self, X: Matrix) -> Matrix:
        X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        return sp.csr_array(X) if sp.issparse(X) else X

    def _training_data(self, X: Matrix, y: Vector) -> tuple[Matrix, Vector]:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        check_classification_targets(y)
        return sp.csr_array(X) if sp.issparse(X) else X, y

    def _fit_all(
        self,
        fit_one: Callable[..., Solution],
        X: Matrix,
        y: Vector,
        classes: Vector,
        *per_row: Vector,
    ) -> None:
        """Call `fit_one(X, ±1, *per_row)` on the rows of each binary problem."""
        if len(classes) < 2:
            raise ValueError("y holds one class only. Give rows, and weight, to at least two.")
        members = [y == label for label in classes]
        pairs = multiclass.binary_problems(self.multiclass, len(classes))
        whole = len(pairs) == 1 or self.multiclass != "ovo"
        every = np.arange(len(y))
        rows = [every if whole or j is None else every[members[i] | members[j]] for i, j in pairs]
        calls = (
            delayed(fit_one)(
                X if whole else X[own],
                np.where(members[i][own], 1.0, -1.0),
                *(values[own] for values in per_row),
            )
            for (i, _), own in zip(pairs, rows, strict=True)
        )
        parallel = Parallel(self.n_jobs if len(pairs) > 1 else 1, return_as="generator")
        solutions = list(tracked("Binary problems", parallel(calls), len(pairs)))

        self.classes_, self.solutions_ = classes, solutions
        self._rows = rows
        intercepts = np.array([solution.beta0 for solution in solutions])
        if (terms := solutions[0]._expansion) is None:
            kernel, points, weights = None, None, np.column_stack([s.beta for s in solutions])
        else:
            support, weights = shared_terms(solutions, self._rows)
            kernel, points = terms.kernel, X[support]
        self._committee = Committee(
            self.multiclass, len(classes), kernel, points, weights, intercepts
        )
        if doubtful := [solution for solution in solutions if solution.status != "optimal"]:
            count = f"In {len(doubtful)} of {len(pairs)} binary problems: " * (len(pairs) > 1)
            worst = max(doubtful, key=lambda solution: solution.error)
            warnings.warn(count + worst.note, AccuracyWarning, stacklevel=3)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
