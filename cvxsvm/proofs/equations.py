"""The linear equations that the KKT conditions of a standard form come down to."""

from collections.abc import Callable

import numpy as np
import qdldl
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, gmres

from .._base import Vector

_REGULARISATION = 1e-8  # the least at which a factorisation without pivoting keeps some digits
_SOLVED = 1e-14  # a residual, against the right-hand side, that is only rounding


def equilibrium(P: sp.sparray, A: sp.sparray) -> tuple[Vector, Vector]:
    """Ruiz's scales for x and for the rows: they bring the largest entry of each near 1."""
    M = sp.block_array([[P, A.T], [A, None]], format="coo")
    scales = np.ones(M.shape[0])
    for _ in range(8):
        largest = np.zeros(len(scales))
        np.maximum.at(largest, M.row, np.abs(M.data) * scales[M.row] * scales[M.col])
        scales /= np.sqrt(np.where(largest > 0, largest, 1))
    return scales[: P.shape[0]], scales[P.shape[0] :]


def kkt_solver(
    P: sp.sparray, A: sp.sparray, softness: Vector | float = 0.0
) -> Callable[[Vector, Vector], tuple[Vector, Vector]]:
    """For P x + Aᵀz = top and A x − softness·z = bottom, of entries near 1 but maybe singular."""
    n, m = P.shape[0], A.shape[0]
    M = sp.block_array([[P, A.T], [A, sp.diags_array(-softness * np.ones(m))]], format="csc")
    nudge = sp.diags_array(np.repeat([_REGULARISATION, -_REGULARISATION], [n, m]))
    factor = qdldl.Solver(sp.csc_matrix(M + nudge))

    def solve(top: Vector, bottom: Vector) -> tuple[Vector, Vector]:
        right = np.append(top, bottom)
        found = factor.solve(right)
        found += factor.solve(right - M @ found)
        # The factor is wrong only along a few nearly singular directions, which GMRES picks out.
        nearly_one = LinearOperator(M.shape, lambda v: M @ factor.solve(v), dtype=float)
        rest = right - M @ found
        enough = _SOLVED * np.linalg.norm(right)
        found += factor.solve(
            gmres(nearly_one, rest, rtol=0, atol=enough, restart=20, maxiter=1)[0]
        )
        return found[:n], found[n:]

    return solve
