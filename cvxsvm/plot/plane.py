"""The plane in which data with any number of features is drawn."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.utils.extmath import randomized_svd

from .._base import Dense, Matrix, Points, Vector, checks, dense
from .style import plain

Features = Sequence[int | str] | None
Function = Callable[[Points], ArrayLike]

_MOST_CELLS = 4e7  # grid points times features; past it the grid is made coarser
_BLOCK_CELLS = 4_000_000  # the same, at one time
_MOST_DENSE = 2e7  # entries of a sparse X that may be filled in, to centre it
_NO_LENGTH = 1e-12  # an axis this short is rounding, where the data has no second direction


class Grid(NamedTuple):
    """A function's values on the plane, in the order that `contour` takes them."""

    u: Vector
    v: Vector
    values: Dense


class Plane:
    """The points origin + u·basis[0] + v·basis[1], and the data's shadows on them.

    It is the plane of the `features` chosen, through the mean of the others. Without a choice, it
    runs along β if there is one, so that the picture is exact, or else along the main components.
    """

    def __init__(self, X: Points, features: Features = None, beta: Vector | None = None) -> None:
        self.columns = list(X.columns) if isinstance(X, pd.DataFrame) else None
        X = checks.checked_points(X)
        n, self.non_negative = X.shape[1], X.min() >= 0
        self.origin = np.asarray(X.mean(axis=0)).ravel()
        self.basis, self.is_slice = np.zeros((2, n)), n > 2
        if features is not None or n <= 2:
            pair = list(range(n)) if features is None else self._positions(features, n)
            self.basis[range(len(pair)), pair], self.origin[pair] = 1, 0
            names = [plain(self.columns[j]) if self.columns else f"$x_{{{j + 1}}}$" for j in pair]
            self.names = [*names, ""][:2]
        elif beta is not None and beta.any():
            self.basis[0], self.is_slice = beta / np.linalg.norm(beta), False
            self.basis[1] = self._main_axes(X)[0]
            self.names = [r"distance along $\beta$", r"main direction across $\beta$"]
        else:
            self.basis = self._main_axes(X)
            self.names = ["principal component 1", "principal component 2"]
        self.shadows = X @ self.basis.T - self.basis @ self.origin

    def frame(self, ax: Axes) -> None:
        """Label the Axes, and fit it to the data unless its limits were set before."""
        ax.set(xlabel=self.names[0], ylabel=self.names[1])
        if not self.names[1]:
            ax.set_yticks([])
        if ax.get_autoscalex_on() or ax.get_autoscaley_on():
            low, high = self.shadows.min(axis=0), self.shadows.max(axis=0)
            spread = np.where(high > low, high - low, (high - low).max() / 3 or 1.0)
            pad = 0.08 * spread + (spread - (high - low)) / 2
            if spread.max() < 5 * spread.min():  # unlike units would leave only a sliver
                pad = np.maximum(pad, (0.6 * spread.max() - (high - low)) / 2)
            ax.set(xlim=(low[0] - pad[0], high[0] + pad[0]))
            ax.set(ylim=(low[1] - pad[1], high[1] + pad[1]))
        if 0.25 < np.ptp(ax.get_xlim()) / np.ptp(ax.get_ylim()) < 4:
            ax.set_aspect("equal")

    def sampled(self, function: Function, ax: Axes, resolution: int) -> Grid:
        """A function of points, on a grid over the Axes."""
        n = len(self.origin)
        if self.is_slice:
            ax.set_xlabel(f"{self.names[0]}\n(a slice through the mean of {n:,} features)")
        resolution = int(np.clip((_MOST_CELLS / n) ** 0.5, 10, resolution))
        u, v = (np.linspace(*limits, resolution) for limits in (ax.get_xlim(), ax.get_ylim()))
        grid = np.stack(np.meshgrid(u, v), axis=-1).reshape(-1, 2)
        blocks = np.array_split(grid, min(len(grid), len(grid) * n // _BLOCK_CELLS + 1))
        values = [self._at(function, self.origin + block @ self.basis) for block in blocks]
        return Grid(u, v, np.concatenate(values).reshape(resolution, resolution))

    def _at(self, function: Function, X: Dense) -> ArrayLike:
        try:
            return function(pd.DataFrame(X, columns=self.columns) if self.columns else X)
        except ValueError:  # the χ² kernel ends at zero, where the picture does not
            if self.non_negative and X.min() < 0:
                return self._at(function, np.maximum(X, 0))
            raise

    def _positions(self, features: Sequence[int | str], n: int) -> list[int]:
        names = self.columns or []
        pair = [names.index(j) if isinstance(j, str) and j in names else j for j in features]
        found = [int(j) for j in pair if not isinstance(j, str) and 0 <= j < n]
        if not len(set(found)) == len(pair) == 2:
            raise ValueError(
                f"features must be two columns of X, by name or from 0 to {n - 1}, not {features}."
            )
        return found

    def _main_axes(self, X: Matrix) -> Dense:
        """The two directions of most variance, at right angles to the basis so far."""
        sample = X[:: max(1, X.shape[0] // 2000)]
        if not sp.issparse(sample) or np.prod(sample.shape) < _MOST_DENSE:
            sample = dense(sample) - self.origin
            sample -= np.outer(sample @ self.basis[0], self.basis[0])
        axes: Dense = randomized_svd(sample, 2, random_state=0)[2]
        axes -= np.outer(axes @ self.basis[0], self.basis[0])
        axes /= np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), _NO_LENGTH)
        return axes
