"""cvxsvm.SVC against its peers, as ratios in one run. docs/performance.md has the method.

    CVXSVM_DATA=FOLDER python benchmarks/performance.py [linear] [rbf] [large] [losses] [chi2]

FOLDER holds libsvm/a9a, tables/letterdata.csv and photos/. Cases that need them are left out
without it, and so is scikit-learn-intelex if it is not installed. Run nothing else meanwhile.
"""

import os
import resource
import statistics
import sys
import time
import tracemalloc
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn import svm
from sklearn.datasets import load_svmlight_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.preprocessing import scale

from cvxsvm import SVC, HSVHistogram, kernels, problems, solve
from cvxsvm._distances import with_32_bit_indices

DATA = Path(os.environ["CVXSVM_DATA"]) if "CVXSVM_DATA" in os.environ else None


def mixture(N, n):
    """10 centres per class from N(0, 2.25²/n · I), with noise of standard deviation 0.7."""
    rng = np.random.default_rng(0)
    centres, chosen = rng.normal(0, 2.25 / np.sqrt(n), (20, n)), rng.integers(20, size=N)
    return centres[chosen] + rng.normal(0, 0.7, (N, n)), np.where(chosen < 10, -1, 1)


def letters():
    table = pd.read_csv(DATA / "tables/letterdata.csv")
    return scale(table.iloc[:, 1:].to_numpy(float)), table.iloc[:, 0].to_numpy(str)


def a9a():
    X, y = load_svmlight_file(DATA / "libsvm/a9a")
    return with_32_bit_indices(X), y


def timed(function, *args):
    """The median of up to five calls, which stop after 3 s in all; and the result."""
    times = []
    while len(times) < 5 and sum(times) < 3:
        started = time.perf_counter()
        result = function(*args)
        times.append(time.perf_counter() - started)
    return statistics.median(times), result


def libsvm(**options):
    return svm.SVC(cache_size=2000, **options)


def race(name, X, y, options, peers):
    """Print and return our time over each peer's."""
    ours, model = timed(SVC(**options).fit, X, y)
    gap = max(solution.gap for solution in model.solutions_)
    theirs = {peer: timed(fit, X, y)[0] for peer, fit in peers.items()}
    against = [f"{peer} {t:.3g} s (ours ÷ theirs {ours / t:.3g})" for peer, t in theirs.items()]
    objective = sum(solution.objective for solution in model.solutions_)
    print(f"{name}: {ours:.3g} s, gap {gap:.0e}, objective {objective:.10g};", *against, flush=True)
    return {peer: ours / seconds for peer, seconds in theirs.items()}


def peak_megabytes(function, *args):
    tracemalloc.start()
    function(*args)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def linear():
    options = {"kernel": "linear"}
    race("linear 20,000 × 20", *mixture(20_000, 20), options, {"LIBSVM": libsvm(**options).fit})
    X, y = mixture(1_000_000, 20)
    race("linear 1,000,000 × 20", X, y, options, {"LIBLINEAR": svm.LinearSVC(loss="hinge").fit})
    fit = SVC(**options).fit
    growth = timed(fit, X, y)[0] / timed(fit, *mixture(100_000, 20))[0]
    memory = peak_megabytes(fit, X, y) / (X.nbytes / 1e6)
    print(f"  {growth:.1f} times the time of 100,000 rows; extra memory {memory:.2f} times X")
    if DATA:
        literal = {"literal primal": lambda X, y: solve(problems.soft_margin(X, y))}
        race("linear a9a", *a9a(), options, literal)


def rbf():
    cases = {}
    if DATA:
        (X, names), (adult, y) = letters(), a9a()
        cases["letters"] = X, np.where(names <= "M", 1, -1), 10, 1 / 16
        cases["a9a, 12,000 rows"] = adult[:12_000], y[:12_000], 1, 0.05
    for N, n, C in (10_000, 10, 10), (30_000, 10, 1), (10_000, 200, 10):
        cases[f"{N:,} × {n}"] = *mixture(N, n), C, 1 / n
    ratios = []
    for name, (X, y, C, gamma) in cases.items():
        peers = {"LIBSVM": libsvm(C=C, gamma=gamma).fit} | intelex(C=C, gamma=gamma)
        ratios.append(race(f"RBF {name}", X, y, {"C": C, "gamma": gamma}, peers))
    for peer in ratios[0]:
        print(f"  geometric mean, {peer}: {statistics.geometric_mean(r[peer] for r in ratios):.2f}")


def intelex(**options):
    try:
        from sklearnex.svm import SVC as IntelSVC
    except ImportError:
        return {}
    return {"intelex": IntelSVC(cache_size=2000, **options).fit}


def large():
    options, kernel = {"C": 10, "gamma": 0.1}, kernels.Gaussian(0.1)
    literal = {"literal dual": lambda X, y: solve(problems.kernel_dual(X, y, kernel, C=10))}
    race("RBF 2,000 × 10", *mixture(2000, 10), options, literal | {"LIBSVM": libsvm(**options).fit})
    X, y = mixture(110_000, 10)
    models = [model.fit(X[:10_000], y[:10_000]) for model in (SVC(**options), libsvm(**options))]
    ours, theirs = (timed(model.predict, X[10_000:])[0] for model in models)
    memory = peak_megabytes(models[0].predict, X[10_000:])
    print(
        f"predicting 100,000: {ours:.3g} s, {memory:.0f} MB; LIBSVM {theirs / ours:.1f} times that"
    )
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as fresh:
        print(fresh.submit(hundred_thousand).result())


def hundred_thousand():
    seconds, model = timed(SVC(gamma=0.1).fit, *mixture(100_000, 10))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"RBF 100,000 × 10: {seconds:.3g} s, gap {model.solutions_[0].gap:.0e}, {peak:.0f} MB"


def losses():
    race("RBF 200 × 10", *mixture(200, 10), {}, {"LIBSVM": libsvm().fit})
    if DATA:
        options = {"C": 10, "gamma": 1 / 16}
        race("RBF letters, 26 classes", *letters(), options, {"LIBSVM": libsvm(**options).fit})
    rng = np.random.default_rng(0)
    X = with_32_bit_indices(sp.random_array((5000, 50_000), density=0.001, rng=rng).tocsr())
    y = np.where(X @ rng.normal(size=50_000) > 0, 1, -1)
    peers = {"LIBSVM": libsvm(kernel="linear").fit, "LIBLINEAR": svm.LinearSVC(loss="hinge").fit}
    race("linear 5,000 × 50,000, sparse", X, y, {"kernel": "linear"}, peers)


def chi2():
    if DATA:
        X = HSVHistogram().transform(sorted((DATA / "photos").glob("*/*")))
        ours, K = timed(kernels.ChiSquared(1.0), X, X)
        theirs, minus_distances = timed(additive_chi2_kernel, X)
        np.testing.assert_allclose(K, np.exp(minus_distances), atol=1e-12)
        print(f"χ² of {len(X)} photos: {ours:.3g} s; scikit-learn {theirs / ours:.1f} times that")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)  # LIBLINEAR stops at its own limit
    parts = {part.__name__: part for part in (linear, rbf, large, losses, chi2)}
    for name in sys.argv[1:] or parts:
        parts[name]()
