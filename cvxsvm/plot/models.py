"""What a drawing needs to know of a model, which is a Solution or a fitted classifier."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from .._base import Points, Vector
from ..solving.solution import Solution

Classifier: TypeAlias = Solution | BaseEstimator

_SAME_SCORE = 1e-3  # a stored model's f is the Solution's up to the α that it drops as zero


def scores(model: Classifier, X: Points) -> Vector:
    if not hasattr(model, "decision_function"):
        raise ValueError("model must be a Solution or a fitted classifier. Solve or fit it first.")
    f = np.asarray(model.decision_function(X))
    if f.ndim != 1:
        raise ValueError("This model has more than two classes. Draw it with plot.regions.")
    return f


def training_margins(solution: Solution) -> Vector:
    """y·f(x) for each training row."""
    solution._require_classifier()
    return solution.y * solution.scores


def classes(model: Classifier | None, y: ArrayLike) -> pd.Index:
    """The model's classes in its own order, and then any others."""
    own, y = list(getattr(model, "classes_", [])), np.asarray(y)
    if isinstance(model, Solution) and model.y.shape == y.shape:
        sides = [np.unique(y[model.y == side]) for side in (-1, 1)]
        own = list(np.concatenate(sides)) if all(len(side) == 1 for side in sides) else []
    return pd.Index([*own, *np.unique(y)]).unique()


def solution_in(model: Classifier) -> Solution | None:
    final = model.steps[-1][1] if hasattr(model, "steps") else model
    solution = getattr(final, "solutions_", [final])[0]
    return solution if isinstance(solution, Solution) else None


def was_trained_on(solution: Solution, f: Vector) -> bool:
    """Whether the rows with these scores are the Solution's own."""
    return len(f) == len(solution.y) and np.allclose(f, solution.scores, 0, _SAME_SCORE)


def direction(model: Classifier) -> Vector | None:
    """β, if f(x) = βᵀx + β₀ in the units of X: not so behind a Pipeline or a feature map."""
    solution = None if hasattr(model, "steps") else solution_in(model)
    return solution.beta if solution and solution._is_linear else None
