"""The losses as functions of the margin yŷ."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from .. import problems
from .._base import Vector
from . import style

_LABELS = {
    "misclassification": "0-1 loss",
    "least_squares": r"squared, $(1 - y\hat y)^2$",
    "huberized": r"Huberized, $\phi([1 - y\hat y]^+)$",
    "logistic": r"logistic, $\log(1 + e^{-y\hat y})$",
    "hinge": r"hinge, $[1 - y\hat y]^+$",
}


def losses(*builders: Callable[..., problems.Primal], ax: Axes | None = None) -> Axes:
    """The loss that each builder minimises, from its own CVXPY expression; by default all five.

    A builder of yours must set `Primal.loss`. Use `functools.partial` to give it options.
    """
    ax = style.axes_or_new(ax)
    if ax.get_autoscalex_on():
        ax.set_xlim(-3, 3)
    if ax.get_autoscaley_on():
        ax.set_ylim(-0.2, 4.2)
    margins = np.union1d(np.linspace(*ax.get_xlim(), 601), [0, 1])
    ax.axhline(0, color="0.85", linewidth=1, zorder=0)
    ax.axvline(0, color="0.85", linewidth=1, zorder=0)
    for number, build in enumerate(builders or [getattr(problems, name) for name in _LABELS]):
        name = getattr(getattr(build, "func", build), "__name__", "loss")
        label = _LABELS.get(name, style.plain(name))
        if name == "misclassification":  # not convex, so CVXPY has no expression for it
            ends = [margins[0], 0, 0, margins[-1]]
            ax.plot(ends, [1, 1, 0, 0], color=style.INK, linewidth=4, zorder=1, label=label)
        else:
            color = style.LOSS_COLORS.get(name, style.PALETTE[number % 2])
            width = 5 if name == "least_squares" else 2.4  # the Huberized loss runs along it
            ax.plot(margins, _loss(build, margins), color=color, linewidth=width, label=label)
    ax.set(xlabel=r"margin $y\hat y$", ylabel="loss")
    return style.legend(ax)


def _loss(build: Callable[..., problems.Primal], margins: Vector) -> Vector:
    y = np.resize([1.0, -1.0], len(margins))
    loss = getattr(build(np.zeros((len(y), 1)), y), "loss", None)
    if loss is None or len(loss.variables()) != 1:
        raise ValueError(
            "The builder's record has no loss in the one variable ŷ. "
            "Use hinge for the SVM, or pass loss= to your Primal."
        )
    loss.variables()[0].value = y * margins
    return loss.value
