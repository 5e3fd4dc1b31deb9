"""What both classifiers share: labels, the binary problems, and prediction."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp
from joblib import Parallel, delayed, effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .._base import Dense, Labels, Matrix, Points, Rows, Vector, arrays
from .._progress import tracked
from ..solving.solution import Solution
from . import multiclass
from .committee import Committee

Job = Callable[[], Solution]


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    multiclass: str
    n_jobs: int | None
    classes_: Labels
    solutions_: list[Solution]
    _committee: Committee
    _rows: list[Rows]  # of each binary problem

    def predict(self, X: Points) -> Labels:
        """The class with the most votes, or the highest score.

        A tie in votes goes to the larger sum of pairwise scores, and then to the earlier class.
        """
        winners = self._class_scores(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])

    def decision_function(self, X: Points) -> Dense:
        """f(x), positive for `classes_[1]`; with more classes, a score for each."""
        scores = self._class_scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def binary_scores(self, X: Points) -> Dense:
        """f(x) with a column for each of `solutions_`."""
        check_is_fitted(self)
        return self._scores(self._validated(X))

    def votes(self, X: Points) -> Rows:
        """How many of the binary classifiers claim each row for each class."""
        scores = self.binary_scores(X)
        return multiclass.votes(self._committee.scheme, len(self.classes_), scores)

    @property
    def far_field_class_(self) -> Any:
        """The class given to every point far from the data; None unless the kernel fades."""
        code = self._committee.far_field
        return None if code is None else self.classes_[code]

    def _scores(self, X: Matrix) -> Dense:
        return self._committee.scores(X)

    def _class_scores(self, X: Points) -> Dense:
        scores = self.binary_scores(X)
        return self._committee.class_scores(scores)

    def _validated(self, X: Points) -> Matrix:
        X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        return arrays.tidy_sparse(X) if sp.issparse(X) else X

    def _training_data(self, X: Points, y: Labels) -> tuple[Matrix, Labels]:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        check_classification_targets(y)
        return arrays.tidy_sparse(X) if sp.issparse(X) else X, y

    def _binary_problems(self, y: Labels, classes: Labels) -> list[tuple[Rows, Vector]]:
        """The rows of each binary problem, and their labels as ±1."""
        if len(classes) < 2:
            raise ValueError("y holds one class only. Give rows, and weight, to at least two.")
        members, problems = [y == label for label in classes], []
        pairs = multiclass.binary_problems(self.multiclass, len(classes))
        for i, j in pairs:
            whole = j is None or len(pairs) == 1
            rows = np.arange(len(y)) if whole else np.flatnonzero(members[i] | members[j or 0])
            problems.append((rows, np.where(members[i][rows], 1.0, -1.0)))
        return problems

    def _solutions(self, jobs: Iterator[Job], count: int) -> Iterator[Solution]:
        """Run the jobs. In turn, each is made only once the last is done."""
        if self._in_turn(count):
            return tracked("Binary problems", (job() for job in jobs), count)
        parallel = Parallel(self.n_jobs, return_as="generator")
        return tracked("Binary problems", parallel(delayed(job)() for job in jobs), count)

    def _in_turn(self, count: int) -> bool:
        return count == 1 or effective_n_jobs(self.n_jobs) == 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def complaint(doubtful: list[Solution], count: int) -> str:
    """What to say of the solutions, among `count`, that are not certified."""
    share = f"In {len(doubtful)} of {count} binary problems: " * (count > 1)
    return share + max(doubtful, key=lambda solution: solution.error).note


def rows_of(X: Matrix, rows: Rows) -> Matrix:
    return X if len(rows) == X.shape[0] else X[rows]
