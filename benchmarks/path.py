"""The path over C against solves of the literal dual, and exact answers. See docs/path.md.

    CVXSVM_DATA=FOLDER python benchmarks/path.py [mixture] [large] [fractions]

FOLDER holds esl/mixture_train.csv; without it that case is left out. Each ratio is the median of
three runs, with its range. Run nothing else meanwhile.
"""

import sys
import time
import tracemalloc

import numpy as np
from performance import DATA, mixture, summary
from sklearn.datasets import load_breast_cancer

from cvxsvm import c_path, exact, kernels, problems, solve

C_MAX, REPEATS = 1e4, 3


def race(ours, peer):
    """Call the two in turn. Return our result, and our time as text: in seconds, and as a ratio."""
    seconds, ratios = [], []
    for _ in range(REPEATS):
        started = time.perf_counter()
        result = ours()
        between = time.perf_counter()
        peer()
        seconds.append(between - started)
        ratios.append(seconds[-1] / (time.perf_counter() - between))
    return result, f"{summary(seconds)} s, or {summary(ratios)} solves"


def race_path(X, y, kernel):
    return race(
        lambda: c_path(X, y, kernel=kernel, C_max=C_MAX),
        lambda: solve(problems.kernel_dual(X, y, kernel)),
    )


def esl_mixture():
    if DATA is None:
        return
    table = np.loadtxt(DATA / "esl/mixture_train.csv", delimiter=",", skiprows=1)
    for gamma in 5, 1, 0.5, 0.1:
        path, cost = race_path(table[:, :2], table[:, 2], kernels.Gaussian(gamma))
        gap = max(path.at(C).gap for C in [*path.breakpoints, C_MAX])
        print(f"ESL mixture, gamma {gamma}: {len(path.breakpoints)} breakpoints in {cost}")
        print(f"  largest gap {gap:.0e}")


def large():
    X, y, kernel = *mixture(2000, 2), kernels.Gaussian(1.0)
    path, cost = race_path(X, y, kernel)
    tracemalloc.start()
    c_path(X, y, kernel=kernel, C_max=C_MAX)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"2,000 × 2, RBF: {len(path.breakpoints):,} breakpoints in {cost}")
    print(f"  peak {megabytes:.0f} MB; gap {path.at(C_MAX).gap:.0e} at the end")


def fractions():
    X, labels = load_breast_cancer(return_X_y=True)
    svm = problems.soft_margin(X, 2 * labels - 1)
    print("raw breast cancer in fractions:", race(lambda: exact(svm), lambda: solve(svm))[1])


if __name__ == "__main__":
    cases = {"mixture": esl_mixture, "large": large, "fractions": fractions}
    for name in sys.argv[1:] or cases:
        cases[name]()
