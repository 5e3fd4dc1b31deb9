"""A warning for regression when ε or C is out of proportion to the target's units."""

import warnings
from collections.abc import Mapping

import numpy as np

from ..._base import Vector

# Each is a share of y's standard deviation σ.
_NEGLIGIBLE_EPSILON = 0.01  # below it, nearly every row is a support vector
_USUAL_EPSILON = 0.1  # scikit-learn's default, which suits a standardised y
_NEGLIGIBLE_C = 0.01  # each |αᵢ| ≤ C, so it then takes a hundred rows to move f by σ


def warn_of_units(
    y: Vector, defaults: Mapping[str, float | None], given: Mapping[str, float], advice: str = ""
) -> None:
    """Warn if ε is negligible or covers all of y, or if C was left at a default that is tiny.

    `defaults` and `given` are the model's options. `advice` ends the remedy.
    """
    options = {**defaults, **given}
    epsilon, C, spread = options.get("epsilon"), options.get("C"), float(y.std())
    if np.ptp(y) == 0:
        warnings.warn(f"The target is {y[0]:g} in every row. Check --label.", stacklevel=1)
        return
    if epsilon and 2 * epsilon >= np.ptp(y):
        trouble = (
            f"ε = {epsilon:g} covers all of the target, which runs from {y.min():.6g} to "
            f"{y.max():.6g}, so the model is a constant"
        )
    elif epsilon and 0 < epsilon / spread < _NEGLIGIBLE_EPSILON:
        trouble = (
            f"ε = {epsilon:g} is negligible beside the target's standard deviation, {spread:.3g}, "
            "so nearly every row is a support vector"
        )
    elif C and "C" not in given and C / spread < _NEGLIGIBLE_C:
        trouble = f"C = {C:g} is small beside the target's standard deviation, {spread:.3g}"
    else:
        return
    rounded = float(f"{spread:.2g}")
    flags = [f"--epsilon {_USUAL_EPSILON * rounded:g}"] if epsilon else []
    flags += [f"-C {rounded:g}"] if C else []
    subject = "Both ε and C are" if epsilon and C else "It is"
    note = f"{trouble}. {subject} in the target's units: try {' '.join(flags)}{advice}."
    warnings.warn(note, stacklevel=1)
