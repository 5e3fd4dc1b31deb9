"""Lecture B. Its Gaussian is exp(−‖x − z‖²/(2σ²)), and its box is C/M for M points."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .. import SVC, FarFieldGuard, kernels, plot, problems, samples, solve
from ..kernels import Gaussian
from .kernels import CLASS_COLORS
from .losses import POINTER, errors, ring_errors
from .margins import ON_WHITE
from .registry import figure


@figure(12, 5.8)
def polar_map(left: Axes, right: Axes) -> Any:
    """No line separates a disc from its ring, but in polar coordinates a threshold on r does."""
    X, y = samples.disc_in_ring(24, 26)
    polar = np.column_stack([np.arctan2(X[:, 1], X[:, 0]), np.hypot(*X.T)])
    line = solve(problems.misclassification(X, y, bound=30))
    threshold = solve(problems.hard_margin(polar, y))
    plot.boundary(line, X, y, margins=False, ax=left)
    right.set(xlim=(-3.3, 3.3), ylim=(0, 2.4))
    plot.boundary(threshold, polar, y, margins=False, ax=right)
    left.set_title(f"The best line: {errors(line)} errors")
    right.set(xlabel=r"$\theta$", ylabel="$r$", title=f"In polar form: {errors(threshold)} errors")
    right.set(aspect="auto", box_aspect=1)
    return line, threshold


@figure(14, 8, rows=2)
def kernel_gallery(a: Axes, b: Axes, c: Axes, d: Axes, e: Axes, f: Axes) -> Any:
    """The same dual with six kernels, none of which needs its feature map written down."""
    X, y = samples.moons(noise=0.12)
    X = X + np.array([2, 1.2])  # χ² takes no negative feature
    chosen: dict[str, Any] = {
        "linear": kernels.Linear(),
        "polynomial, degree 3": kernels.Polynomial(3),
        "Gaussian": Gaussian(2.0),
        "Laplacian": kernels.Laplacian(1.0),
        r"$\chi^2$": kernels.ChiSquared(5.0),
        "tanh, clipped": kernels.Sigmoid(0.3, coef0=-2.0),
    }
    fits = {}
    for ax, (name, kernel) in zip((a, b, c, d, e, f), chosen.items(), strict=True):
        fits[name] = solve(problems.kernel_dual(X, y, kernel, C=100, indefinite="clip"))
        plot.boundary(fits[name], X, y, margins=False, resolution=200, ax=ax)
        ax.set_title(f"{name}: {errors(fits[name])} errors")
    return fits


@figure(11, 6.6)
def reading_the_result(ax: Axes) -> Any:
    """Points beyond the margin have α = 0, those on it are free, and those inside have α = C."""
    X, y = samples.moons(50, noise=0.2, seed=4)
    fit = solve(problems.kernel_dual(X, y, Gaussian.from_sigma_b(0.6), C=3))
    ax.set(xlim=(-2.3, 2.3), ylim=(-1.45, 1.6))
    plot.boundary(fit, X, y, heat=True, ax=ax)
    idle = np.flatnonzero(fit.y * fit.scores > 1.1)
    for rows, note, place in [
        (idle, r"$\alpha = 0$: beyond", (-2.0, 1.35)),
        (fit.free_support, "$0 < \\alpha < C$:\non the margin", (-2.15, -1.15)),
        (fit.bounded_support, r"$\alpha = C$: inside", (1.2, 1.35)),
    ]:
        row = rows[np.linalg.norm(X[rows] - place - (0.6, 0), axis=1).argmin()]
        ax.annotate(note, X[row], place, arrowprops=POINTER | {"shrinkB": 9}, bbox=ON_WHITE)
    ax.set_title(r"Reading $\alpha$ from the picture")
    return fit


@figure(11, 6.2)
def effect_of_c(left: Axes, right: Axes) -> Any:
    """With a small C the boundary stays simple and accepts errors; a large C bends it to fit."""
    X, y = samples.unit_square()
    fits = []
    for ax, C in (left, 1), (right, 100):
        fit = solve(problems.kernel_dual(X, y, Gaussian.from_sigma_b(0.2), C=C / len(y)))
        ring_errors(ax, fit, X)
        ax.set(xlim=(0, 1), ylim=(0, 1), title=f"$C = {C}$: {errors(fit)} errors")
        plot.boundary(fit, X, y, margins=False, ax=ax)
        fits.append(fit)
    return fits


@figure(11, 6.2)
def effect_of_sigma(left: Axes, right: Axes) -> Any:
    """A wide kernel gives a smooth boundary, and a narrow one an island around each point."""
    X, y = samples.unit_square(positive=16)
    fits = []
    for ax, sigma, look in (left, 0.2, "smooth"), (right, 0.01, "islands"):
        fit = solve(problems.kernel_dual(X, y, Gaussian.from_sigma_b(sigma), C=100 / len(y)))
        ax.set(xlim=(0, 1), ylim=(0, 1), title=rf"$\sigma = {sigma}$: {look}")
        plot.boundary(fit, X, y, margins=False, resolution=600, ax=ax)
        fits.append(fit)
    return fits


@figure(16, 5)
def winner_take_all(first: Axes, second: Axes, third: Axes, last: Axes) -> Any:
    """Each class has a score everywhere, and taking the highest leaves no place undecided."""
    X, y = samples.three_classes(spread=0.9)
    names = np.array([f"class {label}" for label in y])
    model = SVC(gamma=0.15, multiclass="ovr").fit(X, names)
    u, v = np.meshgrid(*[np.linspace(-5, 5, 150)] * 2)
    scores = model.decision_function(np.column_stack([u.ravel(), v.ravel()]))
    for k, ax in enumerate([first, second, third]):
        f = scores[:, k].reshape(u.shape)
        for level in np.arange(-0.5, 1.6, 0.5):
            ax.contourf(u, v, f, [level, 9], colors=[CLASS_COLORS[k]], alpha=0.1)
        ax.contour(u, v, f, [0], colors="black", linewidths=1.5)
        ax.set(xlim=(-5, 5), ylim=(-5, 5), title=f"$f_{k + 1}$, darker where higher")
        plot.points(X, names, ax=ax)
    last.set(xlim=(-5, 5), ylim=(-5, 5), title="the highest score")
    plot.regions(model, X, names, ax=last)
    return model


@figure(13, 5.8)
def far_field(left: Axes, right: Axes) -> Any:
    """Far from the data an SVM gives every point the sign of b; a density model can flag them."""
    X, y = samples.moons(160, noise=0.14)
    model, guard = SVC(C=10, gamma=2).fit(X, y), FarFieldGuard().fit(X)
    for ax in left, right:
        ax.set(xlim=(-4, 4), ylim=(-3, 3))
    u, v = np.meshgrid(np.linspace(-4, 4, 400), np.linspace(-3, 3, 400))
    far = guard.flags(np.column_stack([u.ravel(), v.ravel()])).reshape(u.shape)
    right.contourf(u, v, far, [0.5, 2], colors="0.86", zorder=2.5)
    right.fill([], [], color="0.86", label="flagged")
    for ax in left, right:
        plot.boundary(model, X, y, margins=False, ax=ax)
    left.set_title(f"Far away, $f(x) = b = {model.intercept_[0]:+.2f}$")
    right.set_title("The guard declines to answer there")
    return model, guard
