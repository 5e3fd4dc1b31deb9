"""Scaling and one-hot encoding, fitted on training rows and kept as plain arrays."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from .._base import Matrix, Vector, dense
from .._phrases import listed
from .dataset import Dataset, codes_of

MAX_DENSE_CELLS = 250_000_000
_ALWAYS_DENSE = 100  # features


@dataclass(frozen=True, eq=False)
class Encoding:
    """Numeric columns as (x − shift)/scale, then each text column as zeros and ones."""

    categories: dict[str, list[str]]
    shift: Vector  # empty if nothing is scaled
    scale: Vector

    def __call__(self, features: Matrix) -> Matrix:
        X = _numeric(features, self.categories)
        if len(self.scale):
            X = (_dense(X) - self.shift) / self.scale
        blocks = []
        for name, levels in self.categories.items():
            codes = codes_of(features[name], levels)
            if len(unseen := features[name][codes < 0].unique()):
                note = f"Column '{name}' has values that training never saw: {listed(unseen)}."
                warnings.warn(note, stacklevel=1)
            blocks.append(codes[:, None] == np.arange(len(levels))[_coded(levels)])
        return np.hstack([X, *blocks], dtype=float) if blocks else X

    def names(self, features: list[str]) -> list[str]:
        numeric = [name for name in features if name not in self.categories]
        items = self.categories.items()
        return numeric + [f"{name}={v}" for name, levels in items for v in levels[_coded(levels)]]


def fitted_encoding(dataset: Dataset, scale: str) -> Encoding:
    categories = {name: sorted(dataset.features[name].unique()) for name in dataset.schema.text}
    X = _numeric(dataset.features, categories)
    _check_size(X.shape[0], sum(map(len, categories.values())))
    if scale == "none":
        return Encoding(categories, np.zeros(0), np.zeros(0))
    X = _dense(X)
    low, high = X.min(axis=0), X.max(axis=0)
    if scale == "minmax":
        shift, spread = (low + high) / 2, (high - low) / 2
    else:
        shift, spread = X.mean(axis=0), X.std(axis=0)
    return Encoding(categories, shift, np.where(high > low, spread, 1))


def _coded(levels: list[str]) -> slice:
    return slice(1 if len(levels) == 2 else 0, None)  # two levels need one column


def _numeric(features: Matrix, categories: dict[str, list[str]]) -> Matrix:
    if isinstance(features, pd.DataFrame):
        return features.drop(columns=list(categories)).to_numpy(dtype=float)
    return dense(features) if features.shape[1] <= _ALWAYS_DENSE else features


def _dense(X: Matrix) -> Matrix:
    if sp.issparse(X):
        _check_size(*X.shape)
    return dense(X)


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_DENSE_CELLS:
        raise ValueError(
            f"Encoded, the data would have {rows:,} × {columns:,} cells, and the limit is "
            f"{MAX_DENSE_CELLS:,}. Leave sparse data unscaled, or --drop a text column."
        )
