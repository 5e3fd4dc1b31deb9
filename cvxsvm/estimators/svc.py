"""The SVM as a scikit-learn classifier."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import _check_sample_weight

from .._base import KernelFunction, Matrix, Vector, checks, dense
from ..solving.solution import Solution
from ..training.train import train
from . import multiclass
from .base import Classifier
from .committee import shared_terms
from .named_kernels import named_kernel


class SVC(Classifier):
    """A certified support vector classifier, with the parameters of scikit-learn's.

    C           above 0; inf for a hard margin
    kernel      "linear", "poly", "rbf", "laplacian", "chi2", "sigmoid", "precomputed" or a callable
    multiclass  "ovo", "ovr", or lecture B's "k-1", which is not equivalent to "ovr"
    solver      the CVXPY solver; None picks one
    tol         the largest relative duality gap; by default aim for 1e-9 and accept 1e-7
    indefinite  "raise", or "clip" to train on the kernel's positive semidefinite part
    n_jobs      binary problems to solve at once

    Beside scikit-learn's fitted attributes it has `solutions_`, a Solution for each binary
    problem, and `far_field_class_`.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | KernelFunction = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        decision_function_shape: str = "ovr",
        multiclass: str = "ovo",
        solver: str | None = None,
        tol: float | None = None,
        indefinite: str = "raise",
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.class_weight = class_weight
        self.decision_function_shape = decision_function_shape
        self.multiclass = multiclass
        self.solver = solver
        self.tol = tol
        self.indefinite = indefinite
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: Vector, sample_weight: Vector | None = None) -> Self:
        self._check_parameters()
        X, y = self._training_data(X, y)
        weight = _check_sample_weight(sample_weight, X, dtype=float, ensure_non_negative=True)
        classes, codes = np.unique(y, return_inverse=True)
        with np.errstate(divide="ignore"):
            self.class_weight_ = compute_class_weight(
                self.class_weight, classes=classes, y=y, sample_weight=weight
            )
        C = weight * np.where(weight > 0, self.class_weight_[codes], 0)
        if not (C >= 0).all() or not C.any():
            raise ValueError("The weights are negative or all zero. Give each class a weight > 0.")
        C[C > 0] *= self.C

        rows, kernel = X, self.kernel
        if kernel == "precomputed":
            if X.shape[0] != X.shape[1]:
                raise ValueError(f"A precomputed kernel X must be square, not of shape {X.shape}.")
            rows, kernel = np.arange(len(y))[:, None], functools.partial(_entries, dense(X))
        elif not callable(kernel):
            kernel = named_kernel(kernel, X, self.gamma, self.degree, self.coef0, weight)
        fit_one = functools.partial(
            train, kernel=kernel, solver=self.solver, tol=self.tol, indefinite=self.indefinite
        )
        self._fit_all(fit_one, rows, y, np.unique(y[C > 0]), C)

        if self.kernel == "precomputed":
            self._committee = replace(self._committee, kernel=_columns)
            self.solutions_ = [_on_kernel_rows(solution, X) for solution in self.solutions_]
        self._set_support(X, y)
        return self

    def decision_function(self, X: Matrix) -> Matrix:
        """f(x), positive for `classes_[1]`; with more classes, a score per class or per pair."""
        if self.decision_function_shape == "ovo":
            scores = self.binary_scores(X)
            return scores[:, 0] if len(self.classes_) == 2 else scores
        return super().decision_function(X)

    @property
    def coef_(self) -> Matrix:
        """β, with a row for each binary problem."""
        if self._committee.kernel is not None:
            raise AttributeError("coef_ is only available with the linear kernel.")
        return self._committee.weights.T

    def _check_parameters(self) -> None:
        if not (isinstance(self.C, Real) and self.C > 0):
            raise ValueError(f"C must be a number above 0 (inf for a hard margin), not {self.C!r}.")
        if self.tol is not None:
            checks.check_positive("tol", self.tol)
        if self.indefinite not in ("raise", "clip"):
            raise ValueError(f'indefinite must be "raise" or "clip", not {self.indefinite!r}.')
        if self.decision_function_shape not in ("ovr", self.multiclass):
            raise ValueError(
                'decision_function_shape must be "ovr", or "ovo" with that multiclass.'
            )

    def _set_support(self, X: Matrix, y: Vector) -> None:
        """Lay the support vectors out as LIBSVM does: by class, each in K − 1 problems."""
        support, weights = shared_terms(self.solutions_, self._rows)
        order = np.argsort(y[support], kind="stable")
        support, weights, K = support[order], weights[order], len(self.classes_)
        codes = np.searchsorted(self.classes_, y[support])
        self.support_, self.support_vectors_ = support, X[support]
        self.n_support_ = np.bincount(codes, minlength=K)
        self.intercept_, self.dual_coef_ = self._committee.intercepts, weights.T
        if self.multiclass == "ovo":
            pairs = multiclass.binary_problems("ovo", K)
            own = np.array([[m for m, pair in enumerate(pairs) if k in pair] for k in range(K)])
            self.dual_coef_ = np.take_along_axis(weights, own[codes], axis=1).T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


def fits_along_C(model: SVC, X: Matrix, y: Vector, Cs: Iterable[float]) -> Iterator[SVC]:
    """A fitted copy of the model for each C."""
    for C in Cs:
        yield clone(model).set_params(C=C).fit(X, y)


# With a precomputed kernel, a training point is its row number, and a new point is its row of K.
def _entries(K: Matrix, A: Matrix, B: Matrix) -> Matrix:
    return _columns(K[A[:, 0].astype(int)], B)


def _columns(A: Matrix, B: Matrix) -> Matrix:
    return dense(A[:, B[:, 0].astype(int)])


def _on_kernel_rows(solution: Solution, K: Matrix) -> Solution:
    assert solution._expansion is not None
    return replace(
        solution,
        support_vectors=K[solution.support_vectors[:, 0].astype(int)],
        _expansion=replace(solution._expansion, kernel=_columns),
    )
