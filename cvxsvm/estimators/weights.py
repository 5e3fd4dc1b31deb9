"""From the weights of rows and classes to each row's share of C."""

import warnings
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import _check_sample_weight

from .._base import Labels, Matrix, Vector


def weights_of(
    X: Matrix, y: Labels, sample_weight: Vector | None, class_weight: dict[Any, float] | str | None
) -> tuple[Vector, Vector, Vector]:
    """The rows' weights, the classes', and for each row the product of the two."""
    classes, codes = np.unique(y, return_inverse=True)
    weight = np.ones(len(y))
    if sample_weight is not None:
        weight = _check_sample_weight(sample_weight, X, dtype=float)
    if (weight < 0).any():
        note = "sample_weight holds negative numbers. Those rows are left out, as by LIBSVM."
        warnings.warn(note, UserWarning, stacklevel=4)
        weight = np.maximum(weight, 0)
    by_class = np.ones(len(classes))
    if class_weight is not None and weight.any():
        with np.errstate(divide="ignore"):
            by_class = compute_class_weight(
                class_weight, classes=classes, y=y, sample_weight=weight
            )
    product = weight * np.where(weight > 0, by_class[codes], 0)
    if not (product >= 0).all() or not product.any():
        raise ValueError("The weights are negative or all zero. Give each class a weight > 0.")
    return weight, by_class, product
