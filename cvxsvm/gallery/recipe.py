"""A recipe draws on a Figure from the data that it is given, and returns the results shown."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from matplotlib.figure import Figure

Inches: TypeAlias = tuple[float, float]  # a width and a height
SampleFunction: TypeAlias = Callable[[], tuple[object, ...]]

TWO_CLASS_POINTS = "X has a row for each point and two columns, and y holds -1 and +1."
SEPARABLE = f"{TWO_CLASS_POINTS} A line must separate the classes."
FEW_POINTS = f"{TWO_CLASS_POINTS} Keep to about 100 points: the exact 0-1 optimum is slow to find."
UNIT_SCALE = f"{TWO_CLASS_POINTS} The kernel's width, below, suits columns that vary by about 1."
ONE_FEATURE = (
    "X has a row for each point and one column, and y holds the targets. "
    "The kernel's width and ε, below, suit values that vary by about 1."
)
MANY_CLASSES = "X has a row for each point and two columns, and y holds three or more classes."


@dataclass(frozen=True)
class Recipe:
    """How to draw one figure. The function's name is the figure's, and its docstring the caption.

    Attributes
    ----------
    function : callable
        Draws on a Figure, from the data that follows it as arguments.
    data : functools.partial or None
        Makes the sample data, if the figure has any.
    size : pair of float
        The default width and height, in inches.
    needs : str
        What a user's own data must be like.
    """

    function: Callable[..., object]
    data: partial[tuple[object, ...]] | None
    size: Inches
    needs: str

    @property
    def name(self) -> str:
        return self.function.__name__.replace("_", "-")

    @property
    def caption(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    def draw(self, figure: Figure) -> object:
        return self.function(figure, *(self.data() if self.data else ()))


def recipe(
    data: SampleFunction | None = None, *, size: Inches = (9, 5.2), needs: str = TWO_CLASS_POINTS
) -> Callable[[Callable[..., object]], Recipe]:
    """Make a drawing function a Recipe. `data` makes its sample, and may be a partial call."""
    return lambda function: Recipe(function, partial(data) if data else None, size, needs)
