"""The list of figures. A recipe draws on its Axes, and returns the numbers behind its point."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Recipe:
    function: Callable[..., Any]
    size: tuple[float, float]
    rows: int

    @property
    def name(self) -> str:
        return self.function.__name__.replace("_", "-")

    @property
    def caption(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    def draw(self, figure: Figure) -> Any:
        """Call the recipe with an Axes for each of its parameters."""
        panels = len(inspect.signature(self.function).parameters)
        axes = figure.subplots(self.rows, panels // self.rows, squeeze=False)
        return self.function(*axes.flat)


def figure(
    width: float = 9, height: float = 5.2, rows: int = 1
) -> Callable[[Callable[..., Any]], Recipe]:
    return lambda function: Recipe(function, (width, height), rows)
