"""K classes as several binary problems, and their scores put back together.

ovo  one problem per pair i < j, with i as +1; each votes
ovr  one problem per class, against the rest; the winner takes all
k-1  as ovr without the last class's problem; that class wins where every score is negative
"""

import functools
from itertools import combinations

import numpy as np

from .._base import Dense, Rows

SCHEMES = "ovo", "ovr", "k-1"


def binary_problems(scheme: str, K: int) -> list[tuple[int, int | None]]:
    """The class that is +1 in each problem, and the one that is −1, or None for all the rest."""
    if scheme not in SCHEMES:
        raise ValueError(f"multiclass must be one of {', '.join(SCHEMES)}, not {scheme!r}.")
    if K == 2:
        return [(1, 0)]
    if scheme == "ovo":
        return list(combinations(range(K), 2))
    return [(k, None) for k in range(K if scheme == "ovr" else K - 1)]


def votes(scheme: str, K: int, scores: Dense) -> Rows:
    """How many binary classifiers claim each row for each class."""
    signs = _signs(scheme, K)
    counts: Dense = (scores > 0) @ signs + (signs < 0).sum(axis=0)
    return counts.astype(int)


def class_scores(scheme: str, K: int, scores: Dense) -> Dense:
    """One score per class, of which the largest wins."""
    summed: Dense = scores @ _signs(scheme, K)
    if scheme != "ovo" or K == 2:
        return summed
    # Squeezed into (−⅓, ⅓), the summed scores settle a tie in votes and nothing else.
    return np.asarray(votes(scheme, K, scores) + summed / (3 * (np.abs(summed) + 1)))


@functools.lru_cache(maxsize=4)
def _signs(scheme: str, K: int) -> Dense:
    classes = np.arange(K)
    return np.array([1.0 * (classes == i) - (classes == j) for i, j in binary_problems(scheme, K)])
