"""The losses as functions of the margin yŷ."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from scipy.special import huber

from .. import problems
from .._base import Builder, Vector
from ..statement import Kind, statement_of
from . import style
from .legends import legend

# These only name a curve that turns out to be one of the slides'. The curve is the builder's.
_SQUARED, _ZERO_ONE = r"squared, $(1 - y\hat y)^2$", "0-1 loss"
_SLIDES: dict[str, Callable[[Vector], Vector]] = {
    _ZERO_ONE: lambda m: np.where(m <= 0, 1.0, 0.0),
    _SQUARED: lambda m: (1 - m) ** 2,
    r"Huberized, $\phi([1 - y\hat y]^+)$": lambda m: 2 * huber(2, np.maximum(0, 1 - m)),
    r"logistic, $\log(1 + e^{-y\hat y})$": lambda m: np.logaddexp(0, -m),
    r"hinge, $[1 - y\hat y]^+$": lambda m: np.maximum(0, 1 - m),
}
_TELLING = np.linspace(-10, 10, 81)  # margins at which to tell one loss from another
_HIGHEST = 9  # enough to see Huber's straight tail leave the square
_JUMP = 1e-9  # so near 0 that the 0-1 loss falls upright


def losses(*builders: Builder, ax: Axes | None = None) -> Axes:
    """The loss that each builder minimises, from its own CVXPY expression; by default all five.

    A builder of yours must set `Primal.loss`, unless it counts errors with a binary for each row.
    Use `functools.partial` to give it options.
    """
    builders = builders or (
        problems.misclassification,
        problems.least_squares,
        problems.huberized,
        problems.logistic,
        problems.hinge,
    )
    labels: list[str] = []
    for build in builders:
        labels.append(_label(build, taken=labels))

    ax = style.axes_or_new(ax)
    if ax.get_autoscalex_on():
        ax.set_xlim(-3, 3)
    margins = np.linspace(*ax.get_xlim(), 601)
    margins = np.union1d(margins[np.abs(margins) > _JUMP], [0, _JUMP, 1])
    curves = [_loss(build, margins) for build in builders]
    if ax.get_autoscaley_on():
        top = min(_HIGHEST, 1.05 * np.max(curves)) or 1
        ax.set_ylim(-0.04 * top, top)
    for rule in ax.axhline, ax.axvline:
        rule(0, color=style.ink(), alpha=0.2, linewidth=style.line_width(ax, 0.4), zorder=0)
    for label, curve, look in zip(labels, curves, style.line_looks(labels), strict=True):
        width = {_ZERO_ONE: 1.6, _SQUARED: 2}.get(label, 1)  # other losses run along these two
        ax.plot(margins, curve, linewidth=style.line_width(ax, width), label=label, **look)
    ax.set(xlabel=r"margin $y\hat y$", ylabel="loss")
    return legend(ax)


def _label(build: Builder, taken: list[str]) -> str:
    """The slide's formula if the loss is the slide's, and otherwise what its builder is called."""
    curve = _loss(build, _TELLING)
    for label, formula in _SLIDES.items():
        if label not in taken and np.allclose(curve, formula(_TELLING)):
            return label
    name = getattr(getattr(build, "func", build), "__name__", "loss").strip("<>")
    options = [f"{key} = {value}" for key, value in getattr(build, "keywords", {}).items()]
    label = style.plain(", ".join([name, *options]))
    return f"{label} ({len(taken) + 1})" if label in taken else label


def _loss(build: Builder, margins: Vector) -> Vector:
    y = np.resize([1.0, -1.0], len(margins))
    record = build(np.zeros((len(y), 1)), y)
    loss = record.loss if isinstance(record, problems.Primal) else None
    if loss is None and statement_of(record).kind is Kind.ERROR_COUNT:
        return _SLIDES[_ZERO_ONE](margins)  # not convex, so CVXPY has no expression for it
    if loss is None or [variable.shape for variable in loss.variables()] != [y.shape]:
        raise ValueError(
            "The builder's record has no loss in the one variable ŷ. "
            "Use hinge for the SVM, or pass loss= to your Primal."
        )
    if loss.shape != y.shape:
        raise ValueError("The record's loss must have one entry for each row. Leave out the sum.")
    loss.variables()[0].value = y * margins
    return np.asarray(loss.value, dtype=float)
