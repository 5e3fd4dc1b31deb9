"""The problems of a benchmark: seeded families of data, crossed with formulations."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn import datasets

from .. import samples
from .._base import BUILDERS, KernelFunction, Matrix, Vector
from ..estimators.named_kernels import named_kernel

Builder = Callable[..., Any]

SOLVERS = "SCS", "OSQP", "ECOS", "CLARABEL"
TOLS = 1e-3, 1e-6, 1e-9
LINEAR_SVM = "soft_margin", "hinge", "dual"  # one problem, written three ways
FORMULATIONS = *LINEAR_SVM, "hard_margin", "kernel_dual", "least_squares", "huberized", "logistic"
SCALING = "gaussian", "separable"  # the families that vary N alone
SWEEPS = "rebuilt", "parameter", "warm"

_SEPARABLE_ONLY = {"max_margin", "min_norm", "hard_margin"}
_MAX_ROWS = {"kernel_dual": 1_000, "nu_dual": 1_000, "misclassification": 100}


@dataclass(frozen=True, eq=False)
class Data:
    family: str
    X: Matrix
    y: Vector
    C: float = 1.0
    kernel: KernelFunction | None = None
    only: tuple[str, ...] = ()  # the built-in formulations that it is for, if not all


@dataclass(frozen=True, eq=False)
class Case:
    data: Data
    formulation: str
    build: Builder  # of X and y
    mode: str = "cold"  # or one of SWEEPS

    @property
    def key(self) -> dict[str, Any]:
        (size, features), family = self.data.X.shape, self.data.family
        names = {"formulation": self.formulation, "mode": self.mode}
        return {"family": family, "size": size, "features": features, "C": self.data.C} | names


def cases(formulations: Mapping[str, Builder], own: list[Data], quick: bool) -> list[Case]:
    """Each formulation on the user's data or, without any, on the families that suit it."""
    found = [
        Case(data, name, _configured(build, data))
        for data in own or families(quick)
        for name, build in formulations.items()
        if own or _suits(data, build)
    ]
    swept = own[0] if own else Data("gaussian", *gaussian(60 if quick else 500, 20))
    return found + [
        Case(swept, name, build, mode)
        for name, build in formulations.items()
        if build is BUILDERS["soft_margin"] or (build is BUILDERS["dual"] and not quick)
        for mode in SWEEPS
    ]


def families(quick: bool) -> Iterator[Data]:
    for N in (30, 60, 120) if quick else (100, 300, 1000, 3000, 10_000):
        yield Data("gaussian", *gaussian(N, 5 if quick else 20))
        yield Data("separable", *separable(N, 5 if quick else 20))
    if quick:
        return
    with_logistic = *LINEAR_SVM, "logistic"
    for n in 5, 200:
        yield Data("features", *gaussian(1000, n), only=LINEAR_SVM)
    for C in 1e-3, 1e3:
        yield Data("cost", *gaussian(500, 20), C, only=(*LINEAR_SVM, "kernel_dual"))
    X, y = gaussian(500, 20)
    for condition in 1e2, 1e4:
        stretched = X * np.geomspace(1, condition, 20)
        yield Data(f"condition {condition:.0e}", stretched, y, only=with_logistic)
    yield Data("sparse", *sparse(1500, 1000), only=with_logistic)
    yield Data("breast cancer", *samples.breast_cancer())
    X, digits = datasets.load_digits(return_X_y=True)
    yield Data("digits", X / 16, np.where(digits < 5, -1, 1), only=with_logistic)


def gaussian(N: int, n: int) -> samples.Sample:
    """Two standard normal clouds whose centres are 2 apart."""
    y = np.resize([-1.0, 1.0], N)
    return np.random.default_rng([N, n]).normal(size=(N, n)) + y[:, None] / np.sqrt(n), y


def separable(N: int, n: int) -> samples.Sample:
    """One cloud, cut by a hyperplane, with the halves moved 0.2 apart."""
    X = np.random.default_rng([N, n]).normal(size=(N, n))
    y = np.where(X.sum(axis=1) > 0, 1.0, -1.0)
    return X + 0.1 * y[:, None] / np.sqrt(n), y


def sparse(N: int, n: int) -> samples.Sample:
    """1% of the features are not zero, and the labels come from a noisy linear rule."""
    rng = np.random.default_rng([N, n])
    X = sp.csr_array(rng.normal(size=(N, n)) * (rng.random((N, n)) < 0.01))
    return X, np.where(X @ rng.normal(size=n) + rng.normal(size=N) > 0, 1.0, -1.0)


def _suits(data: Data, build: Builder) -> bool:
    if build not in BUILDERS.values():
        return data.C == 1 and data.family != "separable"
    name = build.__name__
    fits = (name in _SEPARABLE_ONLY) == (data.family == "separable")
    return fits and name in (data.only or BUILDERS) and len(data.y) <= _MAX_ROWS.get(name, np.inf)


def _configured(build: Builder, data: Data) -> Builder:
    """A built-in builder with the data's C, λ = 1/C and kernel. A user's is left as it is."""
    if build not in BUILDERS.values():
        return build
    takes = inspect.signature(build).parameters
    options: dict[str, Any] = {"C": data.C, "lam": 1 / data.C}
    if "kernel" in takes:
        options["kernel"] = data.kernel or named_kernel("rbf", data.X)
    return functools.partial(build, **{name: options[name] for name in options if name in takes})
