"""A recipe draws on a Figure from the data that it is given, and returns its point in numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

Size = tuple[float, float]
Data = Callable[[], tuple[object, ...]]

TWO_CLASSES = "X has a row for each point and two columns, and y holds -1 and +1."
SEPARABLE = f"{TWO_CLASSES} A line must separate the classes."
FEW_POINTS = f"{TWO_CLASSES} Keep to about 100 points: the exact 0-1 optimum is slow to find."
UNIT_SCALE = f"{TWO_CLASSES} The kernel's width, below, suits columns that vary by about 1."
MANY_CLASSES = "X has a row for each point and two columns, and y holds three or more classes."


@dataclass(frozen=True)
class Recipe:
    function: Callable[..., object]
    data: partial[tuple[object, ...]] | None
    size: Size
    needs: str  # what other data must be like

    @property
    def name(self) -> str:
        return self.function.__name__.replace("_", "-")

    @property
    def caption(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    def draw(self, figure: Figure) -> object:
        return self.function(figure, *(self.data() if self.data else ()))


def recipe(
    data: Data | None = None, *, size: Size = (9, 5.2), needs: str = TWO_CLASSES
) -> Callable[[Callable[..., object]], Recipe]:
    """`data` is a function of `samples`, or a partial call of one."""
    return lambda function: Recipe(function, partial(data) if data else None, size, needs)
