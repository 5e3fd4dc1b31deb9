"""Input checks. Without them, labels 0/1 or a single class would solve as "optimal" with β ≈ 0."""

from numbers import Real

import cvxpy as cp
import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from .arrays import Cost, FeatureMap, Mask, Matrix, Points, Vector, tidy_sparse


def checked(
    X: Points, y: ArrayLike, *, lam: float = 0.0, M: float = 1.0, copy: bool = True
) -> tuple[Matrix, Vector]:
    """Return X and y as floats, after checking them and the builder's options."""
    X, y = checked_points(X, copy=copy), _floats("y", y, copy)
    if y.ndim != 1:
        raise ValueError(f"y must be one-dimensional, not of shape {y.shape}. Pass y.ravel().")
    if len(y) != X.shape[0]:
        raise ValueError(f"X has {X.shape[0]} rows but y has {len(y)} labels. Give one per row.")
    if not (np.abs(y) == 1).all():
        raise ValueError(
            f"y must hold only -1 and +1, but holds {y[np.abs(y) != 1][0]:g}. "
            "Recode it with np.where(y == positive, 1, -1), or use cvxsvm.SVC."
        )
    if (y == y[0]).all():
        raise ValueError("y holds one class only. Give rows of both classes, -1 and +1.")
    if not (isinstance(lam, Real) and 0 <= lam < np.inf):
        raise ValueError(f"lam must be a finite number ≥ 0, not {lam!r}.")
    check_positive("M", M)
    return X, y


def check_positive(name: str, value: object) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise ValueError(f"{name} must be a finite number above 0, not {value!r}.")


def check_nu(nu: float, y: Vector) -> None:
    check_positive("nu", nu)
    largest = 2 * min((y > 0).sum(), (y < 0).sum()) / len(y)
    if nu > largest:
        raise ValueError(
            f"nu = {nu:g} is infeasible: it can be at most twice the smaller class's share, "
            f"here {largest:.4g}."
        )


def checked_points(X: Points, *, copy: bool = False) -> Matrix:
    X = tidy_sparse(X, copy=copy) if sp.issparse(X) else _floats("X", X, copy)
    if 0 in X.shape:
        raise ValueError(f"X is empty, with shape {X.shape}. Give one row of features per point.")
    if X.ndim != 2:
        raise ValueError(
            f"X must have one row per point, not shape {X.shape}. "
            "Use X.reshape(-1, 1) for one feature, or X.reshape(1, -1) for one point."
        )
    if not np.isfinite(X.data if sp.issparse(X) else X).all():
        raise ValueError("X holds NaN or infinity. Drop those rows or fill them in.")
    return X


def features(X: Matrix, h: FeatureMap) -> Matrix:
    """h(X), checked."""
    if not callable(h):
        raise ValueError(f"h must be a function from the matrix X to its features, not {h!r}.")
    H = h(X.copy())
    if np.ndim(H) != 2 or np.shape(H)[0] != X.shape[0]:
        raise ValueError(
            f"h(X) has shape {np.shape(H)}. h takes the whole matrix X, and must return a row of "
            f"features for each of its {X.shape[0]} rows, as np.column_stack([...]) does."
        )
    try:
        return checked_points(H)
    except ValueError as error:
        raise ValueError(str(error).replace("X", "h(X)", 1)) from None


def checked_with_cost(
    X: Points, y: ArrayLike, C: Cost
) -> tuple[Matrix, Vector, Vector | cp.Expression]:
    """As `checked`, with a C for each row. A Parameter's value is left open."""
    X, y = checked(X, y)
    return (
        X,
        y,
        cp.multiply(C, np.ones(len(y))) if isinstance(C, cp.Expression) else cost_per_row(C, y),
    )


def rows_in_use(C: Vector | cp.Expression) -> Mask:
    """A C of 0 leaves a row out. A Parameter may yet change, and so leaves none out."""
    return np.full(C.shape, True) if isinstance(C, cp.Expression) else C > 0


def cost_per_row(C: Cost, y: Vector) -> Vector:
    if isinstance(C, cp.Expression) and C.value is None:
        raise ValueError("C is a Parameter with no value. Set C.value before solving.")
    C = _floats("C", C.value if isinstance(C, cp.Expression) else C, copy=True)
    if C.ndim == 0:
        if not C > 0:
            raise ValueError(f"C must be positive (inf for a hard margin), not {C:g}.")
        return np.full(len(y), C)
    if C.shape != y.shape:
        raise ValueError(f"C must be a number or one per row ({len(y)}), not of shape {C.shape}.")
    if not (C >= 0).all():
        raise ValueError("C holds a negative number or NaN. Use 0 to leave a row out.")
    if not (C[y > 0].any() and C[y < 0].any()):
        raise ValueError("C is 0 on every row of a class. Give both classes some weight.")
    return C


def _floats(name: str, values: ArrayLike, copy: bool) -> Vector:
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        return np.array(values, dtype=float, copy=copy or None)
    except (TypeError, ValueError) as error:
        remedy = " Labels are -1 and +1; cvxsvm.SVC takes any." if name == "y" else ""
        raise ValueError(f"{name} must hold real numbers ({error}).{remedy}") from None
