"""The families of data in a benchmark: seeded generators, and two of scikit-learn's data sets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import cvxpy as cp
import numpy as np
import scipy.sparse as sp
from sklearn import datasets

from .. import problems, samples
from .._base import KernelFunction, Matrix, Vector

Draw: TypeAlias = tuple[int, int]  # a seed, and the number of an instance, from 1
DataGenerator: TypeAlias = Callable[[int, int, Draw], tuple[Matrix, Vector]]

FIRST_DRAW: Draw = 0, 1
OSQP_PAPER = "osqp paper"
GROWING = "gaussian", "separable", "regression", OSQP_PAPER  # the families that vary N

# The kinds of formulation that a family suits. `Traits` defines them.
_ANY_BUT_HARD = "svm", "kernel", "logistic", "smooth", "integer", "other"
_LINEAR = "svm", "other"


@dataclass(frozen=True, eq=False)
class Instance:
    """One set of data, with the C and the kernel that its formulations are given."""

    family: str
    X: Matrix
    y: Vector
    C: float = 1.0
    kernel: KernelFunction | None = None
    draw: Draw = FIRST_DRAW

    @property
    def nonzeros(self) -> int:
        return int((self.X != 0).sum())


@dataclass(frozen=True)
class Family:
    """A generator of data, with the shapes (N, n) and the values of C at which it is used."""

    name: str
    description: str
    generate: DataGenerator
    shapes: Sequence[tuple[int, int]]
    kinds: tuple[str, ...] = _ANY_BUT_HARD
    costs: tuple[float, ...] = (1.0,)
    task: str = "classification"
    is_random: bool = True

    def instances(self, draw: Draw) -> Iterator[Instance]:
        """Yield one instance of each shape and C. Real data has a first instance only."""
        if not self.is_random:
            if draw[1] > 1:
                return
            draw = FIRST_DRAW
        for N, n in self.shapes:
            X, y = self.generate(N, n, draw)
            yield from (Instance(self.name, X, y, C, draw=draw) for C in self.costs)


def families(quick: bool) -> list[Family]:
    """Return the families that are crossed with every formulation that they suit."""
    sizes, n = ((30, 60, 120), 5) if quick else ((100, 300, 1000, 3000, 10_000), 20)
    shapes = [(N, n) for N in sizes]
    clouds = Family("gaussian", "Two standard normal clouds, 2 apart.", gaussian, shapes)
    cut = "One standard normal cloud, cut by a hyperplane, with the halves moved 0.2 apart."
    line = "Standard normal X, and y = Xβ + noise, with ‖β‖ about 1 and noise of deviation 0.5."
    growing = [
        clouds,
        Family("separable", cut, separable, shapes, kinds=("hard",)),
        Family("regression", line, regression, shapes, task="regression"),
    ]
    if quick:
        return growing

    with_logistic = *_LINEAR, "logistic"
    ill_conditioned = [
        Family(
            f"condition {spread:.0e}",
            f"As gaussian, with the columns scaled by factors from 1 to {spread:g}.",
            partial(stretched, spread=spread),
            [(500, 20)],
            with_logistic,
        )
        for spread in (1e2, 1e4)
    ]
    one_percent = "1% of the entries are standard normal. The labels follow a noisy linear rule."
    cancer = "scikit-learn's breast cancer data, standardised."
    digits = "scikit-learn's digits, 0 to 4 against 5 to 9, with pixel values divided by 16."
    return [
        *growing,
        replace(clouds, name="features", shapes=[(1000, 5), (1000, 200)], kinds=_LINEAR),
        replace(
            clouds, name="cost", shapes=[(500, 20)], kinds=(*_LINEAR, "kernel"), costs=(1e-3, 1e3)
        ),
        *ill_conditioned,
        Family("sparse", one_percent, sparse, [(1500, 1000)], with_logistic),
        Family("breast cancer", cancer, _breast_cancer, [(569, 30)], is_random=False),
        Family("digits", digits, _digits, [(1797, 64)], with_logistic, is_random=False),
    ]


def osqp_paper_family(quick: bool) -> Family:
    """Return the family for `no_intercept`. C = ½ gives the paper's objective, ‖β‖² + Σ ξᵢ."""
    description = "100 rows for each of n features; 15% of the entries are N(±1/n, 1/n)."
    shapes = [(100 * n, n) for n in ((10,) if quick else (10, 20, 50, 100, 200))]
    return Family(OSQP_PAPER, description, osqp_paper, shapes, costs=(0.5,))


