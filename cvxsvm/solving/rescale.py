"""The same problem in other units, for a second try when the first was not certified."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .._base import Matrix, Vector
from .._distances import squared_norms
from ..svm.data import TrainingSet
from .extract import Answer, Formulation, answer_in, builder_of, cost, training_of


@dataclass(frozen=True)
class Rescaled:
    """Features (x − centre)/radius with C·radius², which has the same classifier."""

    formulation: Formulation
    centre: Vector
    radius: float

    def answer(self) -> Answer:
        """The solved problem's answer, in the original units."""
        found = answer_in(self.formulation)
        alpha = None if found.alpha is None else found.alpha / self.radius**2
        beta, beta0 = found.beta, found.beta0
        if beta is not None:
            beta = beta / self.radius
            beta0 = beta0 - self.centre @ beta
        return Answer(beta, beta0, alpha, found.C / self.radius**2)


def rescalings(original: Formulation) -> Iterator[Rescaled]:
    """First with features of unit size, then halfway to the units where C is 1, then in those."""
    data = training_of(original, cost(original))
    squares = squared_norms(data.features) if data.gram is None else data.gram.diagonal()
    radius = float(np.sqrt(squares.mean())) or 1.0
    yield _rescaled(original, data, radius)
    if np.isfinite(C := data.C.max()):
        yield _rescaled(original, data, np.sqrt(radius * C**-0.5))
        yield _rescaled(original, data, C**-0.5)


def _rescaled(original: Formulation, data: TrainingSet, radius: float) -> Rescaled:
    assert original._label is not None
    options = dict(original._label.options)
    if "C" in options:
        options["C"] = data.C * radius**2
    if "lam" in options:
        options["lam"] /= radius**2
    if data.kernel is not None:
        options["kernel"] = _Nudged(data.gram, radius)
    X = data.features / radius
    return Rescaled(builder_of(original)(X, data.y, **options), data.centre, radius)


@dataclass(frozen=True)
class _Nudged:
    """A scaled Gram matrix, just definite enough for CVXPY to factor it for ECOS."""

    gram: Matrix
    radius: float
    positive_semidefinite = True

    def __call__(self, A: Matrix, B: Matrix) -> Matrix:
        return (self.gram + 1e-11 * np.diag(self.gram.diagonal())) / self.radius**2
