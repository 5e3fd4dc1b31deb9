"""A scene's two problems."""

import functools

import numpy as np
from scipy.linalg.lapack import dpstrf

from .. import derive, problems
from .._base import Builder, Dense, Formulation
from .scene import Scene


def primal(scene: Scene) -> Formulation:
    if (kernel := scene.kernel_function) is None:
        return scene.form.build(scene.X, scene.y, **scene.form.options(scene.C))
    return problems.soft_margin(factor(kernel(scene.X, scene.X)), scene.y, C=scene.cost)


def dual(scene: Scene) -> Formulation:
    if (kernel := scene.kernel_function) is None:
        return _dual_builder(scene.form.build)(scene.X, scene.y, **scene.form.options(scene.C))
    return problems.kernel_dual(scene.X, scene.y, kernel, C=scene.cost)


def factor(K: Dense) -> Dense:
    """H with HHᵀ = K. Its rows are the features h(xᵢ) that the kernel leaves implicit."""
    # Cholesky's factor is triangular, which makes the primal four times faster than eigenvectors.
    L, order, rank, _ = dpstrf(K, lower=True)
    return np.asarray(np.tril(L)[np.argsort(order), :rank])


@functools.cache
def _dual_builder(build: Builder) -> Builder:
    """Derived once, since a derivation takes longer than a frame. No request reaches its source."""
    defined: dict[str, Builder] = {}
    exec(derive(build).source(), defined)
    return defined["dual"]
