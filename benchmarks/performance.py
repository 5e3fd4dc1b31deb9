"""cvxsvm.SVC against its peers, as ratios in one run. docs/performance.md has the method.

    CVXSVM_DATA=FOLDER python benchmarks/performance.py [everyday] [linear] [rbf] [large] [chi2]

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
from sklearn import datasets, svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.model_selection import GridSearchCV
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
    X, y = datasets.load_svmlight_file(DATA / "libsvm/a9a")
    return with_32_bit_indices(X), y


def mixed_table(N):
    """a9a's categories as one-hot columns, beside three normal ones, all standardised."""
    X, y = a9a()
    one_hot = X[:N][:, np.r_[5:13, 18:34, 39:73, 82:123]].toarray()
    return scale(np.hstack([one_hot, np.random.default_rng(0).normal(size=(N, 3))])), y[:N]


def text():
    rng = np.random.default_rng(0)
    X = with_32_bit_indices(sp.random_array((5000, 50_000), density=0.001, rng=rng).tocsr())
    return X, np.where(X @ rng.normal(size=50_000) > 0, 1, -1)


def timed(function, *args):
    """The median of up to 25 calls, which stop after 3 s in all; and the result."""
    times = []
    while len(times) < 25 and sum(times) < 3:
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
    by = " and ".join(sorted({solution.solver for solution in model.solutions_}))
    ratios, against = {}, []
    for peer, fit in peers.items():
        seconds, theirs = timed(fit, X, y)
        ratios[peer] = ours / seconds
        capped = isinstance(theirs, svm.LinearSVC) and theirs.n_iter_ >= theirs.max_iter
        note = ", stopped at its iteration cap" * bool(capped)
        against.append(f"{peer} {seconds:.3g} s{note} (ours ÷ theirs {ratios[peer]:.3g})")
    print(f"{name}: {ours:.3g} s, gap {gap:.0e} by {by};", *against, flush=True)
    return ratios


def race_libsvm(name, X, y, **options):
    race(name, X, y, options, {"LIBSVM": libsvm(**options).fit})


def peak_megabytes(function, *args):
    tracemalloc.start()
    function(*args)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def everyday():
    for N in 200, 1000:
        race_libsvm(f"RBF {N:,} × 10", *mixture(N, 10))
    grid = {"C": np.logspace(-1, 3, 5), "gamma": np.logspace(-4, 0, 5)}
    for name in "wine", "breast_cancer", "digits":
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        (ours, search), (theirs, peer) = (
            timed(GridSearchCV(model, grid).fit, scale(X), y) for model in (SVC(), libsvm())
        )
        print(
            f"5 × 5 search on {name}: {ours:.3g} s, accuracy {search.best_score_:.4f}; LIBSVM "
            f"{theirs:.3g} s, accuracy {peer.best_score_:.4f} (ours ÷ theirs {ours / theirs:.3g})",
            flush=True,
        )
    if DATA:
        race_libsvm("RBF letters, 26 classes", *letters(), C=10, gamma=1 / 16)
        for N in 10_000, 30_000:
            race_libsvm(f"RBF mixed table, {N:,} rows", *mixed_table(N))
    peers = {"LIBSVM": libsvm(kernel="linear").fit, "LIBLINEAR": svm.LinearSVC(loss="hinge").fit}
    race("linear 5,000 × 50,000, sparse", *text(), {"kernel": "linear"}, peers)


def linear():
    options = {"kernel": "linear"}
    race_libsvm("linear 20,000 × 20", *mixture(20_000, 20), **options)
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


def chi2():
    if DATA:
        X = HSVHistogram().transform(sorted((DATA / "photos").glob("*/*")))
        ours, K = timed(kernels.ChiSquared(1.0), X, X)
        theirs, minus_distances = timed(additive_chi2_kernel, X)
        np.testing.assert_allclose(K, np.exp(minus_distances), atol=1e-12)
        print(f"χ² of {len(X)} photos: {ours:.3g} s; scikit-learn {theirs / ours:.1f} times that")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)  # `race` reports LIBLINEAR's cap itself
    parts = {part.__name__: part for part in (everyday, linear, rbf, large, chi2)}
    for name in sys.argv[1:] or parts:
        parts[name]()
