"""What a plot needs to know of a model: its task, its function f and its support vectors.

A model is a Solution, a stored Model, or a fitted estimator. The estimator may be scikit-learn's,
and may be wrapped in a Pipeline, a parameter search or a TransformedTargetRegressor.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_outlier_detector, is_regressor

from .._base import Dense, Matrix, Points, Rows, Vector
from ..io.models.model import Model
from ..solving.solution import Solution

FittedModel: TypeAlias = Solution | Model | BaseEstimator

FREE, BOUNDED, RELEVANT = "free support vector", "bounded support vector", "relevance vector"

# A range of f this small, against margins at ±1, is rounding error. It serves for models with no
# Solution to say that β = 0. On XOR and on concentric rings, their range is 1e-13 or less.
_CONSTANT_RANGE = 1e-10
_SAME_ROW = 1e-9  # relative; a transformer's fit_transform and transform differ by rounding


class Unwrapped(NamedTuple):
    """The estimator inside a model's wrappers, and the rows as that estimator sees them."""

    estimator: BaseEstimator  # or a Solution or a Model, which have no wrappers
    X: Points
    to_targets: Callable[[Vector], Vector]  # from its predictions to the caller's units of y


def unwrapped(model: BaseEstimator, X: Points) -> Unwrapped:
    """Look inside parameter searches, Pipelines and transformations of the target."""
    if hasattr(model, "best_estimator_"):
        return unwrapped(model.best_estimator_, X)
    if hasattr(model, "steps"):
        *transformers, (_, last) = model.steps
        return unwrapped(last, type(model)(transformers).transform(X) if transformers else X)
    if hasattr(model, "regressor_") and hasattr(model, "transformer_"):
        inner, inverse = unwrapped(model.regressor_, X), model.transformer_.inverse_transform
        return inner._replace(to_targets=lambda f: inverse(inner.to_targets(f)[:, None]).ravel())
    return Unwrapped(model, X, np.asarray)


def solution_in(estimator: FittedModel) -> Solution | None:
    """Return the Solution of a model that has exactly one."""
    solution, *others = getattr(estimator, "solutions_", [estimator])
    return solution if isinstance(solution, Solution) and not others else None


def task_of(model: FittedModel, X: Points) -> str:
    """Return "classification", "regression" or "novelty"."""
    if not hasattr(model, "predict") and not hasattr(model, "decision_function"):
        raise ValueError("model must be a Solution or a fitted estimator. Solve or fit it first.")
    estimator = unwrapped(model, X).estimator
    if isinstance(estimator, Model):
        return estimator._task.name
    if solution := solution_in(estimator):
        return solution.task
    if isinstance(estimator, BaseEstimator) and is_regressor(estimator):
        return "regression"
    if isinstance(estimator, BaseEstimator) and is_outlier_detector(estimator):
        return "novelty"
    return "classification"


def decision_values(model: FittedModel, X: Points) -> Vector:
    """Return f(x) for a model that has one decision boundary, and refuse any other."""
    if task_of(model, X) == "regression":
        raise ValueError("A regression model has no boundary. Draw it with plot.tube.")
    if not hasattr(model, "decision_function"):
        raise ValueError("This model has no decision_function. Draw it with plot.regions.")
    f = np.asarray(model.decision_function(X))
    if f.ndim != 1:
        raise ValueError("This model has more than two classes. Draw it with plot.regions.")
    return f


def is_constant(model: FittedModel, X: Points, f: Vector | Dense) -> bool:
    """Tell whether these values of a model's f differ only by rounding error, as when β = 0."""
    solution = solution_in(unwrapped(model, X).estimator)
    has_no_slope = solution is not None and solution.margin == np.inf
    return has_no_slope or bool(np.ptp(f) <= _CONSTANT_RANGE)


def normal_vector(model: FittedModel, X: Points) -> Vector | None:
    """Return β, if it is not 0 and f(x) = βᵀx + β₀ in the units of X itself."""
    estimator, transformed, _ = unwrapped(model, X)
    solution = solution_in(estimator)
    if solution is None or not solution._is_linear or transformed is not X:
        return None
    if is_relevance_machine(estimator):  # its Solution is over kernel columns, not features
        return None
    return None if is_constant(model, X, model.decision_function(X)) else solution.beta


def is_relevance_machine(estimator: FittedModel) -> bool:
    return hasattr(estimator, "relevance_")


def has_margins(model: FittedModel, X: Points) -> bool:
    """Tell whether the levels f = ±1 mean anything. A model that does not say is given them."""
    estimator = unwrapped(model, X).estimator
    if task_of(model, X) != "classification" or is_relevance_machine(estimator):
        return False
    solution = solution_in(estimator)
    return solution is None or len(solution.support) > 0


def support_rows(model: FittedModel, X: Points) -> dict[str, Rows] | None:
    """Return the rows of X that are support vectors, under the name of each kind.

    The answer is None if the model does not list them, or if X is not its training data.
    """
    estimator, X, _ = unwrapped(model, X)
    if is_relevance_machine(estimator):
        rows, vectors = estimator.relevance_, estimator.relevance_vectors_
        kinds = {RELEVANT: rows}
    elif solution := solution_in(estimator):
        rows, vectors = solution.support, solution.support_vectors
        kinds = {FREE: solution.free_support, BOUNDED: solution.bounded_support}
    elif hasattr(estimator, "support_vectors_"):
        rows, vectors = estimator.support_, estimator.support_vectors_
        kinds = {"support vector": rows}
    else:
        return None
    return kinds if _holds(X, rows, vectors) else None


def _holds(X: Points, rows: Rows, vectors: Matrix) -> bool:
    """Tell whether these rows of X are these vectors."""
    if not len(rows):
        return True
    X = sp.csr_array(X) if sp.issparse(X) else np.asarray(X, dtype=float)
    if rows.max() >= X.shape[0] or vectors.shape != (len(rows), X.shape[1]):
        return False
    difference = sp.csr_array(X[rows]) - sp.csr_array(vectors)
    return bool(abs(difference).max() <= _SAME_ROW * abs(vectors).max())


def training_margins(solution: Solution) -> Vector:
    """Return yᵢf(xᵢ) for each training row of a classifier."""
    solution._require_classifier()
    if solution.task != "classification":
        raise ValueError(f"This plot is of a classifier's margins y·f(x), not of {solution.task}.")
    return solution.y * solution.scores


def class_order(model: FittedModel | None, y: ArrayLike) -> pd.Index:
    """Return the model's classes in its own order, and then any other labels in y."""
    y = np.asarray(y)
    own = list(model.classes if isinstance(model, Model) else getattr(model, "classes_", []))
    if isinstance(model, Solution) and model.y.shape == y.shape:
        # A Solution knows only ±1. If y names those two classes, −1 comes first.
        negative, positive = np.unique(y[model.y < 0]), np.unique(y[model.y > 0])
        if len(negative) == len(positive) == 1:
            own = [*negative, *positive]
    return pd.Index([*own, *np.unique(y)]).unique()
