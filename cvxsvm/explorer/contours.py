"""Where a classifier's f(x) takes the values −1, 0 and 1, as curves for the page to draw."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from contourpy import contour_generator

from .. import Solution
from .._base import Dense

Curves = list[list[int]]  # each is x, y, x, y, …, from 0 to STEPS across the view

STEPS = 10_000  # a tenth of a pixel; whole numbers are many times quicker to write as JSON
_CURVED = 80  # grid lines each way; a straight line needs only the corners
_LEVELS = -np.inf, -1.0, 0.0, 1.0, np.inf


class Field:
    """f(x) over the view."""

    def __init__(self, solution: Solution, view: Sequence[float], curved: bool = False) -> None:
        steps = np.linspace(0, 1, _CURVED if curved else 2)
        left, right, bottom, top = view
        grid = np.meshgrid(left + (right - left) * steps, bottom + (top - bottom) * steps)
        f = solution.decision_function(np.column_stack([part.ravel() for part in grid]))
        self._contours = contour_generator(
            steps, steps, f.reshape(len(steps), -1), line_type="Separate", fill_type="OuterOffset"
        )

    def lines(self, level: float) -> Curves:
        return _rounded(np.asarray(line) for line in self._contours.lines(level))

    def bands(self) -> list[Curves]:
        """The outlines of the four regions between the levels, holes included."""
        filled = (self._contours.filled(*between) for between in pairwise(_LEVELS))
        return [
            _rounded(
                ring
                for points, starts in zip(*band, strict=True)
                for ring in np.split(points, starts[1:-1])
            )
            for band in filled
        ]


def _rounded(curves: Iterable[Dense]) -> Curves:
    return [np.rint(STEPS * curve).astype(int).ravel().tolist() for curve in curves]
