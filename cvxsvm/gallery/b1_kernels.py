"""Lecture B, first part. Its Gaussian is exp(−‖x − z‖²/(2σ²)), and with M points α ≤ C/M."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from cvxsvm import kernels, plot, problems, solve

from .. import samples
from .helpers import errors, fewest_errors, panels, point_at, ring_errors
from .recipe import FEW_POINTS, TWO_CLASS_POINTS, UNIT_SCALE, recipe

IN_UNIT_SQUARE = f"{TWO_CLASS_POINTS} The values of σ, below, suit points in the unit square."


@recipe(partial(samples.disc_in_ring, inner=18, outer=21), size=(10, 5.6), needs=FEW_POINTS)
def polar_map(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """No line separates a disc from its ring, but in polar coordinates a threshold on r does."""
    polar = np.column_stack([np.hypot(*X.T), np.arctan2(X[:, 1], X[:, 0])])
    on_r = problems.soft_margin(polar, y, C=100)
    line, threshold = fewest_errors(X, y), solve(on_r.subject_to(on_r.beta[1] == 0))
    left, right = panels(figure, 2, shared=False)
    plot.boundary(line, X, y, margins=False, ax=left).set_title(f"The best line: {errors(line)}")
    right.set(xlim=(0, 1.1 * polar[:, 0].max()), ylim=(-3.4, 3.4))
    plot.boundary(threshold, polar, y, margins=False, ax=right)
    right.set(xlabel="$r$", ylabel=r"$\theta$", title=f"In polar form: {errors(threshold)}")
    right.set_yticks([-np.pi, 0, np.pi], [r"$-\pi$", "$0$", r"$\pi$"])
    right.set(aspect="auto", box_aspect=left.get_data_ratio())
    return line, threshold


@recipe(partial(samples.moons, noise=0.12), size=(13, 7.2), needs=UNIT_SCALE)
def kernel_gallery(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """The same dual with six kernels, none of which needs its feature map written down."""
    X = X - X.min(axis=0) + 0.3  # χ² takes no negative feature
    chosen: dict[str, Callable[..., np.ndarray]] = {
        "linear": kernels.Linear(),
        "cubic": kernels.Polynomial(3),
        "Gaussian": kernels.Gaussian(2.0),
        "Laplacian": kernels.Laplacian(1.0),
        r"$\chi^2$": kernels.ChiSquared(5.0),
        "clipped tanh": kernels.Sigmoid(0.3, coef0=-2.0),
    }
    fits = {}
    for ax, (name, kernel) in zip(panels(figure, len(chosen)), chosen.items(), strict=True):
        fits[name] = solve(problems.kernel_dual(X, y, kernel, C=100, indefinite="clip"))
        plot.boundary(fits[name], X, y, margins=False, resolution=200, ax=ax).label_outer()
        ax.set_title(f"{name}: {errors(fits[name])}")
    return fits


@recipe(partial(samples.moons, size=50, noise=0.2, seed=4), size=(9, 6.6), needs=UNIT_SCALE)
def reading_the_result(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """Points beyond the margin have α = 0, those on it are free, and those inside have α = C."""
    fit = solve(problems.kernel_dual(X, y, kernels.Gaussian.from_sigma_b(0.6), C=3))
    low, high = X.min(axis=0), X.max(axis=0)
    spare = (0.12, 0.4) * (high - low)  # for the notes
    low, high = low - spare, high + spare
    ax = figure.subplots(subplot_kw={"xlim": (low[0], high[0]), "ylim": (low[1], high[1])})
    plot.boundary(fit, X, y, heat=True, ax=ax).set_title(r"Reading $\alpha$ from the picture")
    for rows, note, place in [
        (np.setdiff1d(range(len(y)), fit.support), r"$\alpha = 0$: beyond", (0.2, 0.93)),
        (fit.free_support, r"$0 < \alpha < C$: on the margin", (0.33, 0.07)),
        (fit.bounded_support, r"$\alpha = C$: inside", (0.8, 0.93)),
    ]:
        if len(rows):
            distances = np.linalg.norm(X[rows] - (low + place * (high - low)), axis=1)
            point_at(ax, note, X[rows[distances.argmin()]], place, backed=True)
    return fit


@recipe(samples.unit_square, size=(10, 5.8), needs=IN_UNIT_SQUARE)
def effect_of_c(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """With a small C the boundary stays simple and accepts errors; a large C bends it to fit."""
    kernel, fits = kernels.Gaussian.from_sigma_b(0.2), []
    for ax, C in zip(panels(figure, 2), (1, 100), strict=True):
        fits.append(fit := solve(problems.kernel_dual(X, y, kernel, C=C / len(y))))
        plot.boundary(fit, X, y, margins=False, ax=ax).label_outer()
        ring_errors(ax, fit, X)
        ax.set_title(f"$C = {C}$: {errors(fit)}")
    return fits


@recipe(partial(samples.unit_square, positive=16), size=(10, 5.8), needs=IN_UNIT_SQUARE)
def effect_of_sigma(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """A wide kernel gives a smooth boundary, and a narrow one an island around each point."""
    fits = []
    for ax, sigma, look in zip(panels(figure, 2), (0.2, 0.01), ("smooth", "islands"), strict=True):
        kernel = kernels.Gaussian.from_sigma_b(sigma)
        fits.append(fit := solve(problems.kernel_dual(X, y, kernel, C=100 / len(y))))
        plot.boundary(fit, X, y, margins=False, resolution=600, ax=ax).label_outer()
        ax.set_title(rf"$\sigma = {sigma}$: {look}")
    return fits
