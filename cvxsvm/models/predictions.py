"""A model's answers on a dataset, and how they compare with its labels."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._base import Matrix, Vector
from ..estimators.novelty import Shift
from ..tables.dataset import Dataset, classes_of, codes_of
from .model import Model


@dataclass(frozen=True)
class Predictions:
    dataset: Dataset
    classes: list[str]
    codes: Vector  # each row's position in `classes`, or −1 for no answer
    scores: Vector  # f(x) or, with more than two classes, the winner's score
    far: Vector
    shift: Shift

    @functools.cached_property
    def unseen(self) -> list[str]:
        labels = self.dataset.labels
        return classes_of(labels[(labels != "") & (codes_of(labels, self.classes) < 0)])

    @functools.cached_property
    def confusion(self) -> Matrix:
        """Counts by true class, the unseen ones last, and by predicted class."""
        truth = codes_of(self.dataset.labels, self.classes + self.unseen)
        return confusion(truth, self.codes, len(self.classes) + len(self.unseen), len(self.classes))

    @property
    def correct(self) -> int:
        return int(np.trace(self.confusion))

    @property
    def total(self) -> int:
        """Rows with both a label and a prediction."""
        return int(self.confusion.sum())

    def commonest_mistakes(self, most: int) -> list[tuple[int, int, int]]:
        cells = [(i, j, self.confusion[i, j]) for i, j in np.argwhere(self.confusion) if i != j]
        return sorted(cells, key=lambda cell: -cell[2])[:most]

    def rows(self) -> list[dict[str, Any]]:
        usable, labels = self.dataset.usable, self.dataset.labels
        columns = {
            "picture" if self.dataset.schema.kind == "images" else "row": self.dataset.rows,
            "prediction": np.array([*self.classes, None])[self.codes],
            "score": np.where(usable, self.scores, np.array(None)),
            "far_field": np.where(usable, self.far, np.array(None)),
        } | ({"label": labels} if (labels != "").any() else {})
        cells = zip(*(column.tolist() for column in columns.values()), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in cells]


def predictions_for(model: Model, dataset: Dataset, reject: bool) -> Predictions:
    usable, N = dataset.usable, len(dataset.rows)
    if not usable.any():
        raise ValueError("No row has all the features that the model needs. Fill in the gaps.")
    X = model._encoding(dataset[usable].features)
    codes, scores, far = np.full(N, -1), np.zeros(N), np.zeros(N, dtype=bool)
    by_class = model._class_scores(X)
    codes[usable], far[usable] = by_class.argmax(axis=1), model._guard.flags(X)
    scores[usable] = by_class[:, 1] if by_class.shape[1] == 2 else by_class.max(axis=1)
    codes[(far & reject) | np.isnan(scores)] = -1
    return Predictions(dataset, model._labels, codes, scores, far, model._guard.shift(X))


def confusion(truth: Vector, given: Vector, rows: int, columns: int) -> Matrix:
    counts, both = np.zeros((rows, columns), dtype=int), (truth >= 0) & (given >= 0)
    np.add.at(counts, (truth[both], given[both]), 1)
    return counts
