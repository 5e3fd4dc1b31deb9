"""Lecture A, second part: the margin, hard and soft."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .. import Solution, plot, problems, samples, solve
from .losses import POINTER, with_errors
from .registry import figure

ON_WHITE = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "boxstyle": "round,pad=0.15"}


def clearance(fit: Solution) -> float:
    """The distance from the boundary to the nearest point."""
    return float((fit.y * fit.scores).min() * fit.margin)


def arrow(ax: Axes, start: Any, end: Any, style: str = "-|>", color: str = "black") -> None:
    look = {"arrowstyle": style, "color": color, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", end, start, arrowprops=look)


@figure(10)
def many_separators(ax: Axes) -> Any:
    """Each of these lines makes no error, so counting errors cannot choose among them."""
    X, y = samples.separable()
    fits = {}
    for number, slope in enumerate([-0.1, 0.3, 0.8, 1.5], 1):
        primal = problems.hard_margin(X, y)
        fits[f"line {number}"] = solve(primal.subject_to(primal.beta[1] == slope * primal.beta[0]))
    plot.boundaries(with_errors(fits), X, y, ax=ax)
    ax.set_title("Which perfect line is best?")
    return fits


@figure(8)
def signed_distance(ax: Axes) -> Any:
    """β is normal to the hyperplane, and f(x)/‖β‖ is how far x lies from it."""
    fit = solve(problems.hard_margin([[1.0, 0.75], [2.2, 1.65]], [-1, 1]))
    beta, x, x0 = np.asarray(fit.beta), np.array([3.7, 1.4]), np.array([0.7, 2.4])
    distance = fit.decision_function([x])[0] / np.linalg.norm(beta)
    foot = x - distance * beta / np.linalg.norm(beta)
    ax.axline(tuple(x0), tuple(foot), color="black")
    ax.plot(*np.transpose([x0, x]), "o:", color="0.35", linewidth=1.5, markersize=9, zorder=4)
    arrow(ax, x0, x0 + beta, color="#0072B2")
    arrow(ax, foot, x, "<|-|>", "#D55E00")
    ax.text(1.85, 3.2, r"$\beta$", color="#0072B2", size=19)
    ax.text(3.05, 0.55, r"$f(x)\,/\,\Vert\beta\Vert$", color="#D55E00", size=19)
    ax.text(0.3, 2.2, "$x_0$", size=19)
    ax.text(3.85, 1.4, "$x$", size=19)
    ax.text(-0.3, 0.2, r"$f(x) = \beta^T x + \beta_0 = 0$", size=16)
    ax.set(xlim=(-0.5, 4.8), ylim=(-0.3, 3.7), aspect="equal", xlabel="$x_1$", ylabel="$x_2$")
    ax.set_title("The signed distance to a hyperplane")
    return fit, foot


@figure(10)
def hard_margin(ax: Axes) -> Any:
    """The widest empty band has half-width 1/‖β‖, and the support vectors lie on its edges."""
    X, y = samples.separable()
    fit = solve(problems.hard_margin(X, y))
    plot.boundary(fit, X, y, ax=ax)
    beta = np.asarray(fit.beta)
    start = np.array([-(fit.beta0 - 1.6 * beta[1]) / beta[0], -1.6])
    end = start + beta / (beta @ beta)
    arrow(ax, start, end, "<|-|>", "#D55E00")
    ax.text(end[0] + 0.15, end[1], r"$1/\Vert\beta\Vert$", color="#D55E00", size=17)
    ax.set_title("The widest margin")
    return fit


@figure(11)
def slack_variables(ax: Axes) -> Any:
    """A point with slack under 1 is still on the right side, and one with more is misclassified."""
    X, y = samples.nearly_separable()
    fit = solve(problems.soft_margin(X, y, C=1))
    ax.set(xlim=(-3.9, 3.9), ylim=(-2.9, 2.7))
    plot.boundary(fit, X, y, slack=True, ax=ax)
    for row in np.flatnonzero(fit.slack > 0.25):
        note = rf"$\xi = {fit.slack[row]:.1f}$"
        ax.text(X[row, 0], X[row, 1] + 0.26, note, ha="center", color="#B34700", size=13)
    ax.set_title(r"$\xi < 1$ is still right, and $\xi > 1$ is wrong")
    return fit


@figure(10)
def loss_all(ax: Axes) -> None:
    """Of the five losses, only the hinge has a corner at 1, and that makes the support vectors."""
    plot.losses(ax=ax)
    ax.annotate("the hinge's\ncorner", (1, 0), (1, 1.7), arrowprops=POINTER, ha="center")
    ax.set_title("Five losses")


@figure(12, 5.8)
def soft_margin_c(left: Axes, right: Axes) -> Any:
    """A large C buys few violations with a narrow margin, and a small C does the opposite."""
    X, y = samples.overlapping()
    fits = [solve(problems.soft_margin(X, y, C=C)) for C in (100, 0.03)]
    for ax, fit, name in zip((left, right), fits, ("$C = 100$", "$C = 0.03$"), strict=True):
        plot.boundary(fit, X, y, ax=ax)
        ax.set_title(f"{name}: margin {fit.margin:.2f}, {len(fit.support)} support vectors")
    return fits


@figure(11.5)
def methods_separable(ax: Axes) -> Any:
    """All four methods separate the classes, and the SVM keeps furthest from the nearest point."""
    X, y = samples.barely_separable()
    fits = {
        "least squares": solve(problems.least_squares(X, y)),
        r"Huberized, $\lambda = 0.3$": solve(problems.huberized(X, y, lam=0.3)),
        r"logistic, $\lambda = 0.3$": solve(problems.logistic(X, y, lam=0.3)),
        "SVM": solve(problems.hard_margin(X, y)),
    }
    plot.boundaries({f"{k}\nmargin {clearance(s):.2f}": s for k, s in fits.items()}, X, y, ax=ax)
    ax.set_title("The SVM's margin is the widest")
    return fits


@figure(11)
def methods_nonseparable(ax: Axes) -> Any:
    """Three outliers turn the lines of the smooth losses, while the hinge holds its ground."""
    X, y = samples.with_outliers()
    fits = {
        "exact 0-1": solve(problems.misclassification(X, y)),
        "least squares": solve(problems.least_squares(X, y)),
        "Huberized": solve(problems.huberized(X, y)),
        "logistic": solve(problems.logistic(X, y)),
        "SVM": solve(problems.soft_margin(X, y, C=1)),
    }
    plot.boundaries(with_errors(fits), X, y, ax=ax)
    ax.set_title("What each relaxation costs")
    return fits
