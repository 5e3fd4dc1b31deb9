"""From a dataset to a Model: encode, train, and fit the guard."""

import functools
import inspect
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._base import BUILDERS, Matrix, Vector
from ..estimators import tuning
from ..estimators.base import Classifier
from ..estimators.formulation import FormulationClassifier
from ..estimators.named_kernels import named_kernel, parameters_of, scaled_gamma
from ..estimators.novelty import FarFieldGuard
from ..estimators.svc import SVC
from ..tables.dataset import Dataset, classes_of, codes_of
from ..tables.encoding import fitted_encoding
from .model import Model

TUNING_ROWS = 5_000

# The smoothest models come first, since they win a tie.
_GRIDS = {"C": [0.1, 1.0, 10.0, 100.0], "lam": [100.0, 10.0, 1.0, 0.1, 0.01]}
_WIDTHS = [1 / 16, 1 / 4, 1, 4, 16]


@dataclass(frozen=True)
class Method:
    """How to train. With no formulation, it is the soft margin, solved in pieces if it is big."""

    formulation: str | None
    kernel: str
    scale: str
    options: dict[str, Any]  # those of `accepted` that were given
    multiclass: str = "ovo"
    solver: str | None = None
    tol: float | None = None
    n_jobs: int | None = None

    @property
    def accepted(self) -> set[str]:
        """The options that have a meaning for this formulation and kernel."""
        builder = BUILDERS[self.formulation or "kernel_dual"]
        own = set(inspect.signature(builder).parameters) - {"X", "y"}
        extra = ["time_limit"] if self.formulation else ["class_weight"]
        return {*own, *extra, *parameters_of(self.kernel)}

    def trained(self, X: Matrix, y: Vector) -> Classifier:
        shared: dict[str, Any] = {
            name: getattr(self, name) for name in ("multiclass", "solver", "tol", "n_jobs")
        }
        if self.formulation is None:
            return SVC(kernel=self.kernel, **shared, **self.options).fit(X, y)
        params = dict(self.options)
        shared["time_limit"] = params.pop("time_limit", None)
        shape = {name: params.pop(name) for name in ("gamma", "degree", "coef0") if name in params}
        if "kernel" in self.accepted:
            params["kernel"] = named_kernel(self.kernel, X, **shape)
        return FormulationClassifier(BUILDERS[self.formulation], params=params, **shared).fit(X, y)


def fit_model(dataset: Dataset, method: Method) -> tuple[Model, Classifier]:
    classes, encoding = classes_of(dataset.labels), fitted_encoding(dataset, method.scale)
    X = encoding(dataset.features)
    estimator = method.trained(X, codes_of(dataset.labels, classes))
    guard = FarFieldGuard().fit(X)
    return Model(dataset.schema, encoding, classes, estimator._committee, guard), estimator


def tune_method(dataset: Dataset, method: Method) -> tuning.Tuning:
    """Cross-validate over each of C, λ, ν and gamma that applies and was not given."""
    y = codes_of(dataset.labels, classes_of(dataset.labels))
    counts = np.bincount(y)
    rival = counts.max() if method.multiclass == "ovo" else len(y) - counts.min()
    largest_nu = 2 * counts.min() / (counts.min() + rival)
    grid = _GRIDS | {"nu": [_rounded(largest_nu * share) for share in (0.8, 0.6, 0.4, 0.2)]}
    if "gamma" in method.accepted:
        X = fitted_encoding(dataset, method.scale)(dataset.features)
        widths = _WIDTHS[:3] if method.kernel in ("poly", "sigmoid") else _WIDTHS
        grid["gamma"] = [_rounded(scaled_gamma(method.kernel, X) * width) for width in widths]
    grid = {name: grid[name] for name in grid if name in method.accepted - set(method.options)}
    if not grid:
        raise ValueError("There is nothing left to tune. Leave out --tune, or the values it finds.")
    predict = functools.partial(_predicted, dataset, y, replace(method, tol=tuning.TOL, n_jobs=1))
    folds = 5 if len(y) <= 2000 else 3
    return tuning.tune(predict, grid, y, folds=folds, max_rows=TUNING_ROWS, n_jobs=method.n_jobs)


def _predicted(
    dataset: Dataset,
    y: Vector,
    method: Method,
    setting: dict[str, float],
    train: Vector,
    test: Vector,
) -> Vector:
    encoding = fitted_encoding(dataset[train], method.scale)
    method = replace(method, options=method.options | setting)
    estimator = method.trained(encoding(dataset[train].features), y[train])
    return estimator.predict(encoding(dataset[test].features))


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
