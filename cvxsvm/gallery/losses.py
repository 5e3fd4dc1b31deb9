"""Lecture A, first part: from counting errors to logistic regression."""

from typing import Any

import cvxpy as cp
import numpy as np
from matplotlib.axes import Axes

from .. import Solution, plot, samples, solve
from ..problems import huberized, least_squares, logistic, misclassification
from .registry import figure

POINTER = {"arrowstyle": "->", "color": "0.3", "linewidth": 1.3, "shrinkB": 4}


def errors(solution: Solution) -> int:
    return int((solution.y * solution.scores <= 0).sum())


def ring_errors(ax: Axes, fit: Solution, X: Any) -> None:
    across, up = X[fit.y * fit.scores <= 0].T
    ax.scatter(across, up, 260, "none", edgecolors="#D55E00", linewidths=1.8, label="error")


def with_errors(fits: dict[str, Solution]) -> dict[str, Solution]:
    return {f"{name}\n{errors(s)} error{'s' * (errors(s) != 1)}": s for name, s in fits.items()}


@figure()
def two_class_data(ax: Axes) -> Any:
    """Every point has a label, and the task is to give one to a point that has none."""
    X, y = samples.overlapping()
    ax.scatter(
        -0.25, 0.85, 420, "black", marker="$?$", linewidths=0.5, zorder=5, label="a new point"
    )
    plot.points(X, y, ax=ax)
    ax.set_title("Which class does the new point belong to?")
    return X, y


@figure()
def loss_zero_one(ax: Axes) -> None:
    """Counting errors gives a loss with a jump, which is not convex."""
    ax.set_ylim(-0.1, 1.5)
    ax.fill([-1, 0, 0], [1, 1, 2 / 3], color="#F6D5BF")
    ax.plot([-1, 2], [1, 0], "o:", color="0.5", label="a chord")
    plot.losses(misclassification, ax=ax)
    ax.annotate("the loss rises\nabove its chord", (-0.35, 0.9), (0.8, 1.15), arrowprops=POINTER)
    ax.set_title("The 0-1 loss is not convex")


@figure(10)
def loss_squared(ax: Axes) -> None:
    """The squared loss is convex, but it charges points for being far on the right side."""
    plot.losses(misclassification, least_squares, ax=ax)
    ax.annotate("very right,\nyet punished", (2.7, 2.9), (0.3, 3.3), arrowprops=POINTER)
    ax.set_title("The squared loss rises on both sides")


@figure(11)
def boundary_least_squares(ax: Axes) -> Any:
    """A distant cluster with the right label pulls the least-squares line into errors."""
    X, y = samples.with_far_cluster()
    fit = solve(least_squares(X, y))
    ring_errors(ax, fit, X)
    plot.boundaries(with_errors({"least squares": fit}), X, y, ax=ax)
    ax.set_title("A far, correct cluster drags the line")
    return fit


def _two_sided_huber(ax: Axes) -> None:
    margins = np.linspace(-4, 6, 501)
    ax.set(xlim=(-4, 6), ylim=(-0.6, 18))
    name = r"Huber, $\phi(1 - y\hat y)$"
    ax.plot(margins, cp.huber(1 - margins, 2).value, "--", color="0.45", zorder=3, label=name)


@figure(10)
def loss_huber(ax: Axes) -> None:
    """Huber's loss with M = 2 follows the square up to its two joints, and then runs straight."""
    _two_sided_huber(ax)
    ax.plot([-1, 3], [4, 4], "o", color="0.25", markersize=9, zorder=4, label="joints, $M = 2$")
    plot.losses(misclassification, least_squares, ax=ax)
    ax.set_title("Straight beyond both joints")


@figure(10)
def loss_huber_positive(ax: Axes) -> None:
    """Applied to the positive part alone, Huber's loss leaves safe points in peace."""
    _two_sided_huber(ax)
    plot.losses(misclassification, least_squares, huberized, ax=ax)
    ax.annotate("zero from\n" r"$y\hat y = 1$", (4.5, 0), (4.1, 2.4), arrowprops=POINTER)
    ax.set_title("One side only")


@figure(11)
def boundary_huberized(ax: Axes) -> Any:
    """The same cluster costs the Huberized loss nothing, so its line stays between the clouds."""
    X, y = samples.with_far_cluster()
    fits = {
        "least squares": solve(least_squares(X, y)),
        r"Huberized, $\lambda = 1$": solve(huberized(X, y, lam=1)),
    }
    plot.boundaries(with_errors(fits), X, y, ax=ax)
    ax.set_title("The Huberized line ignores the cluster")
    return fits


@figure(8)
def logistic_function(ax: Axes) -> None:
    """The logistic function turns a score into a probability, which is ½ on the boundary."""
    z = np.linspace(-6, 6, 301)
    ax.plot(z, np.exp(-cp.logistic(-z).value), color="#56B4E9", linewidth=3)
    ax.plot([-6, 0, 0], [0.5, 0.5, -0.03], ":o", color="0.3", markevery=[1], linewidth=1.3)
    ax.set(xlim=(-6, 6), ylim=(-0.03, 1.03), yticks=[0, 0.5, 1], yticklabels=["0", "½", "1"])
    ax.set(xlabel="$z$", ylabel="$1/(1 + e^{-z})$", title="From a score to a probability")


@figure(10)
def loss_logistic(ax: Axes) -> None:
    """The logistic loss is smooth, is log 2 on the boundary, and never quite reaches zero."""
    plot.losses(misclassification, least_squares, huberized, logistic, ax=ax)
    ax.annotate(rf"$\log 2 = {np.log(2):.3f}$", (0, np.log(2)), (-2.6, 0.35), arrowprops=POINTER)
    ax.annotate("never\nzero", (2.5, 0.08), (2.25, 0.65), arrowprops=POINTER)
    ax.set_title("The logistic loss")


@figure(11)
def boundary_logistic(ax: Axes) -> Any:
    """Where classes overlap, logistic regression lands close to the Huberized line."""
    X, y = samples.with_far_cluster(width=0.95)
    builders = {"least squares": least_squares, "Huberized": huberized, "logistic": logistic}
    fits = {name: solve(build(X, y)) for name, build in builders.items()}
    plot.boundaries(with_errors(fits), X, y, ax=ax)
    ax.set_title("Logistic lies near Huberized")
    return fits
