"""Read β, β₀ and α off a solved problem, in the scale of the soft margin's slides."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from .. import problems
from .._base import Vector, checks, gram
from ..kernels import Linear
from ..problems import Dual, Primal
from ..svm.data import Point, TrainingSet
from .errors import SolveError

Formulation: TypeAlias = Primal | Dual


@dataclass(frozen=True)
class Answer:
    beta: Vector | None
    beta0: float | None
    alpha: Vector | None
    C: Vector  # of the soft margin that the problem is equivalent to


def builder_of(formulation: Formulation) -> Any:
    return formulation._label and getattr(problems, formulation._label.name, None)


def option(formulation: Formulation, name: str, default: Any = None) -> Any:
    return formulation._label.options.get(name, default) if formulation._label else default


def is_unedited(formulation: Formulation) -> bool:
    return formulation._label is not None and formulation._label.problem is formulation.problem


def cost(formulation: Formulation) -> Vector:
    """Each row's C: the upper bound on its α."""
    C = np.inf if formulation.C is None else formulation.C
    if builder_of(formulation) is problems.hinge and option(formulation, "lam"):
        C = 1 / option(formulation, "lam")
    return checks.cost_per_row(C, formulation.y)


def answer_in(formulation: Formulation) -> Answer:
    return _of_dual(formulation) if isinstance(formulation, Dual) else _of_primal(formulation)


def _of_primal(primal: Primal) -> Answer:
    if primal.beta.value is None or primal.beta0.value is None:
        raise ValueError("beta and beta0 must be variables of the problem, and one of them is not.")
    beta, beta0 = np.ravel(primal.beta.value), np.asarray(primal.beta0.value).item()
    alpha = None if primal.margins is None else primal.margins.dual_value
    alpha = None if alpha is None else np.ravel(alpha)
    builder = builder_of(primal)
    if builder is problems.hinge and (lam := option(primal, "lam")):
        alpha = primal.y * multiplier_of_y_hat(primal) / lam
    elif builder is problems.min_norm and alpha is not None:
        alpha = alpha * np.linalg.norm(beta)
    elif builder is problems.max_margin and alpha is not None:
        M = primal.problem.value
        if not M > 1e-100:
            raise SolveError("The widest margin found is zero.")
        beta, beta0, alpha = beta / M, beta0 / M, alpha / M**2
    return Answer(beta, beta0, alpha, cost(primal))


def multiplier_of_y_hat(primal: Primal) -> Vector:
    return np.ravel(primal.problem.constraints[0].dual_value)


def _of_dual(dual: Dual) -> Answer:
    if dual.alpha.value is None:
        raise ValueError("alpha must be a variable of the problem, and it is not.")
    alpha, C = np.maximum(np.ravel(dual.alpha.value), 0), cost(dual)
    beta0 = None if dual.balance is None else dual.balance.dual_value
    beta0 = None if beta0 is None else np.asarray(beta0).item()
    if builder_of(dual) is problems.nu_dual and beta0 is not None:
        # The margins of the ν-SVM lie at ±ρ, the multiplier of Σ αᵢ ≥ ν.
        rho = float(dual.problem.constraints[3].dual_value)
        if not rho > 1e-100:
            raise SolveError("The ν-SVM has no margin here. Raise nu.")
        alpha, beta0, C = alpha / rho, beta0 / rho, np.full(len(alpha), 1 / (len(alpha) * rho))
    linear = dual.kernel is None or isinstance(dual.kernel, Linear)
    return Answer(dual.X.T @ (alpha * dual.y) if linear else None, beta0, alpha, C)


def training_of(formulation: Formulation, C: Vector) -> TrainingSet:
    if isinstance(formulation, Primal) or formulation.kernel is None:
        return TrainingSet(formulation.X, formulation.y, C)
    K = formulation.gram
    if K is None:
        K, _ = gram.gram_matrix(formulation.X, formulation.kernel)
    return TrainingSet(
        formulation.X, formulation.y, C, formulation.kernel, K, formulation.projector
    )


def point_of(data: TrainingSet, answer: Answer) -> Point:
    point = data.point(answer.alpha, 0.0, answer.beta)
    if answer.beta0 is None:  # the slide's rule, weighted towards the clearly free α
        weights = point.alpha * np.maximum(1 - point.alpha / np.maximum(data.C, 1e-300), 1e-12)
        b = float(weights @ (data.y - point.f) / (weights.sum() or 1.0))
    else:
        b = answer.beta0 - data.beta0(point)
    return replace(point, b=b, f=point.f + b)
