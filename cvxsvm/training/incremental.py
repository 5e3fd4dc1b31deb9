"""Kernel sums that cost only the rows whose α changed."""

import numpy as np

from .._base import Vector
from ..svm.data import TrainingSet


class Incremental(TrainingSet):
    _weights: Vector = 0.0
    _sums: Vector = 0.0
    _travelled = 0.0

    def kernel_sums(self, weights: Vector) -> Vector:
        change = weights - self._weights
        self._travelled += np.abs(change).sum()
        if self._travelled > 100 * np.abs(weights).sum():  # rounding would start to tell
            self._sums, self._travelled, change = 0.0, 0.0, weights
        self._weights, self._sums = weights, self._sums + super().kernel_sums(change)
        return self._sums
