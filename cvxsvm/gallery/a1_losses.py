"""Lecture A, first part: from counting errors to logistic regression."""

from functools import partial

import cvxpy as cp
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cvxsvm import plot, solve
from cvxsvm.problems import huberized, least_squares, logistic, misclassification

from .. import samples
from .helpers import area, ink, panels, point_at, ring_errors, width, with_errors
from .recipe import recipe


@recipe(samples.overlapping)
def two_class_data(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """Every point has a label, and the task is to give one to a point that has none."""
    ax = plot.points(X, y, ax=figure.subplots())
    across, up = X.mean(axis=0) + (-0.2, 0.95) * X.std(axis=0)
    ax.scatter(
        across,
        up,
        area(11),
        ink(),
        marker="$?$",
        linewidths=width(0.25),
        zorder=5,
        label="a new point",
    )
    ax.set_title("Which class does the new point belong to?")
    return X, y


@recipe()
def loss_zero_one(figure: Figure) -> None:
    """Counting errors gives a loss with a jump, which is not convex."""
    ax = figure.subplots()
    ax.set_ylim(-0.1, 1.5)
    plot.losses(misclassification, ax=ax)
    ax.fill([-1, 0, 0], [1, 1, 2 / 3], color="C5", alpha=0.35, linewidth=0)
    ax.plot([-1, 2], [1, 0], "o:", color="C5", label="a chord")
    point_at(ax, "the loss rises\nabove its chord", (-0.35, 0.88), (0.76, 0.84))
    ax.set_title("The 0-1 loss is not convex")


@recipe(size=(10, 5.2))
def loss_squared(figure: Figure) -> None:
    """The squared loss is convex, but it charges points for being far on the right side."""
    ax = figure.subplots()
    ax.set_ylim(-0.2, 4.2)
    plot.losses(misclassification, least_squares, ax=ax)
    point_at(ax, "very right,\nyet punished", (2.6, 2.56), (0.67, 0.85))
    ax.set_title("The squared loss rises on both sides")


@recipe(samples.with_far_cluster, size=(10, 5.2))
def boundary_least_squares(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """A distant cluster with the right label pulls the least-squares line into errors."""
    fit = solve(least_squares(X, y))
    ax = plot.boundaries(with_errors({"least squares": fit}), X, y, ax=figure.subplots())
    ring_errors(ax, fit, X)
    ax.set_title("A far, correct cluster drags the line")
    return fit


def two_sided_huber(ax: Axes) -> None:
    margins = np.linspace(-4, 6, 501)
    ax.set(xlim=(-4, 6), ylim=(-0.6, 18), yticks=range(0, 18, 4))
    loss, name = np.asarray(cp.huber(1 - margins, 2).value), r"Huber, $\phi(1 - y\hat y)$"
    ax.plot(margins, loss, "--", color=ink(), linewidth=width(0.6), zorder=3, label=name)


@recipe(size=(10, 5.2))
def loss_huber(figure: Figure) -> None:
    """Huber's loss with M = 2 follows the square up to its two joints, and then runs straight."""
    ax = figure.subplots()
    two_sided_huber(ax)
    plot.losses(misclassification, least_squares, ax=ax)
    ax.scatter([-1, 3], [4, 4], area(2.2), ink(), zorder=4, label="joints, $M = 2$")
    ax.set_title("Straight beyond both joints")


@recipe(size=(10, 5.2))
def loss_huber_positive(figure: Figure) -> None:
    """Applied to the positive part alone, Huber's loss is 0 for points beyond the margin."""
    ax = figure.subplots()
    two_sided_huber(ax)
    plot.losses(misclassification, least_squares, huberized, ax=ax)
    point_at(ax, "zero from\n" r"$y\hat y = 1$", (4.6, 0), (0.86, 0.16))
    ax.set_title("One side only")


@recipe(samples.with_far_cluster, size=(10.5, 5.2))
def boundary_huberized(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """The same cluster costs the Huberized loss nothing, so its line stays between the clouds."""
    fits = {
        "least squares": solve(least_squares(X, y)),
        r"Huberized, $\lambda = 1$": solve(huberized(X, y, lam=1)),
    }
    ax = plot.boundaries(with_errors(fits), X, y, ax=figure.subplots())
    ax.set_title("The Huberized line ignores the cluster")
    return fits


@recipe(size=(8, 5.2))
def logistic_function(figure: Figure) -> None:
    """The logistic function turns a score into a probability, which is ½ on the boundary."""
    ax, z = figure.subplots(), np.linspace(-6, 6, 301)
    ax.plot(z, 1 / (1 + np.exp(-z)), linewidth=width(1.25))
    ax.plot([-6, 0, 0], [0.5, 0.5, -0.03], ":o", color=ink(), markevery=[1], linewidth=width(0.55))
    ax.set(xlim=(-6, 6), ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
    ax.set_yticklabels(["0", "1/2", "1"])
    ax.set(xlabel="$z$", ylabel="$1/(1 + e^{-z})$", title="From a score to a probability")


def far_and_near(figure: Figure) -> list[Axes]:
    """Two views of the losses: one holds Huber's straight tail, and one the foot of each curve."""
    far, near = panels(figure, 2, shared=False)
    far.set(xlim=(-4.5, 3), ylim=(-0.7, 19), yticks=range(0, 19, 4), title="From afar")
    near.set(xlim=(-1, 3), ylim=(-0.08, 2.2), title="Close up")
    point_at(far, "Huber's\nstraight tail", (-3.7, 14.8), (0.66, 0.8))
    return [far, near]


@recipe(size=(11, 5.6))
def loss_logistic(figure: Figure) -> None:
    """The logistic loss is log 2 on the boundary and never quite zero. Far on the wrong side it
    runs straight, as Huber's does.
    """
    far, near = far_and_near(figure)
    for ax in far, near:
        plot.losses(misclassification, least_squares, huberized, logistic, ax=ax)
    point_at(near, rf"$\log 2 = {np.log(2):.3f}$", (0, np.log(2)), (0.5, 0.8))
    point_at(near, "never\nzero", (2.5, 0.08), (0.87, 0.27))


@recipe(partial(samples.with_far_cluster, width=0.95), size=(10, 5.2))
def boundary_logistic(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """Where classes overlap, logistic regression lands close to the Huberized line."""
    builders = {"least squares": least_squares, "Huberized": huberized, "logistic": logistic}
    fits = {name: solve(build(X, y)) for name, build in builders.items()}
    ax = plot.boundaries(with_errors(fits), X, y, ax=figure.subplots())
    ax.set_title("Logistic lies near Huberized")
    return fits