def gaussian(N: int, n: int, draw: Draw = FIRST_DRAW) -> tuple[Matrix, Vector]:
    y = np.resize([-1.0, 1.0], N)
    return _rng([N, n], draw).normal(size=(N, n)) + y[:, None] / np.sqrt(n), y


def stretched(N: int, n: int, draw: Draw, spread: float) -> tuple[Matrix, Vector]:
    X, y = gaussian(N, n, draw)
    return X * np.geomspace(1, spread, n), y


def separable(N: int, n: int, draw: Draw) -> tuple[Matrix, Vector]:
    X = _rng([N, n], draw).normal(size=(N, n))
    y = np.where(X.sum(axis=1) > 0, 1.0, -1.0)
    return X + 0.1 * y[:, None] / np.sqrt(n), y


def regression(N: int, n: int, draw: Draw) -> tuple[Matrix, Vector]:
    rng = _rng([N, n], draw)
    X, beta = rng.normal(size=(N, n)), rng.normal(size=n) / np.sqrt(n)
    return X, X @ beta + rng.normal(0, 0.5, N)


def sparse(N: int, n: int, draw: Draw) -> tuple[Matrix, Vector]:
    rng = _rng([N, n], draw)
    X = sp.csr_array(rng.normal(size=(N, n)) * (rng.random((N, n)) < 0.01))
    return X, np.where(X @ rng.normal(size=n) + rng.normal(size=N) > 0, 1.0, -1.0)


def osqp_paper(N: int, n: int, draw: Draw) -> tuple[Matrix, Vector]:
    """Draw the data of the OSQP paper's SVM.

    References
    ----------
    Stellato, Banjac, Goulart, Bemporad and Boyd (2020), OSQP: an operator splitting solver for
    quadratic programs.
    """
    rng, y = _rng([n], draw), np.repeat([1.0, -1.0], N // 2)
    entries = rng.normal(y[:, None] / n, 1 / np.sqrt(n), (N, n))
    return sp.csr_array(entries * (rng.random(entries.shape) < 0.15)), y


def no_intercept(X: Matrix, y: Vector, *, C: float = 1.0) -> problems.Primal:
    """The OSQP paper's SVM, which is the soft margin with no β₀."""
    beta = cp.Variable(X.shape[1], name="β")
    xi = cp.Variable(len(y), name="ξ")

    objective = cp.Minimize(cp.sum_squares(beta) / 2 + C * cp.sum(xi))
    margins = cp.multiply(y, X @ beta) >= 1 - xi

    problem = cp.Problem(objective, [margins, xi >= 0])
    return problems.Primal(problem, X, y, beta, cp.Constant(0.0), margins=margins, C=C)


def _rng(shape: list[int], draw: Draw) -> np.random.Generator:
    """The first draw is seeded by its shape alone, as in stored results of formats 1 and 2."""
    return np.random.default_rng(shape if draw == FIRST_DRAW else [*shape, *draw])


def _breast_cancer(N: int, n: int, draw: Draw) -> tuple[Matrix, Vector]:
    return samples.breast_cancer()


def _digits(N: int, n: int, draw: Draw) -> tuple[Matrix, Vector]:
    X, digits = datasets.load_digits(return_X_y=True)
    return X / 16, np.where(digits < 5, -1.0, 1.0)
