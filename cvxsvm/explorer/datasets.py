"""Points to start from: the lectures', or the user's."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .. import samples
from .._base import Dense, Points, Vector
from .._phrases import listed
from ..plot.plane import Plane
from .scene import MAX_POINTS

_AXES = "x₁", "x₂"
_CLASSES = "−1", "+1"


@dataclass(frozen=True)
class Dataset:
    title: str
    X: Dense  # two columns
    y: Vector  # ±1
    axes: Sequence[str] = _AXES
    classes: Sequence[str] = _CLASSES  # of −1 and +1
    settings: dict[str, object] = field(default_factory=dict)  # those that make its point

    @property
    def frame(self) -> list[float]:
        """Left, right, bottom and top of a box around the points, with room to add more."""
        if not len(self.X):
            return [-3.0, 3.0, -2.5, 2.5]
        low, high = self.X.min(axis=0), self.X.max(axis=0)
        centre = (low + high) / 2
        reach = 0.6 * np.where(high > low, high - low, (high - low).max() or 4.0)
        return [float(edge) for edge in np.column_stack([centre - reach, centre + reach]).flat]

    @property
    def sigma(self) -> float:
        """A kernel width that suits the points' spread."""
        spread = self.X.std(axis=0).mean() if len(self.X) else 0.0
        return float(f"{0.7 * spread or 1.0:.1g}")


def lectures() -> dict[str, Dataset]:
    linear: dict[str, object] = {"formulation": "soft_margin", "kernel": "linear", "overlays": []}
    curved = linear | {"kernel": "gaussian"}
    return {
        "overlapping": Dataset("Overlapping", *samples.overlapping(25), settings=linear),
        "separable": Dataset(
            "Separable", *samples.separable(), settings=linear | {"formulation": "hard_margin"}
        ),
        "nearly": Dataset("Nearly separable", *samples.nearly_separable(), settings=linear),
        "far": Dataset(
            "A far cluster",
            *samples.with_far_cluster(),
            settings=linear | {"overlays": ["least_squares"]},
        ),
        "outliers": Dataset(
            "Outliers",
            *samples.with_outliers(),
            settings=linear | {"overlays": ["least_squares", "huberized", "logistic"]},
        ),
        "ring": Dataset("Disc in a ring", *samples.disc_in_ring(), settings=curved),
        "moons": Dataset("Moons", *samples.moons(), settings=curved),
    }


def own(
    X: Points,
    y: ArrayLike,
    title: str = "Your points",
    names: Sequence[str] = (),
    classes: Sequence[str] = (),
) -> Dataset:
    """The user's points, brought into the plane. `classes` names the labels, in sorted order."""
    labels = np.asarray(y)
    if labels.ndim != 1 or np.shape(X)[:1] != labels.shape:
        raise ValueError(
            f"X has shape {np.shape(X)} and y {labels.shape}. Give one label for each row of X."
        )
    if len(labels) > MAX_POINTS:
        raise ValueError(
            f"There are {len(labels):,} points, and the explorer takes {MAX_POINTS:,}. "
            "Take a sample (--sample N)."
        )
    if not len(labels):
        return Dataset(title, np.empty((0, 2)), np.empty(0))
    signs, found = _signs(labels)
    shadows = Plane(X).shadows
    if np.shape(X)[1] > 2:
        names = "principal component 1", "principal component 2"
    elif isinstance(X, pd.DataFrame):
        names = [str(name) for name in X.columns]
    return Dataset(title, shadows, signs, [*names, *_AXES[len(names) :]], classes or found)


def _signs(labels: ArrayLike) -> tuple[Vector, Sequence[str]]:
    """The labels as ±1, and the names of those two classes."""
    codes, values = pd.factorize(labels, sort=True)
    if codes.min() < 0:
        raise ValueError("y has missing labels. Drop those rows.")
    if len(values) > 2:
        raise ValueError(f"y has {len(values)} classes ({listed(values)}). Keep the rows of two.")
    if set(values) <= {-1, 1}:
        return np.asarray(labels, dtype=float), _CLASSES
    if set(values) == {"+", "-"}:  # which sort the wrong way round
        return 1.0 - 2 * codes, _CLASSES
    return 2.0 * codes - 1, [*map(str, values), "other"][:2]
