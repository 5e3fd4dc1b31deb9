from dataclasses import replace
from pathlib import Path
from typing import Annotated

from matplotlib import pyplot
from typer import Argument

from .. import samples
from ..plot.explorer import Explorer
from ..plot.plane import Plane
from . import inputs, options, terminal

_MAX_ROWS = 300  # beyond this, the picture lags behind the sliders


def command(
    data: Annotated[Path | None, Argument(help="Points to start from.")] = None,
    *,
    file: options.TwoClassOptions,
) -> None:
    """Add points in a window, and watch the SVM follow.

    Data with more than two features is reduced to its two principal components, and a file of
    more than 300 rows to a sample.
    """
    X, y = samples.moons(40)
    names, classes = ["x₁", "x₂"], ["−1", "+1"]
    if data is not None:
        two = inputs.two_classes(data, replace(file, sample=file.sample or _MAX_ROWS))
        terminal.say(two.description)
        inputs.hint_at_scaling(two.X, file.scale)
        plane = Plane(two.X)
        X, y, classes = plane.shadows, two.y, two.classes
        names = plane.names if plane.is_slice else [*two.names, *names[len(two.names) :]]
    try:
        figure = pyplot.figure("cvxsvm explore", (11, 6.8))
    except ImportError:  # a backend was asked for by name, and cannot start
        figure = None
    if figure is None or figure.canvas.required_interactive_framework is None:
        raise ValueError(
            "There is no display, or Python has no window toolkit. Run this on a desktop with "
            "tkinter or PyQt6 installed, or draw to files with `cvxsvm figures`."
        )
    explorer = Explorer(figure, X, y, names, classes)
    pyplot.show()
    del explorer  # widgets respond only while something refers to them
