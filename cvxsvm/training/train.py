"""Train one SVM by whichever route suits its size."""

import time
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from .. import problems
from .._base import KernelFunction, Matrix, Vector, checks, dense, gram
from .._progress import report
from ..kernels import Linear
from ..solving import diagnosis, solvers
from ..solving.solution import Solution, certified
from ..solving.solve import ACCEPT, AIM, not_certified, solve_silently
from ..svm.data import TrainingSet
from ..svm.threads import borrowed_from_blas
from . import kernel as kernel_route
from . import linear as linear_route
from .incremental import Incremental

LITERAL_LINEAR_ROWS = 500
LITERAL_KERNEL_ROWS = 200
_MAX_PRIMAL_FEATURES = 130  # beyond this, the small duals are quicker than the small primals


@borrowed_from_blas()
def train(
    X: Matrix,
    y: Vector,
    C: Vector,
    kernel: KernelFunction,
    *,
    solver: str | None = None,
    tol: float | None = None,
    indefinite: str = "raise",
) -> Solution:
    """Solve the soft margin on checked data. The caller warns if the status is not "optimal"."""
    (N, n), X = X.shape, checks.checked_points(X)
    narrow = isinstance(kernel, Linear) and n <= min(N, _MAX_PRIMAL_FEATURES)
    if narrow and N <= LITERAL_LINEAR_ROWS:
        return solve_silently(problems.soft_margin(X, y, C=C), solver, tol)
    if not narrow and N <= LITERAL_KERNEL_ROWS:
        literal = problems.kernel_dual(X, y, kernel, C=C, indefinite=indefinite)
        return solve_silently(literal, solver, tol)

    started = time.perf_counter()
    data = TrainingSet(X, y, C) if narrow else _kernel_training(X, y, C, kernel, indefinite)
    best, route = None, linear_route if narrow else kernel_route
    for point, name in route.improving_points(data, solver and solvers.installed_name(solver)):
        found = replace(certified(data, point), solver=name)
        best = found if best is None or found.error < best.error else best
        if best.error <= (tol or AIM):
            break
    assert best is not None
    report("Solving", 1, 1)

    name = "soft_margin (in pieces)" if narrow else "kernel_dual (in pieces)"
    best = replace(best, formulation=name, timings={"total": time.perf_counter() - started})
    if best.error <= (tol or ACCEPT):
        return replace(best, status="optimal")
    return replace(best, note=not_certified(best, tol, diagnosis.likely_cause(data, "", True)))


def _kernel_training(
    X: Matrix, y: Vector, C: Vector, kernel: KernelFunction, indefinite: str
) -> TrainingSet:
    if not getattr(kernel, "positive_semidefinite", False):
        if len(y) <= gram.MAX_DENSE_ROWS or indefinite == "clip":
            return TrainingSet(X, y, C, kernel, *gram.gram_matrix(X, kernel, indefinite))
        gram.gram_matrix(X[:: len(y) // 2000], kernel)  # too big to check whole
    if sp.issparse(X) and not isinstance(kernel, Linear) and X.nnz > 0.03 * np.prod(X.shape):
        X = dense(X)  # at this density BLAS is many times faster
    return Incremental(X, y, C, kernel)
