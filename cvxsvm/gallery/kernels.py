"""Lecture A, last part: kernels, more than two classes, and pictures."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.datasets import load_sample_image

from .. import SVC, HSVHistogram, plot, problems, samples, solve
from ..kernels import Gaussian
from .registry import figure

CLASS_COLORS = "#0072B2", "#E69F00", "#009E73"


@figure(12, 5.6)
def feature_map(left: Axes, right: Axes) -> Any:
    """Lifted by a third feature, the classes part along a plane, whose shadow is a circle."""
    X, y = samples.disc_in_ring()
    H = np.column_stack([X, (X**2).sum(axis=1)])
    fit = solve(problems.hard_margin(H, y))
    beta = np.asarray(fit.beta)
    u, v = np.meshgrid(*[np.linspace(-2.3, 2.3, 100)] * 2)
    height = -(beta[0] * u + beta[1] * v + fit.beta0) / beta[2]

    plot.points(X, y, ax=left)
    left.contour(u, v, u**2 + v**2 - height, [0], colors="black")
    left.set_title("A curve here")
    space: Any = right.figure.add_subplot(right.get_subplotspec(), projection="3d")
    right.remove()
    space.computed_zorder = False
    space.scatter(*H[y > 0].T, color=CLASS_COLORS[1], marker="^", s=35, depthshade=False)
    space.plot_surface(u, v, height, color="0.6", alpha=0.4, rcount=1, ccount=1, edgecolor="black")
    space.scatter(*H[y < 0].T, color=CLASS_COLORS[0], s=35, depthshade=False, zorder=3)
    space.set(xlabel="$x_1$", ylabel="$x_2$", xticks=[-2, 0, 2], yticks=[-2, 0, 2])
    space.set(zticks=[0, 2, 4], title="is a plane in $(x_1,\\ x_2,\\ x_1^2 + x_2^2)$")
    space.view_init(elev=9, azim=-55)
    return fit


@figure(11)
def boundary_gaussian(ax: Axes) -> Any:
    """With a Gaussian kernel the margins bend, and the free support vectors still lie on them."""
    X, y = samples.moons()
    fit = solve(problems.kernel_dual(X, y, Gaussian.from_sigma_a(0.8), C=5))
    plot.boundary(fit, X, y, ax=ax)
    ax.set_title(r"Gaussian kernel, $\sigma = 0.8$, $C = 5$")
    return fit


def _binary_panel(ax: Axes, model: SVC, number: int, X: Any, y: Any, name: str) -> None:
    """One of a multiclass model's lines, with its positive side shaded."""
    fit = model.solutions_[number]
    u, v = np.meshgrid(*[np.linspace(-5, 5, 3)] * 2)
    f = fit.decision_function(np.column_stack([u.ravel(), v.ravel()])).reshape(u.shape)
    ax.set(xlim=(-5, 5), ylim=(-4.2, 4.4))
    ax.contourf(u, v, f, [0, 1e9], colors=[CLASS_COLORS[int(name[0]) - 1]], alpha=0.15)
    ax.contour(u, v, f, [0], colors="black")
    left_out = [len(name) == 2 and label not in name for label in "123"]
    plot.points(X, y, colors=list(np.where(left_out, "#CCCCCC", CLASS_COLORS)), ax=ax)
    _test_point(ax)
    ax.set_title(f"$f_{{{name}}}(0, 2) = {fit.decision_function([[0, 2]])[0]:+.2f}$")


def _test_point(ax: Axes) -> None:
    ax.scatter(0, 2, 330, "black", marker="*", edgecolors="white", zorder=6, label="$(0, 2)$")


def _named(y: Any) -> Any:
    return np.array([f"class {label}" for label in y])


@figure(16, 5)
def one_vs_rest(first: Axes, second: Axes, third: Axes, last: Axes) -> Any:
    """Each class is set against the rest, and only f₂ claims the point (0, 2)."""
    X, y = samples.three_classes()
    model = SVC(kernel="linear", multiclass="ovr").fit(X, _named(y))
    for k, ax in enumerate([first, second, third]):
        _binary_panel(ax, model, k, X, _named(y), str(k + 1))
    _test_point(last)
    last.set(xlim=(-5, 5), ylim=(-4.2, 4.4), title=f"highest score: {model.predict([[0, 2]])[0]}")
    plot.regions(model, X, _named(y), ax=last)
    return model


@figure(16, 5)
def one_vs_one(first: Axes, second: Axes, third: Axes, last: Axes) -> Any:
    """Each pair of classes casts a vote; class 2 wins at (0, 2), and the hatched area is a tie."""
    X, y = samples.three_uneven_classes()
    model = SVC(kernel="linear", C=10, multiclass="ovo").fit(X, _named(y))
    for ax, number, name in (first, 0, "12"), (second, 2, "23"), (third, 1, "13"):
        _binary_panel(ax, model, number, X, _named(y), name)
    f12, f13, f23 = model.binary_scores([[0, 2]])[0]
    votes = f"{1 if f12 > 0 else 2}, {2 if f23 > 0 else 3}, {1 if f13 > 0 else 3}"
    _test_point(last)
    last.set(xlim=(-5, 5), ylim=(-4.2, 4.4), title=f"votes {votes}: {model.predict([[0, 2]])[0]}")
    plot.regions(model, X, _named(y), ax=last)
    return model


@figure(11, 6.6, rows=2)
def hsv_histogram(photo: Axes, counts: Axes, shifted: Axes, shifted_counts: Axes) -> Any:
    """Shifting a photo changes nearly every pixel and leaves its histogram as it was."""
    original = load_sample_image("china.jpg")[::2, ::2]
    pictures = [original, np.roll(original, 110, axis=1)]
    histograms = HSVHistogram().transform(pictures)
    for ax, picture, name in zip((photo, shifted), pictures, ("A photo", "Shifted"), strict=True):
        ax.imshow(picture)
        ax.set(title=name, xticks=[], yticks=[])
    for ax, histogram in zip((counts, shifted_counts), histograms, strict=True):
        ax.vlines(np.arange(len(histogram)), 0, histogram, color="#0072B2", linewidth=1.5)
        ax.set(xlim=(-30, 4096), ylim=(0, None), ylabel="share of pixels")
    counts.set_title("Its 16 × 16 × 16 HSV histogram")
    shifted_counts.set(title="The same histogram", xlabel="bin")
    shifted.set_xlabel("Photo: danielbuechele on Flickr, CC BY 2.0", size=11)
    return pictures, histograms
