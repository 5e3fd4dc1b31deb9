"""What a binary problem takes over from its neighbours: kernel values, and an α to start from."""

import functools

import numpy as np

from .._base import Dense, KernelFunction, Matrix, Rows, Vector, gram
from ..solving.solution import Solution
from ..svm.data import block_of
from ..training.guess import COLD_ROWS
from ..training.preparing import shared_gram
from ..training.train import Options, train
from .base import Job, rows_of

_SHARED_ROWS = 2_000  # up to here the whole Gram matrix costs less than the pairs' parts of it
P = dict(n=1)


class Neighbours:
    """Serves one fit, or several that differ only in C."""

    def __init__(self, fits: int = 1) -> None:
        self._fits = fits
        self._gram: Dense | None = None
        self._at_last_C: dict[int, Vector | None] = {}

    def prepare(self, X: Matrix, kernel: KernelFunction, problems: int, pairwise: bool) -> None:
        """Begin a fit of this many binary problems."""
        self._X, self._kernel, N = X, kernel, X.shape[0]
        self._in_last_pair = np.zeros(N) if pairwise else None
        uses = self._fits * (1 if pairwise else problems)  # of each entry of the Gram matrix
        worthwhile = N <= (gram.MAX_DENSE_ROWS if uses > 2 else _SHARED_ROWS)
        if self._gram is None and self._fits * problems > 1 and worthwhile:
            self._gram = shared_gram(X, kernel)

    def job(self, index: int, rows: Rows, y: Vector, C: Vector, options: Options) -> Job:
        K, start = self._gram, self._at_last_C.get(index)
        if K is not None and len(rows) < len(K):
            K = block_of(K, rows, rows)
        if start is None and self._in_last_pair is not None and len(rows) <= COLD_ROWS and P["n"]:
            # The rows that faced one class are likely to face the next. More rows guess better.
            alpha = self._in_last_pair[rows]
            start = alpha if alpha[y > 0].any() and alpha[y < 0].any() else None
        X = rows_of(self._X, rows)
        return functools.partial(train, X, y, C[rows], self._kernel, options, K, start)

    def learn(self, index: int, rows: Rows, solution: Solution) -> None:
        if solution.status == "optimal":
            self._at_last_C[index] = solution.alpha
            if self._in_last_pair is not None:
                self._in_last_pair[rows] = solution.alpha
