"""The primal and the dual, live, in a browser or a notebook.

The page (page/) owns the pointer and the pixels, and sends a Scene whenever it changes. A Session
solves it and replies. `server` carries those messages to a browser, and `widget` to a notebook.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from .._base import Points
from .datasets import own
from .session import Session

if TYPE_CHECKING:
    from .widget import Explorer


def explore(X: Points | None = None, y: ArrayLike | None = None) -> "Explorer":
    """The explorer as a notebook widget, starting from these points or else from the lectures'.

    y holds any two labels. More than two features are reduced to two principal components.
    Read the scene back, at any time, from the widget's `X`, `y`, `classes` and `solution`.
    """
    if X is None and y is None:
        session = Session()
    elif X is None or y is None:
        raise ValueError("Give both X and y, or neither.")
    else:
        session = Session(own(X, y))
    if find_spec("anywidget") is None:
        raise ModuleNotFoundError(
            "The widget needs anywidget. Install cvxsvm's `notebook` extra and restart Jupyter, "
            "or run `cvxsvm explore` in a terminal."
        )
    from .widget import Explorer

    return Explorer(session)
