"""Pictures that the lectures do not have, of things that they state."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.model_selection import GridSearchCV

from .. import SVC, plot, problems, samples, solve
from ..kernels import Gaussian
from .registry import figure


@figure(12.5, 6)
def primal_vs_dual(left: Axes, right: Axes) -> Any:
    """Primal and dual give one boundary, and the primal's multipliers are the dual's α."""
    X, y = samples.overlapping()
    primal, dual = solve(problems.soft_margin(X, y)), solve(problems.dual(X, y))
    plot.boundaries({"primal": primal, "dual": dual}, X, y, ax=left)
    left.set_title(f"primal {primal.objective:.6f}, dual {dual.objective:.6f}")
    plot.primal_vs_dual(primal, dual, ax=right)
    return primal, dual


@figure(10)
def kkt_staircase(ax: Axes) -> Any:
    """Complementary slackness: α is C inside the margin, 0 beyond it, and free only on it."""
    X, y = samples.moons(noise=0.25)
    fit = solve(problems.kernel_dual(X, y, Gaussian(2.0), C=1))
    plot.kkt_staircase(fit, ax=ax)
    ax.set_title("Every point lies on the staircase ($C = 1$)")
    return fit


@figure(9, 5.6)
def c_path(ax: Axes) -> Any:
    """As C grows the margin narrows, and both the support vectors and the errors thin out."""
    X, y = samples.moons(100, noise=0.25)
    Cs = np.logspace(-1, 3, 13)
    fits = {C: solve(problems.kernel_dual(X, y, Gaussian(2.0), C=C)) for C in Cs}
    plot.c_path(fits, ax=ax)
    return fits


@figure(9, 5.6)
def c_sigma_grid(ax: Axes) -> Any:
    """The cross-validated error has a valley, along which a larger C makes up for a wider σ."""
    X, y = samples.moons(120, noise=0.22)
    sigmas = [0.03, 0.1, 0.3, 1, 3, 10]
    grid = {"C": [0.1, 1, 10, 100, 1000, 10000], "gamma": [1 / (2 * s**2) for s in sigmas]}
    search = GridSearchCV(SVC(tol=1e-5), grid, cv=4, refit=False).fit(X, y)
    plot.tuning_grid(search, ax=ax)
    ax.set(xlabel="$C$", ylabel=r"$\sigma$", yticklabels=sigmas, title="The valley to tune into")
    return search


@figure(9)
def nu_svm(ax: Axes) -> Any:
    """ν is at least the share of margin errors, and at most the share of support vectors."""
    X, y = samples.moons(noise=0.25)
    nus = np.linspace(0.15, 0.9, 11)
    fits = [solve(problems.nu_dual(X, y, Gaussian(2.0), nu=nu)) for nu in nus]
    support = np.array([len(fit.support) / len(y) for fit in fits])
    violators = np.array([(fit.slack > 1e-6).mean() for fit in fits])
    ax.fill_between(nus, violators, support, color="0.93")
    ax.plot(nus, support, "o-", color="#0072B2", label="support vectors")
    ax.plot(nus, nus, "--", color="black", label=r"$\nu$")
    ax.plot(nus, violators, "s-", color="#D55E00", label="margin errors")
    ax.set(xlabel=r"$\nu$", ylabel="share of the points", title=r"$\nu$ lies between the two")
    ax.legend(frameon=False)
    return nus, support, violators
