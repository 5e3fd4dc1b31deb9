"""Probabilities, from scikit-learn's calibration of scores on rows that the model has not seen."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.utils import _safe_indexing, check_random_state

from .._base import Dense, Labels, Points, Rows, Vector
from .base import Classifier

_FOLDS = 5


def calibration(model: Classifier, X: Points, y: Labels, weight: Vector, used: Rows) -> Any:
    """What turns the fitted model's class scores into probabilities, by `predict_proba`.

    The folds are made here, with weights of 0, since scikit-learn's refuse a class of few rows.
    """
    dealt = check_random_state(model.random_state).permutation(used)
    dealt = dealt[np.argsort(y[dealt], kind="stable")]
    _, codes, counts = np.unique(y[dealt], return_inverse=True, return_counts=True)
    needed = dealt[counts[codes] == 1]  # a class's only row cannot be held out
    scores = np.zeros((len(y), len(counts)))
    for fold in range(min(_FOLDS, len(dealt))):
        test, remaining = dealt[fold::_FOLDS], weight.copy()
        remaining[np.setdiff1d(test, needed)] = 0
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # the fit has its own
            blind = clone(model).set_params(probability=False).fit(X, y, remaining)
        scores[test] = blind._class_scores(_safe_indexing(X, test))
    every = np.arange(len(used))
    sigmoids = CalibratedClassifierCV(_Scores(), cv=[(every, every)])
    return sigmoids.fit(scores[used], y[used], weight[used])


class _Scores(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier whose input is its scores."""

    def fit(self, X: Dense, y: Labels, sample_weight: Vector | None = None) -> Self:
        self.classes_ = np.unique(y)
        return self

    def predict(self, X: Dense) -> Labels:
        return np.asarray(self.classes_[X.argmax(axis=1)])

    def decision_function(self, X: Dense) -> Dense:
        return X[:, 1] if len(self.classes_) == 2 else X
