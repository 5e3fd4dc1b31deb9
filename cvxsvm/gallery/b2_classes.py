"""Lecture B, last part: more than two classes, and points far from all of them."""

from functools import partial
from types import SimpleNamespace

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.figure import Figure

from cvxsvm import SVC, FarFieldGuard, plot

from .. import samples
from .helpers import class_names, ink, panels, sampled, width
from .recipe import MANY_CLASSES, UNIT_SCALE, recipe


@recipe(partial(samples.three_classes, spread=0.9), size=(14, 4.7), needs=MANY_CLASSES)
def winner_take_all(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """Each class has a score everywhere, and taking the highest leaves no place undecided."""
    y = class_names(y)
    model = SVC(multiclass="ovr").fit(X, y)
    *firsts, last = panels(figure, len(model.classes_) + 1)
    plot.regions(model, X, y, ax=last).set_title("the highest")
    last.label_outer()
    u, v, scores = sampled(last, model.binary_scores)
    for k, ax in enumerate(firsts):
        for level in np.arange(-0.5, 1.6, 0.5):
            ax.contourf(u, v, scores[..., k], [level, np.inf], colors=[f"C{k}"], alpha=0.1)
        ax.contour(u, v, scores[..., k], [0], colors=ink(), linewidths=width(0.6))
        plot.points(X, y, ax=ax).label_outer()
        ax.set_title(f"the score $f_{k + 1}$")
    return model


@recipe(partial(samples.three_classes, spread=1.1), size=(11, 5.8), needs=MANY_CLASSES)
def k_minus_one(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """With K − 1 classifiers the last class gets whatever nobody claims. Its own classifier
    changes the answer in the hatched areas.
    """
    y = class_names(y)
    model = SVC(kernel="linear", multiclass="ovr").fit(X, y)

    def without_the_last(points: np.ndarray) -> np.ndarray:
        scores = model.binary_scores(points)
        scores[:, -1] = 0  # it wins only where every other score is negative
        return np.asarray(model.classes_[scores.argmax(axis=1)])

    fewer = SimpleNamespace(predict=without_the_last, classes_=model.classes_)
    left, right = panels(figure, 2)
    plot.regions(fewer, X, y, ax=left).set_title("$K - 1$ classifiers")
    plot.regions(model, X, y, ax=right).set_title("All $K$")
    u, v, changed = sampled(right, lambda grid: fewer.predict(grid) != model.predict(grid))
    with rc_context({"hatch.color": ink(), "hatch.linewidth": width(0.25)}):
        right.contourf(u, v, changed, [0.5, 2], colors="none", hatches=["////"], zorder=1)
        right.fill([], [], fill=False, color=ink(), hatch="////", label="the answer changes")
    for ax in left, right:
        ax.label_outer()
    return fewer, model


@recipe(partial(samples.moons, size=160, noise=0.14), size=(12, 5.4), needs=UNIT_SCALE)
def far_field(figure: Figure, X: np.ndarray, y: np.ndarray) -> object:
    """Far from the data an SVM gives every point the sign of b; a density model can flag them."""
    model, guard = SVC(C=10, gamma=2).fit(X, y), FarFieldGuard().fit(X)
    (across, up), reach = X.mean(axis=0), 1.1 * np.ptp(X, axis=0).max()
    left, right = panels(figure, 2)
    left.set(xlim=(across - reach, across + reach), ylim=(up - 0.75 * reach, up + 0.75 * reach))
    for ax in left, right:
        plot.boundary(model, X, y, margins=False, ax=ax).label_outer()
    u, v, far = sampled(right, guard.flags)
    for cover in rcParams["axes.facecolor"], (ink(), 0.3):
        right.contourf(u, v, far, [0.5, 2], colors=[cover], zorder=2.5)
    right.fill([], [], facecolor=(ink(), 0.3), label="flagged")
    left.set_title(f"Far away, $f(x) = b = {model.intercept_[0]:+.2f}$")
    right.set_title("The guard declines to answer")
    return model, guard
