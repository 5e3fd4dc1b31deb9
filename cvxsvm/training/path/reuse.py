"""An event changes a row or two, so the factor and the kernel sums before it are mostly right."""

import numpy as np

from ..._base import Dense, Rows, Vector
from ...svm.data import Point, TrainingSet
from ...svm.equations import Equations, margin_equations

_ROWS_PER_CHANGE = 25  # a factor of m rows is patched for m/25 changes, and then made anew
_UPDATES = 64  # of a running sum, before its rounding is cleared
_SMALL = 400  # rows up to which a whole product with K is quicker than any bookkeeping


class PatchedEquations:
    """The margin equations of changing rows: an earlier factor, bordered by what has changed.

    A row that has joined adds its unknown and its equation. A row that has left adds the equation
    step = 0, and an unknown that absorbs its own.
    """

    def __init__(self, data: TrainingSet, ridge: float) -> None:
        self.data, self.ridge = data, ridge
        self.base: Rows = np.arange(0)
        self.borders: dict[int, tuple[Vector, Vector]] = {}

    def of(self, rows: Rows) -> Equations:
        """As `margin_equations`, for rows in rising order."""
        allowed = len(self.base) // _ROWS_PER_CHANGE if self.data.gram is not None else 0
        changed = np.setxor1d(rows, self.base, assume_unique=True) if allowed > 1 else rows
        if not len(changed):
            return self.solve
        if allowed <= 1 or len(changed) > allowed:
            self.base, self.borders = rows, {}
            self.solve = margin_equations(self.data, rows, self.ridge)
            return self.solve

        V, Z = map(np.array, zip(*map(self._border, changed), strict=True))
        joined = np.isin(changed, rows)
        corner = self.data.gram_of(changed) * np.outer(joined, joined)
        complement = corner + self.ridge * np.diag(joined) - V @ Z.T

        def solve(residual: Vector, total: float) -> tuple[Vector, float]:
            right, step = np.zeros((2, len(self.data.y)))
            right[rows] = residual
            inner = np.append(*self.solve(right[self.base], total))
            outer = np.linalg.solve(complement, right[changed] - V @ inner)
            inner -= outer @ Z
            step[self.base], step[changed] = inner[:-1], outer
            return step[rows], float(inner[-1])

        return solve

    def _border(self, row: int) -> tuple[Vector, Vector]:
        """The column that a changed row adds to the factored system, and its solution."""
        if row not in self.borders:
            assert self.data.gram is not None
            left = self.base == row
            column = (
                np.append(left, 0.0) if left.any() else np.append(self.data.gram[row, self.base], 1)
            )
            self.borders[row] = column, np.append(*self.solve(column[:-1], column[-1]))
        return self.borders[row]


class RunningSums:
    """`TrainingSet.point` at the cost of the free rows, by keeping the bounded rows' sum."""

    def __init__(self, data: TrainingSet) -> None:
        self.data, self.updates = data, 0
        self.signs, self.sums = np.zeros((2, len(data.y)))

    def point(self, alpha: Vector, b: float, beta: Vector | None, bound: float) -> Point:
        K, y = self.data.gram, self.data.y
        if K is None or len(y) <= _SMALL:
            return self.data.point(alpha, b, beta)
        signs = y * (alpha == bound)
        if (change := signs - self.signs).any():
            self.updates += 1
            afresh = self.updates % _UPDATES == 0 or not signs.any()
            self.sums = _product(K, signs) if afresh else self.sums + _product(K, change)
            self.signs = signs
        return Point(alpha, None, b, bound * self.sums + _product(K, y * alpha - bound * signs) + b)


def _product(K: Dense, weights: Vector) -> Vector:
    used = np.flatnonzero(weights)
    return weights[used] @ K[used] if 4 * len(used) < len(K) else K @ weights
