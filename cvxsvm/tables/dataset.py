"""What every reader returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._base import Matrix, Vector
from .numbers import parsed


@dataclass(frozen=True)
class Reading:
    """What the user has said about a file."""

    label: str | None = None
    drop: Sequence[str] = ()
    text: Sequence[str] = ()
    missing: Sequence[str] = ()
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    bins: int = 16


@dataclass(frozen=True)
class Schema:
    """The layout of the training data, by which later data is matched to it."""

    kind: str  # "table", "libsvm" or "images"
    width: int  # features, before any is encoded
    label: str = ""
    columns: list[str] = field(default_factory=list)  # all of a table's, in the file's order
    features: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    named: bool = False  # whether the file had a header
    first_index: int = 1  # of a LIBSVM file
    bins: int = 0  # of each channel in a histogram


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    features: Matrix  # a DataFrame for a table, and otherwise sparse
    labels: Vector  # strings, with "" where there is none
    rows: Vector  # what the user calls each row: its number, or its picture's path
    usable: Vector  # False where a feature is missing

    def __getitem__(self, chosen: Vector) -> Self:
        is_table = isinstance(self.features, pd.DataFrame)
        features = self.features.iloc[chosen] if is_table else self.features[chosen]
        parts: dict[str, Any] = {
            name: getattr(self, name)[chosen] for name in ("labels", "rows", "usable")
        }
        return replace(self, features=features, **parts)


def classes_of(labels: Vector) -> list[str]:
    """The classes in order, by value if all are numbers. 1, 1.0 and +1 are one class."""
    spellings = pd.unique(labels)
    classes = spellings[np.unique(codes_of(spellings, spellings), return_index=True)[1]]
    values = parsed(pd.Series(classes), ".")
    if np.isnan(values).any():  # the later of two is the positive class, so − goes before +
        return sorted(classes, key=lambda name: (name not in ("-", "−"), name))
    return list(classes[np.argsort(values)])


def codes_of(labels: Vector, classes: Sequence[str]) -> Vector:
    """Each label's position among the classes, or −1."""
    where, spellings = pd.factorize(np.asarray(labels, dtype=object))
    codes = dict(reversed(list(zip(_keys(classes), range(len(classes)), strict=True))))
    return np.array([codes.get(key, -1) for key in _keys(spellings)], dtype=int)[where]


def _keys(labels: Vector) -> list[str | float]:
    values = parsed(pd.Series(labels, dtype=object), ".")
    return [v if abs(v) < 1e15 else label for label, v in zip(labels, values, strict=True)]
