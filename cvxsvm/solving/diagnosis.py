"""Why a problem has no answer, or none that can be certified."""

import numpy as np
import scipy.sparse as sp

from .._base import Matrix, Vector, auxiliary, gram
from .._distances import squared_norms
from ..svm.data import TrainingSet
from .errors import NotSeparableError
from .run import run


def separability(X: Matrix, y: Vector, *, strict: bool = True) -> bool | None:
    """Decide by a linear program, since an SVM's status is wrong both ways on thin margins.

    None if the program itself could not tell.
    """
    X = X if sp.issparse(X) else X - X.mean(axis=0)
    spread = np.sqrt(squared_norms(X.T) / len(y))
    X = X * (1 / np.where(spread > 0, spread, 1))
    result = run(auxiliary.separation(X, y, strict=strict), "HIGHS", {"time_limit": 60.0})
    return {"optimal": True, "infeasible": False}.get(result.status)


def require_separable(data: TrainingSet, among: Vector = slice(None)) -> None:
    """Raise unless the rows with C = ∞ can be separated."""
    rows = np.arange(len(data.y))[among]
    rows = rows[np.isinf(data.C[rows])]
    if len(np.unique(data.y[rows])) < 2:
        return
    X = data.features[rows] if data.kernel is None else gram.gram_factor(data.gram_of(rows))
    if separability(X, data.y[rows]) is False:
        how = "linearly separable" if data.kernel is None else "separable with this kernel"
        raise NotSeparableError(
            f"The classes are not {how}, so there is no hard margin. "
            "Allow slack: use a soft margin with a finite C."
        )


def scaling_trouble(X: Matrix) -> str | None:
    """Say what is wrong with the features' scale, if anything is."""
    means = np.asarray(X.mean(axis=0))
    spread = abs(X).max(axis=0).toarray().ravel() if sp.issparse(X) else np.ptp(X, axis=0)
    spread = spread[spread > 0]
    if not len(spread):
        return None
    if spread.max() > 300 * spread.min() or not 1e-3 < spread.max() < 1e3:
        return f"the features' ranges run from {spread.min():.3g} to {spread.max():.3g}"
    if np.abs(means).max() > 1e3 * spread.max():
        return "the features lie far from the origin"
    return None


def likely_cause(data: TrainingSet, solver_status: str, polish: bool) -> str:
    if solver_status == "user_limit":
        return "The solver stopped at its time or iteration limit. Raise it, or use another solver."
    if trouble := scaling_trouble(data.X):
        return f"The likely cause is scaling: {trouble}. Standardise them."
    largest = data.gram_of(np.arange(min(len(data.y), 500))).diagonal().max()
    if data.kernel is not None and largest > 1e6:
        return (
            f"The likely cause is scaling: kernel values reach {largest:.0e}. "
            "Standardise the features, or lower gamma or the degree."
        )
    C = data.C[np.isfinite(data.C)]
    if len(C) and not 1e-5 < C.max() * largest < 1e6:
        return f"The likely cause is the extreme C = {C.max():.3g}. Try one nearer to 1."
    if not polish:
        return "This is the solver's own answer. Let it be polished, or use another solver."
    return "The solver did not converge. Leave solver=None, or relax its limits or tol."
